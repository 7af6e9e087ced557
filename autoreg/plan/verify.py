"""The proof that comes before any write."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from autoreg.check.runner import Runner
from autoreg.check.statuses import against
from autoreg.cxx import lexer, masks
from autoreg.cxx.parser import count_errors
from autoreg.infer.models import DIALECT
from autoreg.model import phrases
from autoreg.model.answers import UNKNOWN
from autoreg.model.dtypes import DType
from autoreg.model.findings import Checked
from autoreg.model.plans import Subject
from autoreg.model.registrations import Registration
from autoreg.plan.blocks.goals import Goal, corrected, lines_of
from autoreg.plan.cases import Case
from autoreg.plan.confirmation import contradiction
from autoreg.plan.edits.draft import Draft, successors
from autoreg.plan.regressions import gains_a_fault

_NOT_CXX = (".yaml", ".py")


class UnverifiedError(Exception):
    """The edits don't do what they were planned to do. The message says how."""


def verify(
    runner: Runner,
    draft: Draft,
    cases: Sequence[Case],
    met: Mapping[Registration, Goal],
    tighten: bool,
) -> dict[Registration, list[Checked]]:
    """Read the edited, formatted files afresh. `met` has the goal of each edited registration.

    Gives what the cases' registrations have become, if more than blocks was edited.
    """
    for change in (each for each in draft.changes if not each.file.endswith(_NOT_CXX)):
        if _parse_errors(change.after) > _parse_errors(change.before):
            raise UnverifiedError(f"the edit would add a parse error to {change.file}")
    acting = [case for case in cases if case.alterations or case.delists]
    subjects = {each.subject for case in acting for each in case.alterations}
    only_blocks = subjects <= {Subject.REGISTRATION}
    own = dict.fromkeys([*met, *(each.registration for case in acting for each in case.checked)])
    for checked in runner.check(own):
        if contradicted := contradiction(runner, checked):
            raise _failure(checked.registration, contradicted)
    after = {each: _read_again(runner, draft, each, only_blocks) for each in own}
    for registration, edited in after.items():
        (before,) = runner.check([registration])
        for checked in edited:
            _check_own(runner, before, checked, met.get(registration), tighten)
    for registration in (r for c in draft.changes for r in draft.base.registrations_in(c.file)):
        for each in _successors(draft, registration) if registration not in met else ():
            _check_neighbour(runner, registration, each)
    for registration in {each: None for case in cases for each in case.bystanders}:
        if registration not in after and gains_a_fault(runner, draft.runner(runner), registration):
            raise _failure(registration, "uses the edited code too, and would get a fault")
    return {} if only_blocks else after


@lru_cache(maxsize=16)  # many patches edit the same few large files
def _parse_errors(data: bytes) -> int:
    """Each `PADDLE_API void f();` would count as one."""
    return count_errors(masks.attributes(lexer.decode(data), DIALECT.attributes).encode("latin-1"))


def _successors(draft: Draft, registration: Registration) -> list[Registration]:
    edited = successors(draft.checkout, registration)
    if not edited:
        raise _failure(registration, "would no longer be registered")
    return edited


def _read_again(
    runner: Runner, draft: Draft, registration: Registration, only_blocks: bool
) -> list[Checked]:
    """Blocks have no say in what a kernel produces, but an InferMeta may have."""
    edited = _successors(draft, registration)
    if not only_blocks:
        return draft.runner(runner).check(edited)
    (before,) = runner.check([registration])
    read = runner.analyzer.read_block
    return [replace(against(before, read(each)), registration=each) for each in edited]


def _check_own(
    runner: Runner, before: Checked, after: Checked, goal: Goal | None, tighten: bool
) -> None:
    registration = before.registration
    if goal:
        declared = runner.analyzer.read_block(after.registration)
        if after.registration.problem or declared.problem or goal.faults(declared):
            raise _failure(registration, "would not read back as inferred")
    if after.problem and not before.problem:
        raise _failure(registration, f"could not be analysed again ({after.problem})")
    if lost := _unknown(after) - _unknown(before):
        finding = after.findings[min(lost)[0]]
        why = "".join(f" ({each})" for each in finding.evidence[:1])
        raise _failure(registration, f"has `{finding.name}` unknown after the edit{why}")
    left_undone = corrected(before, tighten).changes - (goal.changes if goal else set())
    if corrected(after, tighten).changes - left_undone:
        raise _failure(registration, "would be changed again by a second run")


def _check_neighbour(runner: Runner, before: Registration, after: Registration) -> None:
    """Another registration in an edited file."""
    if before.block_text.split() != after.block_text.split():
        read = runner.analyzer.read_block
        if lines_of(read(before)) != lines_of(read(after)):
            raise _failure(before, "would be changed by accident")


def _unknown(checked: Checked) -> set[tuple[int, DType]]:
    return {
        (finding.index, dtype)
        for finding in checked.findings
        for dtype, answer in finding.inferred.items()
        if answer.value == UNKNOWN
    }


def _failure(registration: Registration, what: str) -> UnverifiedError:
    return UnverifiedError(f"{registration.location}: {phrases.title(registration)} {what}")
