"""C++ without a compiler. Knows nothing of Paddle."""
