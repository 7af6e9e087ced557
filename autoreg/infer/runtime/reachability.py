"""What a value gives access to: through pointers, references, captures and fields, at any depth."""

from collections.abc import Iterable, Iterator
from itertools import filterfalse

from autoreg.cxx.mentions import TESTED, Mentions
from autoreg.infer.domain import terms
from autoreg.infer.domain.scopes import METHOD, Scope
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import (
    TENSOR_TYPES,
    Argument,
    Cell,
    Closure,
    Cursor,
    Held,
    Instance,
    Items,
    Pack,
    Pointer,
    Tensor,
    Type,
    Vector,
    is_object,
    is_scalar,
)
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import HARMLESS_USES

Changeable = Cell | Tensor

_MEASURES = ("size", "empty")
_RESIZES = ("clear", "resize")
_EMPTY = frozenset([Type, bool, int, float, str, type(None)])  # common, and with nothing inside


def tensors(m: Machine, values: Iterable[Value]) -> list[Tensor]:
    """Every tensor that can be got at through these values, if only to be read."""
    return [each for each in _walk(m, values, True, False) if type(each) is Tensor]


def changeable(
    m: Machine, values: Iterable[Value], despite_const: bool = False
) -> list[Changeable]:
    """The variables, fields, containers and tensors that can be changed through these values."""
    return [
        each
        for each in _walk(m, values, despite_const, True)
        if type(each) is not Tensor or not each.readonly or (despite_const and each.role != "input")
    ]


def is_any_changeable(m: Machine, value: Value) -> bool:
    found = _walk(m, [value], False, True)
    return any(type(each) is not Tensor or not each.readonly for each in found)


def _walk(
    m: Machine, values: Iterable[Value], despite_const: bool, writes_only: bool
) -> Iterator[Changeable]:
    seen: dict[int, object] = {}
    reached: set[Value] = set()  # reaches overlap widely
    pending = [*values]
    while pending:
        value = pending.pop()
        if type(value) is Term:
            if value.op == "?":
                pending += value.args[1:]
            elif value.op == "opaque" and (reach := value.args[2]) and id(reach) not in seen:
                seen[id(reach)] = reach
                pending += filterfalse(reached.__contains__, reach.values)
                reached.update(reach.values)
        elif type(value) is Pointer:
            pending.append(value.target)
        elif type(value) not in _EMPTY and id(value) not in seen:
            seen[id(value)] = value
            if type(value) is Tensor:
                if value.cell.via is None or not writes_only:
                    yield value
            elif type(value) is Closure and writes_only:
                pending += touched_by(m, value.code.body, value.scope)
            elif type(value) is not Cell:
                pending += inside(m, value)
            elif value.const and not (despite_const and value.via):
                content = m.read(value)
                pending.append(m.read(content.cell) if type(content) is Vector else content)
            elif value.via is not None:
                pending += [value.via] if isinstance(value.via, Cell) else value.via.behind
            else:
                pending.append(content := m.read(value))
                if not is_object(content):
                    yield value


def inside(m: Machine, value: Value) -> Iterable[Value]:
    """The values and places that a value holds or points at."""
    if type(value) is Instance:
        return (*value.fields.values(), value.rest) if value.fields or value.rest else ()
    if type(value) is Cell:
        return (m.read(value),)
    if type(value) is Vector:
        return (value.cell,)
    if type(value) is Items:
        return value.values
    if type(value) is Argument:
        return (value.cell or value.value,)
    if type(value) is Pointer:
        return (value.target,)
    if type(value) is Cursor:
        return (value.vector,)
    if type(value) is Pack:
        return value.items
    if type(value) is Closure:
        names = value.scope.names
        return (value.scope.this, *map(value.scope.value, value.code.body.among(names)))
    return ()


def touched_by(m: Machine, code: Mentions, scope: Scope) -> Iterator[Value]:
    """The variables that code names, but for those that it plainly only reads."""
    for word in code.among(scope.names):
        bound = scope.names[word]
        if bound is METHOD:
            yield scope.this
        elif type(bound) is not Cell:
            yield scope.value(word)
        elif is_scalar(value := m.read(bound)):
            if word in code.touched:
                yield bound
        elif not is_only_read(code, word, value):
            yield bound


def is_only_read(code: Mentions, word: str, value: Value) -> bool:
    """Whether a variable leads to nothing but tensors, and only harmless methods are called."""
    target = value.target if type(value) is Pointer else value
    if type(target) is Tensor:
        return all(
            use == TESTED or use.removeprefix("[") in HARMLESS_USES for use in code.uses(word)
        )
    kind = target.element if type(target) is Vector else None
    while kind and kind.name == "vector" and kind.arguments and type(kind.arguments[0]) is Type:
        kind = kind.arguments[0]
    return (
        kind is not None
        and kind.name in TENSOR_TYPES
        and all(
            use in _MEASURES
            or (use[0] == "[" and use[1:] in HARMLESS_USES and use[1:].rstrip(";") not in _RESIZES)
            for use in code.uses(word)
        )
    )


def is_followed(m: Machine, tensor: Tensor) -> bool:
    """Whether this run wants to see how a tensor is read, even where it can't be changed."""
    if not m.focus.followed or tensor.role == "copy":
        return False
    content = m.read(tensor.cell)
    if tensor.role == "local" and type(content) is Term:
        return False  # no longer just a view of the input
    held = terms.leaves(content)
    return any(type(each) is Held and each.dtype in m.focus.followed for each in held)
