"""What a value shows of its type, where declarations don't. A number shows nothing."""

from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import (
    UNKNOWN,
    Cell,
    Closure,
    Functions,
    Instance,
    Pointer,
    Tensor,
    Type,
    Vector,
)
from autoreg.infer.resolve import basic_types
from autoreg.infer.resolve.type_algebra import qualified, referring
from autoreg.infer.runtime.machine import Machine


def completed(m: Machine, written: Type | None, value: Value) -> Type | None:
    """The `written` type, unless that is a mere name and the value shows more."""
    if written is not None and basic_types.is_resolved(written):
        return written
    shown = _of(m, value)
    if shown is None:
        return written if written and written.name != UNKNOWN else None
    return referring(shown, written.reference) if written else shown


def _of(m: Machine, value: Value) -> Type | None:
    value = next((leaf for leaf in terms.leaves(value) if leaf is not None), None)
    if type(value) is Tensor:
        return Type(value.kind, const=value.readonly)
    if type(value) is Instance:
        return qualified(value.type, False)
    if isinstance(value, (Closure, Functions)):
        return basic_types.CALLABLE
    if type(value) is Vector:
        return value.element and Type("vector", (value.element,))
    if type(value) is Pointer:
        found = _of(m, m.read(value.target) if type(value.target) is Cell else value.target)
        if found and value.optional:
            return Type("optional", (qualified(found, False),))
        return found and found.pointer()
    if type(value) is not Term:
        return None
    if value.op == "opaque" and type(kind := value.args[1]) is Type:
        return None if kind.dtype or kind.name == UNKNOWN else referring(kind, 0)
    return Type("DataType") if logic.is_dtype(value) else None
