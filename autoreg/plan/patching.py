"""Plans the edits of names that go into one commit."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache

from autoreg.check.runner import Runner
from autoreg.model.plans import Target
from autoreg.model.registrations import Registration
from autoreg.plan import remarks
from autoreg.plan.blocks import goals
from autoreg.plan.blocks.editor import BlockEditor, Outcome
from autoreg.plan.cases import Case, is_editable, open_case
from autoreg.plan.edits.draft import Draft
from autoreg.plan.executor import undefined
from autoreg.plan.verify import verify


@dataclass(frozen=True, slots=True)
class Work:
    """Verified edits to everything but the blacklist, and the cases that they serve."""

    cases: Sequence[Case]
    draft: Draft


def work_on(runner: Runner, targets: Sequence[Target], tighten: bool) -> Work:
    """Raises UnverifiedError if the edits don't hold up."""
    checkout = runner.checkout
    draft = Draft(checkout)
    cases = [
        open_case(checkout.tree, target, runner.check(checkout.registrations(target.kernels)))
        for target in targets
    ]
    supplied: set[tuple[str, int]] = set()
    for case in cases:
        supplied.update(undefined.settle_supply(case, runner, draft, tighten))
    outcome = _edit_blocks(runner, draft, cases, supplied, tighten)
    asked = {kernel for target in targets for kernel in target.kernels}
    for case in cases:
        for checked in (each for each in case.checked if is_editable(checkout.tree, each)):
            goal = outcome.met.get(checked.registration)
            case.alterations += remarks.block_alterations(checked, goal) if goal else ()
            case.todo += undefined.withheld_todo(checkout, checked, supplied)
            case.todo += remarks.unedited_todo(checked, outcome, tighten)
            case.notes += remarks.block_notes(checked, outcome, tighten)
        case.notes += remarks.sibling_notes(runner, case, outcome, asked)
    if draft.changes:
        verify(runner, draft, outcome.met, tighten)
    return Work(cases, draft)


def _edit_blocks(
    runner: Runner,
    draft: Draft,
    cases: Sequence[Case],
    supplied: Collection[tuple[str, int]],
    tighten: bool,
) -> Outcome:
    @cache
    def goal_of(registration: Registration) -> goals.Goal:
        (checked,) = runner.check([registration])
        if not is_editable(runner.checkout.tree, checked):
            return goals.as_it_is(checked)
        withheld = undefined.withheld(runner.checkout, checked, supplied)
        return goals.corrected(checked, tighten, [finding.index for finding in withheld])

    asked = dict.fromkeys(each.registration for case in cases for each in case.checked)
    return BlockEditor(draft, runner.analyzer, goal_of).edit(asked)
