"""Variants, and `std::get`. A variant holds a Cell that is declared as its alternative."""

from collections.abc import Callable
from functools import partial

from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Predicate, Reach, Term, Value
from autoreg.infer.domain.values import Argument, Cell, Instance, Pack, Pointer, Type
from autoreg.infer.evaluate import conversions, exceptions, objects
from autoreg.infer.models import std_functional, std_tuple
from autoreg.infer.resolve import names, static_types, type_algebra
from autoreg.infer.runtime import places
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import DECLINED, Modelled, constructor, method, standard


def _alternatives(m: Machine, kind: Type) -> list[Type]:
    return [names.as_type(m, each) for each in kind.arguments or ()]


def _holding(m: Machine, kind: Type, given: Argument | None) -> Value:
    """Only an alternative of exactly the argument's type is known to be the one that is chosen."""
    listed = _alternatives(m, kind)
    if given is None:
        return _held(m, 0, listed[0], objects.construct(m, listed[0], []))
    actual = static_types.of(m, given)

    def from_position(at: int) -> Value:
        if actual is None or at == len(listed):
            return terms.opaque(terms.deps_of([given.value]), None, Reach([given.value]))
        is_it = logic.same_type(type_algebra.decayed(actual), listed[at])
        return m.branch(
            is_it,
            lambda: _held(m, at, listed[at], conversions.to_type(m, listed[at], given)),
            lambda: from_position(at + 1),
        )

    return from_position(0)


def _held(m: Machine, index: int, kind: Type, value: Value) -> Value:
    return Pack((index, Cell(value, m.scope.declaring(kind))))


def _with_alternative(
    m: Machine, whole: Value, action: Callable[[int, Cell], Value], otherwise: Callable[[], Value]
) -> Value:
    def of_content(each: Value) -> Value:
        if type(each) is not Pack:
            return otherwise()
        index, cell = each.items
        assert isinstance(index, int) and type(cell) is Cell
        return action(index, cell)

    assert type(whole) is Instance
    return m.each(m.read(whole.fields["held"]), of_content)


def _is_variant(value: Value) -> bool:
    return type(value) is Instance and value.type.name == "variant" and not value.type.declarations


@constructor("variant")
def _construct(m: Machine, kind: Type, arguments: list[Argument], braced: bool) -> Modelled:
    if (
        len(arguments) > 1
        or not kind.arguments
        or any(terms.is_op(each.value, "attr") and not each.node for each in arguments)
    ):
        return DECLINED
    if arguments and _is_variant(arguments[0].value):
        return DECLINED
    return Instance(
        kind, {"held": Cell(_holding(m, kind, next(iter(arguments), None)))}, temporary=True
    )


@method(["variant"], "operator=")
def _assign(m: Machine, site: CallSite, owner: Argument) -> Modelled:
    whole, source = owner.value, site.values[0]
    assert type(whole) is Instance
    if _is_variant(source):
        assert type(source) is Instance
        m.write(
            whole.fields["held"],
            conversions.copied(m, places.as_argument(m, source.fields["held"])),
        )
    else:
        m.write(whole.fields["held"], _holding(m, whole.type, site.arguments[0]))
    return whole


@method(["variant"], "index")
def _index(m: Machine, site: CallSite, owner: Argument) -> Value:
    return _with_alternative(m, owner.value, lambda index, _: index, terms.opaque)


def _is_named(m: Machine, site: CallSite, whole: Instance, index: int) -> Predicate:
    """Whether the call's template argument names this alternative."""
    named = names.template_argument(m, (site.part.arguments or (None,))[0])
    return logic.equal(named, _alternatives(m, whole.type)[index] if type(named) is Type else index)


def _unknown(m: Machine, site: CallSite) -> Value:
    return terms.opaque(terms.deps_of(site.values), None, Reach(site.values))


@standard("get")
def _get(m: Machine, site: CallSite) -> Modelled:
    if len(site.values) != 1 or not site.part.arguments:
        return DECLINED

    def get(whole: Value) -> Value:
        if not _is_variant(whole):
            found = std_tuple.part(m, site, whole)
            return (
                (terms.derived(whole) if type(whole) is Term else _unknown(m, site))
                if found is DECLINED
                else found
            )
        assert type(whole) is Instance

        def checked(index: int, cell: Cell) -> Value:
            exceptions.require(m, _is_named(m, site, whole, index))
            return cell

        return _with_alternative(m, whole, checked, partial(_unknown, m, site))

    return m.each(site.values[0], get)


@standard("holds_alternative", "get_if")
def _holds(m: Machine, site: CallSite) -> Modelled:
    whole = site.values[0].target if type(site.values[0]) is Pointer else site.values[0]
    if not _is_variant(whole):
        return DECLINED
    assert type(whole) is Instance

    def test(index: int, cell: Cell) -> Value:
        holds = _is_named(m, site, whole, index)
        if site.word == "holds_alternative":
            return holds
        return m.branch(holds, lambda: places.address(places.as_argument(m, cell)), lambda: None)

    return _with_alternative(m, whole, test, partial(_unknown, m, site))


@standard("visit")
def _visit(m: Machine, site: CallSite) -> Modelled:
    if len(site.values) != 2:
        return DECLINED

    def visit_any() -> Value:
        held = terms.opaque(terms.deps_of(site.values[1:]), None, Reach(site.values[1:]))
        return std_functional.invoke(m, site, site.arguments[0], [Argument(held)])

    def visit(_: int, cell: Cell) -> Value:
        return std_functional.invoke(m, site, site.arguments[0], [places.as_argument(m, cell)])

    def visit_whole(whole: Value) -> Value:
        return _with_alternative(m, whole, visit, visit_any) if _is_variant(whole) else visit_any()

    return m.each(site.values[1], visit_whole)
