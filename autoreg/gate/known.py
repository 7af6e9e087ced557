"""Findings that are known from before, from a baseline file or from another revision.

A finding is identified by what it says and not by where it stands, so lines and files may move. It
is known if every kernel dtype that is at fault now was at fault before, with the same two answers.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from autoreg.check.runner import Runner
from autoreg.gate.review import Review, alike, at_fault, review
from autoreg.model.answers import UNKNOWN
from autoreg.model.findings import Checked, Finding, Status
from autoreg.model.registrations import Registration

Site = tuple[str, str, str, tuple[str, ...]]
Subject = tuple[str, str, str, int]


@dataclass(frozen=True, slots=True, order=True)
class Cell:
    dtype: str
    inferred: str
    registered: str


@dataclass(frozen=True, slots=True, order=True)
class Record:
    """A finding without its place. `guards` only tells `#if` variants apart."""

    kernel: str
    backend: str
    layout: str
    output: int
    guards: tuple[str, ...]
    status: Status
    cells: tuple[Cell, ...]

    @property
    def site(self) -> Site:
        return self.kernel, self.backend, self.layout, self.guards

    @property
    def subject(self) -> Subject:
        return self.kernel, self.backend, self.layout, self.output

    def covers(self, other: "Record") -> bool:
        return alike(self.status, other.status) and set(other.cells) <= set(self.cells)


def site_of(site: Registration) -> Site:
    return site.kernel, site.backend, site.layout, tuple(map(str, site.guards))


def record(checked: Checked, finding: Finding) -> Record:
    kernel, backend, layout, guards = site_of(checked.registration)
    cells = (
        Cell(
            dtype,
            finding.inferred[dtype].value if dtype in finding.inferred else UNKNOWN,
            finding.registered.get(dtype, UNKNOWN),
        )
        for dtype in at_fault(finding)
    )
    return Record(
        kernel, backend, layout, finding.index, guards, finding.status, tuple(sorted(cells))
    )


def records(reviewed: Review) -> list[Record]:
    return [record(checked, finding) for checked, finding in reviewed.findings()]


def without(reviewed: Review, known: Iterable[Record]) -> Review:
    """The registrations that have a new finding, less their known ones."""
    found = list(reviewed.findings())
    new = _unmatched([record(*each) for each in found], known)
    indices: dict[int, set[int]] = defaultdict(set)
    for checked, finding in (found[position] for position in new):
        indices[id(checked)].add(finding.index)
    kept = [_keep(each, indices[id(each)]) for each in reviewed.checked if id(each) in indices]
    return replace(reviewed, checked=kept, known=reviewed.known + len(found) - len(new))


def since(reviewed: Review, earlier: Runner) -> Review:
    """What `earlier` doesn't have. Only the kernels with something to report are checked there."""
    kernels = {checked.registration.kernel for checked, _ in reviewed.findings()}
    for comment in reviewed.unused:
        if earlier.checkout.tree.exists(comment.location.file):
            neighbours = earlier.checkout.registrations_in(comment.location.file)
            kernels.update(each.kernel for each in neighbours)
    before = review(earlier, earlier.check(earlier.checkout.registrations(kernels)))
    idle = {(comment.location.file, comment.reason) for comment in before.unused}
    unused = [each for each in reviewed.unused if (each.location.file, each.reason) not in idle]
    return replace(without(reviewed, records(before)), unused=unused)


def _keep(checked: Checked, indices: set[int]) -> Checked:
    wanted = (f for f in checked.findings if f.index in indices or f.status is Status.OK)
    return replace(checked, findings=tuple(wanted))


def _unmatched(current: Sequence[Record], known: Iterable[Record]) -> list[int]:
    """The positions in `current` that nothing covers.

    A variant is held to its own record. One whose `#if` was reworded may take a record that has
    lost its variant, and each record serves once, so that a variant that is added is new.
    """
    spare: dict[Subject, list[Record]] = defaultdict(list)
    for each in sorted(known, key=lambda each: len(each.cells)):
        spare[each.subject].append(each)
    present = {(each.subject, each.guards) for each in current}

    def is_spare_for(old: Record, new: Record, moved: bool) -> bool:
        fits = (old.subject, old.guards) not in present if moved else old.guards == new.guards
        return fits and old.covers(new)

    def take(new: Record, moved: bool) -> bool:
        old = next((old for old in spare[new.subject] if is_spare_for(old, new, moved)), None)
        if old is not None:
            spare[new.subject].remove(old)
        return old is not None

    left = [position for position, each in enumerate(current) if not take(each, moved=False)]
    return [position for position in left if not take(current[position], moved=True)]
