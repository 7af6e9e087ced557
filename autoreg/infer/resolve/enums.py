"""The members of an enum, and their numbers."""

import re
from dataclasses import replace
from functools import lru_cache

from autoreg.cxx import outline, syntax
from autoreg.cxx.outline import Declaration, Kind
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.scopes import Scope
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Type, element
from autoreg.infer.runtime.machine import Machine
from autoreg.model import dtypes

_HEAD = re.compile(r"\benum\b\s*(class\b|struct\b)?(?:\s+[A-Z_]+_API\b)?\s*(\w*)")
_DIRECTIVE = re.compile(r"^[ \t]*#.*", re.MULTILINE)


def enumerator(m: Machine, found: list[Declaration], word: str, home: Scope) -> Value:
    """Members with one number are one term. That of an unnamed enum is a mere constant.

    Where a macro writes the list, `found` has the enum both as written and as expanded.
    """
    enum = max(found, key=lambda each: (each.body >= 0, each.buffer.rows is not None))
    scope = home.child()
    by_number: dict[int, Term] = {}
    number: Value = -1
    for name, initializer in _listed(enum):
        if not name:  # an `#if` or a macro, which may add any number of members
            number = terms.opaque()
            continue
        if initializer:
            number = _evaluated(m, enum, initializer, scope)
        else:
            number = logic.mapped(
                number, lambda each: each + 1 if isinstance(each, int) else terms.opaque()
            )
        if type(number) is Term and number.op == "enum":  # a sibling whose number isn't known
            term = number
        elif isinstance(number, int):
            term = by_number.setdefault(number, Term("enum", (int(number), name)))
        else:
            term = Term("enum", (None, name))
        if name == word:
            is_constant = not type_of(enum, home).name and not terms.is_op(number, "opaque")
            return number if is_constant else term
        scope.names[name] = number if isinstance(number, int) else term
    return Term("enum", (None, word))


def _evaluated(m: Machine, enum: Declaration, initializer: str, scope: Scope) -> Value:
    if enum in m.deduction.resolving:
        return terms.opaque()
    with m.deduction.expanding(enum):
        return m.within(scope, lambda: m.evaluator.evaluate(m, syntax.Spelled(initializer)))


@lru_cache(maxsize=1024)
def _listed(enum: Declaration) -> list[tuple[str, str]]:
    body = enum.buffer.text[enum.body : enum.end] if enum.body >= 0 else "{}"
    return outline.enumerators(_DIRECTIVE.sub(",#,", body))


def _head(enum: Declaration) -> tuple[str, str]:
    """Its `class`, and its name. Either may be empty."""
    match = _HEAD.search(enum.buffer.text, enum.start, enum.end)
    return (match[1] or "", match[2]) if match else ("", "")


def type_of(member: Declaration, home: Scope) -> Type:
    name = _head(member)[1]
    if not name and member.buffer.text.startswith("typedef", member.start):
        name = "".join(re.findall(r"^\s*(\w+)", member.buffer.text[member.end : member.end + 200]))
    return Type(name, None, 0, (replace(member, kind=Kind.ENUM, name=name),), home)


def is_enum(kind: Type) -> bool:
    if kind.pointers:
        return False
    return kind.declarations[0].kind is Kind.ENUM if kind.declarations else kind.name == "DataType"


def underlying(kind: Type) -> Type | None:
    """The `uint8_t` of `enum Code : uint8_t`; `int` for an `enum class` that names none."""
    if not kind.declarations or not is_enum(kind):
        return None
    enum = kind.declarations[0]
    text = enum.buffer.text[enum.start : enum.body if enum.body >= 0 else enum.end]
    named = text.partition(":")[2]
    dtype = dtypes.from_cpp(named) if named else "int32" if _head(enum)[0] else None
    return element(terms.dtype(dtype)) if dtype else None


def as_number(kind: Type) -> Type:
    """What an enum without `class` is in arithmetic. Any other type stays."""
    if not converts_to_number(kind):
        return kind
    enum = kind.declarations[0]
    is_fixed = ":" in enum.buffer.text[enum.start : enum.body]
    return (underlying(kind) or kind) if is_fixed else element(terms.dtype("int32"))


def converts_to_number(kind: Type) -> bool:
    """Whether it is an enum without `class`."""
    return is_enum(kind) and bool(kind.declarations) and not _head(kind.declarations[0])[0]
