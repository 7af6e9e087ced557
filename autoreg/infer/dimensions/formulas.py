"""Expressions over an operator's arguments. Equal ones are one object, and constants are folded.

| op | args | meaning |
|---|---|---|
| tensor | name, index | an input or an output; the index is one into a vector of them |
| has, dims, lod, dtype, kind | tensor | whether it is there, and what is known about it |
| flag, attr | name | a bool attribute; any other |
| list, rankless | items | dimensions or a vector; the dimensions of a tensor that has none |
| size, product, vectorize, item, with, append | a list, ... | `with` has one item replaced |
| !, &&, ==, <, +, -, *, /, %, ? | operands | as in C++, where true is 1 |
| call | name, operands | a value that isn't worked out |
"""

from __future__ import annotations

import operator
import zlib
from collections.abc import Callable, Iterable, Mapping
from functools import cache, reduce
from typing import final


@final
class Formula:
    """`shapes` holds the `dims` formulas inside it, and `choice` the test of a `?` inside it."""

    __slots__ = ("args", "choice", "is_exact", "op", "order", "shapes")

    def __init__(self, op: str, args: tuple[Symbolic, ...]) -> None:
        inner = [each for each in args if isinstance(each, Formula)]
        self.op, self.args = op, args
        self.order: int = zlib.crc32(repr([op, *(getattr(a, "order", a) for a in args)]).encode())
        self.is_exact: bool = op != "call" and all(each.is_exact for each in inner)
        own = frozenset([self] if op == "dims" else [])
        self.shapes: frozenset[Formula] = own.union(*(each.shapes for each in inner))
        choices = (each.choice for each in inner if each.choice)
        self.choice: Symbolic | None = args[0] if op == "?" else next(choices, None)


Symbolic = Formula | int | str  # a str is a string, or the last word of an enumerator's name

_interned = cache(Formula)
RANKLESS = _interned("rankless", ())
RUNTIME = _interned("flag", ("is_runtime",))
CONTEXT = _interned("context", ())  # the `InferShapeContext`, or the `MetaConfig`
_BOOLEAN = frozenset(["!", "&&", "==", "<", "has", "flag"])
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda left, right: int(left / right),
    "%": lambda left, right: left - right * int(left / right),
}


def make(op: str, *args: Symbolic) -> Symbolic:
    folded = _FOLDS[op](*args) if op in _FOLDS else None
    return _interned(op, args) if folded is None else folded


def atom(op: str, *args: Symbolic) -> Formula:
    """For an `op` that is never folded."""
    return _interned(op, args)


def tensor(name: str, index: Symbolic = 0) -> Formula:
    return atom("tensor", name, index)


def parts(value: Symbolic, op: str) -> tuple[Symbolic, ...] | None:
    """The arguments of a formula that has this `op`."""
    return value.args if isinstance(value, Formula) and value.op == op else None


def shapes_in(value: Symbolic) -> frozenset[Formula]:
    return value.shapes if isinstance(value, Formula) else frozenset()


def is_boolean(value: Symbolic) -> bool:
    return isinstance(value, Formula) and value.op in _BOOLEAN


def truth(value: Symbolic) -> Symbolic:
    if not isinstance(value, Formula):
        return int(value != 0)
    if value.op == "?":
        test, then, otherwise = value.args
        return either(every([test, truth(then)]), every([negated(test), truth(otherwise)]))
    if value.op == "tensor":
        return make("has", value)
    return value if is_boolean(value) else negated(make("==", value, 0))


def negated(condition: Symbolic) -> Symbolic:
    return make("!", condition)


def every(conditions: Iterable[Symbolic]) -> Symbolic:
    start: Symbolic = 1
    return reduce(lambda left, right: make("&&", left, right), conditions, start)


def either(*conditions: Symbolic) -> Symbolic:
    return negated(every(map(negated, conditions)))


def binary(symbol: str, left: Symbolic, right: Symbolic) -> Symbolic:
    """Any binary operator of C++ but `&&`, `||` and the comma."""
    if symbol in ("!=", ">=", "<="):
        return negated(binary({"!=": "==", ">=": "<", "<=": ">"}[symbol], left, right))
    if symbol == ">":
        return make("<", right, left)
    return make(symbol, left, right) if symbol in _FOLDS else make("call", symbol, left, right)


def substituted(value: Symbolic, values: Mapping[Formula, Symbolic]) -> Symbolic:
    done = dict(values)

    def visit(each: Symbolic) -> Symbolic:
        if not isinstance(each, Formula):
            return each
        if each not in done:
            args = tuple(map(visit, each.args))
            done[each] = each if args == each.args else make(each.op, *args)
        return done[each]

    return visit(value)


