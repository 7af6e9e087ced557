"""`check` for a person: findings as a compiler prints them, the worst first."""

from collections import Counter
from collections.abc import Collection, Iterable

from autoreg.gate.review import Reviewed
from autoreg.model import phrases
from autoreg.model.faults import Code, Impact
from autoreg.model.registrations import Registration
from autoreg.report import diagnostics
from autoreg.report.diagnostics import Diagnostic
from autoreg.report.notes import NOTE, notes
from autoreg.report.triage import triage, worth_listing


def of_names(review: Reviewed, fail_on: Collection[Code]) -> list[str]:
    """All that there is to say about a few kernels, with each block on its own."""
    items = triage(review.open, across_files=False)
    faults = [diagnostics.of_fault(item, fail_on) for item in items]
    unused = map(diagnostics.of_unused, review.unused)
    return _lines([*faults, *unused, *notes(review, every_verdict=True)])


def of_tree(
    review: Reviewed, fail_on: Collection[Code], named: Collection[Code], *, everything: bool
) -> tuple[list[str], list[str]]:
    """What hurts, in brief, and a line that counts the rest if there is any.

    `named` holds the codes that the user asked for one by one.
    """
    items = triage(review.open, across_files=True)
    listed = items if everything else worth_listing(items, fail_on, named)
    found = [diagnostics.of_fault(item, fail_on, brief=True) for item in listed]
    found += map(diagnostics.of_unused, review.unused)
    remarks = list(notes(review, every_verdict=False))
    if everything:
        return _lines([*found, *remarks]), []
    shown = {seen for item in listed for seen in item.sightings}
    kinds = Counter(_kind_of_minor(each.fault.code) for each in review.open if each not in shown)
    parts = [f"{number:,} {kind}" for kind, number in sorted(kinds.items())]
    parts += [phrases.count(len(remarks), "note")] if remarks else []
    left_out = [f"Not listed: {', '.join(parts)}. Give --all, or a NAME."] if parts else []
    return _lines(found), left_out


def of_unbuilt(unbuilt: Iterable[tuple[Registration, str]]) -> list[str]:
    return [
        f"{site.location}: {NOTE}: {phrases.title(site)} is not built: {reason}"
        for site, reason in unbuilt
    ]


def _kind_of_minor(code: Code) -> str:
    return code if code in (Code.IMPRECISE, Code.UNKNOWN) else Impact.LATENT


def _lines(found: Iterable[Diagnostic]) -> list[str]:
    lines = []
    for each in found:
        lines.append(f"{each.location}: {each.kind}: {each.headline}")
        lines += (f"  {detail}" for detail in each.details)
    return lines
