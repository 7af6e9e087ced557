"""Maps and sets: sequences, of pairs or of keys, in which no key comes twice."""

from collections.abc import Callable
from functools import partial
from typing import Any

from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import (
    BRACES,
    Argument,
    Cell,
    Cursor,
    Items,
    Type,
    Vector,
    is_scalar,
)
from autoreg.infer.evaluate import exceptions, objects
from autoreg.infer.models import std_sequences, std_tuple
from autoreg.infer.resolve import names
from autoreg.infer.runtime import places, vectors
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import DECLINED, Modelled, constructor, method

_CLASSES = (*vectors.MAPS, *vectors.SETS)


@constructor(*_CLASSES)
def _construct(m: Machine, kind: Type, arguments: list[Argument], braced: bool) -> Modelled:
    count = 2 if kind.name in vectors.MAPS else 1
    if not kind.arguments or len(kind.arguments) < count:
        return DECLINED
    if (
        len(arguments) == 1
        and not braced
        and type(first := arguments[0].value) is Vector
        and first.kind == BRACES
    ):
        arguments, braced = list(first.listed), True
    if arguments and not braced:
        return DECLINED
    entry = Type("pair", kind.arguments[:2]) if count == 2 else names.as_type(m, kind.arguments[0])
    has_own_order = len(kind.arguments) > count and not kind.name.startswith("unordered")
    vector = Vector(
        (), entry, exact=True, kind=f"unordered_{kind.name}" if has_own_order else kind.name
    )
    for each in arguments:
        _add(m, vector, std_sequences.new_item(m, vector, [each]))
    return vector


def _find(
    m: Machine,
    vector: Vector,
    key: Value,
    found: Callable[[Value], Value],
    missing: Callable[[], Value],
) -> Value:
    """`found` is given the entry's index."""

    def search(items: Items, at: int = 0) -> Value:
        if not items.exact:
            is_there = terms.opaque(terms.without_names(terms.deps_of([key, *items.values])))
            return m.branch(is_there, lambda: found(terms.opaque()), missing)
        if at == len(items.values):
            return missing()
        condition = logic.equal(key, vectors.key_of(m, vector, items.values[at]))
        if type(condition) is Term:
            m.inputs.inspect(condition, m.place.file)
            m.conditions.describe(condition, "which key is looked up", m.place)
        return m.branch(condition, lambda: found(at), lambda: search(items, at + 1))

    return vectors.with_items(m, vector, search)


def _append(m: Machine, vector: Vector, entry: Value) -> bool:
    def added(items: Items) -> Items:
        items = vectors.joined(items, Items((entry,)))
        if vectors.in_order(m, vector, items):
            keys: dict[int, Any] = {
                id(each): vectors.key_of(m, vector, each) for each in items.values
            }
            return Items(
                tuple(
                    sorted(
                        items.values, key=lambda each: (type(keys[id(each)]) is str, keys[id(each)])
                    )
                )
            )
        return items

    vectors.update(m, vector, added)
    return True


def _add(m: Machine, vector: Vector, entry: Value) -> Value:
    """Whether it is new."""
    return m.each(
        entry,
        lambda each: _find(
            m,
            vector,
            vectors.key_of(m, vector, each),
            lambda _: False,
            partial(_append, m, vector, each),
        ),
    )


def _value_at(m: Machine, vector: Vector, index: Value) -> Value:
    return objects.field(m, places.as_argument(m, vectors.item(m, vector, index)), "second")


@method(vectors.MAPS, "at")
def _at(m: Machine, site: CallSite, owner: Argument) -> Value:
    vector = std_sequences.vector_in(owner)
    return _find(
        m, vector, site.values[0], partial(_value_at, m, vector), lambda: exceptions.throw(m)
    )


@method(vectors.MAPS, "operator[]")
def _subscript(m: Machine, site: CallSite, owner: Argument) -> Value:
    vector = std_sequences.vector_in(owner)

    def add() -> Value:
        assert vector.element is not None and vector.element.arguments is not None
        value = objects.construct(m, names.as_type(m, vector.element.arguments[1]), [])
        entry = std_sequences.new_item(m, vector, [site.arguments[0], Argument(value)])
        _append(m, vector, entry)
        return objects.field(m, Argument(entry), "second")

    return _find(m, vector, site.values[0], partial(_value_at, m, vector), add)


@method(_CLASSES, "find")
def _position(m: Machine, site: CallSite, owner: Argument) -> Value:
    vector = std_sequences.vector_in(owner)
    return _find(
        m,
        vector,
        site.values[0],
        partial(Cursor, vector),
        lambda: Cursor(vector, vectors.size(m, vector)),
    )


@method(_CLASSES, "count", "contains")
def _count(m: Machine, site: CallSite, owner: Argument) -> Value:
    return _find(m, std_sequences.vector_in(owner), site.values[0], lambda _: 1, lambda: 0)


@method(_CLASSES, "insert", "emplace", "try_emplace")
def _insert(m: Machine, site: CallSite, owner: Argument) -> Modelled:
    vector = std_sequences.vector_in(owner)
    first = site.values[0] if site.values else None
    is_list = (
        type(first) is Vector
        and first.kind == BRACES
        and (
            vector.kind in vectors.SETS
            or any(type(each.value) is Vector for each in first.listed[:1])
        )
    )
    if (site.word == "insert" and len(site.values) != 1) or is_list:
        return DECLINED
    is_new = _add(m, vector, std_sequences.new_item(m, vector, site.arguments))
    return std_tuple.made_of(Type("pair"), [Cell(Cursor(vector, terms.opaque())), Cell(is_new)])


@method(_CLASSES, "erase")
def _erase(m: Machine, site: CallSite, owner: Argument) -> Modelled:
    vector = std_sequences.vector_in(owner)
    if (
        len(site.values) != 1
        or not is_scalar(site.values[0])
        or terms.is_op(site.values[0], "opaque")
    ):
        return DECLINED

    def remove(index: Value) -> Value:
        std_sequences.splice(m, vector, index, logic.binary("+", index, 1), Items(()))
        return 1

    return _find(m, vector, site.values[0], remove, lambda: 0)
