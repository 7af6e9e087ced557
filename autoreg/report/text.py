"""`check` for a person: findings as a compiler prints them."""

from collections import Counter
from collections.abc import Iterable, Iterator

from autoreg.check.disagreements import disagreements
from autoreg.gate.review import Review
from autoreg.model import phrases
from autoreg.model.findings import Status
from autoreg.model.verdicts import Verdict
from autoreg.report import diagnostics
from autoreg.report.diagnostics import Diagnostic


def check_lines(review: Review, *, every_verdict: bool) -> Iterator[str]:
    """Notes come first, so that what fails is what stays on the screen.

    An InferMeta that agrees with its kernel is mentioned only with `every_verdict`.
    """
    found = diagnostics.of_review(review)
    found.sort(key=lambda each: diagnostics.KINDS[each.kind][0] == "error")
    for each in [*_notes(review, every_verdict), *found]:
        yield from diagnostic_lines(each)


def diagnostic_lines(diagnostic: Diagnostic) -> Iterable[str]:
    head = f"{diagnostic.location}: {diagnostic.kind}: {diagnostic.message}"
    return [head, *(f"  {detail}" for detail in diagnostic.details)]


def summary(asked: int, review: Review) -> str:
    """`asked` counts the registrations that were checked, those with nothing new included."""
    counts = Counter(finding.status for _, finding in review.findings())
    parts = [f"{counts[status]:,} {status}" for status in Status if counts[status]]
    parts = parts or ["no new findings" if review.known else "no findings"]
    if review.known:
        parts.append(f"{review.known:,} known from before")
    if review.ignored:
        parts.append(f"{phrases.count(len(review.ignored), 'registration')} ignored")
    if review.unused:
        parts.append(phrases.count(len(review.unused), "unused ignore comment"))
    return f"Checked {phrases.count(asked, 'registration')}: {', '.join(parts)}."


def _notes(review: Review, every_verdict: bool) -> Iterator[Diagnostic]:
    heeded = [each for each in review.checked if each.registration not in review.ignored]
    for checked in heeded:
        for finding in checked.findings:
            supply = finding.supply if finding.status is Status.OK else None
            if supply and (every_verdict or supply.verdict is not Verdict.AGREES):
                yield diagnostics.of_supply(checked.registration, finding, supply)
    yield from map(diagnostics.of_disagreement, disagreements(heeded))
