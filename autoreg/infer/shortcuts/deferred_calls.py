"""Calls that are skipped: the marks that they leave, and making one later after all."""

from functools import partial

from autoreg.cxx import syntax
from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import NO_DEPS, Deps, Term, Value
from autoreg.infer.domain.values import (
    ANY_METHOD,
    Argument,
    Closure,
    Pointer,
    instance_in,
    is_context,
)
from autoreg.infer.runtime import forgetting, reachability, tensor_dtypes
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.shortcuts import statement_skipping


def defer(
    m: Machine, site: CallSite, deps: Deps = NO_DEPS, also: list[Value] | None = None
) -> Value:
    """Skip a call. Whatever it might change or return is marked as resting on it."""
    deps = deps | site.deps
    for at, (value, cell, *_) in enumerate(site.arguments):
        if type(value) is Closure:
            m.within(value.scope, partial(statement_skipping.forget_assigned, m, value.code.body))
        elif cell and cell.settable and _is_named(value) and _sets_argument(m, site, at):
            m.write(cell, terms.opaque(deps))
        elif (instance := instance_in(value)) and _sets_argument(m, site, at):
            instance.skipped.append((site.node, ANY_METHOD))
    forgetting.forget_pointees(m, site.values, deps)
    given = [*site.values, *(also or ())]
    if changed := [
        t for t in reachability.tensors(m, given) if not t.readonly and t.role != "output"
    ]:
        tensor_dtypes.lose(
            m, changed, m.evidence(f"passed to `{site.word}`"), frozenset([site.node])
        )
    result = terms.opaque(deps)
    m.defer(result, site)
    return result


def _is_named(value: Value) -> bool:
    return terms.is_constant(value) or terms.is_op(value, "attr")


def _sets_argument(m: Machine, site: CallSite, at: int) -> bool:
    """Whether that argument is a pointer, or some function of this name takes it by reference."""
    if type(site.arguments[at].value) is Pointer:
        return True
    for declaration in m.scope.unit.named(site.word):
        end = declaration.body if declaration.body >= 0 else declaration.end
        if "&" in declaration.buffer.text[declaration.start : end]:
            parameters = m.program.head(declaration, m.build).parameters[at : at + 1]
            if any(each.is_writable for each in parameters):
                return True
    return False


def caught_up(m: Machine, site: CallSite, owner: Argument) -> Argument:
    """Make the skipped call that gave an object, now that one of its methods is given a tensor."""
    if type(owner.value) is not Term or owner.value not in m.deferred:
        return owner
    earlier, scope, build = m.deferred[owner.value]
    is_fresh = getattr(site.node.callee, "owner", None) is earlier.node
    is_timeless = (
        isinstance(earlier.node.callee, syntax.Name)
        and scope.names.get(earlier.word) is None
        and all(map(is_context, earlier.values))
    )
    if not (is_fresh and not earlier.values) and not is_timeless:
        return owner
    if not any(map(m.tracks, reachability.tensors(m, site.values))):
        return owner
    make_call = partial(m.evaluator.needed_call, m, earlier.node)
    value = m.built_as(build, lambda: m.within(scope, make_call))
    m.move_to(site.node.place)
    if owner.cell:
        m.write(owner.cell, value)
    return Argument(value, owner.cell)
