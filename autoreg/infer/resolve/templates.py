"""Binding and deducing template arguments."""

from dataclasses import replace
from functools import lru_cache, partial

from autoreg.cxx.lexer import WORD
from autoreg.cxx.outline import Kind
from autoreg.cxx.syntax import Name, Parameter, TypeName
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.scopes import Scope
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import UNKNOWN, Pack, Type, element, unknown_type
from autoreg.infer.resolve import basic_types, classes, names, ordering, type_algebra
from autoreg.infer.resolve.ordering import Pattern
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.signals import SubstitutionFailure
from autoreg.model import dtypes


def bind_given(m: Machine, parameters: tuple[Parameter, ...], given: tuple[Value, ...]) -> set[str]:
    """Bind the leading parameters in the current scope. Returns the names of the others."""
    unbound = set()
    for at, parameter in enumerate(parameters):
        if parameter.pack:
            m.scope.names[parameter.name] = Pack(given[at:])
        elif at >= len(given):
            unbound.add(parameter.name)
            m.scope.names.pop(parameter.name, None)
        elif parameter.type is None and terms.is_op(given[at], "name"):
            m.scope.names[parameter.name] = names.as_type(m, given[at])
        else:
            m.scope.names[parameter.name] = given[at]
    return unbound


def bind_defaults(m: Machine, parameters: tuple[Parameter, ...], unbound: set[str]) -> None:
    """Give the rest their defaults, which is also where an `enable_if` is put to the test."""
    for parameter in parameters:
        if parameter.type and m.deduction.active and may_fail(parameter.type):
            substitute(m, parameter.type)
        if parameter.name not in unbound:
            continue
        if parameter.default is None:
            give_up(m, parameter.name)
        elif m.deduction.active and not parameter.name:  # `typename = decltype(...)`
            m.scope.names[parameter.name] = substitute(m, parameter.default)
        else:
            m.scope.names[parameter.name] = names.template_argument(m, parameter.default)


def give_up(m: Machine, name: str, deps: terms.Deps = terms.NO_DEPS) -> None:
    note = f"template argument `{name}` can't be deduced"
    m.scope.names[name] = unknown_type(note, m.place, deps)


def bind(m: Machine, parameters: tuple[Parameter, ...], given: tuple[Value, ...]) -> None:
    bind_defaults(m, parameters, bind_given(m, parameters, given))


def bound_values(m: Machine, parameters: tuple[Parameter, ...]) -> tuple[Value, ...]:
    found: list[Value] = []
    for parameter in parameters:
        value = m.scope.value(parameter.name)
        found += value.items if type(value) is Pack else [value]
    return tuple(found)


def may_fail(kind: TypeName) -> bool:
    """Whether a type may be an `enable_if` or an alias of one, or name what doesn't exist."""
    return "<" in kind.text or "decltype" in kind.text or "typename" in kind.text


def substitute(m: Machine, pattern: Pattern) -> Value:
    """A type that a declaration needs in order to apply. If it is unknown, that is in doubt."""
    found = names.template_argument(m, pattern)
    if type_algebra.is_ill_formed(found):
        raise SubstitutionFailure
    m.deduction.doubt(type(found) is Type and found.name == UNKNOWN)
    return found


@lru_cache(maxsize=20_000)
def words_of(pattern: Pattern) -> frozenset[str]:
    return frozenset(WORD.findall(getattr(pattern, "text", "")))


@lru_cache(maxsize=20_000)
def shown_by(pattern: Pattern) -> frozenset[str]:
    """The names that could be deduced from a pattern, if they are template parameters."""
    if not isinstance(pattern, TypeName) or not ordering.is_deducible(pattern):
        return frozenset()
    return frozenset([pattern.word]).union(*map(shown_by, ordering.arguments_of(pattern)))


def deduce_from_argument(m: Machine, pattern: TypeName, actual: Type, unbound: set[str]) -> bool:
    """Bind the `unbound` names that a parameter's type shows. False if it surely can't match."""
    if actual.name == UNKNOWN:
        return True
    bare = type_algebra.deduced(pattern, actual)
    if bare is None:
        return not basic_types.is_resolved(actual)
    if pattern.word not in unbound and pattern.word != bare.name and bare.declarations:
        found, is_complete = classes.ancestors(m, bare)
        if base := next((each for each in found if each.name == pattern.word), None):
            bare = base
        elif not is_complete:
            return True
    return _deduce_bare(m, pattern, bare, unbound)


