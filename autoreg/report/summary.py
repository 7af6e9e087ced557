"""What `check` ends with: counts by code and impact, and how much went unanalysed."""

from collections import Counter
from collections.abc import Iterator, Sequence

from autoreg.gate.review import Reviewed
from autoreg.model import phrases
from autoreg.model.causes import Cause
from autoreg.model.faults import Code, Impact
from autoreg.model.findings import Checked
from autoreg.report.columns import aligned


def headline(review: Reviewed, since: str | None = None) -> str:
    counts = Counter(each.fault.code for each in review.open)
    parts = [f"{counts[code]:,} {code}" for code in Code if counts[code]]
    parts = parts or ["no findings" if review.known is None else "no new findings"]
    if review.known:
        parts.append(f"{len(review.known):,} known from before")
    if review.ignored:
        parts.append(f"{len(review.ignored):,} ignored")
    if review.unused:
        parts.append(phrases.count(len(review.unused), "unused ignore comment"))
    checked = phrases.count(len(review.checked), "registration")
    scope = "" if since is None else f" against {since}"
    return f"Checked {checked}{scope}: {', '.join(parts)}."


def count_rows(review: Reviewed) -> list[list[str]]:
    """A table of codes and impacts, with its heading. Each backend's output counts."""
    counts = Counter((each.fault.code, each.fault.impact) for each in review.open)
    rows = [
        [code, *(f"{counts[code, impact]:,}" if counts[code, impact] else "-" for impact in Impact)]
        for code in Code
        if any(counts[code, impact] for impact in Impact)
    ]
    return [["code", *Impact], *rows] if rows else []


def count_lines(review: Reviewed) -> list[str]:
    return [f"  {line}" for line in aligned(count_rows(review), numbers_from=1)]


def unbuilt(number: int) -> list[str]:
    """A CMake file that is misread would otherwise blind a gate in silence."""
    registrations = phrases.count(number, "registration")
    return [f"Not built, so not checked: {registrations}. --all says why."] if number else []


def unanalysed(checked: Sequence[Checked]) -> Iterator[str]:
    """Whatever is selected, ignored or known: a gate that passes must not hide that it is blind."""
    outputs: Counter[str] = Counter()
    lost: Counter[str] = Counter()
    causes: Counter[Cause] = Counter()
    for each in checked:
        outputs[each.registration.owner] += len(each.findings)
        for cause in filter(None, (finding.cause for finding in each.findings)):
            lost[each.registration.owner] += 1
            causes[cause] += 1
    whole = phrases.count(outputs.total(), "output")
    if not lost:
        yield f"Unanalysed: none of {whole}."
        return
    yield f"Unanalysed: {lost.total():,} of {whole} ({_share(lost.total(), outputs.total())})."
    rows = [
        (backend, f"{number:,}", "of", f"{outputs[backend]:,}", _share(number, outputs[backend]))
        for backend, number in lost.most_common()
    ]
    yield from (f"  {line}" for line in aligned(rows, numbers_from=1))
    for cause, number in causes.most_common():
        yield f"  {phrases.count(number, 'output')}: {cause.phrase}"


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.1%}"
