"""Puts faults in the order in which they hurt, with one item for a fault that backends share."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from autoreg.gate.review import Sighting
from autoreg.model.faults import Code, Impact

_ADVISORY = frozenset({Code.IMPRECISE, Code.UNKNOWN})
_FIRST_BACKENDS = ("CPU", "GPU")


@dataclass(frozen=True, slots=True)
class SharedFault:
    """One fault as each registration has it. The first sighting has the worst impact."""

    sightings: Sequence[Sighting]

    @property
    def first(self) -> Sighting:
        return self.sightings[0]

    @property
    def is_minor(self) -> bool:
        return is_minor(self.first)


def is_minor(seen: Sighting) -> bool:
    """Whether nobody reads the declaration, or it isn't shown to be untrue."""
    return seen.fault.impact is Impact.LATENT or seen.fault.code in _ADVISORY


def operator_of(seen: Sighting) -> str:
    return seen.fault.operator or seen.checked.registration.kernel


def triage(sightings: Iterable[Sighting], *, across_files: bool) -> list[SharedFault]:
    """By impact, then by operator. Faults at one place are one item, and maybe `across_files`."""
    groups: dict[object, list[Sighting]] = {}
    for seen in sorted(sightings, key=_order):
        fault, site = seen.fault, seen.checked.registration
        is_in_block = fault.location == site.location
        place = None if across_files and is_in_block else (fault.location, fault.function)
        variant = site if is_in_block and not across_files else None
        key = fault.code, operator_of(seen), seen.finding.index, place, variant
        groups.setdefault(key, []).append(seen)
    return list(map(SharedFault, groups.values()))


def worth_listing(
    items: Sequence[SharedFault], fail_on: Collection[Code], named: Collection[Code]
) -> list[SharedFault]:
    """Those that hurt, advisory ones that an option `named`, and always a reason for failing."""
    asked = _ADVISORY.intersection(named)

    def matters(item: SharedFault) -> bool:
        return not item.is_minor or item.first.fault.code in asked

    if not any(matters(item) and item.first.fault.code in fail_on for item in items):
        return [item for item in items if matters(item) or item.first.fault.code in fail_on]
    return list(filter(matters, items))


def _order(seen: Sighting) -> tuple[object, ...]:
    fault, site = seen.fault, seen.checked.registration
    return (
        fault.code in _ADVISORY,
        fault.impact.rank,
        operator_of(seen),
        seen.finding.index,
        site.backend not in _FIRST_BACKENDS,
        site.backend,
        site.kernel,
        site.location,
    )
