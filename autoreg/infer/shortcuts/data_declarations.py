"""Declarations of mere data, told by their text. These needn't be run until they matter."""

import re
from functools import lru_cache

from autoreg.cxx import spelling
from autoreg.cxx.syntax import Statement, TypeName
from autoreg.infer.domain.values import TENSOR_TYPES

_DECLARATION = re.compile(r"([^=;({]++)(?:=(?>[^,;()]++|\([^;]*\))*+|\([^;]*\))?;$")
_PLAIN_TYPE = re.compile(
    r"auto|u?int(?:\d+_t)?|size_t|float|double|dim3|DDim|dims|vector|string|\w*T"
)
_CALLED = re.compile(
    r"""(?: [;{}=(,)]\  | \( | return\  ) (\w++)
        (?: (?:\.|->) (?:template\ )? \w++ (?:<[^;(]*>)? )? \( (?!\))""",
    re.VERBOSE,
)
_TELLING_WORDS = TENSOR_TYPES | {
    "Tensor",
    "DataType",
    "dtype",
    "is_same",
    "new",
    "true",
    "false",
    "static",
}
_NO_VARIABLE = frozenset(["using", "typedef", "namespace", "struct", "class", "enum"])


@lru_cache(maxsize=20_000)
def declared(statement: Statement, body: Statement) -> tuple[TypeName, str] | None:
    """The type and name of the one variable that a statement of `body` declares, if it is plain.

    That is a number, or an object that `body` never calls.
    """
    if not _TELLING_WORDS.isdisjoint(statement.words) or "{" in statement.text or statement.label:
        return None
    match = _DECLARATION.match(statement.text)
    found = spelling.declarator(match[1]) if match else None
    if not found or not found[1] or "constexpr" in statement.words:
        return None
    kind, name = found
    if _PLAIN_TYPE.fullmatch(kind.word):
        is_called = kind.word == "auto" and kind.pointers > 0 and name in _called_in(body)
        return found if (kind.const or not kind.reference) and not is_called else None
    is_object = not kind.reference and kind.word != "bool"
    is_variable = _NO_VARIABLE.isdisjoint(statement.words)
    return found if is_object and is_variable and name not in _called_in(body) else None


@lru_cache(maxsize=4096)
def _called_in(body: Statement) -> frozenset[str]:
    """The variables that are called, or have a method called, with arguments."""
    return frozenset(_CALLED.findall(body.text))
