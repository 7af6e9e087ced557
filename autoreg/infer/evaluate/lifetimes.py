"""The ends of objects: destructors, at the end of a statement or a block and on every jump.

An object whose end isn't seen has all that it leads to forgotten when the run ends.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import NoReturn

from autoreg.cxx.outline import Declaration
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.scopes import Scope
from autoreg.infer.domain.terms import NO_DEPS, Deps, Reach, Term, Value
from autoreg.infer.domain.values import (
    ARRAY,
    PLAIN_TYPES,
    TENSOR_TYPES,
    Argument,
    Cell,
    Functions,
    Instance,
    Items,
    Ownership,
    Pointer,
    Tensor,
    Type,
    Vector,
    is_scalar,
)
from autoreg.infer.evaluate import calls, constructors
from autoreg.infer.resolve import classes, static_types
from autoreg.infer.runtime import forgetting, places, reachability, vectors
from autoreg.infer.runtime.call_sites import implicit_site
from autoreg.infer.runtime.frames import Frame
from autoreg.infer.runtime.machine import Machine
from autoreg.model.places import Evidence


def begin(m: Machine, instance: Instance) -> None:
    """An object has been built."""
    if any(_destructors(m, scope) for scope in constructors.lineage(m, instance.type)):
        m.gave_life(instance)
    elif not any(
        _is_mortal(m, m.read(each))
        for each in instance.fields.values()
        if m.mortals and not each.via
    ):
        return
    instance.alive = instance.alive or Cell(False, serial=-1)
    m.write(instance.alive, True)
    m.frame.temporaries.append(instance)


def _is_mortal(m: Machine, value: Value) -> bool:
    if type(value) is Vector:
        return any(_is_mortal(m, each) for each in vectors.all_items(m, value))
    if type(value) is Pointer:
        return value.ownership is not None or (value.optional and _is_mortal(m, value.target))
    if terms.is_op(value, "?"):
        return any(_is_mortal(m, each) for each in terms.leaves(value))
    return type(value) is Instance and (
        value.alive is not None
        or any(_is_mortal(m, m.read(each)) for each in value.fields.values() if not each.via)
    )


def _destructors(m: Machine, scope: Scope) -> list[Declaration]:
    """The class's own, unless it does nothing."""
    found = classes.own_members(m, scope, f"~{scope.owner.name}") if scope.owner else []
    empty = (
        each for each in found if not each.buffer.text[each.body : each.end].strip("{}; \r\n\t")
    )
    return (
        []
        if any(each.body >= 0 for each in empty)
        or any(constructors.is_defaulted(m, each) for each in found)
        else found
    )


def adopted(value: Value) -> Value:
    """A temporary becomes a variable, a field or an item."""
    for each in terms.leaves(value):
        if type(each) is Instance:
            each.temporary = False
    return value


def own(m: Machine, variable: Cell) -> None:
    """The variable ends with its block."""
    assert variable.declared is not None
    kind, value = variable.declared[0], variable.initial
    if kind.reference:
        if type(value) is not Instance or not value.temporary:
            return
        adopted(value)
    if (
        (not kind.pointers or type(value) is Vector)
        and not forgetting.holds_only_numbers(kind)
        and type(value) is not Tensor
    ):
        m.frame.owned.append(variable)


def scoped(m: Machine, action: Callable[[], Value]) -> Value:
    """Run a block, and then end its variables."""
    owned = m.frame.owned
    depth = len(owned)
    try:
        result = action()
        if len(owned) > depth:
            unwind(m, m.frame, depth)
        return result
    finally:
        del owned[depth:]


def unwind(m: Machine, frame: Frame, depth: int, spared: Cell | None = None) -> None:
    for variable in reversed(frame.owned[depth:]):
        if variable is spared or is_scalar(value := m.read(variable)):
            continue
        if type(value) is Instance and not value.is_built:
            acts = len(reachability.changeable(m, [value])) > 1 and _may_act_at_its_end(
                m, value.type
            )
        else:
            acts = not terms.is_op(value, "opaque") or _may_act_at_its_end(
                m, static_types.of(m, Argument(value, variable))
            )
        if acts:
            destroy(m, value, variable.serial)


def _may_act_at_its_end(m: Machine, kind: Type | None) -> bool:
    """False for a number, a pointer, and a class whose source shows that it has nothing to end."""
    if kind is None or not kind.declarations:
        return kind is None or not (kind.dtype or kind.pointers or kind.name in PLAIN_TYPES)

    def check() -> bool:
        scopes = constructors.lineage(m, kind)
        fields = (each.type for scope in scopes for each in constructors.own_fields(m, scope))
        return any(_destructors(m, each) for each in scopes) or not all(
            each.pointers
            or each.reference
            or each.word in TENSOR_TYPES
            or forgetting.holds_only_numbers(each)
            for each in fields
        )

    return m.by_cases(check) is not False


def leave(m: Machine, keyword: str, value: Value = None, spared: Cell | None = None) -> NoReturn:
    """Jump, ending the variables of the blocks that are left."""
    end_temporaries(m)
    unwind(m, m.frame, m.frame.exits[keyword].depth, spared)
    for each in terms.leaves(value):
        if type(each) is Instance and keyword == "return" and not each.type.is_context:
            each.temporary = True
            m.frames[-2].temporaries += [each] if each.alive else []
    m.leave(keyword, value)


