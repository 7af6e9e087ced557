"""How a program could tell one shape function from another that is to take its place."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from autoreg.infer.dimensions import formulas, wording
from autoreg.infer.dimensions.flow import UNSET, Effects, Failure, Mishap
from autoreg.infer.dimensions.formulas import Formula, Symbolic, every, make, negated, parts
from autoreg.infer.dimensions.reading import concerns_tensors
from autoreg.infer.dimensions.satisfying import Witness, example
from autoreg.model.places import Evidence

_THROWING = (Mishap.CHECK, Mishap.ABSENT_INPUT, Mishap.UNREAD)
_ABSENCES = (Mishap.ABSENT_INPUT, Mishap.ABSENT_OUTPUT)
_ASPECTS = {"dims": "dims", "lod": "LoD"}
_NEW_FAILURES = {
    Mishap.CHECK: "adds a check that fails",
    Mishap.ABSENT_INPUT: "reads an absent input",
    Mishap.ABSENT_OUTPUT: "writes an absent output",
}


@dataclass(frozen=True, slots=True)
class Difference:
    """The note speaks of the new function. One that `loses_dims` leaves an output without any."""

    evidence: Evidence
    loses_dims: bool = False


def differences(old: Effects, new: Effects, always_given: Collection[str]) -> list[Difference]:
    """All that isn't shown to be the same, for programs that have the arguments `always_given`."""
    given, old_passes = _all_given(always_given), _passes(old, tuple(Mishap))
    found = [
        *_of_outputs(old, new, every([old_passes, _passes(new, tuple(Mishap)), given])),
        *_of_lost_checks(old, every([_passes(new, _THROWING), given])),
        *_of_new_failures(new, every([old_passes, given])),
    ]
    return list(dict.fromkeys(found))


def new_failures(old: Effects, new: Effects, always_given: Collection[str]) -> list[Difference]:
    """For a function that has only gained statements: the absent arguments that they use."""
    uses = tuple(each for each in new.failures if each.mishap in _ABSENCES)
    premise = every([_passes(old, _ABSENCES), _all_given(always_given)])
    return list(_of_new_failures(replace(new, failures=uses), premise))


def _all_given(names: Collection[str]) -> Symbolic:
    return every(formulas.truth(formulas.tensor(name)) for name in sorted(names))


def _passes(effects: Effects, mishaps: Collection[Mishap]) -> Symbolic:
    counted = (each for each in effects.failures if each.mishap in mishaps and _counts(each))
    return every(negated(each.condition) for each in counted)


def _counts(failure: Failure) -> bool:
    if failure.mishap is Mishap.UNREAD:
        return concerns_tensors(failure.subject)
    return failure.mishap in _NEW_FAILURES


def _case(condition: Symbolic, premise: Symbolic) -> str | None:
    """The words for a case in which both hold, with only the tests that `condition` needs."""
    found = example(every([condition, premise]))
    return None if found is None else wording.when(_deciding(condition, found))


def _deciding(condition: Symbolic, found: Witness) -> tuple[Symbolic, ...]:
    for count, test in enumerate(found.tests):
        if not isinstance(condition, Formula):
            return found.tests[:count]
        (inner,) = parts(test, "!") or (test,)
        assert isinstance(inner, Formula)
        condition = formulas.substituted(condition, {inner: int(inner is test)})
    return found.tests


def _of_outputs(old: Effects, new: Effects, premise: Symbolic) -> Iterator[Difference]:
    escapes = any(_passes_the_context(each) for each in old.failures)
    for slot in dict.fromkeys([*old.outputs, *new.outputs]):
        if slot.op not in _ASPECTS:
            continue
        before, after = (each.outputs.get(slot, UNSET) for each in (old, new))
        what = f"the {_ASPECTS[slot.op]} of `{wording.spelled(slot.args[0])}`"
        was, now = _is_set(before), _is_set(after)
        if (case := _case(every([was, negated(now)]), premise)) is not None:
            is_lost = slot.op == "dims" and not _sets_its_vector(new, slot)
            yield Difference(Evidence(new.place, f"leaves {what} unset{case}"), is_lost)
        elif (case := _case(every([now, negated(was)]), premise)) is not None:
            yield Difference(Evidence(new.place, f"also sets {what}{case}"))
        if example(every([was, now, negated(make("==", before, after)), premise])):
            values = _set(after), _set(before)
            is_plain = all(not isinstance(each, Formula) or each.is_exact for each in values)
            how = ": `{}`, not `{}`".format(*map(wording.spelled, values)) if is_plain else ""
            yield Difference(Evidence(new.place, f"may set {what} otherwise{how}"))
    if escapes:
        note = "may leave dims unset, as the method hands its context to code that can't be read"
        yield Difference(Evidence(old.place, note), loses_dims=True)


def _of_lost_checks(old: Effects, premise: Symbolic) -> Iterator[Difference]:
    for failure in filter(_counts, old.failures):
        if failure.mishap is Mishap.CHECK:
            if (case := _case(failure.condition, premise)) is not None:
                yield Difference(Evidence(failure.place, f"lacks this check, which fails{case}"))
        elif failure.mishap is Mishap.UNREAD and example(every([failure.condition, premise])):
            yield Difference(Evidence(failure.place, "lacks this code, which can't be followed"))


def _of_new_failures(new: Effects, premise: Symbolic) -> Iterator[Difference]:
    for failure in filter(_counts, new.failures):
        if (case := _case(failure.condition, premise)) is not None:
            note = "runs this code, which can't be followed"
            if failure.mishap in _NEW_FAILURES:
                note = _NEW_FAILURES[failure.mishap] + case
            yield Difference(Evidence(failure.place, note))


def _is_set(value: Symbolic) -> Symbolic:
    if choice := parts(value, "?"):
        return formulas.truth(make("?", choice[0], _is_set(choice[1]), _is_set(choice[2])))
    return int(value is not UNSET)


def _set(value: Symbolic) -> Symbolic:
    """A value without the alternatives in which it is unset."""
    if not (choice := parts(value, "?")):
        return value
    then, otherwise = _set(choice[1]), _set(choice[2])
    if UNSET in (then, otherwise):
        return otherwise if then is UNSET else then
    return make("?", choice[0], then, otherwise)


def _sets_its_vector(effects: Effects, slot: Formula) -> bool:
    """Whether a loop sets the dims of outputs that go by the same name."""
    name, *_ = parts(slot.args[0], "tensor") or (0,)
    tensors = (parts(each.args[0], "tensor") for each in effects.outputs if each.op == "dims")
    return any(each and each[0] == name and isinstance(each[1], Formula) for each in tensors)


def _passes_the_context(failure: Failure) -> bool:
    operands = parts(failure.subject, "call") if failure.mishap is Mishap.UNREAD else None
    return formulas.CONTEXT in (operands or ())
