"""Giving up what code that isn't run may have changed."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from autoreg.cxx import syntax
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import NO_DEPS, Deps, Reach, Term, Value
from autoreg.infer.domain.values import (
    PLAIN_TYPES,
    Cell,
    Held,
    Items,
    Proxy,
    Tensor,
    is_followed_native,
    is_scalar,
)
from autoreg.infer.runtime import reachability
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.reachability import Changeable
from autoreg.infer.runtime.signals import GiveUp
from autoreg.model.places import Evidence


def forget(
    m: Machine,
    values: Sequence[Value],
    why: Evidence,
    deps: Deps = NO_DEPS,
    tensor_deps: Deps | None = None,
) -> Term:
    """Make unknown all that can be changed through `values`. The result may lead to any of it."""
    check_natives(m, values, why)
    return terms.opaque(
        deps, None, forget_each(m, reachability.changeable(m, values), why, deps, tensor_deps)
    )


def forget_each(
    m: Machine,
    found: Sequence[Changeable],
    why: Evidence,
    deps: Deps,
    tensor_deps: Deps | None = None,
    named: Container[Value] = (),
) -> Reach | None:
    """Whatever isn't a plain number may from now on lead to any of the others but the `named`."""
    kept = [each for each in found if each not in named] if named else found
    reach = Reach(kept) if kept else None
    for each in found:
        is_tensor = isinstance(each, Tensor) and tensor_deps is not None
        is_auto = (
            isinstance(each, Cell)
            and each in named
            and each.declared
            and each.declared[0].word == "auto"
        )
        own_deps = (tensor_deps or NO_DEPS) if is_tensor else deps
        forget_one(m, each, why, own_deps, None if is_auto else reach)
    return reach


def forget_one(
    m: Machine, each: Changeable, why: Evidence, deps: Deps, reach: Reach | None
) -> None:
    if isinstance(each, Cell):
        m.write(each, unknown_content(m, each, deps, reach))
    else:
        for part in (each, *each.parts.values()):
            old = m.read(part.cell)
            if type(old) is Held and type(first := old.dtype) is Term and first.op == "lost":
                if not deps <= first.deps:  # the evidence stays with what lost track first
                    m.write(part.cell, replace(old, dtype=first._replace(deps=first.deps | deps)))
            else:
                m.write(part.cell, _lost(m, why, deps))


def unknown_content(m: Machine, cell: Cell, deps: Deps, reach: Reach | None) -> Value:
    """What a cell holds after a write that wasn't seen."""
    old = m.read(cell)
    if type(old) is Term:
        deps = old.deps if deps <= old.deps else deps | old.deps
        if old.op == "opaque":
            if known := old.args[2]:
                reach = terms.united(known, reach) if reach else known
            return terms.opaque(
                deps, old.args[1], reach if reach and _may_lead_on(cell, old) else None
            )
    first = terms.leaves(old)[0]
    if type(first) is Items:
        return Items((terms.opaque(deps, None, reach),), exact=False)
    return terms.opaque(deps, None, reach if _may_lead_on(cell, first) else None)


@lru_cache(maxsize=20_000)
def holds_only_numbers(kind: syntax.TypeName) -> bool:
    """`int`, `DDim` or `std::vector<int64_t>`."""
    last = kind.base.parts[-1] if isinstance(kind.base, syntax.Name) else None
    first = (
        next(iter(last.arguments or ()), None)
        if last and kind.word in ("vector", "array")
        else None
    )
    is_plain = (
        holds_only_numbers(first)
        if isinstance(first, syntax.TypeName)
        else kind.word in PLAIN_TYPES
    )
    return is_plain and not kind.pointers


def _may_lead_on(cell: Cell, value: Value) -> bool:
    kind = cell.declared[0] if cell.declared else None
    if kind and holds_only_numbers(kind):
        return False
    if type(value) is Term and value.op == "opaque":
        return not (value.args[1] and value.args[1].dtype)
    return type(value) not in (Term, bool, int, float, str)


def _lost(m: Machine, why: Evidence, deps: Deps) -> Held:
    return Held(terms.lost(why, deps), True, why, m.frame.trail)


def check_natives(m: Machine, values: Iterable[Value], why: Evidence) -> None:
    if m.focus.unrolls and any(
        is_followed_native(m.read(v) if type(v) is Cell else v) for v in values
    ):
        raise GiveUp(why)


def abandon(m: Machine, values: Sequence[Value], why: Evidence, deps: Deps = NO_DEPS) -> None:
    """Forget for good: code out of sight may change these at any later time."""
    check_natives(m, values, why)
    for each in reachability.changeable(m, values):
        abandon_one(m, each, why, deps)


def abandon_one(m: Machine, each: Changeable, why: Evidence, deps: Deps) -> None:
    if isinstance(each, Tensor):
        for part in (each, *each.parts.values()):
            if part.cell.via is None:
                part.cell.via = Proxy(partial(_itself, _lost(m, why, deps)), _itself, ())
        return
    content = unknown_content(m, each, deps, None)
    unknown = terms.opaque(terms.deps_of([content]) | deps)
    if type(content) is Term:
        get = partial(terms.opaque, content.deps, content.args[1])
        each.via = Proxy(get, partial(store_out_of_sight, m, unknown), ())
    else:
        each.via = Proxy(partial(_itself, content), partial(store_out_of_sight, m, unknown), ())


def _itself(value: Value) -> Value:
    return value


def is_abandoned(cell: Cell) -> bool:
    return type(via := cell.referent.via) is Proxy and not via.behind


def is_left_to_vendor(m: Machine, deps: Deps) -> bool:
    """In a plugin, code that is out of sight for good is taken to be the vendor's."""
    return m.world.trusts_vendors(m.scope.unit) and not m.focus.unfollowed(deps)


def with_caveat(caveat: Evidence, content: Value) -> Held:
    """A tensor's content names the first assumption that it rests on."""
    assert type(content) is Held
    return content if content.caveat else replace(content, caveat=caveat)


def trust_to_fill(
    m: Machine, values: Sequence[Value], taker: str, why: Evidence, deps: Deps
) -> None:
    """A vendor's code is taken to fill the tensors that have storage, and not to retype them."""
    caveat = m.evidence(f"assumed that {taker}, whose source isn't here, keeps the dtype")

    def keep(each: Value) -> Value:
        assert isinstance(each, Held)
        if each.written:
            return with_caveat(caveat, each)
        return _lost(m, why, NO_DEPS)

    for each in reachability.changeable(m, values):
        if type(each) is Tensor:
            m.write(each.cell, logic.mapped(m.read(each.cell), keep))
        elif isinstance(each, Cell) and not reachability.tensors(m, [each]):
            m.write(each, unknown_content(m, each, deps, None))


def store_out_of_sight(m: Machine, place: Value, value: Value) -> None:
    """Assign to a place that is known only by what it may be a part of."""
    if is_scalar(place) and is_scalar(value):
        return
    why, deps = m.evidence("stored where it can't be followed"), terms.deps_of((place, value))
    if terms.reach_of(place):
        forget(m, [place], m.evidence("may be changed through an unknown pointer"), deps)
    if type(value) is Tensor:  # a copy is stored
        return
    if is_left_to_vendor(m, deps):
        trust_to_fill(m, [value], "the code that takes it from here", why, deps)
    else:
        abandon(m, [value], why, terms.deps_of([place]))
