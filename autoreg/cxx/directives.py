"""The preprocessor lines of a file: includes, macros and `#if` groups."""

import re
import sys
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field
from operator import attrgetter

from autoreg.cxx import limits
from autoreg.cxx.lexer import blank_splices
from autoreg.model.places import Guard

_DIRECTIVE = re.compile(r"\n[ \t]*#[ \t]*(\w*)([^\n]*+(?>(?:(?<=\\)|(?<=\\\r))\n[^\n]*+)*+)")
_DEFINE = re.compile(r"[\s\\]*(\w+)(?:\(([^)]*)\))?")
_ONE_MACRO = re.compile(r"(?P<negated>!)? ?(?P<defined>defined\b)?[ (]*+(?P<name>\w++)[ )]*+")
_INCLUDE = re.compile(r'\s*["<]([^">\n]+)')


@dataclass(frozen=True, slots=True)
class Include:
    path: str
    start: int
    end: int
    guards: tuple[Guard, ...]


@dataclass(slots=True, eq=False)
class Macro:
    """A `#define`, in force from `end` up to `until`.

    `parameters` is None for an object-like macro. `body` has its line splices blanked.
    """

    name: str
    parameters: tuple[str, ...] | None
    body: str
    start: int
    end: int
    body_start: int
    line: int
    guards: tuple[Guard, ...]
    file: str = ""
    head_rows: int = 0  # how many lines below `line` the body starts
    until: int = sys.maxsize


@dataclass(slots=True)
class Arm:
    """The code from `start` to `end`, under the directive at `directive`.

    `guards` are those of its own group: the earlier arms' conditions negated, then its own.
    """

    directive: int
    start: int
    end: int
    guards: tuple[Guard, ...]


@dataclass(slots=True)
class Group:
    """From an `#if` to the end of its `#endif`."""

    start: int
    end: int
    arms: list[Arm]
    outer: "Group | None" = field(default=None, repr=False, compare=False)


@dataclass(slots=True)
class Directives:
    includes: list[Include] = field(default_factory=list)
    macros: list[Macro] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    lines: list[tuple[int, int]] = field(default_factory=list)
    closed: bool = True  # every `#if` has its `#endif`
    too_deep: int | None = None  # where the scan stopped, under too many conditions

    def guards_at(self, offset: int) -> tuple[Guard, ...]:
        before = bisect_left(self.groups, offset, key=attrgetter("start"))
        group = self.groups[before - 1] if before else None
        guards: tuple[Guard, ...] = ()
        while group:
            for arm in group.arms:
                if arm.start <= offset < arm.end:
                    guards = arm.guards + guards
            group = group.outer
        return guards


def scan(text: str, file: str = "") -> Directives:
    """Read text whose comments are blanked. An include guard is no condition."""
    found = Directives()
    nest: list[Group] = []
    guards: tuple[Guard, ...] = ()
    certain: dict[str, str | None] = {}  # the bodies of the macros that every build has defined
    in_force: dict[str, list[Macro]] = defaultdict(list)
    line, counted = 1, 0
    for match in _DIRECTIVE.finditer("\n" + text):
        keyword, rest = match.groups()
        start, end = match.start(), match.end() - 1
        found.lines.append((start, end))
        if keyword == "include":
            if path := _INCLUDE.match(rest):
                found.includes.append(Include(path[1], start, end, guards))
        elif keyword == "define" and (head := _DEFINE.match(rest)):
            if len(found.lines) == 2 and _is_include_guard(guards, head[1], rest):
                nest[0].arms[0].guards = guards = ()
            line, counted = line + text.count("\n", counted, start), start
            body = blank_splices(rest[head.end() :])
            where = start, end, end - len(body), line
            rows = head[0].count("\n")
            macro = Macro(head[1], _parameters(head[2]), body, *where, guards, file, rows)
            found.macros.append(macro)
            in_force[macro.name].append(macro)
            certain[macro.name] = None if guards else body.strip()
        elif keyword == "undef":
            certain[rest.strip()] = None
            for macro in in_force.pop(rest.strip(), []):
                if macro.guards[: len(guards)] == guards:
                    macro.until = start
                else:
                    in_force[macro.name].append(macro)
        elif keyword.startswith(("if", "el", "endif")):
            condition = _settled(_condition(keyword, rest), certain)
            _enter_or_leave(found, nest, keyword, condition, (start, end), len(text))
            guards = tuple(guard for group in nest for guard in group.arms[-1].guards)
            if max(len(guards), len(nest)) > limits.NESTING:
                found.too_deep = start
                break
    found.closed = found.closed and not nest
    return found


def _enter_or_leave(
    found: Directives, nest: list[Group], keyword: str, test: str, span: tuple[int, int], size: int
) -> None:
    start, end = span
    own = () if keyword == "else" else (Guard(test, True),)
    if keyword.startswith("if"):
        nest.append(Group(start, size, [Arm(start, end, size, own)], nest[-1] if nest else None))
        found.groups.append(nest[-1])
    elif not nest:
        found.closed = False
    else:
        last = nest[-1].arms[-1]
        last.end = start
        if keyword == "endif":
            nest.pop().end = end
        else:
            earlier = tuple(Guard(guard.condition, False) for guard in last.guards)
            nest[-1].arms.append(Arm(start, end, size, earlier + own))


def _condition(keyword: str, rest: str) -> str:
    text = " ".join(blank_splices(rest).split())
    if keyword.endswith("ndef"):
        return f"!defined({text})"
    return f"defined({text})" if keyword.endswith("def") else text


def _settled(condition: str, certain: dict[str, str | None]) -> str:
    """A test of one macro that the file itself has defined is a constant."""
    match = _ONE_MACRO.fullmatch(condition)
    body = certain.get(match["name"]) if match else None
    if match is None or body is None or not (match["defined"] or body.isdecimal()):
        return condition
    holds = bool(match["defined"] or body.strip("0"))
    return str(int(holds != bool(match["negated"])))


def _parameters(text: str | None) -> tuple[str, ...] | None:
    return None if text is None else tuple(re.findall(r"\w+(?:\s*\.\.\.)?|\.\.\.", text))


def _is_include_guard(guards: tuple[Guard, ...], name: str, rest: str) -> bool:
    return guards == (Guard(f"!defined({name})", True),) and rest.strip() == name
