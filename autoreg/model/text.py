"""Keeps text that came from a checkout or a user from being taken for commands."""

import re

# Control characters, line separators, bidirectional overrides, and the bytes of a non-UTF-8 path.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(line: str) -> str:
    """One line that a terminal shows as it is: what can't be printed is spelled as an escape."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], line)
