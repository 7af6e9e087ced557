"""Calls into code that has no source to read. It may do all that its arguments allow."""

from functools import partial

from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import NO_DEPS, Deps, Reach, Value
from autoreg.infer.domain.values import Argument, Closure, Tensor, Vector, is_object, is_scalar
from autoreg.infer.evaluate import exceptions, lambdas
from autoreg.infer.runtime import fixed_point, forgetting, places, reachability
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import DECLINED, STAND_INS


def unresolved(
    m: Machine,
    callee: str,
    arguments: list[Argument],
    vendor: bool,
    deps: Deps = NO_DEPS,
    receiver: Argument | None = None,
    is_declared: bool = False,
) -> Value:
    """`vendor` if the callee isn't named as Paddle's own. `deps` are those of the callee itself.

    Unless it `is_declared`, it may assign to any argument but a pointer.
    """
    values = [each.value for each in arguments]
    if m.tracer:
        m.tracer.used(m, values, f"passed to `{callee}`")
    if (model := STAND_INS.get(callee)) and (modelled := model(m, values)) is not DECLINED:
        return modelled
    exceptions.may_throw(m)
    is_trusted = vendor and forgetting.is_left_to_vendor(m, deps)
    closures = [each for each in values if type(each) is Closure]
    lent: list[Value] = [
        each.cell if each.cell and (is_declared or _may_assign(m, each, deps)) else each.value
        for each in arguments
        if type(each.value) is not Closure
    ]
    lent += [places.of(receiver)] if receiver else []
    all_deps = deps | terms.deps_of(values)
    found = reachability.changeable(m, lent)
    named = {each.cell.referent for each in arguments if each.cell and is_scalar(each.value)}
    kept = [each for each in found if each not in named]
    reach = Reach([*kept, *closures]) if kept or closures else None
    for closure in closures:
        given = [
            Argument(terms.opaque(all_deps, None, Reach(kept) if kept else None))
            for _ in closure.code.parameters
        ]
        fixed_point.any_number_of_times(m, partial(lambdas.run, m, closure, given))
    if found or m.focus.unrolls:
        has_tensors = any(type(each) is Tensor for each in found)
        why = (
            m.world.missing(m.scope.unit, m.place, f"passed to `{callee}`", vendor, callee)
            if has_tensors or m.focus.unrolls
            else m.evidence("")
        )
        if is_trusted:
            forgetting.trust_to_fill(m, lent, f"`{callee}`", why, all_deps)
        elif m.focus.unfollowed(deps) and any(
            type(each) is Tensor and each.role == "output" for each in found
        ):
            forgetting.abandon(m, lent, why, deps)
        else:
            forgetting.check_natives(m, lent, why)
            forgetting.forget_each(m, found, why, all_deps, deps, named)
    if (
        closures
        and receiver
        and receiver.cell
        and not is_object(receiver.value)
        and not receiver.cell.const
    ):
        m.write(receiver.cell, terms.opaque(all_deps, None, Reach([receiver.value, *closures])))
    return terms.opaque(all_deps, None, reach)


def _may_assign(m: Machine, argument: Argument, deps: Deps) -> bool:
    """A vendor's interface is taken to be C's, which has no references."""
    value = argument.value
    if type(value) is Vector:
        return True  # so that its const is seen
    return is_scalar(value) and value is not None and not forgetting.is_left_to_vendor(m, deps)
