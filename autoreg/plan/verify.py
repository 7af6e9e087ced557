"""The proof that comes before any write."""

from collections.abc import Mapping

from autoreg.check.runner import Runner
from autoreg.check.statuses import against
from autoreg.cxx.parser import count_errors
from autoreg.model import phrases
from autoreg.model.registrations import Registration
from autoreg.plan.blocks.goals import Goal, corrected, lines_of
from autoreg.plan.edits.draft import Draft, successors


class UnverifiedError(Exception):
    """The edits don't do what they were planned to do. The message says how."""


def verify(runner: Runner, draft: Draft, met: Mapping[Registration, Goal], tighten: bool) -> None:
    """Read the edited, formatted files afresh. `met` has the goal of each edited registration."""
    for change in draft.changes:
        if count_errors(change.after) > count_errors(change.before):
            raise UnverifiedError(f"the edit would add a parse error to {change.file}")
    # Blocks have no say in what a kernel produces, but an InferMeta may have.
    only_blocks = {change.file for change in draft.changes} <= {f for r in met for f in r.files}
    again = None if only_blocks else runner.edited(draft.checkout)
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
    runner: Runner, again: Runner | None, goal: Goal, edited: Registration, tighten: bool
) -> None:
    declared = runner.analyzer.read_block(edited)
    if edited.problem or declared.problem or goal.faults(declared):
        raise _failure(goal.registration, "would not read back as inferred")
    (before,) = runner.check([goal.registration])
    after = again.check([edited])[0] if again else against(before, declared)
    if after.problem and not before.problem:
        raise _failure(goal.registration, f"could not be analysed again ({after.problem})")
    left_undone = corrected(before, tighten).changes - goal.changes
    if corrected(after, tighten).changes - left_undone:
        raise _failure(goal.registration, "would be changed again by a second run")


def _check_bystander(runner: Runner, before: Registration, after: Registration) -> None:
    if before.block_text.split() != after.block_text.split():
        read = runner.analyzer.read_block
        if lines_of(read(before)) != lines_of(read(after)):
            raise _failure(before, "would be changed by accident")


def _failure(registration: Registration, what: str) -> UnverifiedError:
    return UnverifiedError(f"{registration.location}: {phrases.title(registration)} {what}")
