"""Plans the edits of names that go into one commit."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache

from autoreg.check.runner import Runner
from autoreg.model.plans import Target
from autoreg.model.registrations import Registration
from autoreg.plan import leftovers, remarks
from autoreg.plan.blocks import goals
from autoreg.plan.blocks.editor import BlockEditor, BlockEdits
from autoreg.plan.cases import Case, is_editable, open_case
from autoreg.plan.edits.draft import Draft
from autoreg.plan.executor import undefined
from autoreg.plan.repair.empty_input import repair_empty_paths
from autoreg.plan.repair.infer_meta import repair_infer_metas
from autoreg.plan.request import Request
from autoreg.plan.verify import verify


@dataclass(frozen=True, slots=True)
class Work:
    """Verified edits to everything but the blacklist, and the cases that they serve."""

    cases: Sequence[Case]
    draft: Draft


def work_on(runner: Runner, targets: Sequence[Target], request: Request) -> Work:
    """Raises UnverifiedError if the edits don't hold up."""
    checkout, tighten = runner.checkout, request.tighten
    draft = Draft(checkout, request.admits)
    cases = [open_case(runner, target, request) for target in targets]
    repairs = [repair_infer_metas(runner, draft, case.checked, tighten) for case in cases]
    if any(each.changes_answers for each in repairs):
        now = draft.runner(runner)
        cases = [replace(open_case(now, c.target, request), reported=c.reported) for c in cases]
    for case, each in zip(cases, repairs, strict=True):
        each.record(case)
    supplied: set[tuple[str, int]] = set()
    for case in cases:
        supplied.update(undefined.settle_supply(case, runner, draft, tighten))
    outcome = _edit_blocks(runner, draft, cases, supplied, request)
    asked = {kernel for target in targets for kernel in target.kernels}
    for case in cases:
        for checked in (each for each in case.checked if is_editable(checkout.tree, each)):
            goal = outcome.met.get(checked.registration)
            case.alterations += remarks.block_alterations(checked, goal) if goal else ()
            case.todo += undefined.withheld_todo(checkout, checked, supplied)
            case.todo += remarks.unedited_todo(checked, outcome, tighten)
            case.notes += remarks.block_notes(checked, outcome, tighten)
        case.notes += remarks.sibling_notes(runner, case, outcome, asked)
        leftovers.hold_for_the_unasked(case, runner, draft, request)
    for case in cases:
        repair_empty_paths(runner, draft, case)
    after = verify(runner, draft, cases, outcome.met, tighten)
    edited = draft.checkout.tree
    for case in cases:
        own = (each.registration for each in case.checked)
        left = (checked for each in own for checked in after.get(each) or runner.check([each]))
        case.leftovers += leftovers.todos(case, [request.narrowed(edited, c) for c in left])
        case.doubts += leftovers.doubts(case)
    return Work(cases, draft)


def _edit_blocks(
    runner: Runner,
    draft: Draft,
    cases: Sequence[Case],
    supplied: Collection[tuple[str, int]],
    request: Request,
) -> BlockEdits:
    asked = {each.registration: each for case in cases for each in case.checked}

    @cache
    def goal_of(registration: Registration) -> goals.Goal:
        (whole,) = runner.check([registration])
        checked = asked.get(registration) or request.narrowed(runner.checkout.tree, whole)
        is_meant = request.covers(registration) and len(checked.findings) == len(whole.findings)
        if not is_meant or not is_editable(runner.checkout.tree, checked):
            return goals.as_it_is(whole)
        withheld = undefined.withheld(runner.checkout, checked, supplied)
        return goals.corrected(checked, request.tighten, [finding.index for finding in withheld])

    return BlockEditor(draft, runner.analyzer, goal_of).edit(asked)
