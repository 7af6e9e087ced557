"""Symbolic values: dtypes, conditions and scalars that are known only by where they come from."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, final

from autoreg.model.dtypes import ALL_DTYPES, DType
from autoreg.model.places import Evidence

if TYPE_CHECKING:
    from autoreg.infer.domain.values import Structured

Value: TypeAlias = "Term | int | float | str | Structured | None"  # None is `nullptr`
Deps = frozenset[object]
NO_DEPS: Deps = frozenset()
TOO_LARGE = object()  # in `deps`: it stands for a condition that outgrew its limit
UNSTABLE = object()  # in `deps`: evaluating the same code again gives an unequal term
SETTING: Deps = frozenset([object()])  # in `deps`: a global, a static, or the environment


@final
class Term(NamedTuple):
    """`deps` holds what the value rests on: the names of the kernel's arguments, the calls that
    weren't entered, and the `input` and `initial` terms inside it.

    | op | args | meaning |
    |---|---|---|
    | dtype | name | that dtype, or "undefined" |
    | kernel | | the kernel's dtype, T |
    | input, initial | name | the dtype of an input; the one an output got from InferMeta |
    | attr, tensor | name | an attribute; an input, as the owner of a member |
    | extra | method, name | a oneDNN attribute or input that comes with the context |
    | given | name | whether an optional input or an output is there |
    | proto, from_proto | term | a dtype's `proto::VarType` code; the dtype of a code |
    | lost | evidence | a dtype that the analysis lost track of |
    | opaque | serial, type, reach | any other value |
    | name | words | a constant that is equal to itself |
    | enum | [number,] word | one that is also unequal to its siblings |
    | member | word | a pointer to a field |
    | global | declaration | a variable outside all functions |
    | in | dtypes | T is one of these |
    | same | cell, cell | an input and an output are one tensor |
    | build | guard | an `#if` condition holds |
    | ? | condition, a, b | a if the condition holds, else b |
    | !, &&, ==, <, . | operands | as in C++; `.` is a member that takes no arguments |
    """

    op: str
    args: tuple[Any, ...] = ()
    deps: Deps = NO_DEPS
    size: int = 1


@final
class Reach:
    """All that an unknown value may point at or refer to, and so may be changed through it.

    `values` is an ordered set. It has those of the reaches `within` first.
    """

    __slots__ = ("values",)

    def __init__(self, values: Iterable[Value], within: Iterable[Reach] = ()) -> None:
        found: dict[Value, None] = {}
        for other in within:
            found |= other.values
        for each in values:
            if type(each) is not Term or each.op == "?":
                found[each] = None
            elif inner := reach_of(each):
                found |= inner.values
        self.values: dict[Value, None] = found


Predicate = Term | bool
_term = partial(tuple.__new__, Term)  # from a tuple of all fields, in half the time
KERNEL = Term("kernel")
UNDEFINED = Term("dtype", ("undefined",))
_DTYPES = {name: Term("dtype", (name,)) for name in ALL_DTYPES}
_EVERY_DTYPE = frozenset(ALL_DTYPES)
_UNSTABLE: Deps = frozenset([UNSTABLE])
_LITERALS = frozenset([bool, int, float, str])
_LARGEST_CONDITION = 80
_serials = itertools.count()


def dtype(name: DType) -> Term:
    return _DTYPES[name]


@cache
def argument(op: str, name: str) -> Term:
    """An `attr`, `given`, `input` or `initial` term. `x.indices` rests on the argument `x`."""
    deps: set[object] = {name.partition(".")[0]}
    if op in ("input", "initial"):
        deps.add((op, name))
    return Term(op, (name,), frozenset(deps))


def deps_of(values: Iterable[object]) -> Deps:
    found = NO_DEPS
    for value in values:
        if more := getattr(value, "deps", None):
            if not found:
                found = more
            elif more is not found and not more <= found:
                found = found | more
    return found


def compound(op: str, *operands: Value) -> Term:
    size = 1
    for each in operands:
        if type(each) is Term:
            size += each.size
    return _term((op, operands, deps_of(operands), size))


def opaque(deps: Deps = NO_DEPS, kind: object = None, reach: Reach | None = None) -> Term:
    if UNSTABLE not in deps:
        deps = deps | _UNSTABLE if deps else _UNSTABLE
    return _term(("opaque", (next(_serials), kind, reach), deps, 1))


def reach_of(value: Value) -> Reach | None:
    return value.args[2] if type(value) is Term and value.op == "opaque" else None


def derived(*sources: Value, kind: object = None) -> Term:
    """An unknown that comes from these values, and may lead to whatever the unknown ones do."""
    reach = None
    for each in sources:
        if inner := reach_of(each):
            reach = united(reach, inner)
    return opaque(deps_of(sources), kind, reach)


def united(one: Reach | None, other: Reach) -> Reach:
    """An old Reach where it serves, as a walk visits each only once."""
    if one is None or one is other:
        return other
    return one if other.values.keys() <= one.values.keys() else Reach((), (one, other))


def lost(why: Evidence, deps: Deps = NO_DEPS) -> Term:
    return Term("lost", (why,), deps | _UNSTABLE)


def is_op(value: Value, op: str) -> bool:
    return type(value) is Term and value.op == op


def is_constant(value: Value) -> bool:
    return value.op in ("dtype", "enum") if type(value) is Term else type(value) in _LITERALS


@cache
def among(dtypes: frozenset[DType]) -> Predicate:
    return Term("in", (dtypes,)) if dtypes and dtypes != _EVERY_DTYPE else bool(dtypes)


def negation(condition: Predicate) -> Predicate:
    if isinstance(condition, bool):
        return not condition
    if condition.op == "!":
        inner: Term = condition.args[0]
        return inner
    if condition.op == "in":
        return among(_EVERY_DTYPE - condition.args[0])
    return _term(("!", (condition,), condition.deps, condition.size + 1))


def both(left: Predicate, right: Predicate) -> Predicate:
    if isinstance(left, bool):
        return left and right
    if isinstance(right, bool):
        return right and left
    if left.op == right.op == "in":
        return among(left.args[0] & right.args[0])
    if left.size + right.size > _LARGEST_CONDITION:
        return opaque(given_up(left.deps | right.deps))
    have, adds_any = conjuncts(left), False
    for each in conjuncts(right):
        if negation(each) in have:
            return False
        adds_any = adds_any or each not in have
    return compound("&&", left, right) if adds_any else left


def conjuncts(condition: Term) -> list[Term]:
    if condition.op != "&&":
        return [condition]
    return conjuncts(condition.args[0]) + conjuncts(condition.args[1])


def either(left: Predicate, right: Predicate) -> Predicate:
    return negation(both(negation(left), negation(right)))


def select(condition: Predicate, then: Predicate, otherwise: Predicate) -> Predicate:
    if then == otherwise:
        return then
    if then is True:
        return either(condition, otherwise)
    if otherwise is True:
        return either(negation(condition), then)
    return either(both(condition, then), both(negation(condition), otherwise))


def atoms(condition: Term) -> list[Term]:
    if condition.op == "!":
        return atoms(condition.args[0])
    if condition.op == "&&":
        return atoms(condition.args[0]) + atoms(condition.args[1])
    return [condition]


def arms(choice: Term) -> tuple[Value, Value]:
    return choice.args[1], choice.args[2]


def leaves(value: Value) -> list[Value]:
    """The alternatives of a `?` term, or else the value itself."""
    if type(value) is Term and value.op == "?":
        return leaves(value.args[1]) + leaves(value.args[2])
    return [value]


def names_in(deps: Deps) -> tuple[str, ...]:
    return tuple(sorted(each for each in deps if isinstance(each, str)))


def without_names(deps: Deps) -> Deps:
    """For a condition that was given up: it no longer shows a dependence on any argument."""
    return frozenset(each for each in deps if not isinstance(each, str))


def given_up(deps: Deps) -> Deps:
    return without_names(deps) | {TOO_LARGE}


def inputs_in(deps: Deps) -> list[str]:
    """The inputs whose dtype is among `deps`."""
    return [each[1] for each in deps if type(each) is tuple and each[0] == "input"]
