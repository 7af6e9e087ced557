"""Pairs and tuples: objects whose fields go by position."""

import itertools
from collections.abc import Sequence

from autoreg.cxx import syntax
from autoreg.cxx.spelling import UNKNOWN_TYPE
from autoreg.infer.domain import numbers, terms
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import (
    BRACES,
    UNKNOWN,
    Argument,
    Cell,
    Instance,
    Pointer,
    Type,
    Vector,
    is_object,
)
from autoreg.infer.evaluate import assignments, conversions, lifetimes, objects
from autoreg.infer.models import std_functional
from autoreg.infer.resolve import (
    names,
)
from autoreg.infer.runtime import (
    places,
    vectors,
)
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import (
    DECLINED,
    Modelled,
    constructor,
    method,
    standard,
)

_CLASSES = ("pair", "tuple")
_ANY = Type(UNKNOWN)


def made_of(kind: Type, cells: Sequence[Cell]) -> Instance:
    keys = ("first", "second") if kind.name == "pair" else map(str, range(len(cells)))
    return Instance(kind, dict(zip(keys, cells, strict=False)), temporary=True)


def _field(m: Machine, kind: Type, given: Argument | None) -> Cell:
    value = given and given.value
    if given and (
        kind.reference or (type(value) is Pointer and value.owner == "reference_wrapper")
    ):
        place = (
            value.target
            if type(value) is Pointer and value.owner == "reference_wrapper"
            else places.of(given)
        )
        return Cell(
            None,
            via=place
            if type(place) is Cell
            else Cell(place)
            if is_object(place) or not terms.reach_of(place)
            else Cell(None, via=places.unknown(m, place)),
        )
    made = conversions.to_type(m, kind, given) if given else objects.construct(m, kind, [])
    cell = Cell(lifetimes.adopted(made), None if kind is _ANY else m.scope.declaring(kind))
    if given and kind is _ANY:
        cell.declared, cell.initializer = (_AUTO, m.scope), given
    return cell


_AUTO = syntax.TypeName(UNKNOWN_TYPE.base, text="auto")


@constructor(*_CLASSES)
def construct(m: Machine, kind: Type, arguments: list[Argument], braced: bool = False) -> Modelled:
    kinds = [names.as_type(m, each) for each in kind.arguments or ()] or [_ANY] * len(arguments)
    if len(arguments) == 1 and len(kinds) > 1:
        if type(source := arguments[0].value) is not Instance:
            return terms.derived(source)
        arguments = [places.as_argument(m, each) for each in source.fields.values()]
    if arguments and len(arguments) != len(kinds):
        return DECLINED
    return made_of(
        kind, [_field(m, each, given) for each, given in itertools.zip_longest(kinds, arguments)]
    )


@standard("make_pair", "make_tuple")
def _make(m: Machine, site: CallSite) -> Modelled:
    kind = Type(site.word.removeprefix("make_"))
    return made_of(kind, [_field(m, _ANY, each) for each in site.arguments])


@standard("tie", "forward_as_tuple")
def _tie(m: Machine, site: CallSite) -> Value:
    reference = Type(UNKNOWN, reference=1)
    return made_of(Type("tuple"), [_field(m, reference, each) for each in site.arguments])


@method(_CLASSES, "operator=")
def _assign(m: Machine, site: CallSite, owner: Argument) -> Value:
    assert type(owner.value) is Instance
    fields, source = list(owner.value.fields.values()), site.arguments[0]
    if (
        type(source.value) is Vector
        and source.value.kind == BRACES
        and len(source.value.listed) == len(fields)
    ):
        given = list(source.value.listed)
    else:
        given = [places.as_argument(m, each) for each in objects.parts(m, source, len(fields))]
    for cell, each in zip(fields, given, strict=True):
        assignments.store(m, places.as_argument(m, cell), each)
    return owner.value


def part(m: Machine, site: CallSite, whole: Value) -> Modelled:
    """`std::get<1>(whole)`, of a pair, a tuple or an array."""
    index = numbers.number_in(names.template_argument(m, (site.part.arguments or (None,))[0]))
    if index is not None and type(whole) is Vector:
        return vectors.item(m, whole, index)
    if (
        index is not None
        and type(whole) is Instance
        and whole.type.name in _CLASSES
        and index < len(whole.fields)
    ):
        return list(whole.fields.values())[int(index)]
    return DECLINED


@standard("apply")
def _apply(m: Machine, site: CallSite) -> Modelled:
    if len(site.values) != 2 or type(whole := site.values[1]) is not Instance:
        return DECLINED
    given = [places.as_argument(m, each) for each in whole.fields.values()]
    return std_functional.invoke(m, site, site.arguments[0], given)
