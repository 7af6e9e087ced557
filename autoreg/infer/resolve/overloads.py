"""Choosing among the functions of one name."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import zip_longest

from autoreg.cxx.heads import Head
from autoreg.cxx.outline import Declaration
from autoreg.cxx.syntax import Lambda, Parameter
from autoreg.infer.domain import terms
from autoreg.infer.domain.scopes import Scope
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import (
    ELEMENT,
    UNKNOWN,
    Argument,
    Functions,
    Pack,
    Type,
    unknown_type,
)
from autoreg.infer.resolve import (
    call_types,
    conversions,
    declared_types,
    names,
    ranking,
    static_types,
    templates,
    type_algebra,
)
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.signals import SubstitutionFailure, Undetermined

_OBJECT = -1  # the position of a method's own object


@dataclass(slots=True)
class Overload:
    """A function with its template parameters bound in `scope`.

    `fits` has, for the positions at which rivals differ, the parameter's type and how well the
    argument suits it. It is `sure` if nothing else, such as an `enable_if`, is in doubt.
    """

    declaration: Declaration
    head: Head
    scope: Scope
    fits: dict[int, tuple[Type | None, conversions.Fit]] = field(default_factory=dict)
    sure: bool = True


def select(
    m: Machine, functions: Functions, arguments: list[Argument], on_const: bool | None = None
) -> list[Overload]:
    """The best overload; several if the types at hand don't tell. May raise Undetermined.

    `on_const` is whether a method's object is const, if that is known.
    """
    heads = [(each, m.program.head(each, m.build)) for each in functions.declarations]
    fitting = [(d, h) for d, h in heads if _takes(h.parameters, len(arguments)) and not h.deleted]
    rivals, explicit = tuple(head for _, head in fitting), functions.explicit or ()
    telling = (
        _telling(rivals)
        if len(rivals) > 1 or any(head.is_specialisation for head in rivals)
        else None
    )

    def viable() -> list[Overload]:
        needed = _deducing(rivals, len(explicit), len(arguments)) | (telling or set())
        typed = {at: _typed(m, each) for at, each in enumerate(arguments) if at in needed}
        found = []
        for declaration, head in fitting:
            scope = functions.homes.get(declaration, functions.scope).child()
            scope.namespace, scope.function = declaration.namespace, declaration
            bound, doubts = Overload(declaration, head, scope), m.deduction.doubts
            with suppress(SubstitutionFailure):
                m.within(scope, partial(_bind, m, bound, explicit, typed))
                if telling is not None:
                    m.within(
                        scope, partial(_weigh, m, bound, arguments, typed, telling, len(explicit))
                    )
                    _weigh_object(bound, rivals, on_const)
                bound.sure = m.deduction.doubts == doubts
                found.append(bound)
        return ranking.best(m, functions, found, len(arguments)) if len(found) > 1 else found

    return m.deduction.run(viable)


def _typed(m: Machine, argument: Argument) -> conversions.Typed:
    written = static_types.written(m, argument)
    kind = declared_types.completed(m, written, argument.value)
    return conversions.Typed(argument, kind, kind is not None and kind is written)


@lru_cache(maxsize=4096)
def _telling(rivals: tuple[Head, ...]) -> set[int]:
    """The positions at which overloads may differ in the type of their parameter."""
    listed = [[each.name for each in head.template] for head in rivals]
    is_special = any(head.owner_pattern or () in head.templates for head in rivals)
    generic = set() if listed.count(listed[0]) == len(listed) else set().union(*listed)
    columns = enumerate(zip_longest(*(head.parameters for head in rivals)))
    return {
        at
        for at, column in columns
        if is_special
        or len({each and each.spelling for each in column}) > 1
        or not generic.isdisjoint(templates.words_of(column[0].type))
    }


@lru_cache(maxsize=20_000)
def _deducing(rivals: tuple[Head, ...], explicit: int, count: int) -> set[int]:
    """The positions of the arguments from which some template parameter is deduced."""
    found: set[int] = set()
    for head in rivals:
        free = {each.name for at, each in enumerate(head.template) if at >= explicit or each.pack}
        for at, parameter in enumerate(head.parameters):
            if not free.isdisjoint(templates.shown_by(parameter.type)):
                found.update(range(at, count) if parameter.pack else (at,))
    return found


def _takes(parameters: tuple[Parameter, ...], count: int) -> bool:
    if parameters and parameters[-1].pack:
        return count >= sum(each.default is None for each in parameters) - 1
    return count == len(parameters) or (
        count < len(parameters) and parameters[count].default is not None
    )


def accepts(template: tuple[Parameter, ...], explicit: tuple[Value, ...]) -> bool:
    """Whether explicit template arguments are of the right number and kinds."""
    if len(explicit) > len(template) and not (template and template[-1].pack):
        return False
    for parameter, value in zip(template, explicit, strict=False):
        if isinstance(value, int) if parameter.type is None else _is_plainly_a_type(value):
            return False
    return True


def _is_plainly_a_type(value: Value) -> bool:
    return (
        type(value) is Type
        and value.name != UNKNOWN
        and (value.name == ELEMENT or bool(value.declarations) or value.is_context)
    )


def _bind(
    m: Machine, bound: Overload, explicit: tuple[Value, ...], typed: dict[int, conversions.Typed]
) -> None:
    """Bind its template parameters in the current scope, or raise SubstitutionFailure."""
    head = bound.head
    if head.owner_pattern is not None:
        owner = (m.scope.owner and m.scope.owner.arguments) or ()
        template = head.templates[0] if head.templates else ()
        if not templates.matches(m, template, head.owner_pattern, owner):
            raise SubstitutionFailure
    if head.is_specialisation:
        applies = templates.matches(m, (), head.pattern or (), explicit)
    else:
        applies = accepts(head.template, explicit)
    if not applies:
        raise SubstitutionFailure
    _deduce(m, head.template, explicit, head.parameters, typed)


def deduced_class(m: Machine, kind: Type, arguments: list[Argument]) -> Type:
    """The `Box<int>` of `Box box(1);`, if one constructor takes so many arguments. Else `kind`."""
    if kind.outer is None or not declared_types.awaits_deduction(m, kind):
        return kind
    primary = next((each for each in kind.declarations if each.body >= 0), kind.declarations[0])
    members = m.program.members(primary, m.build).get(kind.name, []) if primary.body >= 0 else []
    heads = [m.program.head(each, m.build) for each in members]
    fitting = [each for each in heads if _takes(each.parameters, len(arguments))]
    if len(fitting) != 1 or fitting[0].template:
        return kind
    template, scope = m.program.head(primary, m.build).template, kind.outer.child()
    m.within(scope, partial(_deduce_or_give_up, m, template, (), fitting[0].parameters, arguments))
    return replace(kind, arguments=m.within(scope, partial(templates.bound_values, m, template)))


def bind_lambda(
    m: Machine, code: Lambda, explicit: tuple[Value, ...], arguments: list[Argument]
) -> None:
    """Bind the `U` of `[]<typename U>(...)` in the current scope."""
    _deduce_or_give_up(m, code.template, explicit, code.parameters, arguments)


def _deduce_or_give_up(
    m: Machine,
    template: tuple[Parameter, ...],
    explicit: tuple[Value, ...],
    parameters: tuple[Parameter, ...],
    arguments: list[Argument],
) -> None:
    typed = {
        at: conversions.Typed(each, static_types.of(m, each), False)
        for at, each in enumerate(arguments)
    }
    try:
        _deduce(m, template, explicit, parameters, typed)
    except (SubstitutionFailure, Undetermined):
        for parameter in template[len(explicit) :]:
            templates.give_up(m, parameter.name)


def _deduce(
    m: Machine,
    template: tuple[Parameter, ...],
    explicit: tuple[Value, ...],
    parameters: tuple[Parameter, ...],
    typed: dict[int, conversions.Typed],
) -> None:
    """What an argument should show, but doesn't, is unknown even if it has a default."""
    unbound = templates.bind_given(m, template, explicit)
    lacking: dict[str, terms.Deps] = {}
    packs = {each.name for each in template[len(explicit) :] if each.pack}
    for at, parameter in enumerate(parameters):
        kind = parameter.type
        if kind and parameter.pack and type(pack := m.scope.names.get(kind.word)) is Pack:
            rest = [each for place, each in typed.items() if place >= at + len(pack.items)]
            found = (each.type and type_algebra.deduced(kind, each.type) for each in rest)
            lost = unknown_type(f"`{kind.word}` can't be deduced", m.place)
            m.scope.names[kind.word] = Pack((*pack.items, *(each or lost for each in found)))
        elif kind and at in typed and (shown := (unbound | packs) & templates.shown_by(kind)):
            unbound, packs = unbound | shown, packs - shown
            argument, actual, _ = typed[at]
            if actual and not templates.deduce_from_argument(m, kind, actual, unbound):
                raise SubstitutionFailure
            lacking |= dict.fromkeys(shown, terms.deps_of([argument.value]))
    for name in unbound & lacking.keys():
        templates.give_up(m, name, lacking[name])
    templates.bind_defaults(m, template, unbound - lacking.keys())


