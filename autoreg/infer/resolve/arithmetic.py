"""The types of arithmetic: promotions, and the usual conversions of two operands."""

from collections.abc import Callable
from functools import partial

from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Type, element
from autoreg.infer.runtime.machine import Machine
from autoreg.model.dtypes import ALL_DTYPES, DType

INTEGRAL = frozenset(each for each in ALL_DTYPES if "int" in each or each == "bool")
BUILT_IN = INTEGRAL | {"float32", "float64"}  # the others are classes of Paddle's
_BY_WIDTH = ("int32", "uint32", "int64", "uint64", "float32", "float64")  # the later one prevails
BOOL, INT, INT64, SIZE, FLOAT, DOUBLE = (
    element(terms.dtype(each))
    for each in ("bool", "int32", "int64", "uint64", "float32", "float64")
)


def promotion(dtype: DType) -> DType:
    return "int32" if dtype in INTEGRAL and dtype not in _BY_WIDTH else dtype


def is_number(kind: Type) -> bool:
    return kind.dtype is not None or (kind.name == "char" and not kind.pointers)


def promoted(m: Machine, kind: Type) -> Type:
    """The type of `+a`."""
    if kind.dtype is None:
        return INT
    return element(per_dtype(m, kind.dtype, lambda each: terms.dtype(promotion(each))))


def common(m: Machine, left: Type, right: Type, promotes: bool = True) -> Type:
    """The type of `a + b`; or of `c ? a : b`, which `promotes` only operands that differ."""
    if left.dtype is None or right.dtype is None:  # a `char`
        return (
            left
            if left == right and not promotes
            else common(m, promoted(m, left), promoted(m, right))
        )
    if left.dtype == right.dtype:
        return promoted(m, left) if promotes else element(left.dtype)

    def of_both(one: DType, other: DType) -> Value:
        if one == other:
            return terms.dtype(promotion(one) if promotes else one)
        if one in BUILT_IN and other in BUILT_IN:
            return terms.dtype(max(promotion(one), promotion(other), key=_BY_WIDTH.index))
        return terms.lost(m.evidence(f"the type of arithmetic on {one} and {other} isn't known"))

    dtype = right.dtype
    return element(per_dtype(m, left.dtype, lambda one: per_dtype(m, dtype, partial(of_both, one))))


def per_dtype(m: Machine, dtype: Value, function: Callable[[DType], Value]) -> Value:
    """A function of a dtype, as a choice among the kernel dtypes that this path has left."""

    def apply(each: Value) -> Value:
        if terms.is_op(each, "lost"):
            return each
        if each is not terms.KERNEL:
            return logic.by_dtype(each, function)
        groups: dict[Value, set[DType]] = {}
        for name in sorted(m.state.dtypes):
            result = function(name)
            groups.setdefault(each if result == terms.dtype(name) else result, set()).add(name)
        choice = groups.popitem()[0]
        for result, names in groups.items():
            choice = terms.compound("?", terms.among(frozenset(names)), result, choice)
        return choice

    return logic.mapped(m.state.narrow(dtype), apply)


def is_one_of(dtype: Value, wanted: frozenset[str]) -> terms.Predicate:
    found: terms.Predicate = False
    for name in sorted(wanted):
        found = terms.either(found, logic.equal(dtype, terms.dtype(name)))
    return found


def is_on_kernel_dtype(condition: terms.Predicate) -> bool:
    """Whether it only asks which the kernel's dtype is."""
    return type(condition) is not Term or all(each.op == "in" for each in terms.atoms(condition))
