"""Where a repair may go in the body of an InferMeta, the most natural place first."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from autoreg.model.edits import Edit
from autoreg.model.places import Span
from autoreg.plan.repair.bodies import Body, Setting
from autoreg.plan.repair.candidates import Candidate
from autoreg.plan.repair.setters import DtypeSetter

_MOST_COPIES = 2  # of one statement


def placements(
    body: Body, candidate: Candidate, blamed: Collection[int], is_unset: bool, may_be_null: bool
) -> Iterator[list[Edit]]:
    """`blamed` are the lines that set a wrong dtype. `is_unset` says that some path sets none."""
    whole, output = candidate.whole, candidate.addition.output
    wrong = [each for each in body.settings(output) if not set(each.lines).isdisjoint(blamed)]
    corrected = _corrected(body, wrong, whole) if whole else []
    sizings = body.sizings(output) if is_unset else []
    if len(sizings) <= _MOST_COPIES and (corrected or not blamed) and (sizings or not is_unset):
        setter = whole or candidate.addition
        yield corrected + [_below(body, each, setter) for each in sizings]
    added = body.on_every_path(candidate.addition.code(may_be_null))
    if corrected and is_unset:
        yield [*corrected, added]
    if wrong and not is_unset:
        yield [_below(body, each.statement, candidate.addition) for each in wrong]
    yield [added]


def _below(body: Body, statement: Span, setter: DtypeSetter) -> Edit:
    return body.after(statement, _at(body, statement, setter).code(may_be_null=False))


def _at(body: Body, statement: Span, setter: DtypeSetter) -> DtypeSetter:
    """Without the tests for inputs that are known to be there."""
    present = body.present_at(statement)
    return replace(setter, guards=tuple(each for each in setter.guards if each not in present))


def _corrected(body: Body, wrong: Sequence[Setting], whole: DtypeSetter) -> list[Edit]:
    edits = []
    for setting in wrong:
        setter = _at(body, setting.statement, whole)
        if setter.guards or not (setter.argument or len(wrong) <= _MOST_COPIES):
            return []
        if setting.argument and setter.argument:
            edits.append(Edit(setting.argument, setter.argument.encode()))
        else:
            edits.append(Edit(setting.statement, setter.code(may_be_null=False).strip().encode()))
    return [] if body.orphans_a_variable([edit.span for edit in edits]) else edits
