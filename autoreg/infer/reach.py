"""Which tensors a value gives access to."""

from collections.abc import Iterable

from autoreg.infer import terms
from autoreg.infer.machine import Machine
from autoreg.infer.terms import Term, Value
from autoreg.infer.values import (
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
)

_EMPTY = frozenset([Type, bool, int, str, type(None)])  # common, and with nothing inside


def tensors(m: Machine, values: Iterable[Value]) -> list[Tensor]:
    """Every tensor that can be got at through these values."""
    found, seen, pending = [], set(), list(values)
    while pending:
        value = pending.pop()
        if isinstance(value, Term):
            if value.op == "?":
                pending += value.args[1:]
        elif isinstance(value, Tensor):
            found.append(value)
        elif isinstance(value, Pointer):
            pending.append(value.target)
        elif isinstance(value, Argument):
            pending.append(value.value)
        elif type(value) not in _EMPTY and id(value) not in seen:
            seen.add(id(value))
            pending += inside(m, value)
    return found


def inside(m: Machine, value: Value) -> Iterable[Value]:
    """The values that a value holds or points at."""
    if isinstance(value, Cell):
        return (m.read(value),)
    if isinstance(value, Pointer | Argument):
        return (value.target if isinstance(value, Pointer) else value.value,)
    if isinstance(value, Vector | Pack):
        return value.items
    if isinstance(value, Instance):
        return (*value.fields.values(), *value.kept, *(value.pending[0] if value.pending else ()))
    if isinstance(value, Closure):
        names = value.scope.names
        return (value.scope.this, *(names[word] for word in names.keys() & value.code.body.words))
    return ()


def is_followed(m: Machine, tensor: Tensor) -> bool:
    """Whether this run wants to see how a tensor is read, even where it can't be changed."""
    if not m.wanted or tensor.role == "copy":
        return False
    content = m.read(tensor.cell)
    if tensor.role == "local" and isinstance(content, Term):
        return False  # no longer just a view of the input
    contents = terms.leaves(content)
    return any(
        isinstance(each, Held)
        and isinstance(each.dtype, Term)
        and each.dtype.op == "input"
        and ("input", each.dtype.args[0]) in m.wanted
        for each in contents
    )
