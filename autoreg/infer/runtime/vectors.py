"""The items of arrays and containers.

Where their number isn't known, two objects stand for all that are alike. An access takes either,
so that a write to one item never passes for a write to all.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.choices import alike, merge
from autoreg.infer.domain.numbers import number_in
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import (
    Cell,
    Cursor,
    Instance,
    Items,
    Pointer,
    Proxy,
    Tensor,
    Vector,
    is_object,
    is_scalar,
)
from autoreg.infer.runtime.machine import Machine

SEQUENCES = frozenset(["vector", "small_vector", "array", "deque", "list", "initializer_list"])
MAPS = frozenset(["map", "unordered_map"])
SETS = frozenset(["set", "unordered_set"])
MOST_ITEMS = 32
_MOST_CHOICES = 6


def contents(m: Machine, vector: Vector) -> Value:
    """Items, or a small choice of them."""
    found = m.read(vector.cell)
    if type(found) is Term and len(terms.leaves(found)) > _MOST_CHOICES:
        return pooled(terms.leaves(found))
    return found


def with_items(m: Machine, vector: Vector, action: Callable[[Items], Value]) -> Value:
    """Act on what a container holds, on each path that it may have come by."""

    def act(items: Value) -> Value:
        assert type(items) is Items
        return action(items)

    return m.each(contents(m, vector), act)


def update(m: Machine, vector: Vector, change: Callable[[Items], Items]) -> None:
    def write(items: Items) -> None:
        changed = change(items)
        m.write(vector.cell, pooled([changed]) if len(changed.values) > MOST_ITEMS else changed)

    with_items(m, vector, write)


def pooled(alternatives: Iterable[Value]) -> Items:
    """Any number of each of the items of these, in any order."""
    listed = [each for each in alternatives if type(each) is Items]
    values = distinct(value for each in listed for value in each.values)
    return Items(values, False, all(map(is_filled, listed)))


def distinct(values: Iterable[Value]) -> tuple[Value, ...]:
    """Unknown numbers, and many known ones, become one unknown."""
    found: list[Value] = []
    for value in (leaf for each in values for leaf in terms.leaves(each)):
        if not any(alike(value, each) for each in found):
            found.append(value)
    numbers = [
        each for each in found if is_scalar(each) and each is not None and not logic.is_dtype(each)
    ]
    if len(numbers) > 4 or (len(numbers) > 1 and terms.UNSTABLE in terms.deps_of(numbers)):
        return (terms.derived(*numbers), *(each for each in found if each not in numbers))
    return tuple(found)


def is_filled(items: Items) -> bool:
    return bool(items.values) if items.exact else items.filled


def all_items(m: Machine, vector: Vector) -> list[Value]:
    """All that a container may hold."""
    return [
        value
        for each in terms.leaves(m.read(vector.cell))
        if type(each) is Items
        for value in each.values
    ]


def sized(count: Value, make: Callable[[], Value]) -> Items:
    if isinstance(count, int) and 0 <= count <= MOST_ITEMS:
        return Items(tuple(make() for _ in range(count)))
    return Items(distinct([make(), make()]), exact=False)


def joined(first: Items, second: Items) -> Items:
    """One after the other."""
    if first.exact and second.exact:
        return Items(first.values + second.values)
    filled = is_filled(first) or is_filled(second)
    return Items(distinct(first.values + second.values), False, filled)


def size(m: Machine, vector: Vector) -> Value:
    def count(items: Value) -> Value:
        assert type(items) is Items
        if items.exact:
            return len(items.values)
        result = terms.opaque(vector.deps | terms.deps_of(items.values))
        if items.filled:  # so that a loop over it runs
            m.state.facts[terms.compound("<", 0, result)] = True
            m.state.facts[terms.compound("==", result, 0)] = False
        return result

    return logic.mapped(contents(m, vector), count)


def item(m: Machine, vector: Vector, index: Value) -> Value:
    """`vector[index]`: an object, or else a place."""
    number = number_in(m.state.constant(index))
    index = index if number is None else int(number)
    value = _item(m, vector, index)
    if is_object(value):
        return value

    def assign(new: Value) -> None:
        update(m, vector, lambda items: _with_item(items, index, new))

    def get() -> Value:
        return value if m.read(vector.cell) is before else _item(m, vector, index)

    before = m.read(vector.cell)
    declared = m.scope.declaring(vector.element) if vector.element else None
    return Cell(Cursor(vector, index), declared, via=Proxy(get, assign, (vector,)))


def _item(m: Machine, vector: Vector, index: Value) -> Value:
    def pick(items: Value) -> Value:
        assert type(items) is Items
        if items.exact and items.values:
            return logic.mapped(index, lambda each: _at(items.values, each))
        if type(index) is int and len(items.values) == 1:
            return _in_slot(any_of(items.values, vector.deps), index)
        return any_of(items.values, vector.deps)

    found = contents(m, vector)
    if type(found) is Term:  # an item is taken only from a container that has some
        found = _without_empty(found) or found
    return logic.mapped(found, pick)


def _without_empty(found: Value) -> Value:
    if type(found) is not Term:
        return found if type(found) is Items and found.values else None
    then, otherwise = map(_without_empty, terms.arms(found))
    return merge(found.args[0], then, otherwise) if then and otherwise else then or otherwise


def _at(values: tuple[Value, ...], index: Value) -> Value:
    if (number := number_in(index)) is not None:
        return values[int(number)] if 0 <= number < len(values) else terms.opaque()
    result = values[-1]
    for at in reversed(range(len(values) - 1)):
        test = logic.equal(index, at)
        result = (
            merge(test, values[at], result)
            if type(test) is Term
            else values[at]
            if test
            else result
        )
    return result


def any_of(values: tuple[Value, ...], deps: terms.Deps = terms.NO_DEPS) -> Value:
    """An unknown among them is another one each time."""
    fresh: list[Value] = [
        terms.derived(each, kind=each.args[1])
        if type(each) is Term and each.op == "opaque"
        else each
        for each in values
    ]
    if not fresh:
        return terms.opaque(deps)
    result = fresh.pop()
    for each in reversed(fresh):
        result = merge(terms.opaque(), each, result)
    return result


def _with_item(items: Items, index: Value, new: Value) -> Items:
    if not items.exact:
        return replace(items, values=distinct((*items.values, new)))

    def updated(at: int, old: Value) -> Value:
        test = logic.equal(index, at)
        return merge(test, new, old) if type(test) is Term else new if test else old

    return Items(tuple(updated(*each) for each in enumerate(items.values)))


def _in_slot(item: Value, index: int) -> Value:
    """One tensor stands for all in a kernel's vector, so a write has to know which was meant."""
    if type(item) is Pointer and type(item.target) is Tensor and item.target.role == "output":
        return replace(item, target=replace(item.target, slot=index))
    return item


