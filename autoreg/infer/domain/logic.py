"""Truth, equality and arithmetic over values."""

from collections.abc import Callable

from autoreg.infer.domain import terms
from autoreg.infer.domain.choices import merge
from autoreg.infer.domain.numbers import folded, number_in
from autoreg.infer.domain.terms import KERNEL, Predicate, Term, Value
from autoreg.infer.domain.values import (
    UNKNOWN,
    Cell,
    Closure,
    Cursor,
    Functions,
    Instance,
    Pointer,
    Tensor,
    Type,
    Vector,
)
from autoreg.model import dtypes
from autoreg.model.dtypes import ALL_DTYPES, DType

# `proto::VarType` codes, which older operators use for their dtype attributes.
PROTO_CODES = dtypes.PROTO_CODES
PROTO_DTYPES = {code: dtype for dtype, code in PROTO_CODES.items()}
_LARGEST_COMPARISON = 2000
_DTYPE_OPS = frozenset(["dtype", "kernel", "input", "initial", "from_proto", "lost"])
_MOST_FOLDED = 16  # pairs of alternatives
_PREDICATES = frozenset(["!", "&&", "==", "<", "in", "given"])


def truth(value: Value) -> Predicate:
    if type(value) is Term:
        if value.op == "?":
            return terms.select(value.args[0], truth(value.args[1]), truth(value.args[2]))
        return value if (number := number_in(value)) is None else bool(number)
    if isinstance(value, (Pointer, Tensor)):
        return value.present
    if value is None or isinstance(value, (int, float)):
        return bool(value)
    is_never_null = isinstance(value, (Closure, Functions, Cursor, Vector))
    return is_never_null or terms.opaque(terms.deps_of([value]))


def is_dtype(value: Value) -> bool:
    return all(type(leaf) is Term and leaf.op in _DTYPE_OPS for leaf in terms.leaves(value))


def mapped(value: Value, change: Callable[[Value], Value]) -> Value:
    """Apply a pure function to every alternative."""
    if type(value) is not Term or value.op != "?":
        return change(value)
    condition, *before = value.args
    then, otherwise = mapped(before[0], change), mapped(before[1], change)
    unchanged = then is before[0] and otherwise is before[1]
    return value if unchanged else merge(condition, then, otherwise)


def from_proto(code: Value) -> Value:
    """The dtype that a `proto::VarType` code stands for."""
    if isinstance(code, int) and code in PROTO_DTYPES:
        return terms.dtype(PROTO_DTYPES[code])
    if type(code) is not Term:
        return terms.UNDEFINED
    if code.op == "?":
        return mapped(code, from_proto)
    if code.op == "proto":
        inner: Value = code.args[0]
        return inner
    return terms.compound("from_proto", code) if code.op == "attr" else code


def equal(left: Value, right: Value) -> Predicate:
    if type(left) is Term and type(right) is Term and left.op == right.op == "?":
        if left == right:
            return True
        if left.size * right.size > _LARGEST_COMPARISON:
            return terms.opaque(terms.given_up(left.deps | right.deps))
    for one, other in ((left, right), (right, left)):
        if type(one) is Term and one.op == "?":
            return terms.select(one.args[0], equal(one.args[1], other), equal(one.args[2], other))
    if type(left) is Type and type(right) is Type:
        return same_type(left, right)
    if (first := number_in(left)) is not None and (second := number_in(right)) is not None:
        return first == second
    if float in (type(left), type(right)):
        return terms.opaque(terms.deps_of((left, right)))
    if left is None or isinstance(left, bool) or (terms.is_constant(left) and right is not None):
        left, right = right, left
    if right is None or right is False:
        return terms.negation(truth(left))
    if right is True:
        return truth(left)
    if type(left) is Term and left.op in _PREDICATES and type(right) is int:
        return equal(_counted(left), right)
    if type(left) is Term:
        return _equal_term(left, right)
    if type(right) is Term:
        return _equal_term(right, left)
    if isinstance(left, (int, str)) and isinstance(right, (int, str)):
        return left == right
    if type(left) is Pointer and type(right) is Pointer:
        one, other = left.target, right.target
        if type(one) is Tensor and type(other) is Tensor:
            # Only an input and an output can be one tensor unseen, in an in-place operator.
            may_be_in_place = {one.role, other.role} == {"input", "output"}
            if one.cell is other.cell or not may_be_in_place:
                return one.cell is other.cell
            source, result = (one, other) if one.role == "input" else (other, one)
            return Term("same", (source.cell, result.cell), one.deps | other.deps)
        if type(one) is Cell and type(other) is Cell:
            one, other = one.referent, other.referent
            if not (one.via or other.via):
                return one is other
        elif type(one) is type(other) is Instance:
            return one is other
    if type(left) is Cursor and type(right) is Cursor and left.vector is right.vector:
        return equal(left.index, right.index)
    return terms.opaque(terms.deps_of((left, right)))


