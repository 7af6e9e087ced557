"""What an entry says of the faults that outlast its edits, or that may be the kernel's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from autoreg.check.runner import Runner
from autoreg.model import phrases
from autoreg.model.faults import INFERMETA_CODES, Code, Fault, Impact
from autoreg.model.findings import Checked, Finding, Status
from autoreg.model.verdicts import Verdict
from autoreg.plan.cases import Case
from autoreg.plan.edits.draft import Draft, successors
from autoreg.plan.request import Request

_BEYOND_THE_BLOCK = INFERMETA_CODES | {Code.EMPTY_INPUT}


def todos(case: Case, left: Sequence[Checked]) -> list[str]:
    """One sentence for each line and output, however many backends meet the fault."""
    found: dict[object, str] = {}
    for checked in left:
        for finding, fault in _faults(checked):
            is_due = fault.code in _BEYOND_THE_BLOCK and fault.impact is not Impact.LATENT
            if is_due and not (case.todo and _fails_the_executor(finding, fault)):
                obstacle = case.obstacles.get((checked.registration.kernel, finding.index))
                key = fault.location, fault.code, finding.index
                found.setdefault(key, _todo(finding, fault, obstacle))
    return list(found.values())


def doubts(case: Case) -> Iterator[str]:
    """The kernel is the reference, but against two declarations that agree it may be the fault."""
    suspected: dict[tuple[str, int], tuple[Finding, Fault]] = {}
    for checked in case.reported if case.alterations else ():
        for finding, fault in _faults(checked):
            if fault.suspects_kernel and fault.evidence:
                suspected.setdefault((checked.registration.kernel, finding.index), (finding, fault))
    for (kernel, _), (finding, fault) in suspected.items():
        yield (
            f"{fault.evidence[0].location}: the kernel `{kernel}` may be what is wrong, as it "
            f"contradicts both its registration and its InferMeta about `{finding.name}` "
            f"({fault.note})"
        )


def hold_for_the_unasked(case: Case, runner: Runner, draft: Draft, request: Request) -> None:
    """An operator stays on the blacklist while anything that the plan leaves out isn't right."""
    if not case.delists:
        return
    for registration in draft.base.registrations(case.target.kernels):
        (checked,) = runner.check([registration])
        if request.covers(registration):
            open_ = [each for each in checked.findings if not request.selects(each)]
            open_ = [each for each in open_ if each.status is not Status.IMPRECISE]
        else:
            edited = draft.runner(runner).check(successors(draft.checkout, registration))
            open_ = [each for other in edited for each in other.findings if not _is_right(each)]
        if open_:
            case.is_held = True
            case.notes.append(
                f"{registration.location}: `{case.target.name}` stays on the blacklist, as "
                f"`{open_[0].name}` of {phrases.title(registration)} is left as it is"
            )
            return


def _fails_the_executor(finding: Finding, fault: Fault) -> bool:
    """Then the executor's to-do is about this very line."""
    supply = finding.supply
    is_supplier = supply is not None and supply.supplier == fault.function and not supply.throws
    return is_supplier and not _is_right(replace(finding, status=Status.OK))


def _is_right(finding: Finding) -> bool:
    is_supplied = finding.supply is None or finding.supply.verdict is Verdict.AGREES
    return finding.status in (Status.OK, Status.IMPRECISE) and is_supplied


def _faults(checked: Checked) -> Iterator[tuple[Finding, Fault]]:
    return ((finding, fault) for finding in checked.findings for fault in finding.faults)


def _todo(finding: Finding, fault: Fault, obstacle: str | None) -> str:
    is_explained = obstacle and fault.code in INFERMETA_CODES
    reason = f"; it isn't edited, as {obstacle}" if is_explained else ""
    return f"{fault.location}: `{finding.name}`, {fault.note}{reason}"
