"""Adding and removing `const`, `*` and `&`, and comparing types exactly.

A Type's `const` is that of what it finally points at: the `const` of `T* const` isn't kept.
"""

import re
from dataclasses import replace
from functools import lru_cache

from autoreg.cxx.syntax import TypeName
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Predicate, Term, Value
from autoreg.infer.domain.values import ELEMENT, UNKNOWN, Type

LVALUE, RVALUE = 1, 2  # a Type's `reference`; of an expression, 0 means a temporary
_NO_DEFAULTS = (ELEMENT, "tuple", "variant", "index_sequence")
_CONST_POINTER = re.compile(r"\*\s*const\b[^*]*$")
_INEXACT = re.compile(r"\bvolatile\b|\*\s*const\b|\[")
ILL_FORMED = "ill-formed"  # the last argument of an unknown type that is known not to exist


def qualified(kind: Type, const: bool, reference: int = 0, levels: int = 0) -> Type:
    if kind.const == const and kind.reference == reference and not levels:
        return kind
    pointers = kind.pointers + levels
    return Type(
        kind.name, kind.arguments, pointers, kind.declarations, kind.outer, const, reference
    )


def referring(kind: Type, reference: int) -> Type:
    return qualified(kind, kind.const, reference)


def decayed(kind: Type) -> Type:
    """The type of a copy."""
    return qualified(kind, kind.const and kind.pointers > 0)


def pointee(kind: Type) -> Type:
    return qualified(kind, kind.const, LVALUE, -1)


def declared(kind: Type, spelled: TypeName) -> Type:
    """`kind` with the `const`, `*` and `&` that stand around its name."""
    const = kind.const or (spelled.const and not kind.pointers and not kind.reference)
    reference = 0 if spelled.pointers else kind.reference
    if spelled.reference:
        reference = RVALUE if spelled.rvalue and reference != LVALUE else LVALUE
    return qualified(kind, const, reference, spelled.pointers)


def deduced(spelled: TypeName, actual: Type) -> Type | None:
    """The `U` of a parameter `const U*`, `U&&` or the like, given its argument's type."""
    if actual.pointers < spelled.pointers:
        return None
    if not spelled.pointers and not spelled.reference:
        return decayed(actual)
    is_forwarding = spelled.rvalue and not spelled.const and not spelled.pointers
    const = actual.const and (not spelled.const or actual.pointers > spelled.pointers)
    reference = LVALUE if is_forwarding and actual.reference == LVALUE else 0
    return qualified(actual, const, reference, -spelled.pointers)


@lru_cache(maxsize=20_000)
def is_exact(spelled: TypeName) -> bool:
    """Whether a Type can stand for it: it is no array, and has no `volatile` or `* const`."""
    return _INEXACT.search(spelled.text) is None


def is_constant(spelled: TypeName) -> bool:
    """Whether a variable of this type can't change, as one of type `const X*` can."""
    if spelled.pointers and "*" in spelled.text.rpartition(">")[2]:
        return "constexpr" in spelled.text or _CONST_POINTER.search(spelled.text) is not None
    return spelled.const


def first_argument(kind: Type) -> Type | None:
    """The `X` of `vector<X>`."""
    first = next(iter(kind.arguments or ()), None)
    return first if type(first) is Type else None


def factored(value: Value) -> Value:
    """`c ? X<A> : X<B>` as `X<c ? A : B>`, of which an object can be made without settling `c`."""
    if type(value) is not Term or value.op != "?":
        return value
    condition, *arms = value.args
    then, otherwise = map(factored, arms)
    if (
        type(then) is not Type
        or type(otherwise) is not Type
        or _outline(then) != _outline(otherwise)
    ):
        return value
    if not then.arguments or then.name == UNKNOWN:
        return value
    pairs = zip(then.arguments, otherwise.arguments or (), strict=True)
    return replace(then, arguments=tuple(_either(condition, *pair) for pair in pairs))


def _outline(kind: Type) -> tuple[object, ...]:
    """All but a type's arguments. A class inside another is one of a kind."""
    home = kind.outer if kind.outer and (kind.outer.names or kind.outer.owner) else None
    count = len(kind.arguments or ())
    return kind.name, count, kind.pointers, kind.const, kind.reference, kind.declarations, home


def _either(condition: Term, then: Value, otherwise: Value) -> Value:
    if identical(then, otherwise) is True:
        return then
    return factored(terms.compound("?", condition, then, otherwise))


def is_ill_formed(value: Value) -> bool:
    return type(value) is Type and value.name == UNKNOWN and ILL_FORMED in (value.arguments or ())


def identical(left: Value, right: Value) -> Predicate:
    """`std::is_same`, and the equality of constants among template arguments."""
    if type(left) is not Type or type(right) is not Type:
        if type(left) is Type or type(right) is Type:
            return terms.opaque(terms.deps_of((left, right)))
        return logic.equal(left, right)
    if left.name != right.name or left.name == UNKNOWN or left.pointers != right.pointers:
        return logic.same_type(left, right)
    if (left.const, left.reference) != (right.const, right.reference):
        return False
    ours, theirs = left.arguments or (), right.arguments or ()
    if len(ours) != len(theirs) and (left.name in _NO_DEFAULTS or _is_variadic(left)):
        return False  # as an ELEMENT, `long` isn't `long long`
    result = _are_namesakes_one(left, right)
    for one, other in zip(ours, theirs, strict=False):
        result = terms.both(result, identical(one, other))
    return result


def _is_variadic(kind: Type) -> bool:
    """Otherwise the arguments that one of two types lacks are taken for its defaults."""
    return any(
        "..." in each.buffer.text[each.start : max(each.body, 0) or each.end]
        for each in kind.declarations[:1]
    )


def _are_namesakes_one(left: Type, right: Type) -> Predicate:
    if not left.declarations or not right.declarations:
        return True
    if left.declarations[0].namespace != right.declarations[0].namespace:
        return False
    if left.declarations[0].member and left.outer and right.outer:
        return identical(left.outer.owner, right.outer.owner)
    return True