def _not(value: Symbolic) -> Symbolic | None:
    if not isinstance(value, Formula):
        return int(value == 0)
    return value.args[0] if value.op == "!" else None


def _and(left: Symbolic, right: Symbolic) -> Symbolic | None:
    if left == 0 or right == 0 or left is negated(right):
        return 0
    if left == 1 or left is right:
        return right
    return left if right == 1 else None


def _choice(test: Symbolic, then: Symbolic, otherwise: Symbolic) -> Symbolic | None:
    if not isinstance(test, Formula) or then == otherwise:
        return otherwise if test == 0 else then
    return make("?", test.args[0], otherwise, then) if test.op == "!" else None


def _is_swapped(left: Symbolic, right: Symbolic) -> bool:
    """Operands that may change places stand in one order, with a constant last."""
    return isinstance(right, Formula) and (
        not isinstance(left, Formula) or right.order < left.order
    )


def _equal(left: Symbolic, right: Symbolic) -> Symbolic | None:
    if _is_swapped(left, right):
        return make("==", right, left)
    if left == right or not isinstance(left, Formula):
        return int(left == right)
    if right in (0, 1) and (is_boolean(left) or left.op == "tensor"):
        return truth(left) if right else negated(truth(left))
    if RANKLESS in (left, right) and (parts(left, "dims") or parts(right, "dims")):
        return 0  # dimensions that were left as they are, and so are real
    if not isinstance(right, Formula) or not {left.op, right.op} <= {"list", "rankless"}:
        return None
    if left.op != right.op or len(left.args) != len(right.args):
        return 0
    return every(make("==", *pair) for pair in zip(left.args, right.args, strict=True))


def _less(left: Symbolic, right: Symbolic) -> Symbolic | None:
    if isinstance(left, int) and isinstance(right, int):
        return int(left < right)
    if left == 0 and parts(right, "size") and not shapes_in(right):  # only a rank can be negative
        return truth(right)
    return 0 if left == right else None


def _arithmetic(symbol: str) -> Callable[[Symbolic, Symbolic], Symbolic | None]:
    def fold(left: Symbolic, right: Symbolic) -> Symbolic | None:
        if isinstance(left, int) and isinstance(right, int) and (right or symbol in "+-*"):
            return _ARITHMETIC[symbol](left, right)
        if symbol in "+*" and _is_swapped(left, right):
            return make(symbol, right, left)
        return left if right == {"+": 0, "-": 0, "*": 1, "/": 1}.get(symbol) else None

    return fold


def _size(value: Symbolic) -> Symbolic | None:
    if (items := parts(value, "list")) is not None:
        return len(items)
    if changed := parts(value, "with"):
        return make("size", changed[0])
    if longer := parts(value, "append"):
        return make("+", make("size", longer[0]), 1)
    return -1 if value is RANKLESS else None


def _product(value: Symbolic) -> Symbolic | None:
    start: Symbolic = 1
    if (items := parts(value, "list")) is not None:
        return reduce(lambda left, right: make("*", left, right), items, start)
    return 0 if value is RANKLESS else None


def _vectorize(value: Symbolic) -> Symbolic | None:
    if value is RANKLESS:
        return make("list", 0)
    return value if parts(value, "list") is not None else None


def _item(value: Symbolic, index: Symbolic) -> Symbolic | None:
    if (items := parts(value, "list")) and isinstance(index, int) and 0 <= index < len(items):
        return items[index]
    if named := parts(value, "tensor"):
        return make("tensor", named[0], index)
    if (changed := parts(value, "with")) and changed[1] == index:
        return changed[2]
    return value if parts(value, "kind") else None


def _with(value: Symbolic, index: Symbolic, item: Symbolic) -> Symbolic | None:
    if (items := parts(value, "list")) and isinstance(index, int) and 0 <= index < len(items):
        return make("list", *items[:index], item, *items[index + 1 :])
    return None


def _append(value: Symbolic, item: Symbolic) -> Symbolic | None:
    items = parts(value, "list")
    return None if items is None else make("list", *items, item)


_FOLDS: dict[str, Callable[..., Symbolic | None]] = {
    **{symbol: _arithmetic(symbol) for symbol in _ARITHMETIC},
    "!": _not,
    "&&": _and,
    "?": _choice,
    "==": _equal,
    "<": _less,
    "size": _size,
    "product": _product,
    "vectorize": _vectorize,
    "item": _item,
    "with": _with,
    "append": _append,
}
