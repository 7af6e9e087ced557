"""Which statements can be left out. Most of a kernel has no bearing on a dtype.

Code can only change what the variables that it names lead to. So leaving it out only widens what
may happen, if those are forgotten and a path that it would end goes on. What is forgotten gets a
mark, and an answer that rests on a mark makes another run follow that; see `runs.run`.
"""

from autoreg.cxx import syntax
from autoreg.cxx.syntax import Statement
from autoreg.infer.domain import terms
from autoreg.infer.domain.scopes import METHOD
from autoreg.infer.domain.terms import NO_DEPS, Deps, Value
from autoreg.infer.domain.values import (
    PLAIN_TYPES,
    Cell,
    Functions,
    Pointer,
    Tensor,
    is_context,
    is_scalar,
)
from autoreg.infer.runtime import forgetting, reachability
from autoreg.infer.runtime.focus import THOROUGH, variable_mark
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.shortcuts import data_declarations, path_exits, relevance

_DETAIL = frozenset([THOROUGH])


def skipped(m: Machine, statement: Statement) -> bool:
    """Account for a statement without running it, if that can be done."""
    if not m.skips_statements:
        return False
    declared = None
    if statement.declares:
        declared = (
            None if m.tracer else data_declarations.declared(statement, m.frame.body or statement)
        )
        if declared is None or variable_mark(declared[1]) <= m.focus.wanted:
            return False
    elif path_exits.steers(m, statement):
        return False
    scope_names, doomed = m.scope.names, []
    for word in statement.among(scope_names):
        stake = relevance.stake(m, statement, word, scope_names[word])
        if stake is relevance.Stake.RUN:
            return False
        if stake is relevance.Stake.FORGET:
            doomed.append(word)
    if declared:
        return _declare_unknown(m, statement, doomed, *declared)
    if doomed:
        _forget(m, statement, doomed)
    return True


def _deps(m: Machine, statement: Statement) -> Deps:
    cells = map(m.scope.names.__getitem__, statement.among(m.scope.names))
    return terms.deps_of([m.read(each) for each in cells if type(each) is Cell])


def _forget(m: Machine, statement: Statement, words: list[str], may_keep: bool = False) -> None:
    """What the statement may keep a way to is given up for the rest of the run.

    A closer look skips only statements that name mere numbers, and gives those up only for now.
    """
    why, others = m.evidence("changed by a statement that wasn't followed"), list[Value]()
    deps = _deps(m, statement) if m.focus.thorough else NO_DEPS
    for word in words:
        bound = m.scope.names[word]
        if type(bound) is not Cell or not is_scalar(m.read(bound)):
            others.append(m.scope.this if bound is METHOD else m.scope.value(word))
        elif (cell := bound.referent).via is None:
            if m.focus.thorough and not may_keep and f"&{word}" not in statement.text:
                forgetting.forget_one(m, cell, why, deps | variable_mark(word), None)
            else:
                forgetting.abandon_one(m, cell, why, deps | variable_mark(word))
    if others:
        for each in reachability.changeable(m, others, relevance.casts_const_away(m, m.place.file)):
            marks = (
                frozenset([each.variable]) if type(each) is Tensor and each.variable else _DETAIL
            )
            forgetting.abandon_one(m, each, why, marks)


def _declare_unknown(
    m: Machine, statement: Statement, doomed: list[str], kind: syntax.TypeName, name: str
) -> bool:
    """`int64_t n = x.dims()[0] * k;` only makes `n` an unknown, until an answer rests on it."""
    named = {
        word: m.read(cell)
        for word in statement.among(m.scope.names)
        if type(cell := m.scope.names[word]) is Cell
    }
    if kind.word == "auto" or kind.word[-1] == "T" or kind.reference:  # it may be anything
        tensors = (each for each in named.items() if type(each[1]) in (Tensor, Pointer))
        if not all(reachability.is_only_read(statement, *each) for each in tensors):
            return False  # it may be another name of a tensor
        if "<" in statement.text and all(map(is_context, named.values())):
            return False  # `auto blas = GetBlas<T>(ctx);` may be an object that is given tensors
    deps = terms.deps_of(named.values()) | variable_mark(name)
    is_plain = kind.word in PLAIN_TYPES and not kind.reference
    if doomed:
        _forget(
            m, statement, doomed, may_keep=not is_plain and (kind.word != "auto" or kind.reference)
        )
    cell = Cell(terms.opaque(deps), (kind, m.scope), kind.const and not kind.pointers)
    m.scope.names[name] = cell
    if not is_plain and not kind.pointers and not kind.reference:
        m.frame.owned.append(cell)
    return True


def is_idle(m: Machine, statement: Statement, own: int) -> bool:
    """Whether a statement can change nothing that its function's caller sees.

    Cells whose serial is `own` or above are the function's own.
    """
    if m.focus.thorough and not path_exits.THROWS.isdisjoint(statement.words):
        return False
    scope_names = m.scope.names
    for word in statement.among(scope_names):
        bound = scope_names[word]
        if (
            type(bound) is Cell
            and bound.via is None
            and bound.serial >= own
            and not m.tracer
            and is_scalar(m.read(bound))
        ):
            continue
        if relevance.stake(
            m, statement, word, bound
        ) is not relevance.Stake.NONE and not _is_private(
            m, m.scope.this if bound is METHOD else m.scope.value(word), own
        ):
            return False
    return True


def _is_private(m: Machine, value: Value, own: int) -> bool:
    if m.tracer or type(value) is Functions or (type(value) is Cell and value.referent.via):
        return False
    for each in reachability.changeable(m, [value], despite_const=True):
        if (each.cell if isinstance(each, Tensor) else each).serial < own:
            return False
    return not m.focus.followed or not any(
        reachability.is_followed(m, each) for each in reachability.tensors(m, [value])
    )
