"""The status table for the tracker, and the HTML report."""

from typing import Any

from autoreg.deliver import out_folder, templates
from autoreg.deliver.outcomes import Result
from autoreg.deliver.review import Reviewer
from autoreg.gate.review import sightings
from autoreg.model.plans import Entry, Progress
from autoreg.report.diagnostics import of_fault
from autoreg.report.entries import totals
from autoreg.report.facets import combinations, facets
from autoreg.report.triage import triage

_DIFF_KINDS = {"diff": "file", "+++ ": "file", "--- ": "file", "@@ -": "hunk"}
_SIGNS = {"+": "added", "-": "removed"}


def render_pages(result: Result, source: templates.Templates, reviewer: Reviewer) -> dict[str, str]:
    """The pages by their file names."""
    rows: list[dict[str, Any]] = [
        {
            "entry": outcome.entry,
            "branch": outcome.branch,
            "reviews": reviewer.review(outcome.entry.checked),
            "diff": _diff_lines(outcome.proposal.diff) if outcome.proposal else [],
            **_faults(outcome.entry),
        }
        for outcome in result.outcomes
    ]
    shown = {outcome.proposal.stem for outcome in result.outcomes if outcome.proposal}
    context = {
        "rows": rows,
        "other_patches": [
            {"proposal": proposal, "diff": _diff_lines(proposal.diff)}
            for proposal in result.proposals
            if proposal.stem not in shown
        ],
        "totals": totals(result),
        "statuses": list(Progress),
        "facets": facets([row["facets"] for row in rows]),
    }
    return {
        out_folder.STATUS: source.render(templates.STATUS, **context),
        out_folder.REPORT: source.render(templates.REPORT, **context),
    }


def _faults(entry: Entry) -> dict[str, Any]:
    """Those that the entry had before its patch, and what it can be filtered by."""
    found = list(sightings({each.registration: each for each in entry.checked}.values()))
    backends = sorted({each.registration.owner for each in entry.checked})
    return {
        "faults": [of_fault(item, ()) for item in triage(found, across_files=True)],
        "facets": [*combinations(found), *({"backend": each} for each in backends)],
    }


def _diff_lines(diff: bytes) -> list[tuple[str, str]]:
    """Each line with its kind."""
    lines = [line.decode(errors="replace") for line in diff.splitlines()]
    return [(_DIFF_KINDS.get(line[:4]) or _SIGNS.get(line[:1], "same"), line) for line in lines]
