"""Which statements can be left out. Most of a kernel has no bearing on a dtype.

Leaving a statement out only ever widens what may happen: its variables become unknown, and a path
that it would end goes on. A first, lean run leaves out the most; see `runs.run`.
"""

import re
from functools import lru_cache

from autoreg.cxx import spelling
from autoreg.cxx.syntax import Statement, TypeName
from autoreg.infer import contents, reach, steering, terms
from autoreg.infer.bearing import bears_on, is_code, is_scalar, is_used
from autoreg.infer.machine import THOROUGH, Machine, PathEnds
from autoreg.infer.values import TENSOR_TYPES, Cell, Pointer, Tensor, is_context

_DECLARATION = re.compile(r"([^=;({]++)(?:=(?:[^,;()]++|\([^;]*\))*+|\([^;]*\))?;$")
_PLAIN_TYPE = re.compile(
    r"auto|u?int(?:\d+_t)?|size_t|float|double|dim3|DDim|dims|vector|string|\w*T"
)
_CALLED = re.compile(
    r"(?:[;{}=(,)] |\(|return )(\w++)(?:(?:\.|->)(?:template )?\w++(?:<[^;(]*>)?)?\((?!\))"
)
_NO_VARIABLE = frozenset(["using", "typedef", "namespace", "struct", "class", "enum"])
_TELLING_WORDS = TENSOR_TYPES | {"Tensor", "DataType", "dtype", "is_same", "new", "true", "false"}


def skipped(m: Machine, statement: Statement) -> bool:
    """Account for a statement without running it, if that can be done."""
    if statement.declares:
        return not m.tracer and not m.unrolls and _skipped_declaration(m, statement)
    if steering.steers(m, statement):
        return False
    if m.thorough and steering.only_throws(m, statement):
        raise PathEnds
    names, local_tensors, has_scalars = m.scope.names, [], False
    for word in statement.among(names):
        if type(cell := names[word]) is not Cell:
            if is_code(cell):
                return False
        elif not bears_on(m, statement, word, cell, value := m.read(cell)):
            has_scalars = has_scalars or is_scalar(value)
        elif not m.thorough and type(value) is Tensor and value.role == "local":
            local_tensors.append(value)
        else:
            return False
    for tensor in local_tensors:
        why = m.evidence("changed by a statement that wasn't followed")
        contents.lose(m, [tensor], why, frozenset([tensor.variable or THOROUGH]))
    if has_scalars:
        forget_assigned(m, statement)
    return True


@lru_cache(maxsize=20_000)
def _plainly_declared(statement: Statement, body: Statement) -> tuple[TypeName, str] | None:
    """The type and name of the one variable that is declared, if it looks like mere data."""
    if not _TELLING_WORDS.isdisjoint(statement.words) or "{" in statement.text:
        return None
    match = _DECLARATION.match(statement.text)
    declared = spelling.declarator(match[1]) if match else None
    if not declared or not declared[1] or "constexpr" in statement.words:
        return None
    kind, name = declared
    if _PLAIN_TYPE.fullmatch(kind.word):
        return declared if kind.const or not kind.reference else None
    is_data = not kind.reference and kind.word != "bool" and name not in _called_in(body)
    return declared if is_data and _NO_VARIABLE.isdisjoint(statement.words) else None


@lru_cache(maxsize=4096)
def _called_in(body: Statement) -> frozenset[str]:
    """The variables that are called, or have a method called with arguments."""
    return frozenset(_CALLED.findall(body.text))


def _skipped_declaration(m: Machine, statement: Statement) -> bool:
    """`int64_t n = x.dims()[0] * k;` only makes `n` an unknown, until an answer rests on it."""
    declared = _plainly_declared(statement, m.frames[-1].body or statement)
    if not declared or statement in m.wanted:
        return False
    kind, name = declared
    is_auto = kind.word == "auto" or kind.word[-1] == "T"  # may turn out to be anything
    names, values, has_scalars = m.scope.names, [], False
    for word in statement.among(names):
        if type(cell := names[word]) is not Cell:
            if is_code(cell):
                return False
            continue
        value = m.read(cell)
        if is_scalar(value):
            has_scalars = True
        elif is_auto and type(value) in (Tensor, Pointer) and is_used(statement, word):
            return False
        if bears_on(m, statement, word, cell, value):
            return False
        values.append(value)
    if is_auto and "<" in statement.text and all(map(is_context, values)):
        return False  # `auto blas = GetBlas<T>(ctx);` may be an object that is given tensors
    if has_scalars:
        forget_assigned(m, statement)
    unknown = terms.opaque(terms.deps_of(values).union((statement, terms.UNSTABLE)))
    names[name] = Cell(unknown, (kind, m.scope))
    return True


def is_idle(m: Machine, statement: Statement, own: int) -> bool:
    """Whether a statement can change nothing that its function's caller sees.

    Cells whose serial is `own` or above are the function's own.
    """
    if m.thorough and not steering.THROWS.isdisjoint(statement.words):
        return False
    names = m.scope.names
    for word in statement.among(names):
        if type(cell := names[word]) is not Cell:
            if is_code(cell):
                return False
            continue
        value = m.read(cell)
        if cell.serial >= own and not m.tracer:
            if is_scalar(value) or reach.is_own(m, value, own):
                continue
        elif word in statement.assigned:
            return False
        if bears_on(m, statement, word, cell, value):
            return False
    return True


def deps_in(m: Machine, words: frozenset[str]) -> terms.Deps:
    found = map(m.scope.names.get, words)
    return terms.deps_of([m.read(cell) for cell in found if type(cell) is Cell])


def forget_assigned(m: Machine, statement: Statement) -> None:
    """Give up the scalars that a loop, or a statement that is skipped, assigns to."""
    deps = None
    for cell in map(m.scope.names.get, statement.assigned):
        if type(cell) is Cell and is_scalar(m.read(cell)):
            deps = deps_in(m, statement.words) if deps is None else deps
            m.write(cell, terms.opaque(deps))
