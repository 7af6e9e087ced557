"""Classes: choosing a specialisation, and finding members in it and its bases."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import cache, partial

from autoreg.cxx import syntax
from autoreg.cxx.outline import Declaration, Kind, OutlineError, Outliner
from autoreg.cxx.syntax import Part
from autoreg.infer.domain import terms
from autoreg.infer.domain.scopes import Scope
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Cell, Type
from autoreg.infer.resolve import builtins, names, templates
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.signals import GiveUp, SubstitutionFailure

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
    key = kind.declarations, arguments, kind.outer.unit, m.state.dtypes, m.build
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
            found.append((each.name, inner, each.pointers, each.const, each.declarations, unit))
        elif each is terms.KERNEL or terms.is_constant(each):
            found.append((each, type(each).__name__))
        else:
            return None
    return tuple(found)


def _choose(m: Machine, kind: Type, outer: Scope, found: list[Declaration]) -> Scope | None:
    heads = {each: m.program.head(each, m.build) for each in found}
    primaries = [each for each in found if heads[each].pattern is None]
    arguments = kind.arguments or ()
    for primary in primaries:  # any of them may hold the defaults
        template = heads[primary].template
        if len(arguments) < len(template) and template[-1].default is not None:
            arguments = m.within(outer.child(), partial(_filled, m, template, arguments))
    doubts, matching = m.deduction.doubts, {}
    variadic = any(parameter.pack for each in primaries for parameter in heads[each].template)
    for each in found:
        if (pattern := heads[each].pattern) is not None and each.body >= 0:
            if variadic and not _counts_match(pattern, arguments):
                continue
            scope = outer.child()
            matches = partial(templates.matches, m, heads[each].template, pattern, arguments)
            with suppress(SubstitutionFailure):
                if m.within(scope, matches):
                    matching[each] = scope
    if m.deduction.doubts != doubts:
        return None
    if matching:
        rank = {each: _specificity(heads[each].template, heads[each].pattern) for each in matching}
        best = [each for each in matching if rank[each] == max(rank.values())]
        chosen = names.in_this_build(m, best)[0]
        scope = matching[chosen]
    elif defined := [each for each in primaries if each.body >= 0]:
        chosen, scope = names.in_this_build(m, defined)[0], outer.child()
        m.within(scope, lambda: templates.bind(m, heads[chosen].template, arguments))
    else:
        return None
    scope.owner = Type(kind.name, arguments, 0, kind.declarations, outer)
    scope.definition, scope.namespace, scope.this = chosen, chosen.namespace, None
    scope.names[kind.name] = Type(kind.name, arguments or None, 0, kind.declarations, outer)
    return scope


def _counts_match(pattern: tuple[templates.Pattern, ...], arguments: tuple[Value, ...]) -> bool:
    if pattern and isinstance(pattern[-1], syntax.TypeName) and pattern[-1].pack:
        return len(arguments) >= len(pattern) - 1
    return len(arguments) == len(pattern)


def _filled(
    m: Machine, template: tuple[syntax.Parameter, ...], given: tuple[Value, ...]
) -> tuple[Value, ...]:
    try:
        templates.bind(m, template, given)
    except SubstitutionFailure:
        return given
    return templates.bound_values(m, template)


def _specificity(
    template: tuple[syntax.Parameter, ...], pattern: tuple[templates.Pattern, ...] | None
) -> tuple[int, int]:
    free = {parameter.name for parameter in template}
    return -len(free), sum(getattr(each, "text", "") not in free for each in pattern or ())


def declare_local(m: Machine, form: syntax.LocalType) -> None:
    """A class inside a function sees that function's types, but not its variables."""
    outer = m.scope.child()
    outer.names = {name: each for name, each in outer.names.items() if type(each) is not Cell}
    for found in _outlined(form, outer.namespace):
        if found.kind is Kind.ENUMERATOR:
            m.scope.names[found.name] = enumerator(m, found, found.name, outer)
        else:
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


def bases(m: Machine, scope: Scope) -> list[Type]:
    listed = m.program.head(scope.definition, m.build).bases if scope.definition else ()
    if not listed:
        return []
    outside = scope.child()
    outside.owner = outside.definition = None
    return [m.within(outside, partial(names.type_of, m, base)) for base in listed]


def lineage(m: Machine, scope: Scope, depth: int = 0) -> Iterator[Scope | Type]:
    """The scope of a class, then those of its bases; the Type of a base that has no source."""
    yield scope
    if depth > _DEEPEST_BASE:
        raise GiveUp(m.evidence(f"`{_name(scope)}` has more than {_DEEPEST_BASE} levels of bases"))
    for base in bases(m, scope):
        inside = scope_of(m, base)
        yield from lineage(m, inside, depth + 1) if inside else (base,)


def member(m: Machine, scope: Scope, part: Part) -> Value:
    """What a name means as a member of a class or its bases; None if it is none."""
    for each in lineage(m, scope):
        if type(each) is Type:
            if (found := builtins.member(m, each, part)) is not None:
                return found
        elif each.owner and each.owner.name == part.word and each is not scope:
            if part.arguments is None:
                return each.owner
        elif (declared := own_members(m, each, part.word)) and part.word != _name(each):
            return names.meaning(m, declared, part, each)
    outer = scope.owner.outer if scope.owner else None
    return member(m, outer, part) if outer and outer.owner else None


def _name(scope: Scope) -> str:
    return scope.owner.name if scope.owner else ""


def enumerator(m: Machine, enum: Declaration, word: str, home: Scope) -> Value:
    """A member of an enum. One that is defined as another, or by an expression, is that."""
    text = enum.buffer.text[max(enum.body, 0) : enum.end]
    defined = re.search(rf"\b{word}\s*=\s*([^,}}]+)", text)
    value = defined[1].strip() if defined else ""
    if value != word and value.isidentifier() and re.search(rf"[{{,]\s*{value}\b", text):
        return Term("enum", (value,))
    if value and re.match(r"\s*enum\s*\{", enum.buffer.text[enum.start : enum.body + 1]):
        return m.within(home, lambda: m.evaluator.evaluate(m, syntax.Spelled(value)))
    return Term("enum", (word,))
