"""Whether a shape function survives static build's placeholders, which have no dimensions."""

from collections.abc import Iterator
from dataclasses import dataclass

from autoreg.infer.dimensions import formulas, wording
from autoreg.infer.dimensions.flow import UNSET, Effects, Failure, Mishap
from autoreg.infer.dimensions.formulas import Formula, Symbolic, make, shapes_in, substituted
from autoreg.infer.dimensions.reading import concerns_tensors
from autoreg.infer.dimensions.satisfying import example
from autoreg.model.places import Evidence

_NOTES = {  # for a certain failure, and for a possible one
    Mishap.CHECK: ("this check fails", "this check may fail"),
    Mishap.INDEX: ("this indexes past the rank", "this may index past the rank"),
    Mishap.DIVISION: ("this divides by zero", "this may divide by zero"),
    Mishap.NEGATIVE_SIZE: ("", "this may take a rank of -1 for a size"),
    Mishap.UNREAD: ("", "this code can't be followed, and may fail"),
}


@dataclass(frozen=True, slots=True)
class Hazard:
    """It `is_certain` if some program is shown to meet it."""

    evidence: Evidence
    is_certain: bool


def hazard(effects: Effects, placeholder: tuple[int, ...] | None) -> Hazard | None:
    """The first that is certain, or else the first. `placeholder` is None for a rank of -1."""
    dims = formulas.RANKLESS if placeholder is None else make("list", *placeholder)
    first = None
    for found in _hazards(effects, dims):
        if found.is_certain:
            return found
        first = first or found
    return first


def _hazards(effects: Effects, dims: Symbolic) -> Iterator[Hazard]:
    """A failure that doesn't rest on dimensions would happen without static build as well."""
    for failure in effects.failures:
        if failure.mishap in _NOTES:
            yield from _of_failure(failure, dims)
    for slot, value in effects.outputs.items():
        if slot.op == "dtype" and len(_choices_by_shape(value)) > 1:
            note = f"the dtype of `{wording.spelled(slot.args[0])}` depends on dimensions"
            yield Hazard(Evidence(effects.place, f"{note}, and placeholders have none"), False)


def _of_failure(failure: Failure, dims: Symbolic) -> Iterator[Hazard]:
    """Parameters keep their dimensions, so each input is also tried as the only placeholder."""
    condition = substituted(failure.condition, {formulas.RUNTIME: 1})
    shapes = sorted(shapes_in(condition), key=lambda each: each.order)
    trials = [shapes, *([each] for each in shapes if len(shapes) > 1)] if shapes else []
    if failure.mishap is Mishap.UNREAD:
        trials = [shapes] if concerns_tensors(failure.subject) else []
    for trial in trials:
        ranks = (make("size", each) for each in shapes if each not in trial)
        are_real = [formulas.negated(make("<", rank, 0)) for rank in ranks]
        tried = substituted(condition, dict.fromkeys(trial, dims))
        if found := example(formulas.every([tried, *are_real])):
            certain, possible = _NOTES[failure.mishap]
            is_certain = bool(certain) and found.is_exact
            note = f"{certain if is_certain else possible} on static build's placeholders"
            if trial is not shapes:
                note += f", if only `{wording.spelled(trial[0].args[0])}` is one"
            case = wording.when(found.tests) if is_certain and trial is shapes else ""
            yield Hazard(Evidence(failure.place, note + case), is_certain)


def _choices_by_shape(dtype: Symbolic) -> set[Symbolic]:
    """What a dtype may be under the first test of dimensions that chooses it."""
    if not isinstance(dtype, Formula) or dtype.op != "?":
        return set()
    test, *arms = dtype.args
    if shapes_in(test):
        return {leaf for arm in arms for leaf in _alternatives(arm)} - {UNSET}
    return max(map(_choices_by_shape, arms), key=len)


def _alternatives(value: Symbolic) -> set[Symbolic]:
    choice = formulas.parts(value, "?")
    return _alternatives(choice[1]) | _alternatives(choice[2]) if choice else {value}