def _equal_term(left: Term, right: Value) -> Predicate:
    if left == right and left.op != "lost":
        return True
    if left.op == "proto" and (isinstance(right, int) or terms.is_op(right, "proto")):
        return equal(left.args[0], from_proto(right))
    if type(right) is Term and right.op == "dtype":
        if left is KERNEL:
            return terms.among(frozenset(right.args) - {"undefined"})
        if left.op == "dtype" or (left.op in ("input", "lost") and right is terms.UNDEFINED):
            return False
        if left.op == "from_proto":
            return right.args[0] in PROTO_CODES and equal(left.args[0], PROTO_CODES[right.args[0]])
    if type(right) is Term and _of_one_enum(left, right):
        return bool(left.args[-1] == right.args[-1])
    if left is KERNEL and type(right) is Term:
        left, right = right, left
    return terms.compound("==", left, right)


def _of_one_enum(left: Term, right: Term) -> bool:
    """Members of an enum whose header is missing are `name` terms."""
    kinds = {left.op, right.op}
    if kinds == {"name"}:
        return _enum_of(left) == _enum_of(right) != ""
    if kinds == {"enum", "name"}:
        return "AllocationType" in (left.args[0], right.args[0])
    return kinds == {"enum"}


def _enum_of(name: Term) -> str:
    """What marks the members of a library's enum: `data_type::` or `ACL_` in `ACL_FLOAT`."""
    first: str = name.args[0]
    if len(name.args) == 2:
        return first
    return first.partition("_")[0] if first.isupper() and "_" in first else ""


def same_type(left: Type, right: Type) -> Predicate:
    if UNKNOWN in (left.name, right.name):
        return terms.opaque(left.deps | right.deps)
    if left.name != right.name or left.pointers != right.pointers:
        # A template whose source is missing may be an alias of anything.
        unresolved = any(
            each.arguments and not each.declarations and each.name[0].isupper()
            for each in (left, right)
        )
        return unresolved and terms.opaque()
    result: Predicate = True
    for one, other in zip(left.arguments or (), right.arguments or (), strict=False):
        result = terms.both(result, equal(one, other))
    return result


def binary(symbol: str, left: Value, right: Value) -> Value:
    """Any binary operator but `&&`, `||` and the comma."""
    if symbol in ("==", "!="):
        return equal(left, right) if symbol == "==" else terms.negation(equal(left, right))
    if symbol in ("<", ">=", ">", "<="):
        less = _less(left, right) if symbol in ("<", ">=") else _less(right, left)
        return terms.negation(less) if symbol.endswith("=") else less
    if type(left) is str and type(right) is str and symbol == "+":
        return left + right
    if symbol in ("&", "|") and _is_flag(left) and _is_flag(right):
        return (terms.both if symbol == "&" else terms.either)(truth(left), truth(right))
    left, right = _counted(left), _counted(right)
    ones, others = terms.leaves(left), terms.leaves(right)
    if len(ones) * len(others) > _MOST_FOLDED or None in map(number_in, ones + others):
        return terms.derived(left, right)

    def fold(one: Value, other: Value) -> Value:
        first, second = number_in(one), number_in(other)
        result = None if first is None or second is None else folded(symbol, first, second)
        return terms.opaque() if result is None else result

    return mapped(left, lambda one: mapped(right, lambda other: fold(one, other)))


def _is_flag(value: Value) -> bool:
    return type(value) is bool or (type(value) is Term and value.op in _PREDICATES)


def _counted(value: Value) -> Value:
    """A condition that is used as a number is 1 or 0."""
    return merge(value, 1, 0) if type(value) is Term and value.op in _PREDICATES else value


def _less(left: Value, right: Value) -> Predicate:
    if (first := number_in(left)) is not None and (second := number_in(right)) is not None:
        return first < second
    if type(left) is Cursor and type(right) is Cursor and left.vector is right.vector:
        return _less(left.index, right.index)
    left, right = _counted(left), _counted(right)
    if type(left) is Term and left.op == "?":
        return terms.select(left.args[0], _less(left.args[1], right), _less(left.args[2], right))
    if type(right) is Term and right.op == "?":
        return terms.select(right.args[0], _less(left, right.args[1]), _less(left, right.args[2]))
    if terms.is_op(left, "proto") and right == 0:
        return False
    if float in (type(left), type(right)):
        return terms.opaque(terms.deps_of((left, right)))
    return terms.compound("<", left, right)


def by_dtype(dtype: Value, function: Callable[[DType], Value], moves_only: bool = False) -> Value:
    """A function of a dtype, as a choice on it. With `moves_only`, most dtypes stay the same."""

    def apply(each: Value) -> Value:
        if type(each) is Term and each.op == "dtype":
            return each if each is terms.UNDEFINED else function(each.args[0])
        groups: dict[Value, Predicate] = {}
        for name in ALL_DTYPES:
            if (result := function(name)) != terms.dtype(name):
                groups[result] = terms.either(
                    groups.get(result, False), equal(each, terms.dtype(name))
                )
        choice = each if moves_only else groups.popitem()[0]
        for result, condition in groups.items():
            choice = terms.compound("?", condition, result, choice) if condition else choice
        return choice

    return mapped(dtype, apply)
