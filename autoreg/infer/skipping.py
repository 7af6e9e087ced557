"""Which statements can be left out. Most of a kernel has no bearing on a dtype.

Leaving a statement out only ever widens what may happen: its variables become unknown, and a path
that it would end goes on. A first, lean run leaves out the most; see `runs.run`.
"""

import re
from functools import lru_cache

from autoreg.cxx import spelling
from autoreg.cxx.mentions import Mentions
from autoreg.cxx.syntax import Statement, TypeName
from autoreg.infer import contents, reach, terms
from autoreg.infer.machine import THOROUGH, Machine, PathEnds
from autoreg.infer.scopes import METHOD
from autoreg.infer.terms import Term, Value
from autoreg.infer.values import (
    TENSOR_TYPES,
    Argument,
    Cell,
    Functions,
    Held,
    Instance,
    Pack,
    Pointer,
    Tensor,
)

# Uses of a tensor that can't change its dtype: `x.dims()`, `outs[i]->data<T>()`, `if (out)`.
_HARMLESS = re.compile(
    r"""\b(?=\w)(?:
        \w++ \)? (?:\[\w*\])? (?:->|\.) (?:template\ )?
          (?: (?:dims|numel|size|place|layout|set_layout|dtype|lod|set_lod|strides|initialized)\(\s*
            | data< | Resize\((?:[^();]++|\([^();]*+\))*+\); )
      | \w++\ [!=]=\ nullptr | if\ \(!?\w++\) | (?:From|Flatten)\(\s*\*?\w++[,)]
    )""",
    re.VERBOSE,
)
_TYPED_READS = frozenset(["data", "From", "Flatten", "dtype"])
_DECLARATION = re.compile(r"([^=;({]++)(?:=(?:[^,;()]++|\([^;]*\))*+|\([^;]*\))?;$")
_PLAIN_TYPE = re.compile(
    r"auto|u?int(?:\d+_t)?|size_t|float|double|dim3|DDim|dims|vector|string|\w*T"
)
_TELLING_WORDS = TENSOR_TYPES | {
    "Tensor",
    "DataType",
    "dtype",
    "is_same",
    "new",
    "true",
    "false",
}
_DECISIVE_TYPES = TENSOR_TYPES | {"DataType", "Type", "bool", "auto", "optional"}
_EXITS = frozenset(["return", "goto"])
_THROWS = frozenset(["throw", "PADDLE_THROW", "PD_THROW"])
_FATAL = re.compile(r"LOG\(FATAL\)|(?:std::)?(?:abort|exit)\(")
_PLAIN_CALL = re.compile(r"(?:\w*+::)*+(\w++)\(")
_THROWING = re.compile(rf"\{{\s*(?:{'|'.join(_THROWS)})\b")
_JUMPS = frozenset(["break", "continue"])
_LOOP = re.compile(r"(?:for|while|do|switch)\b")
_CHECKS = frozenset(["PADDLE_ENFORCE", "PADDLE_ENFORCE_EQ", "PADDLE_ENFORCE_NE", "PD_CHECK"])
_TYPE_TESTS = frozenset(["dtype", "type", "is_same", "is_same_v", "DataType"])
_CHECKED_NAME = re.compile(r"(?:ENFORCE(?:_EQ|_NE)?|CHECK)\(\s*[!(]*(\w+)\s*(?:[,)<>]|[=!]=)")


def skipped(m: Machine, statement: Statement) -> bool:
    """Account for a statement without running it, if that can be done."""
    if statement.declares:
        return not m.tracer and not m.unrolls and _skipped_declaration(m, statement)
    if _steers(m, statement):
        return False
    if m.thorough and _only_throws(m, statement):
        raise PathEnds
    local_tensors = []
    for word in m.scope.names.keys() & statement.words:
        if _bears_on(m, word, statement):
            value = _value_of(m, word)
            if m.thorough or not isinstance(value, Tensor) or value.role != "local":
                return False
            local_tensors.append(value)
    if local_tensors:
        why = m.evidence("changed by a statement that wasn't followed")
        contents.lose(m, local_tensors, why, frozenset([THOROUGH]))
    forget_assigned(m, statement)
    return True


def _value_of(m: Machine, word: str) -> Value:
    found = m.scope.names[word]
    return m.read(found) if isinstance(found, Cell) else found


@lru_cache(maxsize=20_000)
def _plainly_declared(statement: Statement) -> tuple[TypeName, str] | None:
    """The type and name of the one variable that is declared, if it looks like a mere number."""
    if not _TELLING_WORDS.isdisjoint(statement.words) or "{" in statement.text:
        return None
    match = _DECLARATION.match(statement.text)
    declared = spelling.declarator(match[1]) if match else None
    if not declared or not declared[1] or "constexpr" in statement.words:
        return None
    kind = declared[0]
    is_plain = _PLAIN_TYPE.fullmatch(kind.word) and (kind.const or not kind.reference)
    return declared if is_plain else None


def _skipped_declaration(m: Machine, statement: Statement) -> bool:
    """`int64_t n = x.dims()[0] * k;` only makes `n` an unknown, until an answer rests on it."""
    declared = _plainly_declared(statement)
    if not declared or statement in m.wanted:
        return False
    kind, name = declared
    is_auto = kind.word == "auto" or kind.word.endswith("T")  # may turn out to be anything
    for word in m.scope.names.keys() & statement.words:
        value = _value_of(m, word)
        aliases = (
            is_auto and isinstance(value, Tensor | Pointer) and word in statement.besides(_HARMLESS)
        )
        if aliases or _bears_on(m, word, statement):
            return False
    forget_assigned(m, statement)
    unknown = terms.opaque(deps_in(m, statement.words) | {statement})
    m.scope.names[name] = Cell(unknown, (kind, m.scope))
    return True


