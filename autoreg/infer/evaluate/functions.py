"""From a call to the definitions that it may mean, and whether to enter them."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from autoreg.infer.domain import terms
from autoreg.infer.domain.scopes import Scope
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import TENSOR_TYPES, Argument, Cell, Functions, Instance, Tensor
from autoreg.infer.evaluate import activation, havoc
from autoreg.infer.resolve import classes, linking, names, overloads
from autoreg.infer.runtime import reachability
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.shortcuts import deferred_calls
from autoreg.infer.shortcuts.relevance import is_scalar


def call(
    m: Machine, site: CallSite, target: Functions, this: Instance | None, note: str | None = None
) -> Value:
    note = f"through `{target.declarations[0].name}`" if note is None else note

    def enter(bound: overloads.Overload) -> Value:
        if not _is_telling(m, site, bound, this):
            return deferred_calls.defer(m, site) if _sets_any(bound) else terms.opaque(site.deps)
        return _with_definition(
            m,
            bound,
            site.arguments,
            lambda found, given: activation.run(m, found, given, this, note, site),
        )

    def choose() -> Value:
        m.move_to(site.node.place)
        for candidates in _with_inherited(m, target):
            if found := overloads.select(m, candidates, site.arguments):
                return _any_of(m, found, enter, terms.without_names(terms.deps_of(site.values)))
        name = target.declarations[0].name
        return havoc.unresolved(m, name, [*site.arguments, Argument(this)], vendor=False)

    return m.by_cases(choose)


def _with_inherited(m: Machine, target: Functions) -> Iterator[Functions]:
    """Some overloads, then those of their class's bases, which `using Base::f;` brings in."""
    yield target
    first = target.declarations[0]
    for scope in classes.lineage(m, target.scope) if first.member else ():
        if isinstance(scope, Scope) and scope is not target.scope:
            yield Functions(classes.own_members(m, scope, first.name), scope, target.explicit)


def _any_of(
    m: Machine,
    found: list[overloads.Overload],
    action: Callable[[overloads.Overload], Value],
    deps: terms.Deps = terms.NO_DEPS,
) -> Value:
    """Where the overload isn't certain, the answer holds only if all of them give it."""
    if len(found) == 1:
        return action(found[0])
    text = f"which `{found[0].declaration.name}` is meant"
    doubt = m.conditions.describe(terms.opaque(deps), text, m.place)
    return m.branch(doubt, lambda: action(found[0]), lambda: _any_of(m, found[1:], action))


def _sets_any(bound: overloads.Overload) -> bool:
    """Whether a function can change what it is given."""
    return any(
        each.type and not each.type.const and (each.type.pointers or each.type.reference)
        for each in bound.head.parameters
    )


def _is_telling(
    m: Machine, site: CallSite, bound: overloads.Overload, this: Instance | None
) -> bool:
    """Whether entering can show anything, now that the parameters' const is known."""
    result = bound.head.type
    if (
        site.needed
        or site.passes_code
        or (m.frame.eager and result and result.word in activation.TELLING_RESULTS)
    ):
        return True
    if m.tracer and m.tracer.follows_any(m, [*site.values, this]):
        return True
    parameters = bound.head.parameters
    for at, value in enumerate([*site.values, this]):
        if type(value) is Term and value.op != "?":
            continue
        kind = parameters[at].type if at < min(len(parameters), len(site.arguments)) else None
        const = kind is not None and kind.const and kind.word in TENSOR_TYPES
        for tensor in reachability.tensors(m, [value]):
            if reachability.is_followed(m, tensor):
                return True
            if m.tracks(tensor) and (not const or _casts_const_away(bound, tensor)):
                return True
    return False


def _casts_const_away(bound: overloads.Overload, tensor: Tensor) -> bool:
    return tensor.role == "output" and "const_cast" in bound.declaration.mentions.words


def _with_definition(
    m: Machine,
    bound: overloads.Overload,
    arguments: list[Argument],
    action: Callable[[overloads.Overload, list[Argument]], Value],
) -> Value:
    missing = [each.default for each in bound.head.parameters[len(arguments) :] if not each.pack]
    defaults = m.within(bound.scope, lambda: [names.template_argument(m, d) for d in missing])
    given = [*arguments, *map(Argument, defaults)]
    if bound.declaration.body >= 0:
        found = linking.specialisations(m, bound, given) or [bound]
        return _any_of(m, found, lambda each: action(each, given))
    if found := linking.definitions(m, bound, given):
        return _any_of(m, found, lambda each: action(each, given))
    text = bound.declaration.buffer.text[bound.declaration.start : bound.declaration.end]
    if text.rstrip().endswith("default"):
        return None
    inside = bound.scope.child()
    m.within(inside, lambda: activation.bind_parameters(m, bound.head.parameters, given))
    bound_values = [inside.names[each.name] for each in bound.head.parameters if each.name]
    visible = [Argument(m.read(each)) for each in bound_values if type(each) is Cell]
    for parameter, (value, cell, *_) in zip(bound.head.parameters, arguments, strict=False):
        if cell and parameter.is_writable and is_scalar(value):
            m.write(cell, terms.opaque(terms.deps_of(each.value for each in arguments)))
    is_paddles = bound.declaration.file.startswith("paddle/")
    named = len(visible) == len(given)
    return havoc.unresolved(m, bound.declaration.name, visible if named else given, not is_paddles)


def run_constructor(
    m: Machine, candidates: Functions, instance: Instance, arguments: list[Argument]
) -> bool:
    """False if the class has no constructor for these arguments."""
    found = overloads.select(m, candidates, arguments)
    if not found:
        return False
    bound = found[0]
    note = f"through the constructor of `{bound.declaration.name}`"
    if bound.declaration.body < 0:
        instance.kept += arguments
    _with_definition(
        m, bound, arguments, lambda each, given: activation.run(m, each, given, instance, note)
    )
    return True


def linked_methods(m: Machine, site: CallSite, instance: Instance) -> Value:
    """Methods of a class that this unit only declares, and another one defines."""
    kind = instance.type
    if not kind.declarations:
        return None
    like = kind.declarations[0]
    context = linking.context_among([*(kind.arguments or ()), *site.values])
    for unit in linking.units(m, m.scope.unit, kind.name, context, like.file):
        if scope := linking.class_in(m, unit, kind, like):
            return classes.member(m, scope, site.part)
    return None
