"""Comments that excuse faults from the gate, and keep `patch` away from them.

PD_REGISTER_KERNEL(shape, CPU, ALL_LAYOUT, phi::ShapeKernel, float) {
  // autoreg: ignore(the executor never allocates this output)
}

void ShapeInferMeta(const MetaTensor& x, MetaTensor* out) {
  // autoreg: ignore[infermeta-unset](the pass that follows sets it)
}

Inside a `#define`, where `//` would swallow the lines below, write `/* autoreg: ignore(...) */`.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from autoreg.cxx import lexer
from autoreg.model.code_lists import parse_codes
from autoreg.model.errors import UserError
from autoreg.model.faults import INFERMETA_CODES, STATUS_CODES, Code, Fault
from autoreg.model.places import Location
from autoreg.model.registrations import Registration
from autoreg.source.tree import Tree

_INFER_META_FOLDER = "paddle/phi/infermeta/"
_MARKER = b"autoreg:"
_COMMENT = re.compile(r"autoreg:[ \t]*ignore\b[ \t]*(?:\[(?P<codes>[^]()]*)\][ \t]*)?")
_LINE_BREAK = re.compile(r"[ \t\\]*\r?\n[ \t]*(?://+|\*)?[ \t]*")
_BODY = re.compile(r"\)[\s\w]*\{")
_NAME = re.compile(r"(\w+)\s*\(")

# What a comment that names no code covers.
_OF_A_BLOCK = STATUS_CODES | {Code.UNDEFINED_THROWS}
_OF_AN_INFER_META = INFERMETA_CODES | {Code.UNDEFINED_THROWS}


@dataclass(frozen=True, slots=True)
class CommentedFunction:
    """The definition that a comment stands in or just above."""

    name: str
    lines: range


@dataclass(frozen=True, slots=True)
class Suppression:
    """An ignore comment. `named` is None if it names no code, and empty if it misspells one.

    One without a reason suppresses nothing.
    """

    reason: str
    location: Location
    offset: int
    named: frozenset[Code] | None
    function: CommentedFunction | None

    @property
    def codes_of_block(self) -> frozenset[Code]:
        """What it covers if it stands in a registration's block."""
        codes = _OF_A_BLOCK if self.named is None else self.named
        return codes if self.reason else frozenset()

    @property
    def codes_of_function(self) -> frozenset[Code]:
        """What it covers for every kernel whose fault is in its function."""
        if not self.reason or not self.function:
            return frozenset()
        if self.named is not None:
            return self.named - STATUS_CODES
        is_infer_meta = self.location.file.startswith(_INFER_META_FOLDER)
        return _OF_AN_INFER_META if is_infer_meta else frozenset()

    def is_in_block(self, registration: Registration) -> bool:
        block = registration.block
        if block is None or block.file != self.location.file:
            return False
        return block.start <= self.offset < block.end

    def suppresses(self, registration: Registration, fault: Fault) -> bool:
        if self.is_in_block(registration):
            return fault.code in self.codes_of_block
        if not self.function or fault.code not in self.codes_of_function:
            return False
        place = fault.location
        is_here = place.file == self.location.file and place.line in self.function.lines
        return is_here or self.function.name == fault.function


def suppressions_in(tree: Tree, paths: Iterable[str]) -> list[Suppression]:
    """Every ignore comment of these files, wherever it stands."""
    wanted = sorted(paths)
    tree.prefetch(wanted)
    found = []
    for path in wanted:
        try:
            data = tree.read(path)
        except UserError:  # it is Paddle's and not the plugin's, or its kernels say why not
            continue
        if _MARKER in data:
            found += _comments(path, lexer.decode(data))
    return found


@lru_cache(maxsize=4)
def infer_meta_suppressions(tree: Tree) -> list[Suppression]:
    """An InferMeta's comment also covers a fault in a helper that it calls, in whatever file."""
    return suppressions_in(tree, tree.files(_INFER_META_FOLDER.rstrip("/")))


def ignoring(tree: Tree, registration: Registration, fault: Fault) -> Suppression | None:
    """The comment that suppresses a fault of this registration."""
    found = suppressions_in(tree, {*registration.files, fault.location.file})
    found += infer_meta_suppressions(tree) if fault.function else []
    return next((each for each in found if each.suppresses(registration, fault)), None)


def suppression_of(tree: Tree, registration: Registration) -> Suppression | None:
    """The comment that asks for a registration's block to be left as it is."""
    for each in suppressions_in(tree, registration.files):
        if each.is_in_block(registration) and each.codes_of_block & {Code.MISSING, Code.WRONG}:
            return each
    return None


def _comments(path: str, text: str) -> list[Suppression]:
    code = lexer.blank_literals(text)
    return [
        Suppression(
            _reason(text, code, match.end()),
            Location(path, lexer.line_of(text, start)),
            start,
            _named(match["codes"]),
            _function_at(code, start),
        )
        for match in _COMMENT.finditer(text)
        if code[(start := match.start())].isspace()
    ]


def _named(listed: str | None) -> frozenset[Code] | None:
    try:
        return None if listed is None else parse_codes([_LINE_BREAK.sub(" ", listed)])
    except UserError:
        return frozenset()


def _reason(text: str, code: str, start: int) -> str:
    """What the parentheses at `start` hold. clang-format may have wrapped it over several lines."""
    comment = text[start : len(code) - len(code[start:].lstrip(" \t\r\n\\"))].partition("*/")[0]
    if not comment.startswith("(") or ")" not in comment:
        return ""
    end = lexer.closing(comment, 0) or comment.rindex(")")
    reason = _LINE_BREAK.sub(" ", comment[1:end]).encode("latin-1")
    return reason.decode(errors="replace").strip()


def _function_at(code: str, offset: int) -> CommentedFunction | None:
    """The outermost definition around `offset`, counting the space between it and the last one."""
    end = 0
    while body := _BODY.search(code, end):
        start = max(code.rfind(mark, 0, body.start()) for mark in ";{}") + 1
        end = lexer.closing(code, body.end() - 1) or body.end()
        if start > offset:
            break
        if offset < end and (name := _NAME.search(code, start, body.end())):
            lines = range(lexer.line_of(code, name.start()), lexer.line_of(code, end) + 1)
            return CommentedFunction(name[1], lines)
    return None