def _steers(m: Machine, statement: Statement) -> bool:
    """Whether it may leave the path in a way that this run has to see."""
    words = statement.words
    if not _EXITS.isdisjoint(words):
        return True
    if not _JUMPS.isdisjoint(words) and not _LOOP.match(statement.text):
        return True
    if not _THROWS.isdisjoint(words) and (m.thorough or statement.text.startswith(tuple(_THROWS))):
        return True
    return m.thorough and not _CHECKS.isdisjoint(words) and _checks_a_type_or_flag(m, statement)


def _only_throws(m: Machine, statement: Statement) -> bool:
    """`LOG(FATAL) << ...;`, `std::abort();`, or a call of a function that starts with a throw."""
    if _FATAL.match(statement.text):
        return True
    call = _PLAIN_CALL.match(statement.text)
    named = m.scope.unit.named(call[1]) if call and call[1] not in m.scope.names else []
    defined = [each for each in named if each.body >= 0]
    return bool(defined) and all(_THROWING.match(each.buffer.text, each.body) for each in defined)


def _checks_a_type_or_flag(m: Machine, statement: Statement) -> bool:
    """Whether an enforce may rule out a dtype, an attribute's value, or the whole path."""
    subjects = _CHECKED_NAME.findall(statement.text)
    return not _TYPE_TESTS.isdisjoint(statement.words) or any(
        word not in m.scope.names or not terms.is_op(_value_of(m, word), "opaque")
        for word in subjects
    )


def _bears_on(m: Machine, word: str, code: Mentions) -> bool:
    """Whether some code may change what is known of a name in scope, or learn from it."""
    cell = m.scope.names[word]
    if not isinstance(cell, Cell):
        return (
            cell is METHOD
            or isinstance(cell, Functions)
            or (isinstance(cell, Pack) and any(isinstance(each, Argument) for each in cell.items))
        )
    value = m.read(cell)
    if m.tracer and m.tracer.follows(value):
        return True
    if isinstance(value, Term) and value.op != "?":
        if value.op == "opaque" and not (
            cell.declared and cell.declared[0].word in _DECISIVE_TYPES
        ):
            return False
        return (cell.settable and value.op in ("dtype", "attr")) or word in code.assigned
    target = value.target if isinstance(value, Pointer) else value
    if target is None or isinstance(target, int | str):
        return word in code.assigned or (cell.settable and word in code.passed)
    if isinstance(target, Instance) and target.type.is_context:
        return False
    if word in code.besides(_HARMLESS):
        is_const = isinstance(target, Tensor) and target.readonly
        if isinstance(target, Tensor) and target.role == "output" and "const_cast" in code.words:
            return True
        return (
            not is_const
            or (word in code.assigned and value is not target)
            or _is_in_doubt(m, value)
        )
    return not _TYPED_READS.isdisjoint(code.words) and _is_in_doubt(m, value)


def _is_in_doubt(m: Machine, value: Value) -> bool:
    """Whether a typed read through this value would tell something."""
    for tensor in reach.tensors(m, [value]):
        content = m.read(tensor.cell)
        refinable = tensor.role == "output" or (
            tensor.role == "local" and isinstance(content, Held)
        )
        if reach.is_followed(m, tensor) or (
            refinable and not all(map(_is_settled, terms.leaves(content)))
        ):
            return True
    return False


def _is_settled(content: Value) -> bool:
    assert isinstance(content, Held) and isinstance(content.dtype, Term)
    return content.written and content.dtype.op not in ("lost", "initial")


def is_idle(m: Machine, statement: Statement, own: int) -> bool:
    """Whether a statement can change nothing that its function's caller sees.

    Cells whose serial is `own` or above are the function's own.
    """
    if m.thorough and not _THROWS.isdisjoint(statement.words):
        return False
    for word in m.scope.names.keys() & statement.words:
        cell, value = m.scope.names[word], _value_of(m, word)
        if isinstance(cell, Cell) and cell.serial >= own and not m.tracer:
            if isinstance(value, Tensor):
                if value.cell.serial >= own and not reach.is_followed(m, value):
                    continue
            elif _is_scalar(value):
                continue
        elif isinstance(cell, Cell) and word in statement.assigned:
            return False
        if _bears_on(m, word, statement):
            return False
    return True


def deps_in(m: Machine, words: frozenset[str]) -> terms.Deps:
    found = (m.scope.names[word] for word in m.scope.names.keys() & words)
    return terms.deps_of(m.read(cell) for cell in found if isinstance(cell, Cell))


def forget_assigned(m: Machine, statement: Statement) -> None:
    """Give up the scalars that a loop, or a statement that is skipped, assigns to."""
    for word in m.scope.names.keys() & statement.assigned:
        cell = m.scope.names[word]
        if isinstance(cell, Cell) and _is_scalar(m.read(cell)):
            m.write(cell, terms.opaque(deps_in(m, statement.words)))


def _is_scalar(value: Value) -> bool:
    if type(value) is Term:
        return value.op != "?" or (_is_scalar(value.args[1]) and _is_scalar(value.args[2]))
    return isinstance(value, (int, str))
