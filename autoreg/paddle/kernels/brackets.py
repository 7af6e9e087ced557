"""Reads an argument list or a block as each build compiles it.

#if CUDA_VERSION >= 12010
PD_REGISTER_KERNEL(matmul, GPU, ALL_LAYOUT, phi::MatmulKernel, float, float8_e4m3fn) {
#else
PD_REGISTER_KERNEL(matmul, GPU, ALL_LAYOUT, phi::MatmulKernel, float) {
#endif
  kernel->OutputAt(0).SetDataType(phi::DataType::FLOAT32);
}
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from autoreg.cxx import lexer
from autoreg.cxx.conditions import build_of
from autoreg.cxx.limits import LimitError
from autoreg.model.places import Guard
from autoreg.paddle.kernels.units import ScannedFile

MOST_VARIANTS = 256
TOO_MANY_VARIANTS = (
    f"the `#if`s in and around this registration give more than {MOST_VARIANTS} variants of it, "
    "which is the limit; write it with fewer, or as several registrations"
)

_TOKEN = re.compile(r"\S")


@dataclass(frozen=True, slots=True)
class Bracket:
    """The text from `start`, with directives and the arms that `guards` rule out blanked.

    `text` runs to the closing bracket, or to the end of the file if it isn't `closed`. It is
    empty if no bracket opens at all.
    """

    start: int
    text: str
    guards: tuple[Guard, ...]
    closed: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def read_bracket(
    unit: ScannedFile, start: int, opener: str, guards: tuple[Guard, ...]
) -> list[Bracket]:
    """The `(...)` or `{...}` that follows `start`, once for each way through the `#if`s in it."""
    plain, directive = bracket_at(unit.code, start, opener, guards), unit.directive_after(start)
    if plain.closed and (directive is None or directive[0] >= plain.end):
        return [plain]
    found: list[Bracket] = []
    pending = [("", guards)]
    while pending:
        text, guards = pending.pop()
        position = start + len(text)
        directive = unit.directive_after(position)
        text += unit.code[position : directive[0] if directive else None]
        bracket = bracket_at(text, 0, opener, guards)
        bracket = replace(bracket, start=start + bracket.start)
        if directive is None or bracket.closed or (text.strip() and not bracket.text):
            found.append(bracket)
        else:
            pending += [
                (text + lexer.blank(unit.code[directive[0] : resume]), merged(guards, own))
                for resume, own in reversed(list(_ways_on(unit, directive)))
                if build_of(guards).allows(own) is not False
            ]
        if len(found) + len(pending) > MOST_VARIANTS:
            raise LimitError(TOO_MANY_VARIANTS)
    return found


def bracket_at(code: str, start: int, opener: str, guards: tuple[Guard, ...] = ()) -> Bracket:
    """The bracket that follows `start` in code without directives."""
    token = _TOKEN.search(code, start)
    if token is None or token[0] != opener:
        return Bracket(start, "", guards)
    close = lexer.closing(code, token.start())
    text = code[token.start() : None if close is None else close + 1]
    return Bracket(token.start(), text, guards, closed=close is not None)


def merged(guards: tuple[Guard, ...], more: tuple[Guard, ...]) -> tuple[Guard, ...]:
    return tuple(dict.fromkeys(guards + more))


def _ways_on(
    unit: ScannedFile, directive: tuple[int, int]
) -> Iterator[tuple[int, tuple[Guard, ...]]]:
    """Where compiling goes on after a directive, and under which conditions."""
    start, end = directive
    for group in unit.directives.groups:
        if group.start == start:
            yield from ((arm.start, arm.guards) for arm in group.arms)
            last = group.arms[-1].guards
            if last and last[-1].holds:
                yield group.end, tuple(Guard(guard.condition, False) for guard in last)
            return
        if any(arm.directive == start for arm in group.arms):
            yield group.end, ()
            return
    yield end, ()
