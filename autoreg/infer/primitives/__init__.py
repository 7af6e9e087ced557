"""What isn't read from source: Paddle's tensor API, its dispatch, and the standard library."""
