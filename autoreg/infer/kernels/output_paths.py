"""The ways in which a run can leave an output, as a tree of conditions."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.state import PathState
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Held
from autoreg.infer.kernels.outcomes import Outcome

_MOST_SPLITS = 100


@dataclass(slots=True)
class Leaf:
    """One way to end. `equals` holds every term that the dtype is known to equal there."""

    held: Held
    dtype: Term
    equals: frozenset[Term]
    path: PathState
    assumed: str | None = None  # the input that was taken to be of the kernel's dtype


@dataclass(slots=True)
class Fork:
    condition: Term
    then: Leaf | Fork
    otherwise: Leaf | Fork


def endings(outcome: Outcome, value: Value, state: PathState) -> Leaf | Fork | None:
    """The feasible ways in which an output is written. None if there is none.

    Conditions are split into their atoms, which shows the contradictory ones, unless that takes
    too many splits.
    """
    try:
        return _endings(outcome, value, state, iter(range(_MOST_SPLITS)))
    except StopIteration:
        return _endings(outcome, value, state, None)


def _endings(
    outcome: Outcome, value: Value, state: PathState, splits: Iterator[int] | None
) -> Leaf | Fork | None:
    possible = [each for each in state.alternatives(value) if isinstance(each, Held)]
    written = {each.dtype: each for each in reversed(possible) if each.written}
    if not written:
        return None
    if len(written) == 1:
        ((dtype, held),) = written.items()
        assert isinstance(dtype, Term)
        if len(possible) == 1 or dtype.op != "dtype" or not _tests_a_dtype(state.narrow(value)):
            return _leaf(outcome, held, dtype, state)
    value = state.narrow(value)
    assert isinstance(value, Term)
    condition = value.args[0]
    if splits:
        next(splits)
        condition = terms.atoms(_open_part(condition, state))[0]
    ends = []
    for holds in (True, False):
        side = state.turned(condition, holds)
        ends.append(_endings(outcome, value, side, splits) if side.is_possible() else None)
    then, otherwise = ends
    return Fork(condition, then, otherwise) if then and otherwise else then or otherwise


def _tests_a_dtype(choice: Value) -> bool:
    """Whether the next test may show that the written dtype equals an attribute or an input's."""
    return isinstance(choice, Term) and any(each.op == "==" for each in terms.atoms(choice.args[0]))


def _open_part(condition: Term, state: PathState) -> Term:
    """An undecided condition, without the operands that are decided."""
    if condition.op == "!":
        inner = terms.negation(_open_part(condition.args[0], state))
    elif condition.op == "&&":
        parts = [_open_part(each, state) for each in condition.args if state.decide(each) is None]
        inner = terms.both(parts[0], parts[-1]) if parts else condition
    else:
        return condition
    return inner if isinstance(inner, Term) else condition


def _leaf(outcome: Outcome, held: Held, dtype: Term, state: PathState) -> Leaf:
    assumed = None
    if dtype.op == "input":
        name = dtype.args[0]
        is_tested = ("input", name) in terms.deps_of(outcome.contents)
        if outcome.machine.inputs.may_assume(name) and not is_tested:
            dtype, assumed = terms.KERNEL, name
    subject = dtype.args[0] if dtype.op == "from_proto" else dtype
    constant = state.constant(subject)
    constant = logic.from_proto(constant) if isinstance(constant, int) else constant
    if not isinstance(constant, Term) or constant.op != "dtype":
        return Leaf(held, dtype, frozenset([dtype]), state)
    equals = {constant}
    for key, known in state.facts.items():
        if type(key) is tuple and key[0].op in ("attr", "input"):
            if known == constant:
                equals.add(key[0])
            elif key[0].op == "attr" and type(known) is int and logic.from_proto(known) == constant:
                equals.add(terms.compound("from_proto", key[0]))
    return Leaf(held, constant, frozenset(equals), state, assumed)


def leaves(tree: Leaf | Fork) -> Iterator[Leaf]:
    if isinstance(tree, Leaf):
        yield tree
    else:
        yield from leaves(tree.then)
        yield from leaves(tree.otherwise)
