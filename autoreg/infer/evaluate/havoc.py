"""Calls into code that has no source to read."""

from functools import partial

from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import NO_DEPS, Deps, Value
from autoreg.infer.domain.values import Argument, Closure, Pointer, Tensor, Vector
from autoreg.infer.evaluate import activation
from autoreg.infer.runtime import forgetting, tensor_dtypes, vectors
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import DECLINED, STAND_INS
from autoreg.model.places import Evidence


def unresolved(
    m: Machine, callee: str, arguments: list[Argument], vendor: bool, deps: Deps = NO_DEPS
) -> Value:
    """A call into code that can't be read. `vendor` if it isn't named as Paddle's own."""
    why = m.world.missing(m.scope.unit, m.place, f"passed to `{callee}`", vendor)
    values: list[Value] = [each.value for each in arguments if type(each.value) is not Closure]
    if m.tracer:
        m.tracer.used(m, values, f"passed to `{callee}`")
    if (model := STAND_INS.get(callee)) and (modelled := model(m, values)) is not DECLINED:
        return modelled
    result = without_source(m, arguments, deps)
    if vendor:
        escape(m, values, f"`{callee}`", why, deps)
    else:
        tensor_dtypes.lose(m, values, why, deps)
    return result


def escape(m: Machine, values: list[Value], taker: str, why: Evidence, deps: Deps) -> None:
    """Tensors leave for code out of sight, which in a plugin is taken to be the vendor's."""
    if m.world.trusts_vendors(m.scope.unit) and not m.focus.unfollowed(deps):
        tensor_dtypes.trust_to_fill(m, values, taker, why)
    else:
        tensor_dtypes.lose(m, values, why, deps)


def without_source(m: Machine, arguments: list[Argument], deps: Deps = NO_DEPS) -> Value:
    """Code out of sight may run the lambdas that it is given, and set what is pointed at."""
    values = [each.value for each in arguments]
    deps |= terms.deps_of(values)
    for value in values:
        if type(value) is Closure:
            m.branch(terms.opaque(), partial(_call_back, m, value, values, deps), lambda: None)
    forgetting.forget_pointees(m, values, deps)
    return terms.opaque(deps)


def _call_back(m: Machine, closure: Closure, values: list[Value], deps: Deps) -> None:
    """As `std::for_each` and `std::transform` do, with the items of the range that comes first."""
    ranges = [each for each in values if type(each) is Vector]
    given = [
        Argument(vectors.item_of(ranges[0]) if ranges else terms.opaque(deps))
        for _ in closure.code.parameters
    ]
    result = activation.run_closure(m, closure, given)
    if ranges and isinstance(result, (Pointer, Tensor)):
        ranges[-1].exact = False
        vectors.append(m, ranges[-1], result)
