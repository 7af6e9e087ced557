"""`std::vector`, `std::array` and their like."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Reach, Term, Value
from autoreg.infer.domain.values import (
    ARRAY,
    BRACES,
    UNKNOWN,
    Argument,
    Cell,
    Cursor,
    Items,
    Type,
    Vector,
    is_object,
    is_scalar,
)
from autoreg.infer.evaluate import conversions, exceptions, lifetimes, method_calls, objects
from autoreg.infer.models import std_utility
from autoreg.infer.resolve import static_types, type_algebra
from autoreg.infer.runtime import vectors
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import (
    CONSTRUCTORS,
    DECLINED,
    Modelled,
    constructor,
    method,
    standard,
)

_CLASSES = (*vectors.SEQUENCES, BRACES, ARRAY)
CONTAINERS = (*_CLASSES, *vectors.MAPS, *vectors.SETS)


def vector_in(owner: Argument) -> Vector:
    assert type(owner.value) is Vector
    return owner.value


def new_item(
    m: Machine, vector: Vector, arguments: Sequence[Argument], emplaces: bool = False
) -> Value:
    kind = vector.element or Type(UNKNOWN)
    if len(arguments) != 1 or (emplaces and (kind.declarations or kind.name in vectors.SEQUENCES)):
        return lifetimes.adopted(objects.construct(m, kind, list(arguments)))
    return lifetimes.adopted(conversions.to_type(m, kind, arguments[0]))


def _copies(m: Machine, vector: Vector, count: Value, given: Sequence[Argument]) -> Items:
    held = [each._replace(cell=each.cell or Cell(each.value)) for each in given]
    return vectors.sized(m.state.constant(count), partial(new_item, m, vector, held))


def between(m: Machine, first: Value, last: Value) -> Value:
    """The Items from one iterator to another."""
    if not isinstance(first, (Cursor, Vector)):
        return Items(
            (
                terms.opaque(
                    terms.deps_of((first, last)), None, None if is_scalar(first) else Reach([first])
                ),
            ),
            exact=False,
        )
    start = vectors.moved(m, first, 0)

    def part(items: Items) -> Value:
        if (indices := vectors.positions(m, start, last, items)) is not None:
            return Items(tuple(items.values[at] for at in indices))
        return Items(
            items.values, False, vectors.is_whole(start, last) and vectors.is_filled(items)
        )

    return vectors.with_items(m, start.vector, part)


def _listed(m: Machine, vector: Vector, arguments: Sequence[Argument]) -> Value:
    """The Items for `(count)`, `(count, value)`, `(first, last)` and `({...})`."""
    given = [each.value for each in arguments]
    if not given:
        return Items(())
    if type(given[0]) is Vector and given[0].kind == BRACES:
        return Items(tuple(new_item(m, vector, [each]) for each in given[0].listed))
    if type(given[0]) is Vector and len(given) == 1:
        given = [given[0], Cursor(given[0], vectors.size(m, given[0]))]
    elif is_scalar(given[0]) and _is_count(m, arguments[0]):
        return _copies(m, vector, given[0], arguments[1:2])

    def copy(items: Value) -> Value:
        assert type(items) is Items
        return replace(
            items,
            values=tuple(
                new_item(m, vector, [Argument(each, Cell(each))]) for each in items.values
            ),
        )

    return logic.mapped(between(m, given[0], given[-1]), copy)


def _is_count(m: Machine, given: Argument) -> bool:
    if type(given.value) is not Term or given.value.op in ("?", "<", "=="):
        return True
    kind = static_types.of(m, given)
    return kind is not None and kind.dtype is not None


@constructor(*vectors.SEQUENCES)
def _construct(m: Machine, kind: Type, arguments: list[Argument], braced: bool) -> Modelled:
    given = [each.value for each in arguments]
    if m.tracer:
        m.tracer.used(m, [each for each in given if is_scalar(each)], "put in a vector")
    inner = type_algebra.first_argument(kind) or Type(UNKNOWN)
    if (
        len(given) == 1
        and not braced
        and terms.is_op(given[0], "attr")
        and not _is_count(m, arguments[0])
    ):
        return given[0]
    if (
        inner.dtype
        and not braced
        and any(type(each) is Term and not terms.is_constant(each) for each in given[:1])
    ):
        return terms.opaque(terms.deps_of(given), Type("vector", (inner,)))
    vector = Vector((), inner, kind=kind.name)
    if kind.name == "array":
        is_doubled = (
            len(given) == 1
            and type(given[0]) is Vector
            and given[0].kind == BRACES
            and not inner.declarations
            and inner.name not in CONSTRUCTORS.keys() - {"DataType"}
        )
        listed = given[0].listed if is_doubled and type(given[0]) is Vector else arguments
        count = kind.arguments[1] if kind.arguments and kind.arguments[1:] else len(listed)
        rest = _copies(
            m,
            vector,
            logic.binary("-", count, len(listed)),
            [] if braced else [Argument(terms.opaque())] if inner.dtype else [],
        )
        vector.cell.initial = vectors.joined(
            Items(tuple(new_item(m, vector, [each]) for each in listed)), rest
        )
    elif braced and not _is_range(given, inner):
        vector.cell.initial = Items(tuple(new_item(m, vector, [each]) for each in arguments))
    else:
        vector.cell.initial = _listed(m, vector, arguments)
    return vector


def _is_range(given: list[Value], inner: Type) -> bool:
    """Braces around two iterators, or around another vector, are as parentheses."""
    if len(given) == 1 and type(given[0]) is Vector and given[0].kind != ARRAY:
        return inner.name not in vectors.SEQUENCES and (
            given[0].kind != BRACES or not (inner.declarations or inner.name in ("pair", "tuple"))
        )
    return len(given) == 2 and type(given[0]) is Cursor and given[0].vector.kind != ARRAY


@method(CONTAINERS, "size", "empty")
def _size(m: Machine, site: CallSite, owner: Argument) -> Value:
    size = vectors.size(m, vector_in(owner))
    return size if site.word == "size" else logic.equal(size, 0)


@method(CONTAINERS, "begin", "cbegin", "data", "end", "cend", "rbegin", "rend", "crbegin", "crend")
def _iterator(m: Machine, site: CallSite, owner: Argument) -> Value:
    vector, word = vector_in(owner), site.word.removeprefix("c")

    def at(items: Items) -> Value:
        end = len(items.values) if items.exact else terms.opaque(vector.deps)
        if word == "end":
            return Cursor(vector, end)
        if items.exact and not vectors.in_order(m, vector, items):
            return Cursor(vector, terms.opaque())
        return (
            Cursor(vector, logic.binary("-", end, 1) if word == "rbegin" else -1, -1)
            if word[0] == "r"
            else Cursor(vector, 0)
        )

    return vectors.with_items(m, vector, at)


@standard("begin", "end", "cbegin", "cend", "size", "empty", "data")
def _as_method(m: Machine, site: CallSite) -> Modelled:
    if len(site.values) != 1 or type(site.values[0]) is not Vector:
        return DECLINED
    return method_calls.call(m, replace(site, arguments=[]), site.arguments[0])


@method(_CLASSES, "at", "front", "back")
def _item(m: Machine, site: CallSite, owner: Argument) -> Value:
    vector = vector_in(owner)
    if site.word == "back":
        return vectors.with_items(
            m,
            vector,
            lambda items: vectors.item(
                m, vector, len(items.values) - 1 if items.exact else terms.opaque()
            ),
        )
    if site.values and m.frame.is_trying:
        exceptions.require(
            m, logic.truth(logic.binary("<", site.values[0], vectors.size(m, vector)))
        )
    return vectors.item(m, vector, site.values[0] if site.values else 0)


@method(_CLASSES, "push_back", "emplace_back", "push_front", "emplace_front")
def push(m: Machine, site: CallSite, owner: Argument) -> Value:
    vector = vector_in(owner)
    added = Items((new_item(m, vector, site.arguments, site.word.startswith("emplace")),))
    at_back = site.word.endswith("back")
    vectors.update(
        m,
        vector,
        lambda items: vectors.joined(items, added) if at_back else vectors.joined(added, items),
    )
    return (
        added.values[0]
        if is_object(added.values[0])
        else vectors.item(
            m, vector, logic.binary("-", vectors.size(m, vector), 1) if at_back else 0
        )
    )


def splice(m: Machine, vector: Vector, start: Value, end: Value, added: Value) -> None:
    """Replace the items from one index to another."""

    def change(new: Value, items: Items) -> Items:
        assert type(new) is Items
        low, high = m.state.narrow(start), m.state.narrow(end)
        if not (items.exact and isinstance(low, int) and isinstance(high, int)):
            is_kept = start is end and vectors.is_filled(items)
            return Items(
                vectors.distinct(items.values + new.values),
                False,
                is_kept or vectors.is_filled(new),
            )
        for each in items.values[low:high]:
            lifetimes.destroy(m, each)
        return vectors.joined(
            vectors.joined(Items(items.values[:low]), new), Items(items.values[high:])
        )

    m.each(added, lambda new: vectors.update(m, vector, partial(change, new)))


@method(_CLASSES, "pop_back", "pop_front")
def _pop(m: Machine, site: CallSite, owner: Argument) -> None:
    end = vectors.size(m, vector_in(owner)) if site.word == "pop_back" else 1
    splice(m, vector_in(owner), logic.binary("-", end, 1), end, Items(()))


@method(CONTAINERS, "clear")
@method(_CLASSES, "assign")
def _assign(m: Machine, site: CallSite, owner: Argument) -> None:
    vector = vector_in(owner)
    items = _listed(m, vector, site.arguments)
    lifetimes.destroy_replaced(m, vector.cell, vector)
    m.write(vector.cell, items)


def _index_of(position: Value) -> Value:
    return logic.mapped(
        position, lambda each: each.index if type(each) is Cursor else terms.derived(each)
    )


@method(_CLASSES, "insert", "emplace")
def _insert(m: Machine, site: CallSite, owner: Argument) -> Value:
    vector, at, rest = vector_in(owner), _index_of(site.values[0]), site.arguments[1:]
    is_list = len(rest) == 1 and type(rest[0].value) is Vector and rest[0].value.kind == BRACES
    is_one = site.word == "emplace" or (len(rest) == 1 and not is_list)
    splice(
        m,
        vector,
        at,
        at,
        Items((new_item(m, vector, rest),)) if is_one else _listed(m, vector, rest),
    )
    return Cursor(vector, at)


@method(_CLASSES, "erase")
def _erase(m: Machine, site: CallSite, owner: Argument) -> Value:
    start = _index_of(site.values[0])
    end = _index_of(site.values[1]) if site.values[1:] else logic.binary("+", start, 1)
    splice(m, vector_in(owner), start, end, Items(()))
    return Cursor(vector_in(owner), start)


@method(_CLASSES, "resize")
def _resize(m: Machine, site: CallSite, owner: Argument) -> None:
    vector = vector_in(owner)

    def resized(count: Value, items: Items) -> Items:
        if items.exact and isinstance(count, int):
            more = _copies(m, vector, max(count - len(items.values), 0), site.arguments[1:])
            return vectors.joined(Items(items.values[:count]), more)
        return replace(
            vectors.joined(items, _copies(m, vector, terms.opaque(), site.arguments[1:])),
            filled=False,
        )

    m.each(site.values[0], lambda count: vectors.update(m, vector, partial(resized, count)))


@method(["array"], "fill")
def _fill(m: Machine, site: CallSite, owner: Argument) -> None:
    vector = vector_in(owner)
    m.write(vector.cell, _copies(m, vector, vectors.size(m, vector), site.arguments))


@method(CONTAINERS, "swap")
def _swap(m: Machine, site: CallSite, owner: Argument) -> None:
    std_utility.exchange_places(m, owner, site.arguments[0])


@method(CONTAINERS, "reserve", "shrink_to_fit", "capacity")
def _reserve(m: Machine, site: CallSite, owner: Argument) -> Value:
    return terms.opaque(terms.deps_of(site.values))
