"""Places: what can be assigned to, referred to and pointed at. Each is a Cell, or is an object."""

from functools import partial

from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.choices import merge
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import (
    Argument,
    Cell,
    Closure,
    Cursor,
    Functions,
    Instance,
    Pointer,
    Proxy,
    Vector,
    is_object,
)
from autoreg.infer.runtime import forgetting, vectors
from autoreg.infer.runtime.machine import Machine


def loaded(m: Machine, value: Value) -> Value:
    """What a place holds. Any other value is itself."""
    if type(value) is Cell:
        return m.read(value)
    if type(value) is Term and value.op == "?":
        return logic.mapped(value, partial(loaded, m))
    return value


def joined(m: Machine, value: Value) -> Value:
    """One Cell for a choice among places, as `(flag ? a : b)` is. Any other value is itself."""
    if type(value) is not Term or value.op != "?":
        return value
    if not any(type(each) is Cell for each in terms.leaves(value)):
        return value

    def assign(new: Value) -> None:
        def to(place: Value) -> None:
            if type(place) is Cell:
                m.write(place, m.state.narrow(new))
            else:
                forgetting.store_out_of_sight(m, place, new)

        m.each(value, to)

    cell = Cell(None, via=Proxy(lambda: loaded(m, m.state.narrow(value)), assign, (value,)))
    cell.declared = next(
        (each.declared for each in terms.leaves(value) if type(each) is Cell), None
    )
    return cell


def of(argument: Argument) -> Value:
    """An argument as a place, if it is one."""
    return argument.cell or argument.value


def as_argument(m: Machine, place: Value) -> Argument:
    place = joined(m, place)
    return Argument(m.read(place), place) if type(place) is Cell else Argument(place)


def unknown(m: Machine, value: Value) -> Proxy:
    """Somewhere among what an unknown value leads to, or else outside all functions."""
    return Proxy(
        lambda: terms.derived(value), partial(forgetting.store_out_of_sight, m, value), (value,)
    )


def not_null(pointer: Value) -> Value:
    """A pointer that is followed isn't null."""
    if type(pointer) is not Term or pointer.op != "?":
        return pointer
    then, otherwise = map(not_null, terms.arms(pointer))
    if then is None or otherwise is None:
        return otherwise if then is None else then
    is_same = then is pointer.args[1] and otherwise is pointer.args[2]
    return pointer if is_same else merge(pointer.args[0], then, otherwise)


def dereferenced(m: Machine, value: Value) -> Value:
    """The place that a pointer, an iterator or an optional stands for."""
    if type(value) is Pointer:
        return value.target
    if type(value) is Cursor:
        return vectors.item(m, value.vector, value.index)
    if type(value) is Vector:
        return vectors.item(m, value, 0)
    if type(value) is Term and value.op == "?":
        return joined(m, logic.mapped(not_null(value), partial(dereferenced, m)))
    if type(value) is Term and value.op == "attr":  # an optional attribute
        return value
    is_itself = value is None or isinstance(value, (Instance, Closure, Functions))
    return value if is_itself else terms.derived(value)


def address(operand: Argument) -> Value:
    value, cell = operand[:2]
    if is_object(value):
        return logic.mapped(value, Pointer)
    if cell and type(cell.referent.initial) is Cursor and cell.referent.via:
        return cell.referent.initial  # an item, from which the pointer can move on
    return Pointer(cell) if cell else value