def moved(m: Machine, position: Vector | Cursor, distance: Value) -> Cursor:
    """`position + distance`."""
    start = Cursor(position, 0) if isinstance(position, Vector) else position
    return replace(start, index=logic.binary("+" if start.step > 0 else "-", start.index, distance))


def key_of(m: Machine, vector: Vector, entry: Value) -> Value:
    return (
        m.read(entry.fields["first"]) if vector.kind in MAPS and type(entry) is Instance else entry
    )


def in_order(m: Machine, vector: Vector, items: Items) -> bool:
    """Whether it is known in which order an iterator meets the items."""
    if not items.exact or len(items.values) < 2 or vector.kind not in MAPS | SETS:
        return items.exact
    keys = [key_of(m, vector, each) for each in items.values]
    return vector.kind in ("map", "set") and all(type(key) in (int, str) for key in keys)


def items_in(m: Machine, value: Value) -> Value:
    """What a container holds, or anything that an unknown one leads to."""
    return m.read(value.cell) if type(value) is Vector else Items((terms.derived(value),), False)


def positions(m: Machine, first: Cursor, last: Value, items: Items) -> range | None:
    """The indices from one iterator to another, if they are known."""
    ends = [
        m.state.narrow(each) for each in (first.index, last.index if type(last) is Cursor else None)
    ]
    if not in_order(m, first.vector, items) or not (
        isinstance(ends[0], int) and isinstance(ends[1], int)
    ):
        return None
    found = range(ends[0], ends[1], first.step)
    return found if all(0 <= at < len(items.values) for at in found) else None


def is_whole(first: Cursor, last: Value) -> bool:
    return first.index == 0 and type(last) is Cursor and terms.is_op(last.index, "opaque")
