"""Binding and deducing template arguments."""

from dataclasses import replace
from functools import lru_cache

from autoreg.cxx import syntax
from autoreg.cxx.lexer import WORD
from autoreg.cxx.syntax import Name, Parameter, TypeName
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import (
    UNKNOWN,
    Argument,
    Cell,
    Closure,
    Functions,
    Instance,
    Pack,
    Pointer,
    Tensor,
    Type,
    Vector,
    element,
    unknown_type,
)
from autoreg.infer.resolve import names
from autoreg.infer.runtime.machine import Machine
from autoreg.model import dtypes

Pattern = TypeName | syntax.Expression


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


def bind_defaults(
    m: Machine,
    parameters: tuple[Parameter, ...],
    unbound: set[str],
    deps: terms.Deps = terms.NO_DEPS,
) -> None:
    """Give the rest their defaults, which is also where an `enable_if` is put to the test."""
    for parameter in parameters:
        if parameter.type and m.deduction.active and may_fail(parameter.type):
            names.template_argument(m, parameter.type)
        if parameter.name not in unbound:
            continue
        if parameter.default is not None:
            m.scope.names[parameter.name] = names.template_argument(m, parameter.default)
        else:
            note = f"template argument `{parameter.name}` can't be deduced"
            m.scope.names[parameter.name] = unknown_type(note, m.place, deps)


def bind(m: Machine, parameters: tuple[Parameter, ...], given: tuple[Value, ...]) -> None:
    bind_defaults(m, parameters, bind_given(m, parameters, given))


def bound_values(m: Machine, parameters: tuple[Parameter, ...]) -> tuple[Value, ...]:
    found: list[Value] = []
    for parameter in parameters:
        value = m.scope.value(parameter.name)
        found += value.items if type(value) is Pack else [value]
    return tuple(found)


def may_fail(kind: TypeName) -> bool:
    """Whether a type may be an `enable_if`, or an alias of one."""
    return "<" in kind.text


@lru_cache(maxsize=20_000)
def words_of(pattern: Pattern) -> frozenset[str]:
    return frozenset(WORD.findall(getattr(pattern, "text", "")))


def deduce(m: Machine, pattern: Pattern, actual: Value, unbound: set[str]) -> None:
    """Bind the `unbound` parameters that `pattern` shows, as in `std::vector<T>*`."""
    if not isinstance(pattern, TypeName) or not isinstance(pattern.base, Name):
        return
    if unbound.isdisjoint(words_of(pattern)):
        return
    if type(actual) is Type:
        if actual.pointers < pattern.pointers:
            return
        actual = actual.pointer(-pattern.pointers)
    last = pattern.base.parts[-1]
    if len(pattern.base.parts) == 1 and last.word in unbound:
        is_template = last.arguments is not None and type(actual) is Type
        m.scope.names[last.word] = (
            replace(actual, arguments=None) if is_template and type(actual) is Type else actual
        )
        unbound.remove(last.word)
    elif type(actual) is not Type:
        return
    elif last.word == "complex" and actual.dtype:
        for whole in ("complex64", "complex128"):
            if m.settle(logic.equal(actual.dtype, terms.dtype(whole))):
                actual = Type("complex", (element(terms.dtype(dtypes.to_real(whole))),))
                break
        else:
            return
    elif last.word != actual.name:
        return
    inside = actual.arguments if type(actual) is Type else None
    for inner, value in zip(last.arguments or (), inside or (), strict=False):
        deduce(m, inner, value, unbound)


def matches(
    m: Machine,
    parameters: tuple[Parameter, ...],
    patterns: tuple[Pattern, ...],
    actual: tuple[Value, ...],
) -> bool:
    """Whether a specialisation for `patterns` applies. Binds its parameters in the current scope.

    A comparison that can't be decided passes, and adds to the machine's `doubts`.
    """
    unbound = bind_given(m, parameters, ())
    pairs = list(zip(patterns, actual, strict=False))
    for pattern, value in pairs:
        deduce(m, pattern, value, unbound)
    if patterns and isinstance(patterns[-1], TypeName) and patterns[-1].pack:
        m.scope.names[patterns[-1].word] = Pack(actual[len(patterns) - 1 :])
    if unbound:
        m.deduction.doubt(any(type(value) is Type and value.name == UNKNOWN for value in actual))
        return False
    for pattern, value in pairs:
        if isinstance(pattern, TypeName) and pattern.pack:
            break
        wanted = names.template_argument(m, pattern)
        if wanted is value:
            continue
        if type(value) is Type or type(wanted) is Type:
            wanted, value = names.as_type(m, wanted), names.as_type(m, value)
            m.deduction.looked_into([value.name] if wanted.declarations else [])
        if m.settle(logic.equal(wanted, value)) is False:
            return False
    return True


def type_of_argument(m: Machine, argument: Argument) -> Type | None:
    """The static type of an argument, where it is known."""
    value, cell = argument[:2]
    value = next((leaf for leaf in terms.leaves(value) if leaf is not None), None)
    if type(value) is Tensor:
        return Type(value.kind)
    if type(value) is Instance:
        return value.type
    if isinstance(value, (Closure, Functions)):
        return Type("<callable>")
    if type(value) is Vector:
        return value.element and Type("vector", (value.element,))
    if type(value) is Pointer:
        target = value.target
        inner = Argument(m.read(target), target) if type(target) is Cell else Argument(target)
        found = type_of_argument(m, inner)
        return found and (Type("optional", (found,)) if value.optional else found.pointer())
    if cell and cell.declared and cell.declared[0].word != "auto":
        kind, scope = cell.declared
        return m.within(scope, lambda: names.type_of(m, kind))
    if type(value) is Term:
        if value.op == "opaque" and type(value.args[1]) is Type:
            return value.args[1]
        return Type("DataType") if logic.is_dtype(value) else None
    if isinstance(value, int):
        return element(terms.dtype("bool" if isinstance(value, bool) else "int32"))
    return None
