"""The branches in which the static executor picks an `UNDEFINED` output's dtype by itself.

if (dtype == DataType::UNDEFINED) {
  if (op_type == "arg_max" || op_type == "one_hot_v2") {
    dtype = InferDTypeFromAttr(op, runtime_ctx, "dtype");
  } else {
    // run InferMeta
  }
}
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from autoreg.cxx.lexer import blank_literals, closing, decode, line_of
from autoreg.model.places import Location, Span
from autoreg.source.tree import Tree

FOLDER = "paddle/fluid/framework/new_executor"
FILE_NAME = "static_build.cc"

_IF = re.compile(r"\s*(?:else\s+)?(if)\s*\(")
_IS_UNDEFINED = re.compile(r"\bif\s*(\()\s*(\w+)\s*==\s*(?:\w*::)*DataType::UNDEFINED\b")
_TEST = re.compile(r'\bop_type\s*==\s*"(\w+)"')
_HELPER = re.compile(r"\b(\w+)\s*\([^();{}]*\bruntime_ctx\b")
_BODY = re.compile(r"\s*(\{)|[^;{}]*;")


@dataclass(frozen=True, slots=True)
class ExecutorBranch:
    """`tests` has the span of each `op_type == "..."`, and `body` assigns to `variable`.

    The condition of a `plain` branch is nothing but those tests, joined by `||`. `start` is the
    offset of its `if`, and `strings` are the names of arguments in its body.
    """

    tests: dict[str, Span]
    plain: bool
    start: int
    body: Span
    variable: str
    strings: tuple[str, ...]
    location: Location


def executor_file(tree: Tree) -> str | None:
    return next((path for path in tree.files(FOLDER) if path.endswith("/" + FILE_NAME)), None)


def asks_for_undefined(tree: Tree) -> bool:
    """Whether `static_build.cc` has a step of its own for `UNDEFINED` outputs."""
    path = executor_file(tree)
    return bool(path and _IS_UNDEFINED.search(blank_literals(decode(tree.read(path)))))


def helpers(tree: Tree) -> frozenset[str]:
    """The functions that the file defines or calls with `runtime_ctx`, as a branch would."""
    path = executor_file(tree)
    return frozenset(_HELPER.findall(blank_literals(decode(tree.read(path)))) if path else ())


def branches(tree: Tree) -> tuple[ExecutorBranch, ...]:
    """In source order. Before `static_build.cc` existed, there were none."""
    path = executor_file(tree)
    if path is None:
        return ()
    text = blank_literals(decode(tree.read(path)))
    for guard in _IS_UNDEFINED.finditer(text):
        start, end = _body_after(text, closing(text, guard.start(1)))
        first = re.compile(r"\bif\s*\(\s*op_type\b").search(text, start, end)
        if first and (found := tuple(_chain(path, text, first.start(), guard[2]))):
            return found
    return ()


def _chain(path: str, text: str, position: int, variable: str) -> Iterator[ExecutorBranch]:
    while head := _IF.match(text, position):
        close = closing(text, head.end() - 1)
        start, position = _body_after(text, close)
        if close is None or start == position:
            return
        tests = list(_TEST.finditer(text, head.end(), close))
        rest = _TEST.sub("", text[head.end() : close])
        yield ExecutorBranch(
            tests={test[1]: Span(path, *test.span()) for test in tests},
            plain=not rest.replace("||", "").strip(" \t\r\n()"),
            start=head.start(1),
            body=Span(path, start, position),
            variable=variable,
            strings=tuple(re.findall(r'"([\w@]+)"', text[start:position])),
            location=Location(path, line_of(text, head.end())),
        )


def _body_after(text: str, close: int | None) -> tuple[int, int]:
    """The extent of the statement after a condition's `)`; an empty one if it can't be read."""
    body = None if close is None else _BODY.match(text, close + 1)
    if body is None:
        return 0, 0
    if not body[1]:
        return body.span()
    end = closing(text, body.start(1))
    return (0, 0) if end is None else (body.start(1), end + 1)
