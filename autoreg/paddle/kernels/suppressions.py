"""Comments that excuse a block from the gate, and keep `patch` out of it.

PD_REGISTER_KERNEL(shape, CPU, ALL_LAYOUT, phi::ShapeKernel, float) {
  // autoreg: ignore(the executor never allocates this output)
}

Inside a `#define`, where `//` would swallow the lines below, write `/* autoreg: ignore(...) */`.
"""

import re
from dataclasses import dataclass

from autoreg.cxx import lexer
from autoreg.model.places import Location
from autoreg.model.registrations import Registration
from autoreg.source.tree import Tree

_MARKER = b"autoreg:"
_COMMENT = re.compile(r"autoreg:[ \t]*ignore\b[ \t]*")
_LINE_BREAK = re.compile(r"[ \t\\]*\r?\n[ \t]*(?://+|\*)?[ \t]*")


@dataclass(frozen=True, slots=True)
class Suppression:
    """An ignore comment. One without a reason suppresses nothing."""

    reason: str
    location: Location
    offset: int

    def suppresses(self, registration: Registration) -> bool:
        block = registration.block
        if not self.reason or block is None or block.file != self.location.file:
            return False
        return block.start <= self.offset < block.end


def suppressions_in(tree: Tree, path: str) -> list[Suppression]:
    """Every ignore comment of a file, inside a block or not."""
    data = tree.read(path)
    if _MARKER not in data:
        return []
    text = lexer.decode(data)
    code = lexer.blank_comments(text)
    return [
        Suppression(
            _reason(text, code, match.end()), Location(path, lexer.line_of(text, start)), start
        )
        for match in _COMMENT.finditer(text)
        if code[(start := match.start())].isspace()
    ]


def suppression_of(tree: Tree, registration: Registration) -> Suppression | None:
    """The comment that suppresses the findings of a registration."""
    block = registration.block
    if block is None:
        return None
    found = suppressions_in(tree, block.file)
    return next((each for each in found if each.suppresses(registration)), None)


def _reason(text: str, code: str, start: int) -> str:
    """What the parentheses at `start` hold. clang-format may have wrapped it over several lines."""
    comment = text[start : len(code) - len(code[start:].lstrip(" \t\r\n\\"))].partition("*/")[0]
    if not comment.startswith("(") or ")" not in comment:
        return ""
    end = lexer.closing(comment, 0) or comment.rindex(")")
    reason = _LINE_BREAK.sub(" ", comment[1:end]).encode("latin-1")
    return reason.decode(errors="replace").strip()
