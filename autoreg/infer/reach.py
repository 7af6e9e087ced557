"""Which tensors a value gives access to, and which statements can be skipped."""

import re
from collections.abc import Iterable
from functools import lru_cache

from autoreg.cxx.syntax import Statement
from autoreg.infer import terms
from autoreg.infer.machine import Machine
from autoreg.infer.terms import Term, Value
from autoreg.infer.values import (
    TENSOR_TYPES,
    Argument,
    Cell,
    Closure,
    Held,
    Instance,
    Pack,
    Pointer,
    Tensor,
    Vector,
)

_ASSIGNED = re.compile(
    r"(?<![\w.>])(\w++)\s*+(?:(?:[-+*/%|&^]|<<|>>)?=(?!=)|\+\+|--|\[[^\]]*+\]\s*+[-+*/]?=(?!=)"
    r"|\.(?:push_back|emplace_back|clear|resize|insert|erase|assign|pop_back)\b)"
    r"|(?:\+\+|--|(?<!&)&)(\w+)|\b(?:swap|tie)\(([^()]*)\)"
)
_LEAVES = frozenset(["return", "throw", "goto", "PADDLE_THROW", "PD_THROW"])
_JUMPS = frozenset(["break", "continue"])
_DECISIVE_TYPES = TENSOR_TYPES | {"DataType", "Type", "bool", "auto", "optional"}
_LOOP = re.compile(r"(?:for|while|do)\b")
_CHECKS = frozenset(["PADDLE_ENFORCE", "PADDLE_ENFORCE_EQ", "PADDLE_ENFORCE_NE", "PD_CHECK"])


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
        elif id(value) not in seen:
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
    if not m.wanted:
        return False
    contents = terms.leaves(m.read(tensor.cell))
    return any(
        isinstance(each, Held)
        and isinstance(each.dtype, Term)
        and each.dtype.op == "input"
        and ("input", each.dtype.args[0]) in m.wanted
        for each in contents
    )


@lru_cache(maxsize=50_000)
def assigned(statement: Statement) -> frozenset[str]:
    """The variables that a statement visibly assigns to, or takes the address of."""
    found = _ASSIGNED.findall(statement.text)
    return frozenset(re.findall(r"\w+", " ".join(word for groups in found for word in groups)))


def matters(m: Machine, statement: Statement) -> bool:
    """False if the statement can change no tensor, no known value and no control flow."""
    words, names = statement.words, m.scope.names
    if statement.declares or not _LEAVES.isdisjoint(words) or m.scope.this is not None:
        return True
    if not _JUMPS.isdisjoint(words) and not _LOOP.match(statement.text):
        return True
    if not _CHECKS.isdisjoint(words) and _checks_a_type_or_flag(m, statement):
        return True
    for word in names.keys() & words:
        cell = names[word]
        if not isinstance(cell, Cell):
            if isinstance(cell, Pack):
                return True
            continue
        value = m.read(cell)
        if m.tracer and m.tracer.follows(value):
            return True
        if isinstance(value, Term) and value.op != "?":
            if value.op == "opaque" and not _may_become_known(cell):
                continue
            if cell.settable and value.op == "dtype":
                return True
        elif _is_live(m, cell, value):
            return True
        if word in assigned(statement):
            return True
    return False


def _may_become_known(cell: Cell) -> bool:
    """Whether a variable's type is one whose values can decide a dtype."""
    return cell.declared is not None and cell.declared[0].word in _DECISIVE_TYPES


def _is_live(m: Machine, cell: Cell, value: Value) -> bool:
    target = value.target if isinstance(value, Pointer) else value
    if isinstance(target, Tensor):
        return not target.readonly or is_followed(m, target)
    if target is None or isinstance(target, int | str):
        return cell.settable
    if isinstance(target, Instance) and target.type.is_context:
        return False
    return True


def _checks_a_type_or_flag(m: Machine, statement: Statement) -> bool:
    """Whether an enforce may rule out a dtype, an attribute's value, or the whole path."""
    if not {"dtype", "type", "is_same", "is_same_v", "false", "true"}.isdisjoint(statement.words):
        return True
    return any(
        isinstance(cell := m.scope.names[word], Cell) and terms.is_op(cell.initial, "attr")
        for word in m.scope.names.keys() & statement.words
    )


def deps_in(m: Machine, words: frozenset[str]) -> terms.Deps:
    names = m.scope.names
    found = (names[word] for word in names.keys() & words)
    return terms.deps_of(m.read(cell) for cell in found if isinstance(cell, Cell))


def forget_assigned(m: Machine, statement: Statement) -> None:
    """Give up the scalars that a loop, or a statement that is skipped, assigns to."""
    names = m.scope.names
    for word in names.keys() & assigned(statement):
        cell = names[word]
        if isinstance(cell, Cell) and _is_scalar(m.read(cell)):
            m.write(cell, terms.opaque(deps_in(m, statement.words)))


def _is_scalar(value: Value) -> bool:
    return all(isinstance(leaf, Term | int | str) for leaf in terms.leaves(value))
