"""Which statements can be left out. Most of a kernel has no bearing on a dtype.

Leaving a statement out only ever widens what may happen: its variables become unknown, and a path
that it would end goes on. A first, lean run leaves out the most; see `runs.run`.
"""

from autoreg.cxx.mentions import Mentions
from autoreg.cxx.syntax import Statement
from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import TENSOR_TYPES, Cell, Pointer, Tensor, is_context
from autoreg.infer.runtime import reachability, tensor_dtypes
from autoreg.infer.runtime.focus import THOROUGH
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.signals import PathEnds
from autoreg.infer.shortcuts import data_declarations, path_exits
from autoreg.infer.shortcuts.relevance import bears_on, is_code, is_scalar, is_used

_DECISIVE_TYPES = TENSOR_TYPES | {"DataType", "Type", "bool", "auto", "optional"}

Mentioned = tuple[str, Cell, Value]


def _variables(m: Machine, code: Mentions) -> tuple[list[Mentioned], dict[str, Cell]] | None:
    """Those that some code mentions: the ones of which something is known, and the others.

    None if it names a function that may act on yet other variables.
    """
    names, store = m.scope.names, m.state.store
    known: list[Mentioned] = []
    unknown = {}
    for word in code.among(names):
        if type(cell := names[word]) is Cell:
            value = store.get(cell, cell.initial)
            if type(value) is not Term:
                known.append((word, cell, value))
            elif value.op == "opaque":
                unknown[word] = cell
            else:
                known.append((word, cell, m.state.narrow(value)))
        elif is_code(cell):
            return None
    return known, unknown


def _still_bearing(m: Machine, statement: Statement) -> tuple[Cell, Value] | None:
    """The variable for which a statement had to run last time, if it bears on that again."""
    cell = m.scope.names.get(statement.suspect)
    if type(cell) is not Cell:
        return None
    value = m.state.store.get(cell, cell.initial)
    if type(value) is Term or not bears_on(m, statement, statement.suspect, cell, value):
        return None
    return cell, value


def _can_wait(m: Machine, value: Value) -> bool:
    """A lean run gives up its local tensors, until an answer rests on one."""
    return not m.focus.thorough and type(value) is Tensor and value.role == "local"


def _is_private(m: Machine, cell: Cell, value: Value, own: int) -> bool:
    return cell.serial >= own and not m.tracer and reachability.is_own(m, value, own)


def _assigned(statement: Statement, unknown: dict[str, Cell]) -> list[Cell]:
    return [unknown[word] for word in statement.assigned if word in unknown] if unknown else []


def _may_decide(cell: Cell) -> bool:
    """Whether an unknown that is assigned to may then hold a tensor, a dtype or a flag."""
    return cell.declared is not None and cell.declared[0].word in _DECISIVE_TYPES


def skipped(m: Machine, statement: Statement) -> bool:
    """Account for a statement without running it, if that can be done."""
    if not m.world.shortcuts:
        return False
    if statement.declares:
        return not m.tracer and not m.focus.unrolls and _skipped_declaration(m, statement)
    if path_exits.steers(m, statement):
        return False
    if m.focus.thorough and path_exits.only_throws(m, statement):
        raise PathEnds
    if statement.suspect and (found := _still_bearing(m, statement)) and not _can_wait(m, found[1]):
        return False
    if (variables := _variables(m, statement)) is None:
        return False
    (known, unknown), local_tensors = variables, []
    for word, cell, value in known:
        if bears_on(m, statement, word, cell, value):
            if not _can_wait(m, value):
                statement.suspect = word
                return False
            assert type(value) is Tensor
            local_tensors.append(value)
    assigned = _assigned(statement, unknown)
    if any(map(_may_decide, assigned)):
        return False
    for tensor in local_tensors:
        why = m.evidence("changed by a statement that wasn't followed")
        tensor_dtypes.lose(m, [tensor], why, frozenset([tensor.variable or THOROUGH]))
    if assigned:
        forget_assigned(m, statement)
    return True


def _skipped_declaration(m: Machine, statement: Statement) -> bool:
    """`int64_t n = x.dims()[0] * k;` only makes `n` an unknown, until an answer rests on it."""
    declared = data_declarations.declared(statement, m.frame.body or statement)
    if (
        not declared
        or statement in m.focus.wanted
        or (variables := _variables(m, statement)) is None
    ):
        return False
    (kind, name), (known, unknown) = declared, variables
    is_auto = kind.word == "auto" or kind.word[-1] == "T"  # may turn out to be anything
    for word, cell, value in known:
        may_alias = is_auto and type(value) in (Tensor, Pointer) and is_used(statement, word)
        if may_alias or bears_on(m, statement, word, cell, value):
            return False
    values = [value for _, _, value in known]
    values += map(m.read, unknown.values())
    if is_auto and not unknown and "<" in statement.text and all(map(is_context, values)):
        return False  # `auto blas = GetBlas<T>(ctx);` may be an object that is given tensors
    if assigned := _assigned(statement, unknown):
        if any(map(_may_decide, assigned)):
            return False
        forget_assigned(m, statement)
    deps = terms.deps_of(values).union((statement, terms.UNSTABLE))
    m.scope.names[name] = Cell(terms.opaque(deps), (kind, m.scope))
    return True


def is_idle(m: Machine, statement: Statement, own: int) -> bool:
    """Whether a statement can change nothing that its function's caller sees.

    Cells whose serial is `own` or above are the function's own.
    """
    if not m.world.shortcuts or (
        m.focus.thorough and not path_exits.THROWS.isdisjoint(statement.words)
    ):
        return False
    found = _still_bearing(m, statement) if statement.suspect else None
    if found and not _is_private(m, *found, own):
        return False
    if (variables := _variables(m, statement)) is None:
        return False
    known, unknown = variables
    for word, cell, value in known:
        if bears_on(m, statement, word, cell, value):
            if not _is_private(m, cell, value, own):
                statement.suspect = word
                return False
        elif (cell.serial < own or m.tracer) and word in statement.assigned:
            return False
    outer = [word for word, cell in unknown.items() if cell.serial < own or m.tracer]
    return not outer or statement.assigned.isdisjoint(outer)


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
