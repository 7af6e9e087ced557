"""Macros that are left unexpanded. Each evaluates just the arguments that it needs."""

import re
from collections.abc import Callable
from functools import cache

from autoreg.cxx import syntax
from autoreg.cxx.preprocess import Dialect
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Argument, Closure, element
from autoreg.infer.evaluate import activation, expressions, havoc
from autoreg.infer.models import dispatch
from autoreg.infer.runtime.machine import Machine, PathEnds

Macro = Callable[[Machine, syntax.Call], Value]
_COMPARISONS = {"EQ": "==", "NE": "!=", "GT": ">", "GE": ">=", "LT": "<", "LE": "<="}


def _throw(m: Machine, node: syntax.Call) -> Value:
    raise PathEnds


def _enforce(m: Machine, node: syntax.Call) -> Value:
    """The path goes on only where the check holds."""
    assert isinstance(node.callee, syntax.Name)
    symbol = _COMPARISONS.get(node.callee.word.rpartition("_")[2])
    values = [expressions.evaluate(m, each) for each in node.arguments[: 2 if symbol else 1]]
    m.place = node.place
    if m.tracer:
        m.tracer.enforced(m, values, symbol)
    if symbol and len(values) == 2:
        if symbol == "==" and _pins_an_input(m, *values):
            return None
        condition = logic.truth(logic.binary(symbol, *values))
    else:
        condition = logic.truth(values[0]) if values else True
    if isinstance(condition, Term) and terms.UNSTABLE in condition.deps:
        return None
    m.inputs.inspect(condition, m.place.file)
    m.assume(condition)
    return None


def _pins_an_input(m: Machine, left: Value, right: Value) -> bool:
    """`PADDLE_ENFORCE_EQ(x.dtype(), known, ...)` is as good as a typed read."""
    pinned = False
    for one, other in ((left, right), (right, left)):
        if isinstance(one, Term) and one.op == "input" and logic.is_dtype(other):
            pinned = True
            if not terms.is_op(other, "input"):
                m.inputs.learn(m.state, one, other, m.evidence("its dtype is enforced"))
    return pinned


def _first_argument(m: Machine, node: syntax.Call) -> Value:
    return expressions.evaluate(m, node.arguments[0]) if node.arguments else None


def _visit(m: Machine, node: syntax.Call) -> Value:
    """`PD_VISIT_X(dtype, "name", [&] { ... })` runs the lambda with `data_t` bound."""
    assert isinstance(node.callee, syntax.Name)
    values = [expressions.evaluate(m, each) for each in node.arguments]
    m.place = node.place
    body = values[-1] if values else None
    if not isinstance(body, Closure) or len(values) < 3:
        return havoc.unresolved(m, node.callee.word, list(map(Argument, values)), vendor=False)
    # Dtypes to add to the list may come before the one that is dispatched on.
    dtype = dispatch.dispatched(m, values[-3], isinstance(node.arguments[-3], syntax.Name))
    body.scope.names["data_t"] = element(dtype)
    note = f"`{node.callee.word}` sets `data_t` to {dispatch.describe(dtype)}"
    return activation.run_closure(m, body, [], note)


_MACROS: dict[str, Macro] = {
    r"(?:PADDLE|PD)_THROW|PADDLE_FATAL": _throw,
    r"PADDLE_ENFORCE(?:_(?:EQ|NE|GT|GE|LT|LE))?|PD_CHECK": _enforce,
    r"PADDLE_ENFORCE_\w+|GET_DATA_SAFELY|UNLIKELY|LIKELY": _first_argument,
    r"PADDLE_GET\w*": lambda m, node: expressions.evaluate(m, node.arguments[-1]),
    r"PD_(?:VISIT|DISPATCH)_\w*TYPES?\w*": _visit,
    r"CHECK(?:_(?:EQ|NE|GT|GE|LT|LE))?": _first_argument,
    r"D?V?LOG(?:_\w+)?|DCHECK(?:_(?:EQ|NE|GT|GE|LT|LE))?|assert": lambda *_: terms.opaque(),
}
_DECLARATIONS = (
    r"PD_(?:REGISTER|DECLARE|BUILD|CUSTOM_KERNEL)\w*|REGISTER_OP\w*"
    r"|\w*(?:DECLARE|DEFINE)_(?:EXPORTED_)?(?:bool|u?int\d\d|double|string)"
)
_LIBRARY_LOADERS = r"\w+_ROUTINE_EACH\w*"  # hundreds of stubs for cuDNN and such, slow to expand

DIALECT = Dialect(
    attributes=frozenset(
        [
            "UNUSED",
            "HOSTDEVICE",
            "DEVICE",
            "HOST",
            "PADDLE_API",
            "TEST_API",
            "PADDLE_RESTRICT",
            "IR_API",
            "PD_CAPI_EXPORT",
            "override",
            "final",
            "noexcept",
        ]
    ),
    opaque=re.compile("|".join([*_MACROS, _DECLARATIONS, _LIBRARY_LOADERS])),
    messages=re.compile(r"errors::\w+\("),
)


@cache
def find(word: str) -> Macro | None:
    return next((macro for name, macro in _MACROS.items() if re.fullmatch(name, word)), None)
