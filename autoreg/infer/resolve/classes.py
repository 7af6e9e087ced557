"""Classes: the inside of one, and finding members in it and its bases."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import cache, partial

from autoreg.cxx import syntax
from autoreg.cxx.outline import Declaration, Kind, OutlineError, Outliner
from autoreg.cxx.syntax import Part
from autoreg.infer.domain import terms
from autoreg.infer.domain.scopes import Scope
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import Cell, Functions, Type, unknown_type
from autoreg.infer.resolve import (
    arithmetic,
    basic_types,
    builtins,
    declared_types,
    enums,
    names,
    specialisations,
    templates,
)
from autoreg.infer.resolve.arithmetic import BUILT_IN
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.signals import GiveUp

_DEEPEST_BASE = 32


def scope_of(m: Machine, kind: Type) -> Scope | None:
    """The inside of a class, with its template parameters bound. None if that isn't in sight."""
    found = [each for each in kind.declarations if each.kind is Kind.CLASS]
    if not found or kind.outer is None:
        return None
    if kind.arguments:
        kind.outer.unit.check_complete(kind.name)
    m.deduction.looked_into([kind.name])
    choose = partial(_choose, m, kind, kind.outer, found)
    arguments = _identity(kind.arguments or ())
    if arguments is None or kind.outer.names:
        return m.deduction.run(choose)
    key = (
        kind.declarations,
        arguments,
        kind.arguments is None,
        kind.outer.unit,
        m.state.dtypes,
        m.build,
    )
    if known := m.world.class_scopes.get(key):
        m.deduction.looked_into(known[1])
        return known[0]
    doubts, looked_into = m.deduction.doubts, len(m.deduction.classes)
    scope = m.deduction.run(choose)
    if scope and m.deduction.doubts == doubts and not terms.deps_of(scope.names.values()):
        m.world.class_scopes[key] = scope, set(m.deduction.classes[looked_into:])
    return scope


def _identity(arguments: tuple[Value, ...]) -> Hashable:
    """Template arguments, with all that tells them apart. None unless they are plain constants."""
    found: list[Hashable] = []
    for each in arguments:
        if type(each) is Type:
            inner = _identity(each.arguments) if each.arguments else ()
            if inner is None or (each.outer and each.outer.names):
                return None
            unit = each.outer and each.outer.unit
            qualifiers = each.pointers, each.const, each.reference
            found.append((each.name, inner, qualifiers, each.declarations, unit))
        elif each is terms.KERNEL or terms.is_constant(each):
            found.append((each, type(each).__name__))
        else:
            return None
    return tuple(found)


def _choose(m: Machine, kind: Type, outer: Scope, found: list[Declaration]) -> Scope | None:
    given = kind.arguments or ()
    if declared_types.awaits_deduction(m, kind):  # so its defaults may not be what it has
        template = m.program.head(found[0], m.build).template
        given = tuple(unknown_type(f"`{each.name}` can't be deduced", m.place) for each in template)
    chosen = specialisations.choose(m, found, given, outer)
    if chosen is None:
        return None
    definition, scope, arguments = chosen
    scope.owner = Type(kind.name, arguments, 0, kind.declarations, outer)
    scope.definition, scope.namespace, scope.this = definition, definition.namespace, None
    scope.names[kind.name] = Type(
        kind.name, arguments or kind.arguments, 0, kind.declarations, outer
    )
    return scope


def declare_local(m: Machine, form: syntax.LocalType) -> None:
    """A class inside a function sees that function's types, but not its variables."""
    outer = m.scope.child()
    outer.names = {name: each for name, each in outer.names.items() if type(each) is not Cell}
    for found in _outlined(form, outer.namespace):
        if found.kind is Kind.ENUMERATOR:
            m.scope.names[found.name] = enums.enumerator(m, [found], found.name, outer)
        elif found.kind in (Kind.CLASS, Kind.ENUM):
            m.scope.names[found.name] = Type(found.name, None, 0, (found,), outer)


@cache
def _outlined(form: syntax.LocalType, namespace: tuple[str, ...]) -> list[Declaration]:
    buffer = form.buffer
    outliner = Outliner(buffer, buffer.text, buffer.origin.file)
    with suppress(OutlineError):
        outliner.read(0, len(buffer.text), namespace)
    return outliner.found


def own_members(m: Machine, scope: Scope, word: str) -> list[Declaration]:
    if scope.definition is None:
        return []
    found = m.program.members(scope.definition, m.build).get(word)
    return [d for d in names.compiled(m, found) if d.kind is not Kind.IMPORT] if found else []


