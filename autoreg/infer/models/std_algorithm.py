"""Algorithms over containers whose items are known. Over any other, they forget as all calls do."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from autoreg.cxx import spelling
from autoreg.cxx.spelling import UNKNOWN_TYPE
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Reach, Value
from autoreg.infer.domain.values import (
    Argument,
    Cell,
    Cursor,
    Instance,
    Items,
    Type,
    Vector,
    is_object,
    is_scalar,
)
from autoreg.infer.evaluate import assignments, conversions, method_calls, variables
from autoreg.infer.models import std_functional
from autoreg.infer.runtime import fixed_point, places, vectors
from autoreg.infer.runtime.call_sites import CallSite, implicit_site
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import DECLINED, Modelled, standard

_INSERTER = Type("back_insert_iterator")


def _is_range(site: CallSite, count: int) -> bool:
    return len(site.values) == count and all(
        type(each) in (Cursor, Vector) for each in terms.leaves(site.values[0])
    )


def _for_each_item(
    m: Machine, site: CallSite, action: Callable[[Argument, Value, Value], object]
) -> None:
    """`action` gets each item of the range, its position, and its distance from the first."""

    def over(first: Value, last: Value) -> None:
        assert isinstance(first, (Cursor, Vector))
        start = vectors.moved(m, first, 0)

        def visit(index: Value, distance: Value) -> None:
            place = vectors.item(m, start.vector, index)
            action(
                places.as_argument(m, Cell(place) if is_object(place) else place),
                replace(start, index=index),
                distance,
            )

        def run(items: Items) -> None:
            indices = vectors.positions(m, start, last, items)
            if indices is None:
                at_least_once = vectors.is_whole(start, last) and vectors.is_filled(items)
                fixed_point.any_number_of_times(
                    m, lambda: visit(terms.opaque(), terms.opaque()), at_least_once
                )
            for distance, index in enumerate(indices or ()):
                visit(index, distance)

        vectors.with_items(m, start.vector, run)

    m.each(site.values[0], lambda first: m.each(site.values[1], partial(over, first)))


def _call(m: Machine, site: CallSite, callee: Argument, *given: Argument) -> Argument:
    return places.as_argument(
        m, std_functional.invoke(m, replace(site, needed=True), callee, list(given))
    )


@standard("back_inserter")
def _back_inserter(m: Machine, site: CallSite) -> Value:
    container = site.arguments[0].cell or Cell(site.values[0])
    return Instance(_INSERTER, {"container": Cell(None, via=container)})


def _put(m: Machine, destination: Value, distance: Value, item: Argument) -> None:
    if type(destination) is Instance and destination.type is _INSERTER:
        owner = places.as_argument(m, destination.fields["container"])
        method_calls.call(m, implicit_site(m, "push_back", [item], owner), owner)
        return
    moved = logic.mapped(
        destination,
        lambda each: (
            vectors.moved(m, each, distance) if isinstance(each, (Cursor, Vector)) else each
        ),
    )
    assignments.store(m, places.as_argument(m, places.dereferenced(m, moved)), item)


def _after(destination: Value) -> Value:
    return terms.opaque(
        terms.deps_of([destination]), None, None if is_scalar(destination) else Reach([destination])
    )


@standard("for_each")
def _for_each(m: Machine, site: CallSite) -> Modelled:
    if not _is_range(site, 3):
        return DECLINED
    callee = Argument(conversions.copied(m, site.arguments[2]))
    _for_each_item(m, site, lambda item, *_: _call(m, site, callee, item))
    return callee.value


@standard("copy")
def _copy(m: Machine, site: CallSite) -> Modelled:
    if not _is_range(site, 3):
        return DECLINED
    _for_each_item(m, site, lambda item, _, distance: _put(m, site.values[2], distance, item))
    return _after(site.values[2])


@standard("transform")
def _transform(m: Machine, site: CallSite) -> Modelled:
    if not _is_range(site, 4):
        return DECLINED
    _for_each_item(
        m,
        site,
        lambda item, _, distance: _put(
            m, site.values[2], distance, _call(m, site, site.arguments[3], item)
        ),
    )
    return _after(site.values[2])


@standard("fill", "iota")
def _fill(m: Machine, site: CallSite) -> Modelled:
    if not _is_range(site, 3):
        return DECLINED

    def put(item: Argument, _: Value, distance: Value) -> None:
        given = site.arguments[2]
        assignments.store(
            m,
            item,
            given if site.word == "fill" else Argument(logic.binary("+", given.value, distance)),
        )

    _for_each_item(m, site, put)
    return None


@standard("fill_n", "copy_n")
def _counted(m: Machine, site: CallSite) -> Modelled:
    count = site.values[1] if len(site.values) == 3 else None
    if not isinstance(count, int) or count > vectors.MOST_ITEMS or is_scalar(site.values[0]):
        return DECLINED
    if site.word == "copy_n":
        first = site.values[0]
        last = (
            Argument(vectors.moved(m, first, count))
            if isinstance(first, (Cursor, Vector))
            else None
        )
        return (
            _copy(m, replace(site, arguments=[site.arguments[0], last, site.arguments[2]]))
            if last
            else DECLINED
        )
    for distance in range(count):
        _put(m, site.values[0], distance, site.arguments[2])
    return _after(site.values[0])


@standard("reverse")
def _reverse(m: Machine, site: CallSite) -> Modelled:
    first = site.values[0]
    if len(site.values) != 2 or not isinstance(first, (Cursor, Vector)):
        return DECLINED
    start = vectors.moved(m, first, 0)

    def turned(items: Items) -> Items:
        if (indices := vectors.positions(m, start, site.values[1], items)) is None:
            return vectors.pooled([items])
        mirror = dict(zip(indices, reversed(indices), strict=True))
        return Items(tuple(items.values[mirror.get(at, at)] for at in range(len(items.values))))

    if any(map(is_object, vectors.all_items(m, start.vector))):  # these stay, and change contents
        return DECLINED
    vectors.update(m, start.vector, turned)
    return None


@standard("find", "find_if", "any_of", "all_of", "none_of")
def _search(m: Machine, site: CallSite) -> Modelled:
    if not _is_range(site, 3):
        return DECLINED
    word, last = site.word, site.arguments[2]

    def test(item: Argument, position: Value, _: Value) -> None:
        holds = (
            logic.equal(item.value, last.value)
            if word == "find"
            else conversions.truth(m, _call(m, site, last, item))
        )
        m.inputs.inspect(holds, m.place.file)
        result = position if word.startswith("find") else word == "any_of"
        m.branch(
            terms.negation(holds) if word == "all_of" else holds,
            lambda: m.leave("found", result),
            lambda: None,
        )

    def search() -> Value:
        _for_each_item(m, site, test)
        return site.values[1] if word.startswith("find") else word != "any_of"

    return m.catching("found", search)


@standard("accumulate")
def _accumulate(m: Machine, site: CallSite) -> Modelled:
    if not (_is_range(site, 3) or _is_range(site, 4)):
        return DECLINED
    total = variables.bind(m, spelling.type_name("auto") or UNKNOWN_TYPE, site.arguments[2])

    def add(item: Argument, *_: Value) -> None:
        so_far = places.as_argument(m, total)
        is_sum = len(site.values) == 3
        result = (
            Argument(logic.binary("+", so_far.value, item.value))
            if is_sum
            else _call(
                m, site, site.arguments[3], so_far._replace(cell=None), item._replace(cell=None)
            )
        )
        assignments.store(m, so_far, result)

    _for_each_item(m, site, add)
    return m.read(total)


@standard("next", "prev")
def _next(m: Machine, site: CallSite) -> Modelled:
    if not isinstance(position := site.values[0], (Cursor, Vector)):
        return DECLINED
    distance = site.values[1] if site.values[1:] else 1
    return vectors.moved(
        m, position, distance if site.word == "next" else logic.binary("-", 0, distance)
    )
