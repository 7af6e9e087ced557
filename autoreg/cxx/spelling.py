"""Names, types and parameter lists, read from their text.

The same few thousand spellings recur all over a tree, so each is read once.
"""

import re
from functools import cache
from sys import intern

from autoreg.cxx.lexer import closing
from autoreg.cxx.masks import COMPARISON, OPERATOR_NAME
from autoreg.cxx.syntax import Expression, Name, Parameter, Part, Spelled, TypeName

_ANNOTATION = re.compile(r'\b[A-Z][A-Z\d]*_[A-Z\d_]+\b(?!\s*[(<:])|"C"')  # DLL_EXPORT
_ARRAY_NAME = re.compile(r"\s*([&*]?)\s*(\w*)\s*\)(?=\s*\[)")  # after the `(` of `T (&name)[N]`
_PIECE = re.compile(rf"\s*({OPERATOR_NAME}|[A-Za-z_]\w*|::|\.\.\.|\[[^\]]*\]|\S)")
_NESTING = re.compile(rf"(?=[-<>=!])(?:->|[=!]=|({COMPARISON}))|[<>(){{}}\[\],=]")
_BUILTIN = ("unsigned", "signed", "long", "short", "int", "char", "double")
_SPECIFIERS = frozenset(
    [
        "typename",
        "template",
        "struct",
        "class",
        "enum",
        "volatile",
        "static",
        "inline",
        "extern",
        "virtual",
        "explicit",
        "friend",
        "mutable",
        "thread_local",
        "register",
    ]
)
_TYPE_PARAMETER = re.compile(
    r"\s*(?:template\s*<.*>\s*)?(?:typename|class)\b\s*(\.\.\.)?\s*(\w*)\s*", re.DOTALL
)
DECLTYPE = "decltype"  # as the first part of a name, it has its operand for a template argument
UNKNOWN_TYPE = TypeName(Name((Part("auto"),), "auto"))


def closing_angle(text: str, open_index: int) -> int | None:
    depth = brackets = 0
    for match in _NESTING.finditer(text, open_index):
        if match[1]:
            continue
        found = match[0]
        brackets += (found in "({[") - (found in ")}]")
        if not brackets:
            depth += (found == "<") - (found == ">")
            if not depth:
                return match.start()
    return None


def split(text: str, separator: str = ",") -> list[str]:
    """Split at the `,` or `=` that stand outside all brackets, angle brackets included."""
    pieces, start, angles, brackets = [], 0, 0, 0
    for match in _NESTING.finditer(text):
        found = match[0]
        if found in "({[)}]":
            brackets += 1 if found in "({[" else -1
        elif brackets or match[1]:
            continue
        elif found in ("<", ">"):
            angles = angles + 1 if found == "<" else max(angles - 1, 0)
        elif found == separator and not angles:
            pieces.append(text[start : match.start()])
            start = match.end()
    return [*pieces, text[start:]] if text.strip() else []


@cache
def declarator(text: str) -> tuple[TypeName, str] | None:
    """The type and the name, possibly empty, in `const X<Y>* name`. None if it isn't that.

    A macro whose header is missing, as in `DLL_EXPORT int name`, is taken for an attribute.
    """
    return _declarator(text) or _declarator(_ANNOTATION.sub("", text, count=1))


