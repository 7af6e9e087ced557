"""Faults that are known from before, from a baseline file or from another revision.

A fault is identified by what it says and not by where it stands, so lines and files may move. It
is known if every kernel dtype that is at fault now was at fault before, with the same two answers.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from autoreg.check.runner import Runner
from autoreg.gate.review import FAILING, Reviewed, Sighting, review
from autoreg.model.answers import UNKNOWN
from autoreg.model.faults import STATUS_CODES, Code
from autoreg.model.registrations import Registration

Site = tuple[str, str, str, tuple[str, ...]]
FaultKey = tuple[str, str, str, int, Code, str]


@dataclass(frozen=True, slots=True, order=True)
class KnownCell:
    """`declared` is what the faulty declaration gives, or "" where its rule doesn't say."""

    dtype: str
    inferred: str
    declared: str


@dataclass(frozen=True, slots=True, order=True)
class KnownFault:
    """A fault without its place. `guards` only tells `#if` variants apart.

    `owner` is the plugin's folder, if that isn't the backend's name: several may use `GPUDNN`.
    """

    kernel: str
    backend: str
    layout: str
    output: int
    guards: tuple[str, ...]
    code: Code
    operator: str
    cells: tuple[KnownCell, ...]
    owner: str = ""

    @property
    def site(self) -> Site:
        return self.kernel, self.backend, self.layout, self.guards

    @property
    def subject(self) -> FaultKey:
        """To the gate, `missing` and `wrong` are one kind."""
        kind = Code.WRONG if self.code in FAILING else self.code
        return self.kernel, self.backend, self.layout, self.output, kind, self.operator


def site_of(site: Registration) -> Site:
    return site.kernel, site.backend, site.layout, tuple(map(str, site.guards))


def record(seen: Sighting) -> KnownFault:
    finding, fault = seen.finding, seen.fault
    if fault.code in STATUS_CODES:
        declared = {dtype: finding.registered.get(dtype, UNKNOWN) for dtype in seen.dtypes}
        operator = ""
    else:
        declared = dict(zip(fault.dtypes, fault.declared, strict=False))
        operator = fault.operator or ""
    inferred = {dtype: answer.value for dtype, answer in finding.inferred.items()}
    cells = sorted(KnownCell(d, inferred.get(d, UNKNOWN), declared.get(d, "")) for d in seen.dtypes)
    site = seen.checked.registration
    kernel, backend, layout, guards = site_of(site)
    owner = "" if site.owner == backend else site.owner
    return KnownFault(
        kernel, backend, layout, finding.index, guards, fault.code, operator, tuple(cells), owner
    )


def without(reviewed: Reviewed, known: Iterable[KnownFault]) -> Reviewed:
    """Only the faults that `known` doesn't have stay open."""
    new = set(_unmatched([record(each) for each in reviewed.open], known))
    still_open = [each for position, each in enumerate(reviewed.open) if position in new]
    old = [each for position, each in enumerate(reviewed.open) if position not in new]
    return replace(reviewed, open=still_open, known=[*(reviewed.known or ()), *old])


def since(reviewed: Reviewed, earlier: Runner) -> Reviewed:
    """What `earlier` doesn't have. Only the kernels with something to report are checked there."""
    checkout = earlier.checkout
    kernels = {each.checked.registration.kernel for each in reviewed.open}
    files = {each.location.file for each in reviewed.unused}
    for file in filter(checkout.tree.exists, files):
        kernels.update(site.kernel for site in checkout.registrations_in(file))
    wanted = filter(earlier.settings.covers, checkout.registrations(kernels))
    before = review(earlier, earlier.check(wanted))
    idle = {(each.location.file, each.reason) for each in before.unused}
    unused = [each for each in reviewed.unused if (each.location.file, each.reason) not in idle]
    return replace(without(reviewed, map(record, before.open)), unused=unused)


def _unmatched(current: Sequence[KnownFault], known: Iterable[KnownFault]) -> list[int]:
    """The positions in `current` that nothing covers.

    A variant is held to its own record. One whose `#if` was reworded may take a record that has
    lost its variant, and each record serves once, so that a variant that is added is new.
    """
    spare: dict[FaultKey, list[KnownFault]] = defaultdict(list)
    for each in sorted(known, key=lambda each: len(each.cells)):
        spare[each.subject].append(each)
    present = {(each.subject, each.guards) for each in current}

    def is_spare_for(old: KnownFault, new: KnownFault, moved: bool) -> bool:
        fits = (old.subject, old.guards) not in present if moved else old.guards == new.guards
        return fits and set(new.cells) <= set(old.cells)

    def take(new: KnownFault, moved: bool) -> bool:
        old = next((old for old in spare[new.subject] if is_spare_for(old, new, moved)), None)
        if old is not None:
            spare[new.subject].remove(old)
        return old is not None

    left = [position for position, each in enumerate(current) if not take(each, moved=False)]
    return [position for position in left if not take(current[position], moved=True)]
