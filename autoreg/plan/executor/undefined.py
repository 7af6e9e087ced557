"""Decides which outputs may become `UNDEFINED`.

The executor throws on an `UNDEFINED` output whose dtype nothing supplies, unless a blacklist entry
keeps the operator away from it.
"""

from collections.abc import Collection, Iterator, Sequence

from autoreg.check.runner import Runner
from autoreg.infer.declared.verdicts import is_shielded
from autoreg.model.answers import DYNAMIC
from autoreg.model.faults import Code
from autoreg.model.findings import Checked, Finding
from autoreg.model.verdicts import Verdict
from autoreg.paddle.checkout import Checkout
from autoreg.plan.blocks.goals import corrections
from autoreg.plan.cases import Case, about, ends_undefined, is_editable
from autoreg.plan.edits.draft import Draft
from autoreg.plan.executor.cures import Obstacles, Treatment
from autoreg.plan.executor.needs import Need, needs_of
from autoreg.plan.executor.todo import todos

Supplied = Collection[tuple[str, int]]  # kernels, each with the index of an output


def settle_supply(case: Case, runner: Runner, draft: Draft, tighten: bool) -> Supplied:
    """Get the case's run-time dtypes to the executor, and put what remains on its to-do list."""
    editable = (each for each in case.checked if is_editable(draft.base.tree, each))
    needs = [need for need in needs_of(runner, editable) if ends_undefined(need.finding, tighten)]
    treatments = [] if draft.base.is_plugin else _treatments(case, runner, draft, needs, tighten)
    obstacles = {each.op_type: each.cure() for each in treatments if _is_urgent(case, each.needs)}
    world, op_types = draft.world(runner), draft.base.operators.op_types
    lacking = [
        (need, supply, next(filter(None, map(obstacles.get, op_types(need.kernel))), Obstacles()))
        for need in needs
        if (supply := need.output.judge(world)).verdict is not Verdict.AGREES
    ]
    is_urgent = _is_urgent(case, [need for need, _, _ in lacking])
    (case.todo if is_urgent else case.notes).extend(todos(lacking, case.obstacles))
    for each in treatments if case.delists else ():
        each.join_on_delisting()
    return {need.key for need in needs} - {need.key for need, _, _ in lacking}


def withheld(checkout: Checkout, checked: Checked, supplied: Supplied) -> list[Finding]:
    """The outputs that need `UNDEFINED` and can't safely be given it."""
    kernel = checked.registration.kernel
    unsupplied = [
        finding
        for finding in checked.findings
        if DYNAMIC in corrections(finding).values()
        and (kernel, finding.index) not in supplied
        and not (finding.supply and finding.supply.verdict is Verdict.AGREES)
    ]
    return [] if not unsupplied or is_shielded(checkout, kernel) else unsupplied


def withheld_todo(checkout: Checkout, checked: Checked, supplied: Supplied) -> Iterator[str]:
    for finding in withheld(checkout, checked, supplied):
        yield (
            f"{about(checked.registration, finding)} needs `SetDataType(phi::DataType::UNDEFINED)` "
            "once the executor is given its dtype"
        )


def _treatments(
    case: Case, runner: Runner, draft: Draft, needs: Sequence[Need], tighten: bool
) -> list[Treatment]:
    by_op_type: dict[str, list[Need]] = {}
    for need in needs:
        for op_type in draft.base.operators.op_types(need.kernel):
            by_op_type.setdefault(op_type, []).append(need)
    return [Treatment(runner, draft, case, *each, tighten) for each in by_op_type.items()]


def _is_urgent(case: Case, needs: Sequence[Need]) -> bool:
    """Whether something is shown to be amiss, and not merely left unproven."""
    return bool(case.target.listed) or any(
        need.finding.status.fails
        or any(fault.code is Code.UNDEFINED_THROWS for fault in need.finding.faults)
        or (need.finding.supply and need.finding.supply.verdict is Verdict.DISAGREES)
        for need in needs
    )
