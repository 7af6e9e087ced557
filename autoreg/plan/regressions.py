"""Whether an edit of shared code makes things worse for a kernel that it wasn't made for."""

from collections.abc import Collection

from autoreg.check.runner import Runner
from autoreg.model.dtypes import DType
from autoreg.model.faults import INFERMETA_CODES, Code
from autoreg.model.registrations import Registration
from autoreg.plan.edits.draft import successors


def gains_a_fault(before: Runner, after: Runner, registration: Registration) -> bool:
    """An InferMeta is no worse for being wrong where it was unset."""

    def kinds(runner: Runner) -> set[tuple[int, Code, DType]]:
        return {
            (index, Code.INFERMETA_WRONG if code in INFERMETA_CODES else code, dtype)
            for index, code, dtype in faults_of(runner, registration, set(Code))
        }

    return not kinds(after) <= kinds(before)


def faults_of(
    runner: Runner, registration: Registration, codes: Collection[Code]
) -> set[tuple[int, Code, DType]]:
    """By output and kernel dtype, for what a registration has become in the runner's checkout."""
    return {
        (finding.index, fault.code, dtype)
        for checked in runner.check(successors(runner.checkout, registration))
        for finding in checked.findings
        for fault in finding.faults
        if fault.code in codes
        for dtype in fault.dtypes or registration.dtypes
    }
