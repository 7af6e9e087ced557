"""What exists only for speed. None of it may change an answer."""
