"""Calls: what is called, and whether it is worth entering."""

from dataclasses import replace
from functools import partial

from autoreg.cxx import syntax
from autoreg.infer.domain import terms
from autoreg.infer.domain.scopes import METHOD, LocalAlias
from autoreg.infer.domain.terms import Value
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
    constructors,
    functions,
    havoc,
    lambdas,
    method_calls,
    modelled_calls,
    objects,
    packs,
)
from autoreg.infer.resolve import adl, basic_types, linking, names, static_types
from autoreg.infer.runtime import model_table, places, reachability
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import CONSTRUCTORS, DECLINED
from autoreg.infer.shortcuts import deferred_calls, path_exits, relevance

CALL_OPERATOR = syntax.Part("operator()")
_PADDLE_NAMESPACES = ("phi", "paddle", "funcs", "common", "std")


def call(m: Machine, node: syntax.Call, needed: bool = False) -> Value:
    """Gives a place if the function returns a reference."""
    m.step()
    callee = node.callee
    if isinstance(callee, syntax.Member):
        owner = m.evaluator.argument(m, callee.owner)
        site = _site(m, node, callee.part, needed)
        if site.values and terms.is_op(owner.value, "opaque"):
            owner = deferred_calls.caught_up(m, site, owner)
        site.receiver = owner
        if callee.indirect:
            return call_member(m, site, places.loaded(m, m.scope.value(callee.part.word)), owner)
        return method_calls.call(m, site, owner, callee.arrow)
    if not isinstance(callee, syntax.Name):
        if isinstance(callee, syntax.Call):
            target = places.as_argument(m, call(m, callee, needed=True))._replace(
                node=callee, scope=m.scope
            )
        else:
            target = m.evaluator.argument(m, callee)
        site = _site(m, node, CALL_OPERATOR, needed)
        site.receiver = target
        return call_value(m, site, target.value)
    is_local = names.is_local(m, callee) and not _is_imported_from_std(m, callee)
    if not is_local and (macro_model := model_table.find_macro(callee.word)):
        m.move_to(node.place)
        return macro_model(m, node)
    return _call_name(m, _site(m, node, callee.parts[-1], needed), callee, is_local)


def _is_imported_from_std(m: Machine, name: syntax.Name) -> bool:
    bound = m.scope.names.get(name.word)
    base = bound.type.base if type(bound) is LocalAlias else None
    return isinstance(base, syntax.Name) and base.parts[0].word == "std" and base.word == name.word


def _call_name(m: Machine, site: CallSite, callee: syntax.Name, is_local: bool) -> Value:
    if not is_local and (result := modelled_calls.call(m, site, callee)) is not DECLINED:
        if (
            m.tracer
            and not m.tracer.follows(m, places.loaded(m, result))
            and not site.word.startswith("Visit")
        ):
            m.tracer.used(m, site.values, f"passed to `{site.word}`")
        return result
    cheap = (
        (is_local and len(callee.parts) == 1)
        or basic_types.is_type(callee.word)
        or callee.word in CONSTRUCTORS
    )
    this = m.scope.this if m.scope.names.get(callee.word) is METHOD else None
    if not cheap and not is_worth_entering(m, site, this):
        return deferred_calls.defer(m, site, this)
    site.receiver = m.evaluator.argument(m, callee)
    m.move_to(site.node.place)
    target = site.receiver.value
    if len(callee.parts) == 1 and not callee.rooted and not site.receiver.cell:
        target = m.by_cases(partial(_with_namesakes, m, site, callee, target))
    return call_value(m, site, target)


def _is_declared(target: Value) -> bool:
    if type(target) is Type:
        return (
            bool(target.declarations or target.dtype or target.pointers)
            or basic_types.is_type(target.name)
            or target.name in CONSTRUCTORS
        )
    return not terms.is_op(target, "name")


def _with_namesakes(m: Machine, site: CallSite, name: syntax.Name, target: Value) -> Value:
    if type(target) is not Functions and _is_declared(target):
        return target
    return (
        adl.extended(m, target if type(target) is Functions else None, name, site.arguments)
        or target
    )


