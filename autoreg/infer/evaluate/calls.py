"""Calls: what is called, and whether it is worth entering."""

from autoreg.cxx import syntax
from autoreg.cxx.outline import Kind
from autoreg.infer.domain import terms
from autoreg.infer.domain.scopes import METHOD
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import (
    Argument,
    Closure,
    Functions,
    Instance,
    Pointer,
    Tensor,
    Type,
    instance_in,
)
from autoreg.infer.evaluate import (
    activation,
    constructors,
    expressions,
    functions,
    havoc,
    method_calls,
    modelled_calls,
    objects,
)
from autoreg.infer.resolve import builtins, linking, names
from autoreg.infer.runtime import model_table, reachability
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import DECLINED
from autoreg.infer.shortcuts import deferred_calls

_CALL_OPERATOR = syntax.Part("operator()")
_HARMLESS_NAMESPACES = ("std", "thrust", "errors", "Eigen", "cub", "string")
_PADDLE_NAMESPACES = ("phi", "paddle", "funcs", "common")


def call(m: Machine, node: syntax.Call, needed: bool = False) -> Value:
    m.step()
    callee = node.callee
    if isinstance(callee, syntax.Member):
        owner = expressions.argument(m, callee.owner)
        site = _site(m, node, callee.part, needed)
        if site.values and terms.is_op(owner.value, "opaque"):
            owner = deferred_calls.caught_up(m, site, owner)
        if not terms.is_op(owner.value, "?"):
            return method_calls.call(m, site, owner.value, owner.cell, callee.arrow)
        return m.each(
            owner.value, lambda each: method_calls.call(m, site, each, owner.cell, callee.arrow)
        )
    if not isinstance(callee, syntax.Name):
        if isinstance(callee, syntax.Call):
            target = call(m, callee, needed=True)
        else:
            target = expressions.evaluate(m, callee)
        return call_value(m, _site(m, node, _CALL_OPERATOR, needed), target)
    is_local = names.is_local(m, callee)
    if not is_local and (macro := model_table.find_macro(callee.word)):
        m.move_to(node.place)
        return macro(m, node)
    site = _site(m, node, callee.parts[-1], needed)
    if not is_local and (result := modelled_calls.call(m, site, callee)) is not DECLINED:
        if m.tracer and not m.tracer.follows(result) and not site.word.startswith("Visit"):
            m.tracer.used(m, site.values, f"passed to `{site.word}`")
        return result
    cheap = (is_local and len(callee.parts) == 1) or builtins.is_type(callee.word)
    this = m.scope.this if len(callee.parts) == 1 or m.scope.owner else None
    if not cheap and not is_worth_entering(m, site, this):
        if this and m.scope.names.get(callee.word) is METHOD:
            constructors.forget_fields(m, this, node, callee.word)
        return deferred_calls.defer(m, site)
    target = expressions.evaluate(m, callee)
    if not cheap and len(callee.parts) == 1 and not callee.rooted:
        target = _with_namesakes(m, site, callee, target)
    m.move_to(node.place)
    return call_value(m, site, target)


def _is_declared(target: Term | Type) -> bool:
    return (
        bool(target.declarations or target.dtype) if type(target) is Type else target.op != "name"
    )


def _with_namesakes(m: Machine, site: CallSite, name: syntax.Name, target: Value) -> Value:
    """Argument-dependent look-up: objects bring their namespace along, and tensors `phi`."""
    objects = filter(None, map(instance_in, site.values))
    spaces = dict.fromkeys([("phi",), *(each.type.declarations[0].namespace for each in objects)])
    found = [each for space in spaces for each in names.find(m, (*space, name.word), rooted=True)]
    found = [each for each in found if each.kind is Kind.FUNCTION]
    if type(target) is Functions and not target.declarations[0].member:
        declarations = list(dict.fromkeys(target.declarations + found))
        return Functions(declarations, target.scope, target.explicit)
    if found and isinstance(target, (Term, Type)) and not _is_declared(target):
        return names.meaning(m, found, name.parts[0], m.scope)
    return target


def _site(m: Machine, node: syntax.Call, part: syntax.Part, needed: bool) -> CallSite:
    arguments = expressions.arguments(m, node.arguments) if node.arguments else []
    m.move_to(node.place)
    is_on_types = m.focus.thorough and not arguments and bool(part.arguments)  # `is_int8<T>()`
    return CallSite(node, part, arguments, needed or is_on_types or node in m.focus.wanted)


