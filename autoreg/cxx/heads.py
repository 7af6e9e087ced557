"""What a declaration says before its body."""

import re
from dataclasses import dataclass, field

from autoreg.cxx import spelling
from autoreg.cxx.buffer import Buffer
from autoreg.cxx.lexer import WORD, closing
from autoreg.cxx.masks import ANGLES
from autoreg.cxx.outline import Declaration, Kind
from autoreg.cxx.statements import read_value
from autoreg.cxx.syntax import Call, Expression, Name, Parameter, TypeName

_TEMPLATE = re.compile(r"\s*template\s*<")
_ACCESS = re.compile(r"\b(?:public|private|protected|virtual)\b")
_ANGLES = re.compile(ANGLES)
_OPENING = r"\s*(?P<own>\0+)?\s*\("
_CALLED = re.compile(rf"(\w++){_OPENING}")

Arguments = tuple[TypeName | Expression, ...]


@dataclass(slots=True, eq=False)
class Head:
    """`templates` has one parameter list per `template <...>`.

    `pattern` holds the arguments that a specialisation is for, and `owner_pattern` those of the
    class of a member defined outside it. `type` is what a function returns, an alias stands for,
    or a variable has. A parameter's offset is one into `buffer`.
    """

    buffer: Buffer
    templates: list[tuple[Parameter, ...]] = field(default_factory=list)
    template: tuple[Parameter, ...] = ()  # its own parameters, without those of its class
    pattern: Arguments | None = None
    owner_pattern: Arguments | None = None
    type: TypeName | None = None
    parameters: tuple[Parameter, ...] = ()
    initializers: tuple[Call, ...] = ()
    bases: tuple[TypeName, ...] = ()
    value: Expression | None = None
    static: bool = False


def read_head(declaration: Declaration, buffer: Buffer) -> Head:
    """`buffer` holds the preprocessed text up to the body, or the whole of a variable."""
    head, text, start = Head(buffer), buffer.text, 0
    while (match := _TEMPLATE.match(text, start)) and (
        end := spelling.closing_angle(text, match.end() - 1)
    ):
        head.templates.append(spelling.template_parameters(text[match.end() : end]))
        start = end + 1
    if declaration.kind is Kind.FUNCTION:
        _function(head, declaration.name, start)
    elif declaration.kind is Kind.CLASS:
        _class(head, declaration.name, text[start:])
    elif declaration.kind is Kind.ALIAS:
        head.type = spelling.alias(text[start:])[1]
    elif declaration.kind is Kind.VARIABLE:
        _variable(head, start)
    if len(head.templates) > (head.owner_pattern is not None):
        head.template = head.templates[-1]
    return head


def _arguments(text: str | None) -> Arguments | None:
    return None if text is None else tuple(map(spelling.argument, spelling.split(text[1:-1])))


def _declarator(flat: str, name: str, start: int) -> re.Match[str] | None:
    """A function's name up to its `(`, in text that has NULs for template arguments."""
    owner, _, word = name.rpartition("::")
    if not owner and word.isidentifier():  # most are, and a pattern for each is slow to compile
        return next((each for each in _CALLED.finditer(flat, start) if each[1] == word), None)
    qualifier = rf"(?:\w+\s*::\s*)*{owner}\s*(?P<owner>\0+)?\s*::\s*" if owner else ""
    spelled = r"operator\s*\(\s*\)" if word == "operator()" else re.escape(word)
    return re.compile(rf"(?<!\w){qualifier}{spelled}{_OPENING}").search(flat, start)


def _function(head: Head, name: str, start: int) -> None:
    text = head.buffer.text
    flat = text[:start] + _ANGLES.sub(lambda match: "\0" * len(match[0]), text[start:])
    match = _declarator(flat, name, start)
    close = closing(text, match.end() - 1) if match else None
    if match is None or close is None:
        return
    groups = {key: text[slice(*match.span(key))] for key, on in match.groupdict().items() if on}
    head.pattern, head.owner_pattern = (
        _arguments(groups.get("own")),
        _arguments(groups.get("owner")),
    )
    head.parameters = spelling.parameters(text[match.end() : close])
    for parameter in head.parameters:
        parameter.offset += match.end()
    result, rest = text[start : match.start()], text[close + 1 :]
    head.static = "static" in result.split()
    if trailing := re.match(r"[\w\s]*->(.*)", rest, re.DOTALL):
        result = trailing[1]
    elif colon := re.match(r"[\w\s]*:", rest):
        head.initializers = _initializers(head.buffer, close + 1 + colon.end())
    head.type = spelling.type_name(result.strip())


def _initializers(buffer: Buffer, start: int) -> tuple[Call, ...]:
    """`: Base<T>(a), member_(b)`, each read as a call."""
    calls = []
    for piece in spelling.split(buffer.text[start:]):
        call = read_value(buffer.excerpt(start, piece))
        if isinstance(call, Call) and isinstance(call.callee, Name):
            calls.append(call)
        start += len(piece) + 1
    return tuple(calls)


def _class(head: Head, name: str, text: str) -> None:
    match = next((each for each in WORD.finditer(text) if each[0] == name), None)
    rest = text[match.end() :].lstrip() if match else ""
    if rest.startswith("<") and (end := spelling.closing_angle(rest, 0)):
        head.pattern, rest = _arguments(rest[: end + 1]), rest[end + 1 :]
    bases = spelling.split(_ACCESS.sub("", rest.partition(":")[2]))
    head.bases = tuple(filter(None, (spelling.type_name(base.strip()) for base in bases)))


def _variable(head: Head, start: int) -> None:
    text = head.buffer.text[start:]
    left = next(iter(spelling.split(text.partition("{")[0], "=")), "")
    if not left.strip():
        return
    head.static = "static" in left.split()
    if found := spelling.declarator(spelling.split(left)[0].strip()):
        head.type = found[0]
    if value := text[len(left) :].lstrip().removeprefix("="):
        head.value = read_value(head.buffer.excerpt(start + len(text) - len(value), value))
