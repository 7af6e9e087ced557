"""Turn a stretch of a file into plain C++: `#if` groups resolved, macros expanded."""

import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate

from autoreg.cxx import masks
from autoreg.cxx.buffer import Buffer, Writer
from autoreg.cxx.directives import Group, Macro
from autoreg.cxx.lexer import blank, blank_splices, closing, words_in
from autoreg.cxx.macros import Expander, tokenize
from autoreg.cxx.outline import is_balanced
from autoreg.model.places import Guard

_STATEMENT_MACRO = re.compile(r"\n[ \t]*([A-Z][A-Z0-9_]{3,})[ \t]*\(")
_LOOP_PRAGMA = re.compile(r"\n[A-Z][A-Z0-9_]{3,}(?=\s+(?:for|while)\s*\()")  # PRAGMA_UNROLL for (
_AFTER_MACRO = re.compile(r"[ \t\r]*\n\s*[\w}]|\s*\{")
_LITERAL_OR_WORD = re.compile(r'"[^"\n]*"|(\w+)')
_OPEN = re.compile(r"\s*\(")
_DIRECTIVE_LINES = re.compile(r"^[ \t]*#(?:.*\\\r?\n)*.*", re.MULTILINE)
_NO_STATEMENTS = re.compile(r"(?:[=(,]|\bswitch\s*\([^;{]*\))\s*\{$")
_CONTINUES = re.compile(r"\s*(?:else\b|catch\b|[^\w\s{}*(:+])")

Takes = Callable[[tuple[Guard, ...]], bool]


@dataclass(frozen=True)
class Dialect:
    """What a codebase's macros mean: words to ignore, and macros to leave as calls.

    `messages` matches, up to its `(`, a call that only words an error. Its arguments are dropped.
    """

    attributes: frozenset[str]
    opaque: re.Pattern[str]
    messages: re.Pattern[str] | None = None


def resolve_groups(buffer: Buffer, start: int, end: int, takes: Takes, keep: bool) -> Buffer:
    """The text from `start` to `end` without directives.

    If `keep`, a group that holds whole statements becomes `if (__build(n)) {...} else {...}`.
    Of any other group, only the arm that `takes` accepts stays.
    """
    text, lines = buffer.text, buffer.directives.lines
    first, last = bisect_left(lines, (start,)), bisect_left(lines, (end,))
    if first == last:
        return buffer.excerpt(start, text[start:end])
    edits = {at: (until, "") for at, until in lines[first:last]}
    guards: list[Guard] = []
    dead_until = 0
    for group in buffer.directives.groups:
        if group.end <= start or group.start >= end or group.start < dead_until:
            continue
        if keep and start < group.start and group.end < end and _is_whole(text, group):
            _keep(group, edits, guards)
            continue
        taken = next(
            (
                arm
                for arm in group.arms
                if arm.start <= start < arm.end or arm.start < end <= arm.end
            ),
            None,
        ) or next((arm for arm in group.arms if takes(arm.guards)), None)
        for arm in group.arms:
            if arm is not taken and arm.end > start:
                edits[max(arm.directive, start)] = (arm.end, "")
        dead_until = group.end if taken is None else dead_until
    pieces, position = [], start
    for at, (until, replacement) in sorted(edits.items()):
        if position <= at < end:
            pieces += [text[position:at], replacement, blank(text[at : min(until, end)])]
            position = until
    result = buffer.excerpt(start, "".join([*pieces, text[position:end]]))
    result.guards = guards
    return result


def _code(text: str) -> str:
    return (_DIRECTIVE_LINES.sub("", text) if "#" in text else text).strip()


def _is_whole(text: str, group: Group) -> bool:
    before = _code(text[text.rfind("\n", 0, max(group.start - 400, 0)) + 1 : group.start])
    if not before.endswith((";", "{", "}")) or _NO_STATEMENTS.search(before):
        return False
    for arm in group.arms:
        code = _code(text[arm.start : arm.end])
        if not is_balanced(code, 0, len(code)) or code[-1:] not in ";}" or _CONTINUES.match(code):
            return False
        if code.startswith(("case ", "default")) or _closes_an_outer_brace(code):
            return False
    return not _CONTINUES.match(_code(text[group.end : group.end + 400]))


def _closes_an_outer_brace(code: str) -> bool:
    """As in `} else {`, which is balanced all the same."""
    steps = (1 if brace == "{" else -1 for brace in re.findall("[{}]", code))
    return any(depth < 0 for depth in accumulate(steps))


def _keep(group: Group, edits: dict[int, tuple[int, str]], guards: list[Guard]) -> None:
    for index, arm in enumerate(group.arms):
        opening = "}else " if index else ""
        if arm.guards and arm.guards[-1].holds:
            opening += f"if(__build({len(guards)}))"
            guards.append(arm.guards[-1])
        edits[arm.directive] = (arm.start, opening + "{")
    edits[group.arms[-1].end] = (group.end, "}")


def expand(buffer: Buffer, names: set[str], find: Callable[[str, int], Macro | None]) -> Buffer:
    """Expand the calls of the macros `names`. `find` gives a macro as it is at some row."""
    text, writer, position, row = buffer.text, Writer(buffer.origin), 0, 0
    expander = Expander(lambda name: find(name, row))
    for match in _LITERAL_OR_WORD.finditer(text):
        if match[1] not in names or match.start() < position:
            continue
        start, end, row = match.start(), match.end(), buffer.row_at(match.start())
        if find(match[1], row) is None:
            continue
        while (call := _OPEN.match(text, end)) and (close := closing(text, call.end() - 1)):
            end = close + 1
        writer.copy(buffer, position, start)
        source = buffer.excerpt(start, text[start:end])
        writer.write(expander.expand(tokenize(source.text, source.place_of_row)))
        position = end
    if not position:
        return buffer
    writer.copy(buffer, position, len(text))
    return writer.finish(buffer.guards)


def clean(buffer: Buffer, dialect: Dialect) -> Buffer:
    """Mask attributes and launches, and make statements of the macro calls that are left."""
    text = blank_splices(buffer.text)
    text = masks.arguments(text, dialect.messages) if dialect.messages else text
    text = masks.launches("\n".join(map(str.strip, text.split("\n"))))  # blanks are slow to parse
    attributes = (dialect.attributes | masks.ATTRIBUTE_WORDS).intersection(words_in(text))
    text = _LOOP_PRAGMA.sub(lambda match: blank(match[0]), masks.attributes(text, attributes))
    return Buffer(
        _end_statement_macros(text), buffer.origin, rows=buffer.rows, guards=buffer.guards
    )


def _end_statement_macros(text: str) -> str:
    """`CHECK_IT(x)` with no semicolon gets one, and `FOR_EACH(i, n) {` becomes a loop."""
    inserts = []
    for match in _STATEMENT_MACRO.finditer(text):
        close = closing(text, match.end() - 1)
        after = _AFTER_MACRO.match(text, close + 1) if close else None
        if close and after and text[: match.start()].rstrip().endswith((";", "{", "}", ")")):
            if after[0].endswith("{"):
                inserts += [(match.start(1), "while("), (close + 1, ")")]
            else:
                inserts.append((close + 1, ";"))
    for at, piece in sorted(inserts, reverse=True):
        text = text[:at] + piece + text[at:]
    return text
