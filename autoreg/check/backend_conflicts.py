"""Faults of InferMeta that no edit of it can cure, as a kernel's backends give different dtypes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from autoreg.model.answers import DYNAMIC
from autoreg.model.faults import INFERMETA_CODES, Fault
from autoreg.model.findings import Checked, Finding
from autoreg.model.places import Evidence


def with_conflicts(checked: Sequence[Checked]) -> list[Checked]:
    """`checked`, where each such fault names a backend among them that differs."""
    faulty = {each.registration.kernel for each in checked if _has_fault(each)}
    by_kernel: dict[str, list[Checked]] = {kernel: [] for kernel in faulty}
    for each in checked:
        by_kernel.get(each.registration.kernel, []).append(each)
    return [
        _noted(each, by_kernel[each.registration.kernel]) if _has_fault(each) else each
        for each in checked
    ]


def _has_fault(checked: Checked) -> bool:
    return any(fault.code in INFERMETA_CODES for each in checked.findings for fault in each.faults)


def _noted(checked: Checked, siblings: Iterable[Checked]) -> Checked:
    own = checked.registration
    others = [each for each in siblings if each.registration.backend != own.backend]
    findings = []
    for finding in checked.findings:
        faults = tuple(_against(fault, finding, others) for fault in finding.faults)
        findings.append(finding if faults == finding.faults else replace(finding, faults=faults))
    return replace(checked, findings=tuple(findings))


def _against(fault: Fault, finding: Finding, others: Iterable[Checked]) -> Fault:
    for other in others if fault.code in INFERMETA_CODES else ():
        for theirs in (each for each in other.findings if each.index == finding.index):
            for dtype in (each for each in fault.dtypes if each in theirs.inferred):
                answers = finding.inferred[dtype], theirs.inferred[dtype]
                are_sure = all(
                    each.is_known and each.value != DYNAMIC and not each.assumed for each in answers
                )
                if are_sure and answers[0].value != answers[1].value:
                    note = (
                        f"the {dtype} kernel produces {answers[1].value} on "
                        f"{other.registration.backend}, so no InferMeta is right for all backends"
                    )
                    where = next(iter(answers[1].evidence), other.registration).location
                    evidence = (*fault.evidence, Evidence(where, note))
                    return replace(fault, note=f"{fault.note}; {note}", evidence=evidence)
    return fault
