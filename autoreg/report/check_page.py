"""`check` as one HTML page, which needs no other file."""

from collections.abc import Collection
from typing import Any

from autoreg.deliver.templates import Templates
from autoreg.gate.review import Reviewed
from autoreg.model.faults import Code, Impact
from autoreg.report import diagnostics, summary
from autoreg.report.diagnostics import Diagnostic
from autoreg.report.facets import Combination, combinations, facets
from autoreg.report.notes import notes
from autoreg.report.triage import triage

_TEMPLATE = "built-in/check.html.j2"


def render(review: Reviewed, fail_on: Collection[Code], checkout: str) -> str:
    rows = [
        _row(diagnostics.of_fault(item, fail_on), combinations(item.sightings))
        for item in triage(review.open, across_files=True)
    ]
    for each in (*map(diagnostics.of_unused, review.unused), *notes(review, every_verdict=False)):
        plain = {"code": each.kind, "impact": Impact.LATENT}
        rows.append(_row(each, [plain | {"backend": s.owner} for s in each.sites] or [plain]))
    return Templates().render(
        _TEMPLATE,
        checkout=checkout,
        headline=summary.headline(review),
        counts=summary.count_rows(review),
        unanalysed=list(summary.unanalysed(review.checked)),
        meanings=diagnostics.MEANINGS,
        rows=rows,
        facets=facets([row["facets"] for row in rows], hide_latent=True),
    )


def _row(diagnostic: Diagnostic, found: list[Combination]) -> dict[str, Any]:
    words = [diagnostic.message, diagnostic.location.file]
    words += (word for site in diagnostic.sites for word in (site.kernel, site.location.file))
    return {"diagnostic": diagnostic, "facets": found, "words": " ".join(dict.fromkeys(words))}
