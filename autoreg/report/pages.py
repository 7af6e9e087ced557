"""The status table for the tracker, and the HTML report."""

from autoreg.deliver import out_folder, templates
from autoreg.deliver.outcomes import Result
from autoreg.deliver.review import Reviewer
from autoreg.model.plans import Progress
from autoreg.report.entries import totals

_DIFF_KINDS = {"diff": "file", "+++ ": "file", "--- ": "file", "@@ -": "hunk"}
_SIGNS = {"+": "added", "-": "removed"}


def render_pages(result: Result, source: templates.Templates, reviewer: Reviewer) -> dict[str, str]:
    """The pages by their file names."""
    rows = [
        {
            "entry": outcome.entry,
            "branch": outcome.branch,
            "reviews": reviewer.review(outcome.entry.checked),
            "diff": _diff_lines(outcome.proposal.diff) if outcome.proposal else [],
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
    }
    return {
        out_folder.STATUS: source.render(templates.STATUS, **context),
        out_folder.REPORT: source.render(templates.REPORT, **context),
    }


def _diff_lines(diff: bytes) -> list[tuple[str, str]]:
    """Each line with its kind."""
    lines = [line.decode(errors="replace") for line in diff.splitlines()]
    return [(_DIFF_KINDS.get(line[:4]) or _SIGNS.get(line[:1], "same"), line) for line in lines]