def bases(m: Machine, scope: Scope, dependent: bool = True) -> list[Type]:
    """Without `dependent`, only those that no template parameter has a say in."""
    listed = m.program.head(scope.definition, m.build).bases if scope.definition else ()
    if not listed:
        return []
    outside = scope.child()
    outside.owner = outside.definition = None
    generic = () if dependent else scope.names.keys() - {_name(scope)}
    return [
        m.within(outside, partial(names.type_of, m, base))
        for base in listed
        if templates.words_of(base).isdisjoint(generic)
    ]


def lineage(
    m: Machine, scope: Scope, dependent_bases: bool = True, depth: int = 0
) -> Iterator[Scope | Type]:
    """The scope of a class, then those of its bases; the Type of a base that has no source."""
    yield scope
    if depth > _DEEPEST_BASE:
        raise GiveUp(m.evidence(f"`{_name(scope)}` has more than {_DEEPEST_BASE} levels of bases"))
    for base in bases(m, scope, dependent_bases):
        inside = scope_of(m, base)
        yield from lineage(m, inside, depth=depth + 1) if inside else (base,)


def ancestors(m: Machine, kind: Type) -> tuple[list[Type], bool]:
    """A class and its bases, each before its own bases, and whether those are surely all."""
    scope = scope_of(m, kind)
    found = list(lineage(m, scope)) if scope else [Type(kind.name, kind.arguments)]
    kinds = [each if type(each) is Type else each.owner for each in found]
    sourceless = (each for each in found if type(each) is Type)
    return list(filter(None, kinds)), all(each.name == basic_types.CONSTANT for each in sourceless)


def declaring(m: Machine, scope: Scope, word: str) -> tuple[list[Declaration], Scope] | None:
    """The declarations of a member, and the class or base that has them."""
    for each in lineage(m, scope):
        if isinstance(each, Scope) and (found := own_members(m, each, word)):
            return found, each
    return None


def member(m: Machine, scope: Scope, part: Part, dependent_bases: bool = True) -> Value:
    """What a name means as a member of a class or its bases; None if it is none."""
    for each in lineage(m, scope, dependent_bases):
        if type(each) is Type:
            if (found := builtins.member(m, each, part)) is not None:
                return found
        elif each.owner and each.owner.name == part.word and each is not scope:
            if part.arguments is None:
                return each.owner
        elif part.word != _name(each) and (found := _own(m, each, part)) is not None:
            return found
    outer = scope.owner.outer if scope.owner else None
    return member(m, outer, part) if outer and outer.owner else None


def _own(m: Machine, scope: Scope, part: Part) -> Value:
    """A class's own member, with the overloads that `using Base::member;` adds."""
    listed = (
        m.program.members(scope.definition, m.build).get(part.word) if scope.definition else None
    )
    if not listed:
        return None
    declared = own_members(m, scope, part.word)
    found = names.meaning(m, declared, part, scope) if declared else None
    if any(each.kind is Kind.IMPORT for each in listed):
        for inside in filter(None, (scope_of(m, base) for base in bases(m, scope))):
            inherited = member(m, inside, part)
            if found is None:
                found = inherited
            elif type(found) is Functions and type(inherited) is Functions:
                found.declarations = [*found.declarations, *inherited.declarations]
                found.homes |= (
                    dict.fromkeys(inherited.declarations, inherited.scope) | inherited.homes
                )
    return found


def member_names(m: Machine, kind: Type) -> set[str] | None:
    """Those of a class and its bases. None if one of them has no source."""
    scope = scope_of(m, kind)
    found = (
        [each.definition if isinstance(each, Scope) else None for each in lineage(m, scope)]
        if scope
        else [None]
    )
    names_of = (m.program.members(each, m.build) for each in found if each)
    return set().union(*names_of) if all(found) else None


def surely_lacks(m: Machine, kind: Type, word: str) -> bool:
    """Whether a type has no such member, however that might be declared."""
    if kind.dtype or kind.pointers:
        return kind.pointers > 0 or m.settle(arithmetic.is_one_of(kind.dtype, BUILT_IN)) is True
    scope = scope_of(m, kind)
    return scope is not None and all(
        isinstance(each, Scope) and each.definition and word not in each.definition.mentions.words
        for each in lineage(m, scope)
    )


def _name(scope: Scope) -> str:
    return scope.owner.name if scope.owner else ""
