"""The executor's set of operators whose output dtypes aren't registered yet.

static std::set<std::string> OpsNeedSetOutputDtypeWhenRegisterPhiKernel = {
    "abs",
    "yolo_loss"};
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from autoreg.cxx import lexer
from autoreg.model.places import Location, Span
from autoreg.source.tree import Tree

NAME = "OpsNeedSetOutputDtypeWhenRegisterPhiKernel"

_DEFINITION = re.compile(rf"\b{NAME}\s*(?:=\s*(?:[\w:]+\s*<[^;{{}}]*>\s*)?)?(?:\(\s*)?\{{")
_LITERAL = re.compile(r'"([^"\n]*)"')


@dataclass(frozen=True, slots=True)
class Listed:
    """An entry where it stands, its quotes included."""

    name: str
    span: Span


@dataclass(frozen=True, slots=True)
class Blacklist:
    location: Location
    braces: Span
    items: tuple[Listed, ...]

    @property
    def file(self) -> str:
        return self.location.file

    @property
    def entries(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(item.name for item in self.items))


def find_blacklist(tree: Tree, sources: Sequence[str]) -> Blacklist | None:
    """The set, in whichever file defines it. Most revisions have none."""
    tree.prefetch(sources)
    for path in sorted(sources, key=lambda path: "/new_executor/" not in path):
        data = tree.read(path)
        if NAME.encode() in data and (found := read_blacklist(tree.canonical(path), data)):
            return found
    return None


def read_blacklist(path: str, data: bytes) -> Blacklist | None:
    text = lexer.decode(data)
    code = lexer.blank_literals(text)
    head = _DEFINITION.search(code)
    close = head and lexer.closing(code, head.end() - 1)
    if not head or not close:
        return None
    items = tuple(
        Listed(text[match.start(1) : match.end(1)], Span(path, *match.span()))
        for match in _LITERAL.finditer(code, head.end(), close)
    )
    location = Location(path, lexer.line_of(code, head.start()))
    return Blacklist(location, Span(path, head.end() - 1, close + 1), items)