def end_temporaries(m: Machine) -> None:
    temporaries = m.frame.temporaries
    while temporaries:
        if (each := temporaries.pop()).temporary:
            destroy(m, each)


def destroy_replaced(m: Machine, variable: Cell, old: Value) -> None:
    """Assigning to a smart pointer or an optional ends what it held."""
    if m.mortals and _is_mortal(m, old):
        destroy(m, old, variable.serial)


def destroy(m: Machine, value: Value, serial: int = 0) -> None:
    """An unknown object may change whatever it leads to that is older than `serial`."""
    if type(value) is Instance and not value.is_built and value.rest:
        _forget_older(
            m, value, min(serial or value.serial, value.serial), terms.deps_of([m.read(value.rest)])
        )
    elif type(value) is Term and value.op == "opaque":
        _forget_older(m, value, serial, value.deps)
    elif terms.is_op(value, "?"):
        if any(
            _is_mortal(m, each) or (type(each) in (Term, Instance) and not is_scalar(each))
            for each in terms.leaves(value)
        ):
            m.each(value, lambda each: destroy(m, each, serial))
    elif not m.mortals:
        return
    elif type(value) is Instance and value.alive:
        m.branch(
            logic.truth(m.read(value.alive)), partial(_run_destructors, m, value), lambda: None
        )
    elif type(value) is Instance:
        _destroy_fields(m, value.fields.values())
    elif type(value) is Pointer and value.ownership:
        _release(m, value, value.ownership)
    elif type(value) is Pointer and value.optional:
        destroy(m, places.loaded(m, value.target))
    elif type(value) is Vector and _is_mortal(m, value):
        vectors.with_items(m, value, lambda items: _destroy_items(m, value, items))


def _destroy_items(m: Machine, vector: Vector, items: Items) -> None:
    if items.exact:
        for each in reversed(items.values) if vector.kind in (ARRAY, "array") else items.values:
            destroy(m, each)


def _destroy_fields(m: Machine, fields: Iterable[Cell]) -> None:
    for cell in reversed(list(fields)):
        if not cell.via and _is_mortal(m, value := m.read(cell)):
            destroy(m, value)


def _forget_older(m: Machine, value: Value, serial: int, deps: Deps) -> None:
    found = reachability.changeable(m, [value])
    older = [
        each for each in found if (each.cell if isinstance(each, Tensor) else each).serial < serial
    ]
    if older and not forgetting.is_left_to_vendor(m, deps):
        why = m.evidence("may be changed by the destructor of an object that it was given to")
        forgetting.forget_each(m, older, why, deps, m.focus.unfollowed(deps))


def _run_destructors(m: Machine, instance: Instance) -> None:
    assert instance.alive is not None
    m.write(instance.alive, False)
    place = m.place
    for scope in constructors.lineage(m, instance.type):
        assert scope.owner is not None
        if found := _destructors(m, scope):
            with constructors.acting_as(instance, scope.owner):
                calls.call_functions(
                    m, implicit_site(m, found[0].name, []), Functions(found, scope), instance
                )
            m.move_to(place)
        own_names = (each.name for each in constructors.own_fields(m, scope))
        _destroy_fields(
            m, [constructors.field_of(instance, scope.owner.name, name) for name in own_names]
        )


def owning(m: Machine, pointer: Value, owner: str, deleter: Value = None) -> Value:
    """A smart pointer that takes over a raw one."""

    def take_over(each: Value) -> Value:
        if type(each) is not Pointer:
            return (
                each
                if deleter is None
                else terms.opaque(terms.deps_of([each]), None, Reach([each, deleter]))
            )
        if deleter is None and not _is_mortal(m, each.target):
            return replace(each, owner=owner, ownership=None)
        made = replace(each, owner=owner, ownership=Ownership(Cell(0, serial=-1), deleter))
        assert made.ownership is not None
        m.write(made.ownership.count, 1)
        if deleter is not None:
            m.gave_life(
                Instance(
                    Type(owner),
                    {"target": Cell(each), "deleter": Cell(deleter)},
                    alive=made.ownership.count,
                )
            )
        return made

    return m.each(pointer, take_over)


def share(m: Machine, pointer: Pointer, source: Cell, moves: bool) -> None:
    """A smart pointer is copied, or moved, from a variable."""
    if moves:
        m.write(source, None)
    elif pointer.ownership:
        m.write(pointer.ownership.count, logic.binary("+", m.read(pointer.ownership.count), 1))


def _release(m: Machine, pointer: Pointer, ownership: Ownership) -> None:
    def end() -> None:
        if ownership.deleter is None:
            destroy(m, pointer.target)
        else:
            site = implicit_site(
                m, "operator()", [Argument(Pointer(pointer.target, pointer.present))]
            )
            calls.call_value(m, site, ownership.deleter)

    m.write(ownership.count, count := logic.binary("-", m.read(ownership.count), 1))
    m.branch(logic.equal(count, 0), end, lambda: None)


def forget_survivors(m: Machine) -> None:
    why = m.evidence("may be changed by a destructor, at a time that can't be told")
    for each in m.mortals:
        if each.alive:
            m.branch(
                logic.truth(m.read(each.alive)), partial(_forget_all, m, each, why), lambda: None
            )


def _forget_all(m: Machine, instance: Instance, why: Evidence) -> None:
    if not forgetting.is_left_to_vendor(m, NO_DEPS):
        forgetting.forget(m, [instance], why)
