"""Which plans have to share a branch, so that all branches merge in any order."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from autoreg.model.edits import Change
from autoreg.model.plans import Target
from autoreg.plan.edits.hunks import touched_rows
from autoreg.plan.patching import Work


@dataclass(frozen=True, slots=True)
class _Footprint:
    names: frozenset[tuple[str, str]]
    rows: dict[str, list[tuple[int, int]]]

    def meets(self, other: "_Footprint") -> bool:
        """Git reports a conflict unless an unchanged line lies between two branches' hunks."""
        return not self.names.isdisjoint(other.names) or any(
            start <= other_end and other_start <= end
            for path in self.rows.keys() & other.rows.keys()
            for start, end in self.rows[path]
            for other_start, other_end in other.rows[path]
        )


def entangled(works: Sequence[Work]) -> list[list[int]]:
    """The positions of `works`, in groups that touch the same lines, functions or names."""
    return _groups([_footprint(work) for work in works])


def sharing_kernels(targets: Sequence[Target]) -> list[list[int]]:
    """The positions of `targets`, in groups that have kernels in common."""
    names = (frozenset(("kernel", name) for name in each.kernels) for each in targets)
    return _groups([_Footprint(each, {}) for each in names])


def _groups(footprints: Sequence[_Footprint]) -> list[list[int]]:
    groups: list[list[int]] = []
    for position, footprint in enumerate(footprints):
        met = [g for g in groups if any(footprint.meets(footprints[other]) for other in g)]
        groups = [group for group in groups if group not in met]
        groups.append(sorted([position, *(other for group in met for other in group)]))
    return sorted(groups)


@lru_cache(maxsize=1024)
def _touched_rows(change: Change) -> list[tuple[int, int]]:
    """Most plans come through every round of grouping unchanged."""
    return touched_rows(change)


def _footprint(work: Work) -> _Footprint:
    changes = work.draft.changes
    names = {("entry", name) for case in work.cases if case.delists for name in case.target.listed}
    for case in work.cases if changes else ():
        names |= {("function", name) for name in case.functions}
        names |= {("kernel", name) for name in case.target.kernels}
        names |= {("operator", name) for name in case.target.operators}
    return _Footprint(frozenset(names), {change.file: _touched_rows(change) for change in changes})
