"""Bounds on the work that one file or kernel may cause. All are far above real Paddle."""

FILE_BYTES = 4_000_000
NESTING = 100  # brackets, or `#if` conditions, inside one another
ELSE_IFS = 500  # in one chain
MACRO_DEPTH = 100  # macros that expand to macros
MACRO_TOKENS = 200_000  # produced by one macro call
CALL_DEPTH = 60
STEPS = 200_000  # statements and calls evaluated in one run of a kernel


class LimitError(Exception):
    """A bound was passed. The message says which."""
