"""What a declaration says before its body."""

import re
from dataclasses import dataclass, field

from autoreg.cxx import spelling
from autoreg.cxx.buffer import Buffer
from autoreg.cxx.lexer import WORD, closing
from autoreg.cxx.masks import ANGLES
from autoreg.cxx.outline import FRIEND, Declaration, Kind, variable_name
from autoreg.cxx.statements import read_value
from autoreg.cxx.syntax import Call, Expression, Name, Parameter, TypeName

_TEMPLATE = re.compile(r"\s*template\s*<")
_ACCESS = re.compile(r"\b(?:public|private|protected|virtual)\b")
_CONSTEXPR = re.compile(r"\bconst(?:expr|eval)\b")  # of a function: its result isn't const for that
_VIRTUAL = re.compile(r"\b(?:virtual|override|final)\b")  # the last two are blanked by now
_ANGLES = re.compile(ANGLES)
_OPENING = r"\s*(?P<own>\0+)?\s*\("
_QUALIFIERS = re.compile(r"[\w\s&]*")
_DECLARED = re.compile(
    r"(?>[\s*&]|\bconst\b)*+(?<!\w)(\w++)\s*+(\0*+)[^\w\0]*?(?:\[.*)?\Z", re.DOTALL
)
_CALLED = re.compile(rf"(\w++){_OPENING}")

Arguments = tuple[TypeName | Expression, ...]


@dataclass(slots=True, eq=False)
class Head:
    """`templates` has one parameter list per `template <...>`.

    `pattern` holds the arguments that a specialisation is for, and `owner_pattern` those of the
    class of a member defined outside it. `type` is what a function returns, an alias stands for,
    or a variable has. A parameter's offset is one into `buffer`. `const` and `reference` (1 for
    `&`, 2 for `&&`) are what a method asks of its object.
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
    virtual: bool = False  # as written: an override needn't say so
    const: bool = False
    reference: int = 0
    deleted: bool = False
    defaulted: bool = False

    @property
    def is_specialisation(self) -> bool:
        """Whether it starts with `template <>`."""
        return bool(self.templates) and not self.templates[-1]


def read_head(declaration: Declaration, buffer: Buffer) -> Head:
    """`buffer` holds the preprocessed text up to the body, or the whole of a variable."""
    head, text, start = Head(buffer), buffer.text, 0
    while (match := _TEMPLATE.match(text, start)) and (
        end := spelling.closing_angle(text, match.end() - 1)
    ):
        head.templates.append(spelling.template_parameters(text[match.end() : end]))
        start = end + 1
    if declaration.kind is Kind.FUNCTION:
        _function(head, declaration.name.removeprefix(FRIEND), start)
        written = declaration.buffer.text[
            declaration.start : max(declaration.body, 0) or declaration.end
        ]
        head.virtual = _VIRTUAL.search(written) is not None
    elif declaration.kind is Kind.CLASS:
        _class(head, declaration.name, text[start:])
    elif declaration.kind is Kind.ALIAS:
        head.type = spelling.alias(text[start:])[1]
    elif declaration.kind is Kind.VARIABLE:
        _variable(head, declaration.name, start)
    if len(head.templates) > (head.owner_pattern is not None):
        head.template = head.templates[-1]
    return head


def _arguments(text: str | None) -> Arguments | None:
    return None if text is None else tuple(map(spelling.argument, spelling.split(text[1:-1])))


def _declarator(flat: str, name: str, start: int) -> re.Match[str] | None:
    """A function's name up to its `(`, in text that has NULs for template arguments."""
    owner, word = ("", name) if name.startswith("operator") else name.rpartition("::")[::2]
    if not owner and word.isidentifier():  # most are, and a pattern for each is slow to compile
        return next((each for each in _CALLED.finditer(flat, start) if each[1] == word), None)
    qualifier = rf"(?:\w+\s*::\s*)*{owner}\s*(?P<owner>\0+)?\s*::\s*" if owner else ""
    spelled = r"[\s\0]*?".join(map(re.escape, re.findall(r"\w+|\S", word)))
    return re.compile(rf"(?<!\w){qualifier}{spelled}{_OPENING}").search(flat, start)


def _function(head: Head, name: str, start: int) -> None:
    text = head.buffer.text
    match = _declarator(text[:start] + _flat(text[start:]), name, start)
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
    after = _QUALIFIERS.findall(rest)[0]
    words, rest = result.split(), rest[len(after) :]
    head.static = "static" in words or "friend" in words
    head.const, head.reference = "const" in WORD.findall(after), after.count("&")
    head.deleted, head.defaulted = (rest.rstrip().endswith(each) for each in ("delete", "default"))
    if rest.startswith("->"):
        result = next(iter(spelling.split(rest[2:], "=")), "")
    elif rest.startswith(":"):
        head.initializers = _initializers(head.buffer, close + 2 + len(after))
    elif "operator " in name:  # a conversion
        result = text[match.start() : match.end() - 1].partition("operator")[2]
        head.pattern = None
    head.type = spelling.result_type(_CONSTEXPR.sub("", result).strip())


def _flat(text: str) -> str:
    """With NULs for template arguments."""
    return _ANGLES.sub(lambda match: "\0" * len(match[0]), text)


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
    elif rest.startswith("<"):
        head.pattern, rest = (spelling.UNKNOWN_TYPE,), ""
    bases = spelling.split(_ACCESS.sub("", rest.partition(":")[2]))
    head.bases = tuple(filter(None, (spelling.type_name(base.strip()) for base in bases)))


def _variable(head: Head, name: str, start: int) -> None:
    """One of the variables in `static const int a = 1, *b{&a}`."""
    shared = None
    for piece in spelling.split(head.buffer.text[start:]):
        left = next(iter(spelling.split(piece.partition("{")[0], "=")), "")
        flat = _flat(left)
        declared = _DECLARED.search(flat)
        if shared is None:
            shared, own = left[: declared.start() if declared else 0], left
        else:
            own = f"{shared} {left}"
        if variable_name(flat.replace("\0", " ")) == name or "(" in flat:
            head.static = "static" in own.split()
            if declared and declared[2]:  # a specialisation of a variable template
                head.pattern = _arguments(left[slice(*declared.span(2))])
                own = left[: declared.start(2)]
            if found := spelling.declarator(own.strip()):
                head.type = found[0]
            if value := piece[len(left) :].lstrip().removeprefix("="):
                head.value = read_value(head.buffer.excerpt(start + len(piece) - len(value), value))
            return
        start += len(piece) + 1
