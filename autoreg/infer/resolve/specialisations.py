"""Choosing the specialisation of a class template or a variable template."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import NamedTuple

from autoreg.cxx.heads import Head
from autoreg.cxx.outline import Declaration, Kind
from autoreg.cxx.syntax import Parameter, TypeName
from autoreg.infer.domain.scopes import Scope
from autoreg.infer.domain.terms import Value
from autoreg.infer.resolve import names, ordering, templates
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.signals import SubstitutionFailure


class Chosen(NamedTuple):
    """`scope` binds the definition's template parameters. `arguments` include the defaults."""

    definition: Declaration
    scope: Scope
    arguments: tuple[Value, ...]


def choose(
    m: Machine, found: list[Declaration], arguments: tuple[Value, ...], outer: Scope
) -> Chosen | None:
    """None if there is no definition, or the types at hand don't tell which applies."""
    heads = {each: m.program.head(each, m.build) for each in found}
    primaries = [each for each in found if heads[each].pattern is None]
    defined = [each for each in found if each.body >= 0 or each.kind is not Kind.CLASS]
    for primary in primaries:  # any of them may hold the defaults
        template = heads[primary].template
        if len(arguments) < len(template) and template[-1].default is not None:
            arguments = m.within(outer.child(), partial(_filled, m, template, arguments))
    doubts, matching = m.deduction.doubts, {}
    variadic = any(parameter.pack for each in primaries for parameter in heads[each].template)
    for each in defined:
        pattern = heads[each].pattern
        if pattern is not None and (not variadic or _counts_match(pattern, arguments)):
            scope = outer.child()
            matches = partial(templates.matches, m, heads[each].template, pattern, arguments)
            with suppress(SubstitutionFailure):
                if m.within(scope, partial(m.deduction.run, matches)):
                    matching[each] = scope
    if m.deduction.doubts != doubts:
        return None
    if matching:
        best = _most_specialised(m, {each: heads[each] for each in matching})
        return Chosen(best, matching[best], arguments) if best else None
    if general := [each for each in primaries if each in defined]:
        chosen, scope = names.in_this_build(m, general)[0], outer.child()
        m.within(scope, lambda: templates.bind(m, heads[chosen].template, arguments))
        return Chosen(chosen, scope, arguments)
    return None


def _most_specialised(m: Machine, heads: dict[Declaration, Head]) -> Declaration | None:
    if len(heads) == 1:
        return next(iter(heads))
    listed = {d: ordering.Patterns(head.pattern or (), head.template) for d, head in heads.items()}
    explicit = [each for each, head in heads.items() if not head.template]
    best = explicit or [
        each
        for each, own in listed.items()
        if not any(ordering.is_more_specialised(other, own) for other in listed.values())
    ]
    best = names.in_this_build(m, best)
    are_alike = explicit or all(ordering.covers(listed[each], listed[best[0]]) for each in best[1:])
    return best[0] if best and are_alike else None


def _counts_match(pattern: tuple[ordering.Pattern, ...], arguments: tuple[Value, ...]) -> bool:
    if pattern and isinstance(pattern[-1], TypeName) and pattern[-1].pack:
        return len(arguments) >= len(pattern) - 1
    return len(arguments) == len(pattern)


def _filled(
    m: Machine, template: tuple[Parameter, ...], given: tuple[Value, ...]
) -> tuple[Value, ...]:
    try:
        templates.bind(m, template, given)
    except SubstitutionFailure:
        return given
    return templates.bound_values(m, template)
