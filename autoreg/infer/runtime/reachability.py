"""Which tensors a value gives access to."""

from collections.abc import Iterable

from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import (
    Argument,
    Cell,
    Closure,
    Held,
    Instance,
    Pack,
    Pointer,
    Tensor,
    Type,
    Vector,
    is_context,
)
from autoreg.infer.runtime.machine import Machine

_EMPTY = frozenset([Type, bool, int, str, type(None)])  # common, and with nothing inside


def tensors(m: Machine, values: Iterable[Value]) -> list[Tensor]:
    """Every tensor that can be got at through these values."""
    found, seen, pending = [], set(), [*values]
    while pending:
        value = pending.pop()
        if type(value) is Term:
            if value.op == "?":
                pending += value.args[1:]
        elif type(value) is Tensor:
            found.append(value)
        elif type(value) is Pointer:
            pending.append(value.target)
        elif type(value) is Instance and not (value.fields or value.kept or value.pending):
            continue
        elif type(value) not in _EMPTY and id(value) not in seen:
            seen.add(id(value))
            pending += inside(m, value)
    return found


def inside(m: Machine, value: Value) -> Iterable[Value]:
    """The values that a value holds or points at."""
    if type(value) is Cell:
        return (m.read(value),)
    if type(value) is Argument:
        return (value.value,)
    if type(value) is Pointer:
        return (value.target,)
    if isinstance(value, (Vector, Pack)):
        return value.items
    if type(value) is Instance:
        return (*value.fields.values(), *value.kept, *(value.pending[0] if value.pending else ()))
    if type(value) is Closure:
        names = value.scope.names
        return (value.scope.this, *map(value.scope.value, value.code.body.among(names)))
    return ()


def is_own(m: Machine, value: Value, own: int) -> bool:
    """Whether all that can be changed through a value has a serial of `own` or above."""
    pending, seen = [value], set()
    while pending:
        each = pending.pop()
        if type(each) is Term:
            pending += each.args[1:] if each.op == "?" else ()
        elif type(each) is Tensor:
            is_fixed = each.readonly and each.role == "input"
            if (each.cell.serial < own and not is_fixed) or is_followed(m, each):
                return False
        elif type(each) not in _EMPTY and not is_context(each) and id(each) not in seen:
            seen.add(id(each))
            if type(each) is Argument:
                pending.append(each.cell)
            elif type(each) is not Pointer and getattr(each, "serial", -1) < own:
                return False
            pending += inside(m, each)
    return True


def is_followed(m: Machine, tensor: Tensor) -> bool:
    """Whether this run wants to see how a tensor is read, even where it can't be changed."""
    if not m.focus.followed or tensor.role == "copy":
        return False
    content = m.read(tensor.cell)
    if tensor.role == "local" and type(content) is Term:
        return False  # no longer just a view of the input
    held = terms.leaves(content)
    return any(type(each) is Held and each.dtype in m.focus.followed for each in held)
