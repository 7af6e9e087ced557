"""`<type_traits>` and `std::numeric_limits`, whose source isn't in the tree."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce

from autoreg.cxx.syntax import Cast, Literal, Name, Part, TypeName
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Predicate, Term, Value
from autoreg.infer.domain.values import UNKNOWN, Argument, Type, element, unknown_type
from autoreg.infer.resolve import (
    arithmetic,
    basic_types,
    call_types,
    classes,
    conversions,
    enums,
    names,
    type_algebra,
)
from autoreg.infer.resolve.arithmetic import BUILT_IN, INTEGRAL
from autoreg.infer.resolve.basic_types import CONSTANT, VOID
from autoreg.infer.resolve.type_algebra import LVALUE, RVALUE, qualified, referring
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.signals import SubstitutionFailure
from autoreg.model import dtypes

_FLOATING = frozenset(["float32", "float64", "float16", "bfloat16"])  # as Paddle specialises it
_SIGNED = frozenset(each for each in INTEGRAL if each[0] == "i") | _FLOATING
_LONGEST_SEQUENCE = 64
_DIGITS = {"bool": 1, "float32": 24, "float64": 53, "float16": 11, "bfloat16": 8}

Trait = Callable[[Machine, tuple[Value, ...]], Value]


def constant(value: Value) -> Type:
    return Type(CONSTANT, (value,))


def evaluate(
    m: Machine, word: str, arguments: tuple[Value, ...], member: str
) -> tuple[Value, bool]:
    """`word<arguments>`, and whether that accounts for the `::member` after it."""
    trait = word.removesuffix("_v").removesuffix("_t")
    count, function = _TESTS.get(trait) or _TYPES[trait]
    result = function(m, arguments) if len(arguments) >= count else terms.opaque()
    if trait in _TESTS:
        return result if word.endswith("_v") else constant(result), False
    if trait != word or member == "type" or word == "make_index_sequence":
        return result, trait == word and member == "type"
    return Type(trait, arguments), False  # a base class, or passed on to be asked later


def member(m: Machine, owner: Type, word: str) -> Value:
    """`Owner::word`. None if the owner is none of these."""
    given = owner.arguments or ()
    if not given or owner.declarations:
        return None
    if owner.name == CONSTANT:
        return {"value": given[0], "type": owner}.get(word)
    if owner.name in _TYPES and word == "type":
        return evaluate(m, owner.name, given, word)[0]
    if owner.name == "numeric_limits":
        return _limit(m, names.as_type(m, given[0]).dtype, word)
    return None


def _limit(m: Machine, dtype: Value, word: str) -> Value:
    wanted = {"is_integer": INTEGRAL, "is_signed": _SIGNED, "has_infinity": _FLOATING}.get(word)
    if dtype is not None and wanted:
        return arithmetic.is_one_of(dtype, wanted)
    if dtype is not None and word == "digits":
        return arithmetic.per_dtype(m, dtype, _digits)
    return terms.opaque(terms.deps_of([dtype]))


def _digits(dtype: dtypes.DType) -> Value:
    bits = 8 * dtypes.byte_size(dtype) - (dtype in _SIGNED)
    return _DIGITS.get(dtype, bits if dtype in INTEGRAL else terms.opaque())


def _of_types(count: int, function: Callable[..., Value]) -> tuple[int, Trait]:
    """A trait of types, which is unknown if one of them is, or if it gives None."""

    def trait(m: Machine, given: tuple[Value, ...]) -> Value:
        kinds = [names.as_type(m, each) for each in given]
        if unknown := next((each for each in kinds if each.name == UNKNOWN), None):
            return unknown
        result = function(m, *kinds[: count or None])
        note = "this trait can't be evaluated"
        return unknown_type(note, m.place, terms.deps_of(kinds)) if result is None else result

    return count or 1, trait


def _test(count: int, function: Callable[..., Value]) -> tuple[int, Trait]:
    trait = _of_types(count, function)[1]

    def test(m: Machine, given: tuple[Value, ...]) -> Value:
        result = trait(m, given)
        return terms.opaque(result.deps) if type(result) is Type else result

    return count, test


def _category(wanted: frozenset[str], _: Machine, kind: Type) -> Predicate | None:
    if kind.reference or kind.pointers:
        return False
    if kind.dtype:
        return arithmetic.is_one_of(kind.dtype, wanted)
    return False if basic_types.is_resolved(kind) and kind.name != "char" else None


def _is_same(m: Machine, given: tuple[Value, ...]) -> Value:
    def against(left: Value) -> Value:
        return logic.mapped(given[1], partial(same, names.as_type(m, left)))

    def same(left: Type, right: Value) -> Value:
        other = names.as_type(m, right)
        m.deduction.looked_into([left.name, other.name])
        return type_algebra.identical(left, other)

    return logic.truth(logic.mapped(given[0], against))


def _is_base_of(m: Machine, base: Type, derived: Type) -> Predicate | None:
    if not base.declarations:
        return None
    if not derived.declarations:
        return False if derived.dtype else None
    found, is_complete = classes.ancestors(m, derived)
    tests = tuple(type_algebra.identical(qualified(base, False), each) for each in found)
    return _any(m, tests) or (False if is_complete else None)


def _is_class(_: Machine, kind: Type) -> Predicate | None:
    if kind.pointers or kind.reference or kind.name in ("void", "char") or enums.is_enum(kind):
        return False
    if kind.dtype:
        return terms.negation(arithmetic.is_one_of(kind.dtype, BUILT_IN))
    return basic_types.is_resolved(kind) or None


def _is_convertible(m: Machine, source: Type, target: Type) -> bool | None:
    given = conversions.Typed(Argument(None), referring(source, source.reference or RVALUE), True)
    fit = conversions.fit(m, target, given)
    return fit.worst < conversions.IMPOSSIBLE or (False if fit == conversions.NONE else None)


def _invoke_result(m: Machine, function: Type, *given: Type) -> Type | None:
    scope = m.scope.child()
    scope.names.update({f"<{at}>": kind for at, kind in enumerate(given)})
    operands = [
        Cast(TypeName(Name((Part(f"<{at}>"),), f"<{at}>")), Literal(0)) for at in range(len(given))
    ]
    return m.within(scope, partial(call_types.of_method, m, function, Part("operator()"), operands))


def _truth(m: Machine, value: Value) -> Predicate:
    """The `::value` of a trait that is passed as a type."""
    if type(value) is Type:
        value = names.member(m, value, Part("value"))
    is_sure = isinstance(value, (int, Term))
    return logic.truth(value) if is_sure else terms.opaque(terms.deps_of([value]))


def _all(m: Machine, given: tuple[Value, ...]) -> Predicate:
    return reduce(terms.both, [_truth(m, each) for each in (True, *given)])


def _any(m: Machine, given: tuple[Value, ...]) -> Predicate:
    return reduce(terms.either, [_truth(m, each) for each in (False, *given)])


def _enable_if(m: Machine, given: tuple[Value, ...]) -> Value:
    if m.deduction.active and m.settle(_truth(m, given[0])) is False:
        raise SubstitutionFailure
    return given[1] if len(given) > 1 else VOID


def _conditional(m: Machine, given: tuple[Value, ...]) -> Value:
    verdict = m.settle(_truth(m, given[0]))
    if verdict is None:
        note = "the condition of this `std::conditional` can't be evaluated"
        return unknown_type(note, m.place, terms.deps_of(given[:1]))
    return given[1 if verdict else 2]


def _void(m: Machine, given: tuple[Value, ...]) -> Value:
    kinds = [names.as_type(m, each) for each in given]
    ill_formed = filter(type_algebra.is_ill_formed, kinds)
    return next(ill_formed, None) or next((each for each in kinds if each.name == UNKNOWN), VOID)


def _common_type(m: Machine, *kinds: Type) -> Type | None:
    if not all(map(arithmetic.is_number, kinds)):
        return None
    return reduce(partial(arithmetic.common, m, promotes=False), map(type_algebra.decayed, kinds))


def _with_sign(prefix: str, m: Machine, kind: Type) -> Type | None:
    def changed(dtype: str) -> Value:
        return terms.dtype(prefix + dtype.removeprefix("u") if "int" in dtype else dtype)

    return element(arithmetic.per_dtype(m, kind.dtype, changed)) if kind.dtype else None


def _tuple_element(m: Machine, given: tuple[Value, ...]) -> Value:
    at, kind = given[0], names.as_type(m, given[1])
    if type(at) is int and kind.name in ("tuple", "pair") and 0 <= at < len(kind.arguments or ()):
        return (kind.arguments or ())[at]
    return unknown_type("this element of a tuple isn't known", m.place, terms.deps_of(given))


def _index_sequence(m: Machine, given: tuple[Value, ...]) -> Value:
    if type(count := names.definite(m, given[0])) is int and count <= _LONGEST_SEQUENCE:
        return Type("index_sequence", tuple(range(count)))
    return unknown_type("the length of this sequence isn't known", m.place, terms.deps_of(given))


def _without_const(_: Machine, kind: Type) -> Type:
    return kind if kind.reference else type_algebra.decayed(kind)


def _without_pointer(_: Machine, kind: Type) -> Type:
    return kind.pointer(-1) if kind.pointers and not kind.reference else kind


_CATEGORIES = {
    "is_integral": INTEGRAL,
    "is_floating_point": _FLOATING,
    "is_arithmetic": BUILT_IN,
    "is_unsigned": INTEGRAL - _SIGNED,
    "is_signed": _SIGNED,
}
# By name, how many arguments a trait needs, and its function.
_TESTS: dict[str, tuple[int, Trait]] = {
    **{name: _test(1, partial(_category, wanted)) for name, wanted in _CATEGORIES.items()},
    "is_same": (2, _is_same),
    "is_base_of": _test(2, _is_base_of),
    "is_enum": _test(
        1, lambda _, kind: enums.is_enum(kind) if basic_types.is_resolved(kind) else None
    ),
    "is_class": _test(1, _is_class),
    "is_convertible": _test(2, _is_convertible),
    "is_void": _test(1, lambda _, kind: kind == VOID),
    "is_const": _test(1, lambda _, kind: kind.const and not kind.pointers and not kind.reference),
    "is_pointer": _test(1, lambda _, kind: kind.pointers > 0 and not kind.reference),
    "is_reference": _test(1, lambda _, kind: kind.reference > 0),
    "is_lvalue_reference": _test(1, lambda _, kind: kind.reference == LVALUE),
    "is_rvalue_reference": _test(1, lambda _, kind: kind.reference == RVALUE),
    "conjunction": (0, _all),
    "disjunction": (0, _any),
    "negation": (1, lambda m, given: terms.negation(_truth(m, given[0]))),
    "bool_constant": (1, lambda m, given: _truth(m, given[0])),
    "integral_constant": (2, lambda _, given: given[1]),
}
_TYPES: dict[str, tuple[int, Trait]] = {
    "enable_if": (1, _enable_if),
    "conditional": (3, _conditional),
    "void": (0, _void),
    "make_index_sequence": (1, _index_sequence),
    "tuple_element": (2, _tuple_element),
    "type_identity": (1, lambda _, given: given[0]),
    "common_type": _of_types(0, _common_type),
    "invoke_result": _of_types(0, _invoke_result),
    "underlying_type": _of_types(1, lambda _, kind: enums.underlying(kind)),
    "make_signed": _of_types(1, partial(_with_sign, "")),
    "make_unsigned": _of_types(1, partial(_with_sign, "u")),
    "add_pointer": _of_types(1, lambda _, kind: qualified(kind, kind.const, 0, 1)),
    "remove_pointer": _of_types(1, _without_pointer),
    "remove_reference": _of_types(1, lambda _, kind: referring(kind, 0)),
    **dict.fromkeys(("remove_cv", "remove_const"), _of_types(1, _without_const)),
    **dict.fromkeys(
        ("decay", "remove_cvref"), _of_types(1, lambda _, kind: type_algebra.decayed(kind))
    ),
}
WORDS = frozenset(
    [*_TESTS, *(f"{each}_v" for each in _TESTS), *_TYPES, *(f"{each}_t" for each in _TYPES)]
) - {"void"}
