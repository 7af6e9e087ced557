"""What is at stake for a variable in a statement that names it, or in a call that is given it."""

from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache

from autoreg.cxx.files import SourceFile
from autoreg.cxx.syntax import Statement
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.scopes import METHOD, Binding
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import (
    TENSOR_TYPES,
    Argument,
    Cell,
    Functions,
    Held,
    Instance,
    Pack,
    Pointer,
    Tensor,
    Vector,
    is_scalar,
)
from autoreg.infer.runtime import forgetting, places, reachability
from autoreg.infer.runtime.focus import variable_mark
from autoreg.infer.runtime.machine import Machine

_TYPED_READS = frozenset(["data", "From", "Flatten", "Reshape", "dtype"])
_DECISIVE_TYPES = TENSOR_TYPES | {"DataType", "Type", "bool", "optional"}


class Stake(Enum):
    NONE = auto()
    FORGET = auto()  # the statement may be skipped, if all that the variable leads to is forgotten
    RUN = auto()


def may_write(m: Machine, tensor: Tensor, file: str) -> bool:
    """Const protects an input. It protects a local tensor in a file that has no `const_cast`."""
    return (
        not tensor.readonly
        or tensor.role == "output"
        or (tensor.role == "local" and casts_const_away(m, file))
    )


def casts_const_away(m: Machine, file: str) -> bool:
    return file in m.program.files and _has_const_cast(m.program.files[file])


@lru_cache(maxsize=1024)
def _has_const_cast(file: SourceFile) -> bool:
    return b"const_cast" in file.data


def reaches_tracked(m: Machine, values: Iterable[Value], file: str) -> bool:
    """Whether code in `file` that is given these may change or read a tensor that matters."""
    return any(
        (m.tracks(each) and may_write(m, each, file)) or reachability.is_followed(m, each)
        for each in reachability.tensors(m, values)
    )


def is_known_object(m: Machine, this: Value) -> bool:
    """Whether a closer look would lose something if a method of it were taken to change it."""
    return m.focus.thorough and type(this) is Instance and this.is_built and bool(this.fields)


def is_known_variable(argument: Argument) -> bool:
    """Whether something would be lost if a callee were taken to assign to it."""
    value, cell = argument[:2]
    return (
        cell is not None
        and not cell.const
        and is_scalar(value)
        and not terms.is_op(value, "opaque")
    )


def stake(m: Machine, statement: Statement, word: str, bound: Binding) -> Stake:
    if type(bound) is not Cell:
        if bound is METHOD:
            return _of_object(m, statement, m.scope.this)
        if type(bound) is Pack:
            return _of_object(m, statement, bound)
        return Stake.RUN if type(bound) is Functions else Stake.NONE
    if bound.via and forgetting.is_abandoned(bound):
        return Stake.NONE
    value = m.read(bound)
    if m.tracer and m.tracer.follows_any(m, [value]):
        return Stake.RUN
    if is_scalar(value):
        if (bound.const and "const_cast" not in statement.words) or word not in statement.touched:
            return Stake.NONE
        return Stake.RUN if _is_worth_keeping(m, word, bound, value) else Stake.FORGET
    target = value.target if type(value) is Pointer else value
    if type(target) is Functions:
        return Stake.RUN  # what is handed a function may keep it, and call it later
    if type(target) is Tensor:
        return _of_tensor(m, statement, word, bound, value, target)
    if type(target) is Instance and target.type.is_context:
        return Stake.NONE
    if type(target) is Vector and reachability.is_only_read(statement, word, value):
        return _of_items_read(m, statement, word, value)
    return _of_object(m, statement, bound)


def _is_worth_keeping(m: Machine, word: str, variable: Cell, value: Value) -> bool:
    """A first run keeps only dtypes. A closer look keeps all that is known, and what it wants."""
    if variable.referent.via or value is None:
        return True
    kind = variable.declared[0].word if variable.declared else ""
    if not m.focus.thorough:
        return kind == "DataType" or logic.is_dtype(value)
    return (
        not terms.is_op(value, "opaque")
        or kind in _DECISIVE_TYPES
        or variable_mark(word) <= m.focus.wanted
    )


def _of_tensor(
    m: Machine, statement: Statement, word: str, variable: Cell, value: Value, tensor: Tensor
) -> Stake:
    is_writable = may_write(m, tensor, m.place.file) and (
        tensor.cell.via is None or tensor.role == "output"
    )
    may_be_reseated = value is not tensor and not variable.const
    has_typed_read = not _TYPED_READS.isdisjoint(statement.words)
    if not (
        is_writable
        or may_be_reseated
        or m.focus.followed
        or (has_typed_read and tensor.role == "local")
    ):
        return Stake.NONE
    is_used = not reachability.is_only_read(statement, word, value)
    is_at_stake = (is_used and is_writable) or (
        (is_used or has_typed_read) and _is_in_doubt(m, tensor)
    )
    if is_at_stake and (m.focus.thorough or tensor.role == "output"):
        return Stake.RUN
    if not is_used or not (is_writable or may_be_reseated):
        return Stake.NONE
    return (
        Stake.RUN
        if m.focus.thorough or (may_be_reseated and tensor.role == "input")
        else Stake.FORGET
    )


def _of_items_read(m: Machine, statement: Statement, word: str, vector: Value) -> Stake:
    """`data()` gives a tensor storage in the dtype that it has, which may be nothing new."""
    uses = statement.uses(word)
    for each in (
        reachability.tensors(m, [vector]) if not _TYPED_READS.isdisjoint(statement.words) else ()
    ):
        if (m.focus.thorough or each.role == "output") and _is_in_doubt(m, each):
            held = [one for one in terms.leaves(m.read(each.cell)) if type(one) is Held]
            stored = {one.dtype for one in held if one.written}
            if (
                "[data<" in uses
                or "[dtype" in uses
                or not stored.issuperset(one.dtype for one in held)
            ):
                return Stake.RUN
    return Stake.NONE


def _of_object(m: Machine, statement: Statement, value: Value) -> Stake:
    if m.tracer and m.tracer.follows_any(m, [value]):
        return Stake.RUN
    if m.focus.thorough and reachability.is_any_changeable(m, value):
        return Stake.RUN
    found = reachability.tensors(m, [value])
    if any(each.role == "output" or (m.focus.thorough and _is_in_doubt(m, each)) for each in found):
        return Stake.RUN
    content = places.loaded(m, value)
    if (
        type(content) is Vector
        and content.element
        and content.element.name in TENSOR_TYPES
        and not content.element.const
    ):
        return Stake.RUN  # it may be given an output later
    if not reachability.changeable(m, [value], casts_const_away(m, m.place.file) and bool(found)):
        return Stake.NONE
    return Stake.RUN if m.focus.thorough else Stake.FORGET


def _is_in_doubt(m: Machine, tensor: Tensor) -> bool:
    """Whether a typed read of this tensor would tell something."""
    if m.focus.followed and reachability.is_followed(m, tensor):
        return True
    if tensor.role not in ("output", "local"):
        return False
    content = m.read(tensor.cell)
    if type(content) is Held:
        return not _is_settled(content)
    return tensor.role == "output" and not all(map(_is_settled, terms.leaves(content)))


def _is_settled(content: Value) -> bool:
    assert isinstance(content, Held) and isinstance(content.dtype, Term)
    return content.written and content.dtype.op not in ("lost", "initial")