def is_worth_entering(m: Machine, site: CallSite, this: Value = None) -> bool:
    if (
        site.needed
        or site.passes_code
        or m.frame.eager
        or (m.tracer and m.tracer.follows_any(m, [*site.values, this]))
    ):
        return True
    for value in reversed(site.values):  # outputs come last
        if type(value) is Pointer and type(value.target) is Tensor and m.tracks(value.target):
            return True
    found = reachability.tensors(m, [*site.values, this])
    return any(map(m.tracks, found)) or (
        bool(m.focus.followed) and any(reachability.is_followed(m, each) for each in found)
    )


def call_value(m: Machine, site: CallSite, target: Value) -> Value:
    return m.each(target, lambda each: _call_value(m, site, each))


def _call_value(m: Machine, site: CallSite, target: Value) -> Value:
    if type(target) is Pointer:
        return call_value(m, site, expressions.loaded(m, target.target))
    if not site.arguments and (isinstance(target, bool) or terms.is_op(target, "in")):
        return target  # std::is_same<T, float>()
    if type(target) is Closure:
        return activation.run_closure(m, target, site.arguments)
    if type(target) is Functions:
        return _call_functions(m, site, target)
    if type(target) is Instance:
        return call_method(m, site.renamed(_CALL_OPERATOR), target)
    if type(target) is Type and (
        _is_declared(target) or builtins.is_type(target.name) or not site.arguments
    ):
        return objects.construct(m, target, site.arguments)
    if not is_worth_entering(m, site):
        return deferred_calls.defer(m, site, terms.deps_of([target]))
    callee = site.node.callee
    first = callee.parts[0].word if isinstance(callee, syntax.Name) else ""
    if first in _HARMLESS_NAMESPACES and not _any_pointer(site):
        if m.tracer:
            m.tracer.used(m, site.values, f"passed to `{site.word}`")
        return havoc.without_source(m, site.arguments)
    word = callee.word if isinstance(callee, syntax.Name) else site.word
    is_undeclared = type(target) is Type or terms.is_op(target, "name")
    is_sought = is_undeclared and bool(reachability.tensors(m, site.values))
    if isinstance(callee, syntax.Name) and is_sought:
        found = linking.declared_elsewhere(m, callee)
        if found:
            return functions.call(m, site, found, None)
    vendor = first not in _PADDLE_NAMESPACES
    return havoc.unresolved(m, word, site.arguments, vendor, terms.deps_of([target]))


def _any_pointer(site: CallSite) -> bool:
    return any(isinstance(value, (Pointer, Tensor)) for value in site.values)


def _call_functions(m: Machine, site: CallSite, target: Functions) -> Value:
    this = m.scope.this if target.declarations[0].member else None
    if not is_worth_entering(m, site, this):
        return deferred_calls.defer(m, site)
    if this and target.scope.owner != this.type and _is_virtual(target):
        return call_method(m, site, this)
    return functions.call(m, site, target, this)


def _is_virtual(target: Functions) -> bool:
    first = target.declarations[0]
    return first.buffer.text.startswith("virtual", first.start)


def call_method(m: Machine, site: CallSite, instance: Instance, note: str | None = None) -> Value:
    if not is_worth_entering(m, site, instance):
        instance.skipped.append((site.node, site.word))
        return deferred_calls.defer(m, site, instance.deps, [instance])
    place = m.place
    constructors.finish(m, instance)
    m.move_to(place)
    if site.word in instance.fields:
        return call_value(m, site, m.read(instance.fields[site.word]))

    def dispatch() -> Value:
        found = m.deduction.run(
            lambda: (
                constructors.methods(m, instance, site.part)
                or functions.linked_methods(m, site, instance)
            )
        )
        if type(found) is Functions:
            found.explicit = site.explicit if site.explicit is not None else found.explicit
            return functions.call(m, site, found, instance, note)
        name = f"{instance.type.name}::{site.word}"
        given = [*site.arguments, Argument(instance)]
        return havoc.unresolved(m, name, given, True, instance.type.deps)

    return m.by_cases(dispatch)
