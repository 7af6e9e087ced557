"""Optionals and smart pointers. An empty one is null."""

from dataclasses import replace

from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import UNKNOWN, Argument, Cell, Pointer, Tensor, Type, is_object
from autoreg.infer.evaluate import conversions, exceptions, lifetimes, method_calls, objects
from autoreg.infer.models import std_utility
from autoreg.infer.resolve import basic_types, names, static_types
from autoreg.infer.runtime import places
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import (
    DECLINED,
    Modelled,
    constructor,
    function,
    method,
    standard,
)

_POINTERS = [method_calls.POINTERS]


def _inner(m: Machine, kind: Type | None) -> Type:
    first = next(iter(kind.arguments or ()), None) if kind else None
    return names.as_type(m, first) if first else Type(UNKNOWN)


def _holding(m: Machine, kind: Type, value: Value) -> Value:
    if terms.is_op(value, "opaque") and not kind.dtype and kind.name != "DataType":
        return value
    declared = None if kind.name == UNKNOWN else m.scope.declaring(kind)
    value = lifetimes.adopted(value)
    return Pointer(
        value if is_object(value) else Cell(value, declared),
        getattr(value, "present", True) if type(value) is Tensor else True,
        optional=True,
    )


@constructor("optional")
def _optional(m: Machine, kind: Type, arguments: list[Argument], braced: bool) -> Modelled:
    if len(arguments) > 1:
        return DECLINED

    def wrap(each: Value) -> Value:
        given, inner = arguments[0]._replace(value=each), _inner(m, kind)
        if _is_nothing(given, inner):
            return None
        if type(each) is Pointer and each.optional:
            return conversions.copied(m, given)
        if type(each) is Term and not terms.is_constant(each) and not _is_plain(m, given):
            return each  # it may be an optional itself
        is_input = type(each) is Tensor and each.role == "input"
        return _holding(m, inner, each if is_input else conversions.to_type(m, inner, given))

    return m.each(arguments[0].value, wrap) if arguments else None


def _is_nothing(given: Argument, inner: Type) -> bool:
    if type(given.value) is Term and given.value.op == "name":
        return given.value.args[-1:] == ("nullopt",)
    return given.value is None and not (inner.pointers and getattr(given.node, "value", 0) is None)


def _is_plain(m: Machine, given: Argument) -> bool:
    if logic.is_dtype(given.value):
        return True
    kind = static_types.of(m, given)
    return kind is not None and basic_types.is_resolved(kind) and kind.name != "optional"


@function("make_optional")
def _make_optional(m: Machine, site: CallSite) -> Value:
    """Paddle's may have a condition first."""

    def make() -> Value:
        given = site.arguments[-1]
        is_input = type(given.value) is Tensor and given.value.role == "input"
        return _holding(m, Type(UNKNOWN), given.value if is_input else conversions.copied(m, given))

    return m.branch(
        logic.truth(site.values[0]) if len(site.values) > 1 else True, make, lambda: None
    )


@constructor("shared_ptr", "unique_ptr")
def _smart_pointer(m: Machine, kind: Type, arguments: list[Argument], braced: bool) -> Modelled:
    if not arguments:
        return None
    value = arguments[0].value
    if len(arguments) == 1 and any(
        type(each) is Pointer and each.owner for each in terms.leaves(value)
    ):
        taken = conversions.copied(m, arguments[0])
        return logic.mapped(
            taken, lambda each: replace(each, owner=kind.name) if type(each) is Pointer else each
        )
    return _taking_over(m, kind, kind.name, arguments)


def _taking_over(m: Machine, kind: Type | None, owner: str, arguments: list[Argument]) -> Value:
    deleter = conversions.copied(m, arguments[1]) if arguments[1:] else None
    if deleter is None and kind and len(kind.arguments or ()) > 1:
        assert kind.arguments is not None
        deleter = lifetimes.adopted(
            objects.construct(m, names.as_type(m, kind.arguments[1]), [], needed=True)
        )
    return lifetimes.owning(m, arguments[0].value, owner, deleter)


@standard("make_shared", "make_unique", needs_arguments=False)
def _make_pointer(m: Machine, site: CallSite) -> Value:
    kind = names.as_type(m, names.template_argument(m, (site.part.arguments or (None,))[0]))
    made = objects.construct(m, kind, site.arguments, needed=not site.arguments)
    return lifetimes.owning(m, objects.on_heap(made), site.word.removeprefix("make_") + "_ptr")


@method(_POINTERS, "is_initialized", "has_value")
def _has_value(m: Machine, site: CallSite, owner: Argument) -> Value:
    return logic.truth(owner.value)


@method(_POINTERS, "get", "value", "get_ptr", "lock")
def _get(m: Machine, site: CallSite, owner: Argument) -> Value:
    pointer = owner.value
    if site.word == "value":
        exceptions.require(m, pointer is not None)
    if type(pointer) is not Pointer:
        return None
    is_reference = (
        pointer.optional and site.word != "get_ptr"
    ) or pointer.owner == "reference_wrapper"
    return pointer.target if is_reference else Pointer(pointer.target, pointer.present)


@method(_POINTERS, "value_or", "get_value_or")
def _value_or(m: Machine, site: CallSite, owner: Argument) -> Value:
    def held() -> Value:
        return conversions.copied(m, places.as_argument(m, places.dereferenced(m, owner.value)))

    return m.branch(
        logic.truth(owner.value), held, lambda: conversions.copied(m, site.arguments[0])
    )


def _replace(m: Machine, owner: Argument, value: Value) -> None:
    assert owner.cell is not None
    m.write(owner.cell, value)
    lifetimes.destroy_replaced(m, owner.cell, owner.value)


@method(_POINTERS, "reset")
def _reset(m: Machine, site: CallSite, owner: Argument) -> Modelled:
    kind = static_types.of(m, owner)
    if owner.cell is None or (site.arguments and (kind is None or kind.name == "optional")):
        return DECLINED
    _replace(
        m,
        owner,
        _taking_over(m, kind, kind.name, site.arguments) if kind and site.arguments else None,
    )
    return None


@method(_POINTERS, "emplace")
def _emplace(m: Machine, site: CallSite, owner: Argument) -> Modelled:
    inner = _inner(m, static_types.of(m, owner))
    if owner.cell is None or inner.name == UNKNOWN:
        return DECLINED
    _replace(m, owner, None)
    m.write(
        owner.cell,
        held := _holding(m, inner, objects.construct(m, inner, site.arguments, needed=True)),
    )
    return places.dereferenced(m, held)


@method(_POINTERS, "release")
def _release(m: Machine, site: CallSite, owner: Argument) -> Modelled:
    if owner.cell is None:
        return DECLINED
    m.write(owner.cell, None)
    if type(pointer := owner.value) is not Pointer:
        return None
    if pointer.ownership:
        m.write(pointer.ownership.count, 0)
    return Pointer(pointer.target, pointer.present)


@method(_POINTERS, "swap")
def _swap(m: Machine, site: CallSite, owner: Argument) -> None:
    std_utility.exchange_places(m, owner, site.arguments[0])
