"""The source text of a registration block, and small edits that keep the rest of it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from autoreg.cxx import directives, lexer
from autoreg.model import dtypes
from autoreg.model.dtypes import DType
from autoreg.plan.blocks.lines import INDENT, condition

_SETTER = re.compile(r"\s*(?:\.|->)\s*SetDataType\s*\(")
_SUBJECT = re.compile(r"kernel\s*->\s*(In|Out)putAt\s*\(\s*([^()]*?)\s*\)")
_COMMENT = re.compile(r"/\*.*?\*/\s*|//[^\n]*\n\s*", re.DOTALL)
_IF = re.compile(r"\bif\s*\(")
_KEY = r"kernel_key\s*\.\s*dtype\s*\(\s*\)"
_MEMBER = r"[\w:]*DataType::(\w+)"
_TEST = re.compile(rf"[\s(]*(?:{_KEY}\s*==\s*{_MEMBER}|{_MEMBER}\s*==\s*{_KEY})[\s)]*")


@dataclass(frozen=True, slots=True)
class Setter:
    """`kernel->OutputAt(1).SetBackend(b).SetDataType(argument);`, by the offsets of its parts.

    `index` is None unless it is a literal. `subject` is where `kernel` stands, unless another call
    is chained. It is past the start of the statement under an `if` without braces.
    """

    statement: tuple[int, int]
    call: tuple[int, int]
    argument: tuple[int, int]
    index: int | None
    subject: int | None

    @property
    def alone(self) -> bool:
        """Whether the statement is this call and nothing else."""
        return self.subject == self.statement[0]


@dataclass(frozen=True, slots=True)
class GuardedBody:
    """`if (...) { ... }` with no `else`. `when` is empty unless it only tests for kernel dtypes."""

    start: int
    test_end: int
    body: tuple[int, int]
    when: frozenset[DType]


@dataclass(frozen=True)
class Block:
    """`text` runs from brace to brace. Inside a `#define`, its lines end with a backslash."""

    text: str
    in_macro: bool = False

    @cached_property
    def code(self) -> str:
        """The text without comments, line splices and directives."""
        code = lexer.blank_literals(self.text)
        for start, end in [] if self.in_macro else directives.scan(code).lines:
            code = code[:start] + lexer.blank(code[start:end]) + code[end:]
        return lexer.blank_splices(code)

    @property
    def body(self) -> tuple[int, int]:
        return 0, len(self.text) - 1

    @cached_property
    def setters(self) -> list[Setter]:
        """The calls of `SetDataType` that aren't plainly about an input."""
        found = []
        for match in _SETTER.finditer(self.code):
            close = lexer.closing(self.code, match.end() - 1)
            start = self._statement_start(match.start())
            subject = _SUBJECT.search(self.code, start, match.start())
            if close is None or (subject and subject[1] == "In"):
                continue
            end = self.code.find(";", close) + 1 or close + 1
            is_last = self.code[close + 1 : end].strip() == ";"
            found.append(
                Setter(
                    (start, end),
                    (match.end() - len(match[0].lstrip()), close + 1),
                    (match.end(), close),
                    int(subject[2]) if subject and subject[2].isdecimal() else None,
                    subject.start()
                    if subject and is_last and subject.end() == match.start()
                    else None,
                )
            )
        return found

    @cached_property
    def branches(self) -> list[GuardedBody]:
        found = []
        for match in _IF.finditer(self.code):
            test_end = lexer.closing(self.code, match.end() - 1) or len(self.code)
            opening = len(self.code) - len(self.code[test_end + 1 :].lstrip())
            close = self.code.startswith("{", opening) and lexer.closing(self.code, opening)
            begins_statement = self._statement_start(match.start()) == match.start()
            if close and begins_statement and not re.match(r"\s*else\b", self.code[close + 1 :]):
                when = _tested_dtypes(self.code[match.end() : test_end])
                found.append(GuardedBody(match.start(), test_end, (opening, close), when))
        return found

    def setters_in(self, body: tuple[int, int]) -> list[Setter]:
        """Those directly between the braces at `body`, and not deeper."""
        return [
            setter
            for setter in self.setters
            if body[0] < (start := setter.statement[0]) < body[1]
            and self.code.count("{", start, body[1]) == self.code.count("}", start, body[1])
        ]

    def only_sets_outputs(self, branch: GuardedBody) -> bool:
        alone = [setter for setter in self.setters_in(branch.body) if setter.alone]
        return len(alone) == self.code.count(";", *branch.body)

    def with_argument(self, setter: Setter, argument: str) -> Block:
        """The comments in and around the old argument stay."""
        start, end = setter.argument
        old = self.code[start:end]
        start, end = end - len(old.lstrip()), start + len(old.rstrip())
        inside = "".join(_COMMENT.findall(self.text, start, end))
        return self.replaced(start, max(start, end), inside + argument)

    def widened(self, branch: GuardedBody, more: Iterable[DType]) -> Block:
        return self.replaced(branch.test_end, branch.test_end, f" || {condition(more)}")

    def guarded(self, setter: Setter, when: Iterable[DType]) -> Block:
        """Put a statement, with its trailing comment, under a test of the kernel's dtype."""
        start, end = setter.statement
        closed = self._inserted(self._next_row(end), ["}"], self._indent_at(start))
        head = f"if ({condition(when)}) {{{self._newline}{self._indent_at(start)}{INDENT}"
        return closed.replaced(start, start, head)

    def appended(self, rows: Sequence[str], body: tuple[int, int] | None = None) -> Block:
        close = (body or self.body)[1]
        return self._inserted(close, rows, self._indent_of_closing(close) + INDENT)

    def after(self, setter: Setter, rows: Sequence[str]) -> Block:
        start, end = setter.statement
        return self._inserted(self._next_row(end), rows, self._indent_at(start))

    def before(self, setter: Setter, rows: Sequence[str]) -> Block | None:
        """None if that would come between the statement and a comment above it."""
        start = setter.statement[0]
        if self.text[len(self.code[:start].rstrip()) : start].strip(" \t\r\n\\"):
            return None
        return self._inserted(start, rows, self._indent_at(start))

    @property
    def _newline(self) -> str:
        return " \\\n" if self.in_macro else "\n"

    def replaced(self, start: int, end: int, text: str) -> Block:
        return replace(self, text=self.text[:start] + text + self.text[end:])

    def _inserted(self, offset: int, rows: Sequence[str], indent: str) -> Block:
        """Put whole rows before the token at `offset`, which then begins a row."""
        text = "".join(("" if row[0] == "#" else indent) + row + self._newline for row in rows)
        row = self.row_start(offset)
        if row and not self.text[row:offset].strip():
            return self.replaced(row, row, text)
        own = indent.removesuffix(INDENT) if self.text[offset] == "}" else indent
        return self.replaced(len(self.text[:offset].rstrip()), offset, self._newline + text + own)

    def _statement_start(self, offset: int) -> int:
        start = max(self.code.rfind(mark, 0, offset) for mark in ";{}") + 1
        return len(self.code) - len(self.code[start:].lstrip())

    def row_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1

    def _next_row(self, offset: int) -> int:
        """The start of the next row if only comments follow `offset`, else the next token."""
        token = len(self.code) - len(self.code[offset:].lstrip())
        row = self.text.find("\n", offset, token) + 1
        in_comment = self.text.rfind("/*", offset, row) > self.text.rfind("*/", offset, row)
        return row if row and not in_comment else token

    def _indent_at(self, offset: int) -> str:
        row = self.row_start(offset)
        if not row:
            return self._indent_of_closing(offset) + INDENT
        return self.text[row : len(self.text) - len(self.text[row:].lstrip(" \t"))]

    def _indent_of_closing(self, offset: int) -> str:
        if self.row_start(offset):
            return self._indent_at(offset)
        return INDENT if self.in_macro else ""


def _tested_dtypes(test: str) -> frozenset[DType]:
    """The dtypes in `kernel_key.dtype() == DataType::FLOAT16 || ...`; none for any other test."""
    matches = [_TEST.fullmatch(operand) for operand in test.split("||")]
    found = [match and dtypes.from_enum(match[1] or match[2]) for match in matches]
    return frozenset(filter(None, found)) if all(found) else frozenset()
