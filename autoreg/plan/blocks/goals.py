"""What a block has to say after an edit."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from autoreg.model.answers import DYNAMIC, UNKNOWN, UNWRITTEN, Declared
from autoreg.model.dtypes import DType
from autoreg.model.findings import Checked, Finding, Status
from autoreg.model.registrations import Registration

Cell = tuple[int, DType]  # an output's index and a kernel dtype


@dataclass(frozen=True, slots=True)
class Goal:
    """The block of `registration` must read as `cells`, and set no other cell but the `free` ones.

    `changes` are the cells that read otherwise now, those that must lose their line included.
    `unwritten` cells keep their value, unless a variant that shares the block needs another.
    """

    registration: Registration
    cells: Mapping[Cell, str]
    changes: frozenset[Cell] = frozenset()
    unwritten: frozenset[Cell] = frozenset()
    free: frozenset[Cell] = frozenset()

    def faults(self, declared: Declared) -> set[Cell]:
        lines = lines_of(declared)
        differing = {
            cell for cell, value in self.cells.items() if lines.get(cell, cell[1]) != value
        }
        return (differing | (lines.keys() - self.cells.keys())) - self.free

    def admits(self, other: Goal) -> bool:
        """Whether the changes that `other` needs would be right here too."""
        return all(
            cell in self.free or self.cells.get(cell) == other.cells.get(cell)
            for cell in other.changes
            if cell[1] in self.registration.dtypes
        )


def lines_of(declared: Declared) -> dict[Cell, str]:
    return {
        (index, dtype): value
        for index, table in declared.outputs.items()
        for dtype, value in table.items()
    }


def as_it_is(checked: Checked) -> Goal:
    cells = {
        (finding.index, dtype): value
        for finding in checked.findings
        for dtype, value in finding.registered.items()
    }
    unwritten = frozenset(
        (finding.index, dtype)
        for finding in checked.findings
        for dtype, answer in finding.inferred.items()
        if answer.value == UNWRITTEN or answer.always_throws
    )
    return Goal(checked.registration, cells, unwritten=unwritten)


def corrected(checked: Checked, tighten: bool = False, withheld: Collection[int] = ()) -> Goal:
    """The inferred table, where it is known. The outputs in `withheld` get no new `UNDEFINED`."""
    goal = as_it_is(checked)
    cells, changes = dict(goal.cells), set()
    for finding in checked.findings:
        if finding.surplus:
            changes |= {(finding.index, dtype) for dtype in finding.registered}
            cells = {cell: value for cell, value in cells.items() if cell[0] != finding.index}
            continue
        for dtype, value in corrections(finding, tighten).items():
            if value != DYNAMIC or finding.index not in withheld:
                cells[finding.index, dtype] = value
                changes.add((finding.index, dtype))
    return replace(goal, cells=cells, changes=frozenset(changes))


def corrections(finding: Finding, tighten: bool = False) -> dict[DType, str]:
    """The cells of one output that should change, with their new values."""
    if UNKNOWN in finding.registered.values():
        return {}
    return {
        dtype: answer.value
        for dtype, answer in finding.inferred.items()
        if finding.cells[dtype].fails or (tighten and finding.cells[dtype] is Status.IMPRECISE)
    }


def reconciled(goals: Iterable[Goal]) -> list[Goal]:
    """Let a variant that never writes an output follow the variants of its kernel that do."""
    goals = list(goals)
    needed: dict[str, set[Cell]] = {}
    for goal in goals:
        needed.setdefault(goal.registration.kernel, set()).update(goal.changes)
    return [replace(g, free=g.unwritten & needed[g.registration.kernel]) for g in goals]
