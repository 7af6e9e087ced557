"""The title of a patch's commit and pull request, which says what the patch does."""

from collections.abc import Collection, Iterable, Sequence

from autoreg.model import phrases
from autoreg.model.findings import Finding, Status
from autoreg.model.plans import Subject

_MAX_NAMES = 45  # characters


def for_delisting(names: Sequence[str]) -> str:
    return f"Remove {_some(names)} from the output dtype blacklist"


def for_edits(
    kernels: Sequence[str], subjects: Collection[Subject], findings: Iterable[Finding]
) -> str:
    """`findings` are those of the registrations that are edited."""
    names = _some(kernels)
    those = f"{names} kernel{'s' if kernels[1:] else ''}"
    faulty = [finding for finding in findings if finding.status.fails]
    if set(subjects) == {Subject.INFER_META}:
        return f"Fix output dtypes in the InferMeta of {names}"
    if set(subjects) == {Subject.KERNEL}:
        return f"Fix output dtypes of {those} for empty tensors"
    if set(subjects) == {Subject.EXECUTOR}:
        return f"Fix output dtypes of {names} under static build"
    if not {Subject.REGISTRATION, Subject.EXECUTOR}.issuperset(subjects):
        return f"Fix output dtypes of {names}"
    if faulty and all(finding.status is Status.MISSING for finding in faulty):
        return f"Add output defs for {those}"
    if faulty and all(map(_needs_no_line, faulty)):
        return f"Remove wrong output defs of {those}"
    return f"Fix output defs of {those}"


def _needs_no_line(finding: Finding) -> bool:
    return finding.surplus or all(a.value == dtype for dtype, a in finding.inferred.items())


def _some(names: Sequence[str]) -> str:
    if len(", ".join(names)) < _MAX_NAMES or len(names) == 1:
        return phrases.listing(names)
    return f"{names[0]} and {len(names) - 1} more"
