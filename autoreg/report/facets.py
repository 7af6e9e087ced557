"""What the HTML reports filter by: a fault's code, its impact and its backend."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from autoreg.gate.review import Sighting
from autoreg.model.faults import Impact

Combination = Mapping[str, str]  # a value for some of the facets


@dataclass(frozen=True, slots=True)
class Facet:
    """A menu. Each choice is a label and the values that it lets through; none stands for all."""

    name: str
    choices: Sequence[tuple[str, Sequence[str]]]


def combinations(sightings: Iterable[Sighting]) -> list[Combination]:
    found = {(s.fault.code, s.fault.impact, s.checked.registration.owner) for s in sightings}
    return [dict(zip(("code", "impact", "backend"), each, strict=True)) for each in sorted(found)]


def facets(rows: Sequence[Sequence[Combination]], *, hide_latent: bool = False) -> list[Facet]:
    """With `hide_latent`, a page that has other faults too opens without the latent ones."""
    menus = []
    for name in ("code", "impact", "backend"):
        counts = Counter(v for row in rows for v in {each[name] for each in row if name in each})
        values = [each for each in Impact if counts[each]] if name == "impact" else sorted(counts)
        choices: list[tuple[str, Sequence[str]]] = [(f"every {name}", ())]
        choices += [(f"{value} ({counts[value]:,})", (value,)) for value in values]
        if name == "impact" and hide_latent and counts[Impact.LATENT] and len(values) > 1:
            choices.insert(0, ("all but latent", values[:-1]))
        menus += [Facet(name, choices)] if values else []
    return menus
