"""Where a repair may go in the body of an InferMeta, the most natural place first."""

from collections.abc import Collection, Iterator, Sequence

from autoreg.model.edits import Edit
from autoreg.plan.repair.bodies import Body, Setting
from autoreg.plan.repair.candidates import Candidate
from autoreg.plan.repair.setters import DtypeSetter

_MOST_COPIES = 2  # of one statement


def placements(
    body: Body, candidate: Candidate, blamed: Collection[int], is_unset: bool, may_be_null: bool
) -> Iterator[list[Edit]]:
    """`blamed` are the lines that set a wrong dtype. `is_unset` says that some path sets none."""
    whole = candidate.whole
    wrong = [each for each in body.settings(whole.output) if not set(each.lines).isdisjoint(blamed)]
    corrected = _corrected(body, wrong, whole)
    sizings = body.sizings(whole.output) if is_unset else []
    beside = [body.after(each, whole.code(may_be_null=False)) for each in sizings]
    if len(beside) <= _MOST_COPIES and (corrected or not blamed) and (beside or not is_unset):
        yield corrected + beside
    added = body.on_every_path(candidate.addition.code(may_be_null))
    if corrected and is_unset:
        yield [*corrected, added]
    if wrong and not is_unset:
        yield [body.after(each.statement, candidate.addition.code(False)) for each in wrong]
    yield [added]


def _corrected(body: Body, wrong: Sequence[Setting], setter: DtypeSetter) -> list[Edit]:
    edits = []
    for setting in wrong:
        if setting.argument and setter.argument:
            edits.append(Edit(setting.argument, setter.argument.encode()))
        else:
            edits.append(Edit(setting.statement, setter.code(may_be_null=False).strip().encode()))
    is_safe = not setter.guards and not body.orphans_a_variable([edit.span for edit in edits])
    return edits if is_safe and (setter.argument or len(edits) <= _MOST_COPIES) else []
