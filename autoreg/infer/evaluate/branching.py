"""Branching on a test, and remembering how the source spells it."""

from collections.abc import Callable
from functools import partial

from autoreg.cxx import syntax
from autoreg.cxx.lexer import WORD
from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Predicate, Term, Value
from autoreg.infer.domain.values import Tensor, is_scalar
from autoreg.infer.evaluate import conversions
from autoreg.infer.runtime import places, tensor_dtypes
from autoreg.infer.runtime.machine import Machine

# A test with no other calls than these gives the same on the same values.
_PURE_WORDS = frozenset(["dims", "numel", "size", "at", "empty", "true", "false", "nullptr"])


def on_test(
    m: Machine, test: syntax.Test, then: Callable[[], Value], otherwise: Callable[[], Value]
) -> Value:
    return on_condition(m, tested(m, test), test, then, otherwise)


def tested(m: Machine, test: syntax.Test, recalls: bool = True) -> Predicate:
    m.move_to(test.place)
    given = m.evaluator.argument(m, test.value)
    if m.tracer:
        m.tracer.used(m, [given.value], "tested")
    found = conversions.truth(m, given)
    return _as_before(m, test, found) if recalls else found


def _as_before(m: Machine, test: syntax.Test, condition: Predicate) -> Predicate:
    """`x.dims()[0] > 2` can't be evaluated, but it is one and the same wherever it is tested."""
    if type(condition) is not Term or terms.UNSTABLE not in condition.deps:
        return condition
    operands: list[Value] = []
    for word in WORD.findall(test.text):
        value = places.loaded(m, m.scope.value(word))
        if type(value) is Tensor and value.role == "input":
            operands.append(value.name)
        elif value is not None and is_scalar(value):
            operands.append(value)
        elif (
            (word in m.scope.names and m.scope.value(word) is None)
            or value is not None
            or word not in _PURE_WORDS
        ):
            return condition
    return m.conditions.first_like(condition, test.text, operands) if operands else condition


def on_condition(
    m: Machine,
    condition: Predicate,
    test: syntax.Test,
    then: Callable[[], Value],
    otherwise: Callable[[], Value],
) -> Value:
    if type(condition) is Term:
        m.inputs.inspect(condition, m.place.file)
        m.conditions.note(condition, test)
        if m.tracer and m.state.decide(condition) is None:
            then, otherwise = m.tracer.guarded(test, then, otherwise)
        if condition.op == "same":
            then = partial(_in_place, m, condition, then)
        elif condition.op == "!" and condition.args[0].op == "same":
            otherwise = partial(_in_place, m, condition.args[0], otherwise)
    return m.branch(condition, then, otherwise)


def _in_place(m: Machine, same: Term, arm: Callable[[], Value]) -> Value:
    """Under `if (&x == out)`, an output that has storage has the dtype of that input."""
    source, result = same.args
    if tensor_dtypes.is_written(m.read(result)):
        m.write(result, m.read(source))
    return arm()
