"""Keeps text from a checkout or a tracker from being taken for Markdown or HTML."""

import re

from autoreg.model.text import printable

# `_` inside a word is no emphasis, and is left readable.
_SPECIAL = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?<=^\d)[.)]")
# What GitHub turns into a link, or into a notification.
_AUTOLINK = re.compile(r"@(?=\w)|#(?=\d)|:(?=//)|\bwww(?=\.)")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_CODE_SPAN = re.compile(r"`([^`<|]+)`")


def text(value: object) -> str:
    """One line of plain text, fit for a table's cell too."""
    escaped = _SPECIAL.sub(r"\\\g<0>", printable(str(value))).translate(_ENTITIES)
    return _AUTOLINK.sub(r"\g<0>&#8203;", escaped)


def code(value: object) -> str:
    """A code span; or plain text where a pipe would end a table's cell in the middle of it."""
    line = printable(str(value)).strip()
    if "|" in line or not line:
        return text(line)
    fence = "`" * (_longest_run(line) + 1)
    padding = " " if "`" in line else ""
    return f"{fence}{padding}{line}{padding}{fence}"


def prose(value: object) -> str:
    """One of autoreg's own sentences, whose `backticks` mark code."""
    pieces = _CODE_SPAN.split(str(value).replace("``", "` `"))
    return "".join(code(piece) if index % 2 else text(piece) for index, piece in enumerate(pieces))


def block(value: str) -> str:
    """A fenced block of shell commands."""
    fence = "`" * max(3, _longest_run(value) + 1)
    return f"{fence}sh\n{value}\n{fence}"


def _longest_run(value: str) -> int:
    return max(map(len, re.findall("`+", value)), default=0)
