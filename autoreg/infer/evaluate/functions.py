"""From a call to the definitions that it may mean, and whether to enter them."""

from collections.abc import Callable

from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import NO_DEPS, Deps, Value
from autoreg.infer.domain.values import Argument, Cell, Functions, Instance, Type
from autoreg.infer.evaluate import activation, havoc, variables
from autoreg.infer.resolve import classes, linking, overloads
from autoreg.infer.runtime import places
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.shortcuts import deferred_calls, relevance

_SHORT_METHOD = 400  # characters; to run one costs less than to forget its object


def call(
    m: Machine,
    site: CallSite,
    target: Functions,
    this: Instance | None,
    note: str | None = None,
    on_const: bool | None = None,
) -> Value:
    note = f"through `{target.declarations[0].name}`" if note is None else note

    def enter(bound: overloads.Overload) -> Value:
        if not _is_telling(m, site, bound, this):
            return deferred_calls.defer(m, site, None if bound.head.static else this, bound)

        def run(found: overloads.Overload, given: list[Argument]) -> Value:
            return activation.run(m, found, given, this, note, site)

        return _with_definition(m, bound, site.arguments, this, run)

    def choose() -> Value:
        m.move_to(site.node.place)
        if found := overloads.select(m, target, site.arguments, on_const):
            return _any_of(m, found, enter, terms.without_names(terms.deps_of(site.values)))
        name = target.declarations[0].name
        return havoc.unresolved(m, name, site.arguments, vendor=False, receiver=Argument(this))

    return m.by_cases(choose)


def _any_of(
    m: Machine,
    found: list[overloads.Overload],
    action: Callable[[overloads.Overload], Value],
    deps: Deps = NO_DEPS,
) -> Value:
    """Where the overload isn't certain, the answer holds only if all of them give it."""
    if len(found) == 1:
        return action(found[0])
    text = f"which `{found[0].declaration.name}` is meant"
    doubt = m.conditions.describe(terms.opaque(deps), text, m.place)
    return m.branch(doubt, lambda: action(found[0]), lambda: _any_of(m, found[1:], action, deps))


def _is_telling(
    m: Machine, site: CallSite, bound: overloads.Overload, this: Instance | None
) -> bool:
    """Whether entering can show anything, now that the parameters' const is known."""
    result = bound.head.type
    if (
        site.needed
        or site.passes_code
        or m.enters_every_call
        or (m.frame.eager and result and result.word in activation.TELLING_RESULTS)
        or (m.tracer and m.tracer.follows_any(m, [*site.values, this]))
    ):
        return True
    declaration = bound.declaration
    if (
        relevance.is_known_object(m, this)
        and 0 <= declaration.body > declaration.end - _SHORT_METHOD
    ):
        return True
    given = deferred_calls.as_received(m, site.arguments, bound.head.parameters)
    return relevance.reaches_tracked(m, [*given, this], bound.declaration.file)


def _with_definition(
    m: Machine,
    bound: overloads.Overload,
    arguments: list[Argument],
    this: Instance | None,
    action: Callable[[overloads.Overload, list[Argument]], Value],
) -> Value:
    parameters = bound.head.parameters
    missing = [each for each in parameters[len(arguments) :] if not each.pack]
    given = (
        arguments + m.within(bound.scope, lambda: [variables.default(m, each) for each in missing])
        if missing
        else arguments
    )
    if bound.declaration.body >= 0:
        found = linking.specialisations(m, bound, given) or [bound]
        return _any_of(m, found, lambda each: action(each, given))
    if found := linking.definitions(m, bound, given):
        return _any_of(m, found, lambda each: action(each, given))
    received = deferred_calls.as_received(m, given, parameters)
    seen = [
        Argument(places.loaded(m, each), each if type(each) is Cell else None) for each in received
    ]
    is_paddles = bound.declaration.file.startswith("paddle/")
    receiver = Argument(None if bound.head.static else this)
    return havoc.unresolved(
        m, bound.declaration.name, seen, not is_paddles, receiver=receiver, is_declared=True
    )


def run_constructor(
    m: Machine, candidates: Functions, instance: Instance, arguments: list[Argument]
) -> bool:
    """False if the class has no constructor for these arguments."""
    found = overloads.select(m, candidates, arguments) if candidates.declarations else []
    if not found:
        return False
    note = f"through the constructor of `{found[0].declaration.name}`"

    def run(bound: overloads.Overload, given: list[Argument]) -> Value:
        return activation.run(m, bound, given, instance, note)

    deps = terms.without_names(terms.deps_of(each.value for each in arguments))
    _any_of(m, found, lambda bound: _with_definition(m, bound, arguments, instance, run), deps)
    return True


def linked_methods(m: Machine, site: CallSite, kind: Type) -> Value:
    """Methods of a class that this unit only declares, and another one defines."""
    if not kind.declarations:
        return None
    like = kind.declarations[0]
    context = linking.context_among([*(kind.arguments or ()), *site.values])
    for unit in linking.units(m, m.scope.unit, kind.name, context, like.file):
        if scope := linking.class_in(m, unit, kind, like):
            return classes.member(m, scope, site.part)
    return None