def _weigh(
    m: Machine,
    bound: Overload,
    arguments: list[Argument],
    typed: dict[int, conversions.Typed],
    telling: set[int],
    explicit: int,
) -> None:
    head = bound.head
    for kind in filter(None, [head.type, *(p.type for p in head.parameters[len(arguments) :])]):
        if head.template and templates.may_fail(kind):
            inside = call_types.with_parameters(m.scope, head.parameters, arguments)
            m.within(inside, partial(templates.substitute, m, kind))
    for at in telling.intersection(typed):
        parameter = head.parameters[min(at, len(head.parameters) - 1)]
        if parameter.pack or parameter.type is None:
            rank = conversions.ELLIPSIS if parameter.spelling == "..." else conversions.EXACT
            bound.fits[at] = None, conversions.Fit(rank, rank)
            continue
        wanted = names.type_of(m, parameter.type)
        if wanted.name == UNKNOWN and _takes_anything(head, at, explicit):
            bound.fits[at] = None, conversions.Fit(conversions.EXACT, conversions.EXACT)
            continue
        if wanted.declarations:
            m.deduction.looked_into([wanted.name])
        found = conversions.fit(m, wanted, typed[at])
        if found.best == conversions.IMPOSSIBLE or type_algebra.is_ill_formed(wanted):
            raise SubstitutionFailure
        bound.fits[at] = wanted, found


def _takes_anything(head: Head, at: int, explicit: int) -> bool:
    """Whether a parameter is a `U` or `const U&` whose `U` is deduced from it alone."""
    kind = head.parameters[at].type
    if kind is None or kind.pointers or (kind.reference and not kind.const):
        return False
    uses = sum(kind.word in templates.shown_by(each.type) for each in head.parameters)
    return uses == 1 and any(each.name == kind.word for each in head.template[explicit:])


def _weigh_object(bound: Overload, rivals: tuple[Head, ...], on_const: bool | None) -> None:
    head = bound.head
    if len({(each.const, each.reference) for each in rivals}) == 1:
        return
    if on_const and bound.declaration.member and not head.const and not head.static:
        raise SubstitutionFailure
    is_known = on_const is not None and not head.reference
    kind = Type("<object>", const=head.const, reference=head.reference)
    binding = None if head.static else int(head.const and not on_const)
    bound.fits[_OBJECT] = (
        kind,
        conversions.Fit(conversions.EXACT, conversions.EXACT, binding)
        if is_known
        else conversions.ANY,
    )
