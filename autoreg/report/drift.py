"""Paddle's block beside a plugin's copy of it."""

from itertools import zip_longest

from autoreg.model.drift import Drift
from autoreg.model.registrations import Registration
from autoreg.report.columns import aligned

_EMPTY = ("(empty)",)


def drift_details(site: Registration, drift: Drift) -> list[str]:
    pairs = zip_longest(drift.ours or _EMPTY, drift.theirs or _EMPTY, fillvalue="")
    rows = [(site.backend, f"Paddle {drift.backend}"), *pairs]
    table = aligned([(ours, "|", theirs) for ours, theirs in rows])
    return [
        f"the block differs from Paddle's, at {drift.location}:",
        *(f"  {row}" for row in table),
    ]
