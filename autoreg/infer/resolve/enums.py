"""The members of an enum, and their numbers."""

import re
from dataclasses import replace
from functools import lru_cache

from autoreg.cxx import outline, syntax
from autoreg.cxx.outline import Declaration, Kind
from autoreg.infer.domain.scopes import Scope
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Type
from autoreg.infer.runtime.machine import Machine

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
            number = None
            continue
        if initializer:
            number = _evaluated(m, enum, initializer, scope)
        else:
            number = number + 1 if isinstance(number, int) else None
        if type(number) is Term and number.op == "enum":  # a sibling whose number isn't known
            term = number
        elif isinstance(number, int):
            term = by_number.setdefault(number, Term("enum", (int(number), name)))
        else:
            term = Term("enum", (None, name))
        if name == word:
            return number if number is not None and not type_of(enum, home).name else term
        scope.names[name] = number if isinstance(number, int) else term
    return Term("enum", (None, word))


def _evaluated(m: Machine, enum: Declaration, initializer: str, scope: Scope) -> Value:
    if enum in m.deduction.resolving:
        return None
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


def converts_to_number(kind: Type) -> bool:
    """Whether it is an enum without `class`."""
    return is_enum(kind) and bool(kind.declarations) and not _head(kind.declarations[0])[0]
