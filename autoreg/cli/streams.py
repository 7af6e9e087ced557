"""Results go to stdout; progress and notes go to stderr."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from autoreg.model.errors import UserError
from autoreg.model.text import printable


def prepare() -> None:
    """Stand in for a closed stdin or stderr, and escape what the terminal's encoding lacks."""
    sys.stdin = sys.stdin or open(os.devnull)  # noqa: SIM115 (open as long as the process lives)
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if sys.stdout is None:
        raise UserError("standard output is closed")


def show(lines: Iterable[str]) -> None:
    """Print results for a person to read."""
    with _flushed(sys.stdout):
        sys.stdout.write("".join(f"{printable(line)}\n" for line in lines))


def emit(data: bytes) -> None:
    """Print results for a program to read, byte for byte."""
    with _flushed(sys.stdout):
        sys.stdout.flush()
        sys.stdout.buffer.write(data)


def note(*lines: str) -> None:
    """A note that can't be written is lost, and changes no outcome."""
    with suppress(OSError), _flushed(sys.stderr):
        sys.stderr.write("".join(f"{printable(line)}\n" for line in lines))


def abandon(stream: TextIO) -> None:
    """Python flushes a stream once more as it exits, and a failure then changes the status."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def _flushed(stream: TextIO) -> Iterator[None]:
    try:
        yield
        stream.flush()
    except OSError:
        abandon(stream)
        raise