def _declarator(text: str) -> tuple[TypeName, str] | None:
    parts: list[Part] = []
    base: Expression | None = None
    found = TypeName(UNKNOWN_TYPE.base, text=" ".join(text.split()))
    name, position, expecting, rooted = "", 0, True, False
    while match := _PIECE.match(text, position):
        piece, position = intern(match[1]), match.end()
        if piece in _SPECIFIERS:
            continue
        if piece in ("const", "constexpr"):
            found.const = found.const or not found.pointers
        elif piece == "::":
            if base is not None:  # decltype(x)::member
                parts, base = [Part(DECLTYPE, (base,))], None
            rooted, expecting = rooted or not parts, True
        elif piece == "decltype" and (inside := _parenthesized(text, position)):
            base, position, expecting = Spelled(inside[0]), inside[1], False
        elif expecting and (piece.isidentifier() or piece.startswith("operator")):
            parts.append(Part(intern("".join(piece.split()))))
            expecting = False
        elif expecting:
            return None
        elif piece in _BUILTIN and parts and parts[-1].word.split()[-1] in _BUILTIN:
            parts[-1] = Part(_builtin(f"{parts[-1].word} {piece}"))
        elif piece == "<" and parts and not name:
            if (end := closing_angle(text, position - 1)) is None:
                return None
            parts[-1] = Part(parts[-1].word, tuple(map(argument, split(text[position:end]))))
            position = end + 1
        elif piece == "*" or piece[0] == "[":
            found.pointers += 1
        elif piece == "(" and not name and (array := _ARRAY_NAME.match(text, position)):
            name, position = array[2], array.end()
            found.pointers += array[1] == "*"
        elif piece == "&":
            found.reference, found.rvalue = True, found.reference
        elif piece == "...":
            found.pack = True
        elif piece.isidentifier() and not name:
            name = piece
        else:
            return None
    if expecting:
        return None
    found.base = base or Name(tuple(parts), parts[-1].word, rooted)
    found.word = "auto" if base else parts[-1].word
    return found, name


def _builtin(words: str) -> str:
    """The usual spelling of `long unsigned int` and the like."""
    found = sorted(words.split(), key=_BUILTIN.index)
    if "long" in found or "short" in found:
        found = [word for word in found if word != "int"]
    return " ".join(found if "char" in found else (word for word in found if word != "signed"))


def _parenthesized(text: str, position: int) -> tuple[str, int] | None:
    start = text.find("(", position)
    end = closing(text, start) if start >= 0 else None
    return None if end is None else (text[start + 1 : end], end + 1)


def type_name(text: str) -> TypeName | None:
    found = declarator(text)
    return found[0] if found and not found[1] else None


def result_type(text: str) -> TypeName | None:
    """From what stands before a function's name."""
    return type_name(text) or type_name(_ANNOTATION.sub("", text, count=1).strip())


def name(text: str) -> Name | None:
    found = type_name(text)
    return found.base if found and isinstance(found.base, Name) else None


@cache
def argument(text: str) -> TypeName | Expression:
    """A template argument. A name counts as a type until look-up shows what it is."""
    text = text.strip()
    is_type = text not in ("true", "false", "nullptr") and "[" not in text
    return (is_type and type_name(text)) or Spelled(text)


def parameters(text: str) -> tuple[Parameter, ...]:
    """Those of a function, from the text between its parentheses."""
    found, offset = [], 0
    for piece in [] if text.strip() == "void" else split(text):
        head, *default = split(piece, "=") if "=" in piece else [piece.rstrip()]
        spelling = " ".join(head.split())
        kind, word = declarator(spelling) or (UNKNOWN_TYPE, _pointer_name(spelling))
        value = Spelled(default[0].strip()) if default else None
        pack = kind.pack or spelling == "..."
        spelling = spelling.removesuffix(word).strip()
        found.append(Parameter(word, kind, value, pack, spelling, offset + len(head.rstrip())))
        offset += len(piece) + 1
    return tuple(found)


def _pointer_name(text: str) -> str:
    """The `f` of `void (*f)(int)`."""
    match = re.search(r"\(\s*[*&]\s*(\w+)", text)
    return match[1] if match else ""


@cache
def template_parameters(text: str) -> tuple[Parameter, ...]:
    """From the text between the angle brackets of `template <...>`."""
    found = []
    for piece in split(text):
        head, *rest = split(piece, "=") or [""]
        default = argument(rest[0]) if rest else None
        if match := _TYPE_PARAMETER.fullmatch(head):
            found.append(Parameter(match[2], None, default, bool(match[1])))
        else:
            kind, word = declarator(head.strip()) or (UNKNOWN_TYPE, "")
            found.append(Parameter(word, kind, default, kind.pack))
    return tuple(found)


def alias(text: str) -> tuple[str, TypeName]:
    """The name and type in `using A = B;` or `typedef B A;`."""
    text = text.strip().rstrip(";")
    if text.startswith("using"):
        word, _, kind = text.removeprefix("using").partition("=")
        return word.strip(), type_name(kind.strip()) or UNKNOWN_TYPE
    found = declarator(text.removeprefix("typedef"))
    return (found[1], found[0]) if found else ("", UNKNOWN_TYPE)
