"""Making objects, and getting at their fields."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from autoreg.cxx.outline import Kind
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Reach, Term, Value
from autoreg.infer.domain.values import (
    BRACES,
    Argument,
    Cell,
    Closure,
    Functions,
    Instance,
    Pointer,
    Proxy,
    Tensor,
    Type,
    Vector,
    is_object,
    is_scalar,
)
from autoreg.infer.evaluate import calls, constructors, conversions, havoc, lifetimes
from autoreg.infer.resolve import overloads, type_algebra
from autoreg.infer.runtime import forgetting, places, tensor_dtypes, vectors
from autoreg.infer.runtime.call_sites import NativeObject, implicit_site
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import CONSTRUCTORS, DECLINED
from autoreg.infer.shortcuts import deferred_calls


def is_class(kind: Type) -> bool:
    return bool(kind.declarations) and kind.declarations[0].kind is Kind.CLASS


def construct(
    m: Machine,
    kind: Type,
    arguments: list[Argument],
    braced: bool = False,
    needed: bool = False,
    is_default: bool = False,
) -> Value:
    """`Kind(arguments)`. `is_default` for `Kind x;`, which leaves a number indeterminate."""
    given = [each.value for each in arguments]
    if (
        kind.pointers
        or kind.dtype
        or (kind.declarations and kind.declarations[0].kind is Kind.ENUM)
    ):
        if is_default or len(given) > 1:
            return terms.opaque(terms.deps_of(given), kind)
        return conversions.to_type(m, kind, arguments[0] if given else Argument(0))
    if (
        not kind.declarations
        and (model := CONSTRUCTORS.get(kind.name))
        and (made := model(m, kind, arguments, braced)) is not DECLINED
    ):
        return made
    if kind.is_context:
        return Instance(kind)
    if len(given) == 1 and (type(given[0]) is Instance and conversions.is_a(m, given[0], kind)):
        return copy_of(m, arguments[0], kind)
    if len(given) == 1 and isinstance(given[0], (Functions, Closure)) and not kind.declarations:
        return given[0]
    if not is_class(kind):
        result = havoc.unresolved(m, kind.name, arguments, True, kind.deps) if given else None
        return terms.opaque(terms.deps_of((*given, kind)), kind, terms.reach_of(result))
    if m.tracer:
        m.tracer.used(m, given, f"passed to `{kind.name}`")
    if given and kind.arguments is None:
        kind = overloads.deduced_class(m, kind, arguments)
    instance = Instance(type_algebra.decayed(kind), deps=terms.deps_of(given), temporary=True)
    site = implicit_site(m, kind.name, arguments)
    site.needed = needed or kind.declarations[0] in m.focus.wanted
    if calls.is_worth_entering(m, site):
        constructors.build(m, instance, arguments, braced or (not given and not is_default))
    else:
        instance.is_built = False
        mark = frozenset(kind.declarations[:1])
        reach = terms.reach_of(deferred_calls.unknown_effects(m, site, mark))
        instance.rest = Cell(terms.opaque(mark, None, reach))
    return instance


def copy_of(m: Machine, argument: Argument, kind: Type | None = None) -> Value:
    source = argument.value
    assert type(source) is Instance
    is_sliced = kind is not None and kind.name != source.type.name
    if source.type.is_context or (source.temporary and argument.cell is None and not is_sliced):
        return lifetimes.adopted(source)
    copy = Instance(
        type_algebra.decayed(kind) if kind and is_sliced else source.type, deps=source.deps
    )
    if not source.is_built and source.rest:
        known = [m.read(each) for each in (source.rest, *source.fields.values())]
        copy.is_built, copy.rest = (
            False,
            Cell(terms.opaque(terms.deps_of(known), None, Reach(known))),
        )
    elif copy.type.declarations:
        constructors.build(m, copy, [argument._replace(cell=argument.cell or Cell(source))])
    else:
        copy.fields = {name: _copy_of_field(m, cell) for name, cell in source.fields.items()}
    return copy


def _copy_of_field(m: Machine, cell: Cell) -> Cell:
    if type(cell.via) is Cell:  # a reference, as in what `std::tie` gives
        return cell
    return Cell(conversions.copied(m, places.as_argument(m, cell), decays=False), cell.declared)


def on_heap(value: Value) -> Value:
    if terms.is_op(value, "opaque"):
        return value
    value = lifetimes.adopted(value)
    return logic.mapped(value, Pointer) if is_object(value) else Pointer(Cell(value))


def braces(m: Machine, listed: list[Argument]) -> Vector:
    """As an initializer list, it holds copies of the tensors in it."""

    def item(value: Value) -> Value:
        if type(value) is not Tensor or value.kind == "MetaTensor":
            return value
        return replace(tensor_dtypes.duplicate(m, value), role="copy")

    made = Vector([logic.mapped(each.value, item) for each in listed], exact=True, kind=BRACES)
    made.listed = listed
    return made


def field(
    m: Machine, owner: Argument, word: str, static_class: Callable[[], Type | None] = lambda: None
) -> Value:
    """A place, where the field is known. The `static_class` tells apart fields of one name."""
    value = owner.value
    if terms.is_op(value, "?") and not is_scalar(value):

        def in_one(each: Value) -> Value:
            return field(m, owner._replace(value=each), word, static_class)

        if all(type(each) is Instance and word in each.fields for each in terms.leaves(value)):
            return places.joined(m, logic.mapped(m.state.narrow(value), in_one))  # no code is run
        return places.joined(m, m.each(value, in_one))
    if type(value) is Pointer:
        return field(m, places.as_argument(m, value.target), word, static_class)
    if type(value) is Instance:
        constructors.reveal_fields(m, value)
        if word in value.fields:
            kind = (
                static_class() if any(key.endswith(f"::{word}") for key in value.fields) else None
            )
            return constructors.field_of(value, kind.name if kind else "", word)
        return terms.derived(m.read(value.rest)) if value.rest else terms.opaque(value.deps)
    if isinstance(value, NativeObject):
        return value.field(m, word)
    if type(value) is Tensor:
        return forgetting.forget(m, [value], m.evidence(f"its field `{word}` is used directly"))
    if type(value) is Term and value.op == "attr":
        return part_of_unknown(m, owner, terms.compound(".", value, word))
    return (
        terms.derived(value)
        if is_scalar(value) or type(value) is Term
        else terms.opaque(terms.deps_of([value]), None, Reach([value]))
    )


def part_of_unknown(m: Machine, whole: Argument, part: Value) -> Value:
    """A write to a part of a string or an attribute makes the whole variable unknown."""
    cell = whole.cell
    if (
        cell is None
        or cell.const
        or not (type(whole.value) is str or terms.is_op(whole.value, "attr"))
    ):
        return part

    def change(new: Value) -> None:
        m.write(cell, terms.derived(m.read(cell), new))

    def get() -> Value:
        return part if m.read(cell) is whole.value else terms.derived(m.read(cell))

    return Cell(None, via=Proxy(get, change, (cell,)))


def parts(m: Machine, whole: Argument, count: int) -> list[Value]:
    """The places that a structured binding names."""

    def part(at: int, value: Value) -> Value:
        if type(value) is Vector:
            return vectors.item(m, value, at)
        if type(value) is Instance:
            constructors.reveal_fields(m, value)
            if len(value.fields) == count:
                return list(value.fields.values())[at]
        return Cell(
            None, via=places.unknown(m, terms.opaque(terms.deps_of([value]), None, Reach([value])))
        )

    return [places.joined(m, m.each(whole.value, partial(part, at))) for at in range(count)]
