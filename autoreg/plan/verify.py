"""The proof that comes before any write."""

from collections.abc import Mapping

from autoreg.cxx.parser import count_errors
from autoreg.model import phrases
from autoreg.model.registrations import Registration
from autoreg.plan.draft import Draft, successors
from autoreg.plan.goals import Goal, corrected, lines_of
from autoreg.plan.runner import Runner


class UnverifiedError(Exception):
    """The edits don't do what they were planned to do. The message says how."""


def verify(runner: Runner, draft: Draft, met: Mapping[Registration, Goal], tighten: bool) -> None:
    """Check the edited, formatted files afresh. `met` has the goal of each edited registration."""
    for change in draft.changes:
        if count_errors(change.after) > count_errors(change.before):
            raise UnverifiedError(f"the edit would add a parse error to {change.file}")
    again = runner.edited(draft.checkout)
    bystanders = [r for c in draft.changes for r in draft.base.registrations_in(c.file)]
    for registration in dict.fromkeys([*met, *bystanders]):
        edited = successors(draft.checkout, registration)
        if not edited:
            raise _failure(registration, "would no longer be registered")
        for each in edited:
            if registration in met:
                _check_edited(runner, again, met[registration], each, tighten)
            else:
                _check_bystander(runner, registration, each)


def _check_edited(
    runner: Runner, again: Runner, goal: Goal, edited: Registration, tighten: bool
) -> None:
    if goal.faults(again.analyzer.read_block(edited)):
        raise _failure(goal.registration, "would not read back as inferred")
    (checked,) = again.check([edited])
    if checked.problem and goal.changes:
        raise _failure(goal.registration, f"could not be analysed again ({checked.problem})")
    left_undone = corrected(runner.check([goal.registration])[0], tighten).changes - goal.changes
    if corrected(checked, tighten).changes - left_undone:
        raise _failure(goal.registration, "would be changed again by a second run")


def _check_bystander(runner: Runner, before: Registration, after: Registration) -> None:
    if before.block_text.split() != after.block_text.split():
        read = runner.analyzer.read_block
        if lines_of(read(before)) != lines_of(read(after)):
            raise _failure(before, "would be changed by accident")


def _failure(registration: Registration, what: str) -> UnverifiedError:
    return UnverifiedError(f"{registration.location}: {phrases.title(registration)} {what}")
