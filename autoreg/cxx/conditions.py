"""`#if` conditions, judged against what is known of a build."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache

from autoreg.cxx.lexer import closing
from autoreg.model.places import Guard

# An atom's text, a constant, or an operator with its operands.
Formula = str | bool | tuple[str, tuple["Formula", ...]]

_MOST_ATOMS = 16
_DEFINED = re.compile(r"defined\s*\(\s*(\w+)\s*\)|defined\s+(\w+)")


class UndecidedError(Exception):
    """The answer depends on `guard`. Ask again for each of the builds that it tells apart."""

    def __init__(self, guard: Guard) -> None:
        super().__init__(str(guard))
        self.guard = guard


class Build:
    """The set of builds in which all of `guards` hold."""

    def __init__(self, guards: Iterable[Guard] = (), forks: bool = False) -> None:
        self.guards = tuple(guards)
        self.forks = forks
        self._verdicts: dict[tuple[Guard, ...], bool | None] = {(): True}

    def allows(self, guards: tuple[Guard, ...]) -> bool | None:
        """True if the guards hold in all of these builds, False if in none, else None."""
        try:
            return self._verdicts[guards]
        except KeyError:
            return self._verdicts.setdefault(guards, _verdict(guards, self._bearing_on(guards)))

    def _bearing_on(self, guards: tuple[Guard, ...]) -> tuple[Guard, ...]:
        """Those of the build's guards that share atoms with these, or that can't hold at all."""
        atoms = _atoms_of(guards)
        groups = _independent(self.guards)
        return tuple(
            guard
            for group in groups
            if not atoms.isdisjoint(_atoms_of(group)) or _verdict(group, ()) is False
            for guard in group
        )

    def takes(self, guards: tuple[Guard, ...]) -> bool:
        """Like `allows`, but an open question is raised if this build `forks`, and else is yes."""
        verdict = self.allows(guards)
        if verdict is None and self.forks:
            for guard in guards:
                if self.allows((guard,)) is None:
                    raise UndecidedError(guard)
        return verdict is not False


@cache
def build_of(guards: tuple[Guard, ...], forks: bool = False) -> Build:
    """One shared Build per set of guards, so that its verdicts are computed once."""
    return Build(guards, forks)


@cache
def _verdict(guards: tuple[Guard, ...], known: tuple[Guard, ...]) -> bool | None:
    asked, given = _all(guards), _all(known)
    if not _satisfiable(("&&", (asked, given))):
        return False
    return None if _satisfiable(("&&", (("!", (asked,)), given))) else True


@cache
def _independent(guards: tuple[Guard, ...]) -> list[tuple[Guard, ...]]:
    """The guards in groups, of which no two share an atom."""
    groups: list[tuple[Guard, ...]] = []
    for guard in guards:
        met = [group for group in groups if _atoms_of(group) & _atoms_of((guard,))]
        groups = [group for group in groups if group not in met]
        groups.append((*(each for group in met for each in group), guard))
    return groups


@cache
def _atoms_of(guards: tuple[Guard, ...]) -> frozenset[str]:
    return frozenset(_atoms(_all(guards)))


def _all(guards: tuple[Guard, ...]) -> Formula:
    return "&&", tuple(
        _parse(guard.condition) if guard.holds else ("!", (_parse(guard.condition),))
        for guard in guards
    )


@cache
def _parse(text: str) -> Formula:
    """`defined(X)` and a bare `X` are the same atom, and so is any whole comparison."""
    text = _DEFINED.sub(lambda match: match[1] or match[2], text).strip()
    for operator in ("||", "&&"):
        if len(operands := _split(text, operator)) > 1:
            return operator, tuple(map(_parse, operands))
    if text.startswith("(") and closing(text, 0) == len(text) - 1:
        return _parse(text[1:-1])
    if negated := re.fullmatch(r"((?:!\s*)+)(.*)", text):
        operand = _parse(negated[2])
        return ("!", (operand,)) if negated[1].count("!") % 2 else operand
    if text.isdecimal() or text in ("true", "false"):
        return text.strip("0") not in ("", "false")
    return text.replace(" ", "")


def _split(text: str, operator: str) -> list[str]:
    pieces: list[str] = []
    for piece in text.split(operator):
        if pieces and pieces[-1].count("(") > pieces[-1].count(")"):
            pieces[-1] += operator + piece
        else:
            pieces.append(piece)
    return pieces


def _atoms(formula: Formula) -> Iterator[str]:
    if isinstance(formula, str):
        yield formula
    elif not isinstance(formula, bool):
        for operand in formula[1]:
            yield from _atoms(operand)


def _assign(formula: Formula, atom: str, value: bool) -> Formula:
    if isinstance(formula, (str, bool)):
        return value if formula == atom else formula
    operator, operands = formula[0], [_assign(operand, atom, value) for operand in formula[1]]
    if operator == "!":
        return not operands[0] if isinstance(operands[0], bool) else ("!", (operands[0],))
    decisive = operator == "||"
    if decisive in operands:
        return decisive
    rest = tuple(operand for operand in operands if not isinstance(operand, bool))
    return (operator, rest) if rest else not decisive


def _satisfiable(formula: Formula, splits: int = _MOST_ATOMS) -> bool:
    formula = _assign(formula, "", False)
    if isinstance(formula, bool) or not splits:
        return formula is not False
    atom = next(_atoms(formula))
    cases = [case for value in (True, False) if (case := _assign(formula, atom, value))]
    return any(_satisfiable(case, splits - len(cases) + 1) for case in cases)
