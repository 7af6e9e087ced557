"""Macros that are left unexpanded. Each evaluates just the arguments that it needs."""

from autoreg.cxx import syntax
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Argument, Closure, element
from autoreg.infer.evaluate import exceptions, havoc, lambdas
from autoreg.infer.models import dispatch
from autoreg.infer.runtime import places
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import macro
from autoreg.infer.runtime.signals import PathEnds

_COMPARISONS = {"EQ": "==", "NE": "!=", "GT": ">", "GE": ">=", "LT": "<", "LE": "<="}


@macro(r"(?:PADDLE|PD)_THROW|PADDLE_FATAL")
def _throw(m: Machine, node: syntax.Call) -> Value:
    exceptions.throw(m)


@macro(r"PADDLE_ENFORCE(?:_(?:EQ|NE|GT|GE|LT|LE))?|PD_CHECK")
def _enforce(m: Machine, node: syntax.Call) -> Value:
    """The path goes on only where the check holds."""
    assert isinstance(node.callee, syntax.Name)
    symbol = _COMPARISONS.get(node.callee.word.rpartition("_")[2])
    values = [m.evaluator.evaluate(m, each) for each in node.arguments[: 2 if symbol else 1]]
    m.move_to(node.place)
    if m.tracer:
        m.tracer.enforced(m, values, symbol)
    if symbol and len(values) == 2:
        if symbol == "==" and not m.frame.is_trying and _pins_an_input(m, *values):
            return None
        condition = logic.truth(logic.binary(symbol, *values))
    else:
        condition = logic.truth(values[0]) if values else True
    if isinstance(condition, Term) and terms.UNSTABLE in condition.deps and not m.frame.is_trying:
        return None
    m.inputs.inspect(condition, m.place.file)
    if isinstance(condition, Term):
        m.conditions.describe(condition, node.callee.word, node.place)
    exceptions.require(m, condition)
    return None


def _pins_an_input(m: Machine, left: Value, right: Value) -> bool:
    """`PADDLE_ENFORCE_EQ(x.dtype(), known, ...)` is as good as a typed read."""
    pinned = False
    for one, other in ((left, right), (right, left)):
        if isinstance(one, Term) and one.op == "input" and logic.is_dtype(other):
            pinned = True
            if not terms.is_op(other, "input"):
                m.inputs.learn(m.state, one, other, m.evidence("enforced"))
    return pinned


@macro(r"PADDLE_ENFORCE_\w+|GET_DATA_SAFELY|UNLIKELY|LIKELY|CHECK(?:_(?:EQ|NE|GT|GE|LT|LE))?")
def _first_argument(m: Machine, node: syntax.Call) -> Value:
    assert isinstance(node.callee, syntax.Name)
    count = 2 if node.callee.word.rpartition("_")[2] in _COMPARISONS else 1
    given = [m.evaluator.argument(m, each) for each in node.arguments[:count]]
    if "LIKELY" not in node.callee.word:
        exceptions.may_throw(m)
    return places.of(given[0]) if given else None


@macro(r"PD_(?:VISIT|DISPATCH)_\w*TYPES?\w*")
def _visit(m: Machine, node: syntax.Call) -> Value:
    """`PD_VISIT_X(dtype, "name", [&] { ... })` runs the lambda with `data_t` bound."""
    assert isinstance(node.callee, syntax.Name)
    values = [m.evaluator.evaluate(m, each) for each in node.arguments]
    m.move_to(node.place)
    body = values[-1] if values else None
    if not isinstance(body, Closure) or len(values) < 3:
        return havoc.unresolved(m, node.callee.word, list(map(Argument, values)), vendor=False)
    # Dtypes to add to the list may come before the one that is dispatched on.
    dtype = dispatch.dispatched(m, values[-3], isinstance(node.arguments[-3], syntax.Name))
    body.scope.names["data_t"] = element(dtype)
    note = f"`{node.callee.word}` sets `data_t` to {dispatch.describe(dtype)}"
    return lambdas.run(m, body, [], note)


@macro(r"PADDLE_GET\w*")
def _last_argument(m: Machine, node: syntax.Call) -> Value:
    return m.evaluator.evaluate(m, node.arguments[-1])


@macro(r"D?V?LOG(?:_\w+)?|DCHECK(?:_(?:EQ|NE|GT|GE|LT|LE))?|assert")
def _log(m: Machine, node: syntax.Call) -> Value:
    assert isinstance(node.callee, syntax.Name)
    if (
        node.callee.word == "LOG"
        and getattr(next(iter(node.arguments), None), "word", "") == "FATAL"
    ):
        raise PathEnds
    return terms.opaque(terms.SETTING)  # as `VLOG_IS_ON` gives it
