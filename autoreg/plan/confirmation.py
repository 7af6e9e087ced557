"""The answers that a patch rests on, reached once more with no statement skipped."""

from autoreg.check.runner import Runner
from autoreg.infer.runtime.signals import GiveUp
from autoreg.model.answers import UNKNOWN, Answer, Inference
from autoreg.model.causes import Cause
from autoreg.model.findings import Checked


def contradiction(runner: Runner, checked: Checked) -> str | None:
    """Ends a sentence that starts with the registration. None if its answers stand.

    A kernel that is too large to be run in this way keeps them.
    """
    known = [each for each in checked.findings if any(a.is_known for a in each.inferred.values())]
    if not runner.settings.shortcuts or checked.problem or not known:
        return None
    try:
        closer = runner.analyzer.confirm(checked.registration)
    except GiveUp as error:
        is_too_large = error.evidence.cause is Cause.LIMIT
        return None if is_too_large else f"can't be read in full ({error.evidence})"
    return _difference(checked, closer)


def _difference(checked: Checked, closer: Inference) -> str | None:
    for finding, output in zip(checked.findings, closer.outputs, strict=False):
        for dtype, answer in finding.inferred.items():
            other = output.inferred.get(dtype, answer)
            if answer.value not in (UNKNOWN, other.value) and not _says_nothing(other):
                why = "".join(f" ({each})" for each in other.evidence[:1])
                return f"has `{finding.name}` {other.value} when it is read in full{why}"
    return None


def _says_nothing(answer: Answer) -> bool:
    """It was cut short, or every path throws for its dtype."""
    is_cut_short = any(each.cause is Cause.LIMIT for each in answer.evidence)
    return answer.always_throws or (answer.value == UNKNOWN and is_cut_short)
