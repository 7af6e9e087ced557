"""Results go to stdout; progress and notes go to stderr."""

import io
import sys
from collections.abc import Iterable

from autoreg.model.text import printable


def tolerate_any_encoding() -> None:
    """Have characters that the terminal's encoding lacks spelled as escapes."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def show(lines: Iterable[str]) -> None:
    """Print results for a person to read."""
    sys.stdout.write("".join(f"{printable(line)}\n" for line in lines))
    sys.stdout.flush()


def emit(data: bytes) -> None:
    """Print results for a program to read, byte for byte."""
    sys.stdout.flush()
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def note(line: str) -> None:
    print(printable(line), file=sys.stderr)