def _site(m: Machine, node: syntax.Call, part: syntax.Part, needed: bool) -> CallSite:
    arguments = packs.arguments(m, node.arguments) if node.arguments else []
    m.move_to(node.place)
    is_on_types = m.focus.thorough and not arguments and bool(part.arguments)  # `is_int8<T>()`
    throws = m.focus.thorough and path_exits.starts_with_a_throw(m, part.word)
    return CallSite(
        node, part, arguments, needed or is_on_types or throws or node in m.focus.wanted
    )


def is_worth_entering(m: Machine, site: CallSite, this: Value = None) -> bool:
    """Whether it is worth finding out which function is meant."""
    if (
        site.needed
        or site.passes_code
        or m.frame.eager
        or m.enters_every_call
        or (m.tracer and m.tracer.follows_any(m, [*site.values, this]))
    ):
        return True
    for value in reversed(site.values):  # outputs come last
        if (
            type(value) is Pointer
            and type(value.target) is Tensor
            and value.target.role == "output"
        ):
            return True
    if relevance.is_known_object(m, this) or (
        m.focus.thorough and any(map(relevance.is_known_variable, site.arguments))
    ):
        return True
    return relevance.reaches_tracked(m, [*site.values, this], m.place.file)


def call_value(m: Machine, site: CallSite, target: Value) -> Value:
    return m.each(places.not_null(target), lambda each: _call_value(m, site, each))


def _call_value(m: Machine, site: CallSite, target: Value) -> Value:
    if type(target) is Pointer:
        return call_value(m, site, places.loaded(m, target.target))
    if not site.arguments and (isinstance(target, bool) or terms.is_op(target, "in")):
        return target  # std::is_same<T, float>()
    if type(target) is Closure:
        return lambdas.run(m, target, site.arguments)
    if type(target) is Functions:
        return _call_named(m, site, target)
    receiver = site.receiver._replace(value=target) if site.receiver else Argument(target)
    if type(target) is Instance or (terms.is_op(target, "opaque") and site.receiver):
        return method_calls.call(m, site.renamed(CALL_OPERATOR), receiver)
    if type(target) is Type and (_is_declared(target) or not site.arguments):
        return objects.construct(m, target, site.arguments, site.node.braced, site.needed)
    if not is_worth_entering(m, site, target):
        return deferred_calls.defer(m, site, target)
    callee = site.node.callee
    if not isinstance(callee, syntax.Name):
        return havoc.unresolved(
            m, site.word, site.arguments, True, terms.deps_of([target]), receiver
        )
    first = callee.parts[0].word
    is_sought = (
        not _is_declared(target) and first != "std" and bool(reachability.tensors(m, site.values))
    )
    if is_sought and (found := linking.declared_elsewhere(m, callee)):
        return functions.call(m, site, found, None)
    return havoc.unresolved(
        m,
        callee.word,
        site.arguments,
        first not in _PADDLE_NAMESPACES,
        terms.deps_of([target]),
        receiver,
    )


def _call_named(m: Machine, site: CallSite, target: Functions) -> Value:
    """Inside a class, the name of a method is a call on `this`."""
    this = m.scope.this if target.declarations[0].member else None
    callee = site.node.callee
    is_qualified = not isinstance(callee, syntax.Name) or len(callee.parts) > 1
    if this and not is_qualified and method_calls.is_overridable(m, target, this):
        return method_calls.of_instance(m, replace(site, receiver=None), this)
    own = static_types.this(m) if this else None
    return call_functions(m, site, target, this, own and own.const)


def call_functions(
    m: Machine,
    site: CallSite,
    target: Functions,
    this: Instance | None,
    on_const: bool | None = None,
) -> Value:
    if not is_worth_entering(m, site, this):
        return deferred_calls.defer(m, site, this)
    if this:
        constructors.reveal_fields(m, this)
    return functions.call(m, site, target, this, on_const=on_const)


def call_member(m: Machine, site: CallSite, member: Value, owner: Argument) -> Value:
    """`(owner.*member)(...)`."""

    def call_one(each: Value) -> Value:
        instance = instance_in(owner.value)
        if type(each) is not Functions or instance is None:
            return havoc.unresolved(
                m, site.word, site.arguments, False, terms.deps_of([each]), owner
            )
        if method_calls.is_overridable(m, each, instance):
            return method_calls.of_instance(
                m,
                replace(site.renamed(syntax.Part(each.declarations[0].name)), receiver=None),
                instance,
            )
        return call_functions(m, site, each, instance)

    return m.each(member, call_one)