def _deduce(m: Machine, pattern: Pattern, actual: Value, unbound: set[str]) -> bool:
    """Likewise for a template's argument, whose `const`, `*` and `&` must be as in the pattern."""
    if not isinstance(pattern, TypeName) or unbound.isdisjoint(shown_by(pattern)):
        return True
    if type(actual) is Type and (pattern.const or pattern.pointers or pattern.reference):
        if actual.name == UNKNOWN:
            return True
        reference = pattern.reference + pattern.rvalue
        is_const = actual.const and actual.pointers == pattern.pointers
        if actual.reference != reference or actual.pointers < pattern.pointers:
            return False
        if pattern.const and not is_const:
            return False
        const = actual.const and not pattern.const
        actual = type_algebra.qualified(actual, const, 0, -pattern.pointers)
    return _deduce_bare(m, pattern, actual, unbound)


def _deduce_bare(m: Machine, pattern: TypeName, actual: Value, unbound: set[str]) -> bool:
    assert isinstance(pattern.base, Name)
    inside = ordering.arguments_of(pattern)
    if len(pattern.base.parts) == 1 and pattern.word in unbound:
        is_template = inside and type(actual) is Type
        m.scope.names[pattern.word] = (
            replace(actual, arguments=None) if is_template and type(actual) is Type else actual
        )
        unbound.remove(pattern.word)
    elif type(actual) is not Type or actual.name == UNKNOWN:
        return True
    elif pattern.word == "complex" and actual.dtype:
        for whole in ("complex64", "complex128"):
            if m.settle(logic.equal(actual.dtype, terms.dtype(whole))):
                real = element(terms.dtype(dtypes.to_real(whole)))
                return _deduce_all(m, inside, (real,), unbound)
        return terms.is_op(actual.dtype, "lost")
    elif pattern.word != actual.name or actual.pointers:
        return _deduce_by_other_name(m, pattern.base, actual, unbound)
    return _deduce_all(m, inside, (type(actual) is Type and actual.arguments) or (), unbound)


def _deduce_by_other_name(m: Machine, name: Name, actual: Type, unbound: set[str]) -> bool:
    """A pattern that names another template than the argument's matches only if it is an alias."""
    if name.word in m.scope.names:
        return True
    found = names.find(m, tuple(part.word for part in name.parts), name.rooted)
    if not found or found[0].kind is not Kind.ALIAS:
        return not (
            basic_types.is_resolved(actual) and (found or basic_types.is_resolved(Type(name.word)))
        )
    head, inside = m.program.head(found[0], m.build), Scope({}, m.scope.unit, found[0].namespace)
    if head.type is None or found[0] in m.deduction.resolving:
        return True
    free = {each.name for each in head.template}
    with m.deduction.expanding(found[0]):
        if not m.within(inside, partial(_deduce, m, head.type, actual, free)):
            return False
    pairs = zip(name.parts[-1].arguments or (), head.template, strict=False)
    return all(
        _deduce(m, ours, inside.value(own.name), unbound)
        for ours, own in pairs
        if own.name not in free
    )


def _deduce_all(
    m: Machine, patterns: tuple[Pattern, ...], actual: tuple[Value, ...], unbound: set[str]
) -> bool:
    for at, pattern in enumerate(patterns):
        if isinstance(pattern, TypeName) and pattern.pack:
            if pattern.word in unbound and pattern.text.removesuffix("...").strip() == pattern.word:
                m.scope.names[pattern.word] = Pack(actual[at:])
                unbound.remove(pattern.word)
        elif at < len(actual) and not _deduce(m, pattern, actual[at], unbound):
            return False
    return True


def matches(
    m: Machine,
    parameters: tuple[Parameter, ...],
    patterns: tuple[Pattern, ...],
    actual: tuple[Value, ...],
) -> bool:
    """Whether a specialisation for `patterns` applies. Binds its parameters in the current scope.

    A comparison that can't be decided passes, and adds to the machine's `doubts`.
    """
    unbound = bind_given(m, parameters, ()) | {each.name for each in parameters if each.pack}
    if not _deduce_all(m, patterns, actual, unbound):
        return False
    for name in unbound:
        give_up(m, name)
    for pattern, value in zip(patterns, actual, strict=False):
        if isinstance(pattern, TypeName) and pattern.pack:
            m.deduction.doubt(pattern.word not in {each.name for each in parameters} - unbound)
            break
        wanted = names.template_argument(m, pattern)
        if wanted is value:
            continue
        if type_algebra.is_ill_formed(wanted):
            return False
        if type(value) is Type or type(wanted) is Type:
            wanted, value = names.as_type(m, wanted), names.as_type(m, value)
            m.deduction.looked_into([value.name] if wanted.declarations else [])
        if m.settle(type_algebra.identical(wanted, value)) is False:
            return False
    return True
