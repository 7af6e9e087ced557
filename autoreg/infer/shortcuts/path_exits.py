"""Which statements may end a path, or rule one out, as far as their text shows."""

import re
from functools import lru_cache

from autoreg.cxx.syntax import Statement
from autoreg.infer.domain import terms
from autoreg.infer.domain.values import Cell
from autoreg.infer.runtime.machine import Machine

THROWS = frozenset(["throw", "PADDLE_THROW", "PD_THROW", "PADDLE_FATAL", "FATAL", "abort"])
_EXITS = frozenset(["return", "goto"])
_JUMPS = frozenset(["break", "continue"])
_CHECKS = frozenset(["PADDLE_ENFORCE", "PADDLE_ENFORCE_EQ", "PADDLE_ENFORCE_NE", "PD_CHECK"])
_STEERING_WORDS = THROWS | _EXITS | _JUMPS | _CHECKS
_TYPE_TESTS = frozenset(["dtype", "type", "is_same", "is_same_v", "DataType"])
_LOOP = re.compile(r"(?:for|while|do)\b")
_CHECKED_NAME = re.compile(r"(?:ENFORCE(?:_EQ|_NE)?|CHECK)\(\s*[!(]*(\w+)\s*(?:[,)<>]|[=!]=)")
_FATAL_OR_CALL = re.compile(r"(LOG\(FATAL\)|(?:std::)?(?:abort|exit)\()|(?>\w*+::)*+(\w++)\(")
_THROWING = re.compile(rf"\{{\s*(?:{'|'.join(THROWS)})\b")


def steers(m: Machine, statement: Statement) -> bool:
    """Whether it may leave the path in a way that this run has to see."""
    words = statement.words
    if _STEERING_WORDS.isdisjoint(words):
        return m.focus.thorough and _may_only_throw(m, statement)
    if not _EXITS.isdisjoint(words):
        return True
    if (
        not _JUMPS.isdisjoint(words)
        and not _LOOP.match(statement.text)
        and ("continue" in words or not statement.text.startswith("switch"))
    ):
        return True
    if not THROWS.isdisjoint(words) and (
        m.focus.thorough or statement.text.startswith(tuple(THROWS))
    ):
        return True
    return (
        m.focus.thorough and not _CHECKS.isdisjoint(words) and _checks_a_type_or_flag(m, statement)
    )


def _checks_a_type_or_flag(m: Machine, statement: Statement) -> bool:
    """Whether an enforce may rule out a dtype, an attribute's value, or the whole path."""
    subjects = map(m.scope.names.get, _CHECKED_NAME.findall(statement.text))
    return not _TYPE_TESTS.isdisjoint(statement.words) or not all(
        isinstance(each, Cell) and terms.is_op(m.read(each), "opaque") for each in subjects
    )


def _may_only_throw(m: Machine, statement: Statement) -> bool:
    """`LOG(FATAL) << ...;`, `std::abort();`, or a call of a function that starts with a throw."""
    start = _start(statement)
    if start is None or start[1]:
        return start is not None
    return starts_with_a_throw(m, start[2])


def starts_with_a_throw(m: Machine, word: str) -> bool:
    named = m.scope.unit.named(word) if word not in m.scope.names else []
    return any(each.body >= 0 and _THROWING.match(each.buffer.text, each.body) for each in named)


@lru_cache(maxsize=20_000)
def _start(statement: Statement) -> re.Match[str] | None:
    return _FATAL_OR_CALL.match(statement.text)
