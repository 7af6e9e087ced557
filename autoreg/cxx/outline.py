"""Cut a file or a class into declarations, and name them, without parsing any."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum, auto

from autoreg.cxx import limits, spelling
from autoreg.cxx.buffer import Buffer
from autoreg.cxx.lexer import WORD, blank, closing
from autoreg.cxx.masks import ANGLES
from autoreg.cxx.mentions import Mentions
from autoreg.model.places import Guard, Location


class Kind(Enum):
    FUNCTION = auto()
    CLASS = auto()
    ALIAS = auto()
    VARIABLE = auto()
    ENUM = auto()
    ENUMERATOR = auto()
    IMPORT = auto()  # using a::b;
    USING_NAMESPACE = auto()
    NAMESPACE_ALIAS = auto()
    MACRO_CALL = auto()

    __hash__ = object.__hash__  # Enum's own is written in Python


@dataclass(slots=True, eq=False)
class Declaration:
    """The text from `start` to `end` of a buffer. `body` is the offset of its `{`, or -1.

    A member defined outside its class is named `Class::member`, and a friend that is defined in a
    class `friend name`. Operators are named as in `operator[]` and `operator bool`.
    """

    kind: Kind
    name: str
    namespace: tuple[str, ...]
    buffer: Buffer
    start: int
    body: int
    end: int
    file: str
    guards: tuple[Guard, ...]
    member: bool = False  # of a class
    _mentions: Mentions | None = None

    @property
    def mentions(self) -> Mentions:
        self._mentions = self._mentions or Mentions(self.buffer.text[self.start : self.end])
        return self._mentions

    @property
    def place(self) -> Location:
        """The line of its name."""
        word = self.name.rpartition(":")[2]
        return self.buffer.place(max(self.buffer.text.find(word, self.start, self.end), self.start))


class OutlineError(Exception):
    def __init__(self, offset: int, reason: str) -> None:
        super().__init__(reason)
        self.offset = offset


_START = re.compile(
    r"""(?>[\s;]++|(?:public|private|protected)\s*:)*+
    (?: (?P<open>(?:inline\s+)?namespace\b\s*+(?P<space>[\w:]*+)\s*+\{|extern\s*"[^"]*"\s*\{)
      | (?P<close>\})
      | (?P<call>(?!__|decltype|alignas|operator)\w++)\s*+\((?!\s*\*\s*\w+\s*\)\s*\()
      | (?P<bare>[A-Z][A-Z0-9_]{3,}+)(?=[ \t\r]*+(?:\n|\Z)|;)
    )?""",
    re.VERBOSE,
)
_HEAD = re.compile(r"(?>[^;{}()]++|\((?>[^()]++|\((?>[^()]++|\([^()]*+\))*+\))*+\))*+")
_NEXT = re.compile(r"\s*+(.?)", re.DOTALL)
_ANGLES = re.compile(ANGLES)
_KEYWORD_FORM = re.compile(
    r"""\s*+(?>template\s*+)*+(?:
        using\s+namespace\s+(?P<USING_NAMESPACE>)
      | using\s+(?P<ALIAS>\w+)\s*=
      | using\s[^=]*?(?<!\w)(?P<IMPORT>\w++)\s*+$
      | namespace\s+(?P<NAMESPACE_ALIAS>\w+)
      | enum\b(?:\s+(?:class|struct)\b)?(?:\s+[A-Z_]+_API\b)?\s*(?P<ENUM>\w*)\s*(?::[^{]*)?$
      | (?:struct|class|union)\s+(?:(?:[A-Z_]++|\w++\((?>[^()]++|\([^()]*+\))*+\))\s++)*?
        (?P<CLASS>\w++)\s*(?:final\s*)?(?:(?::(?!:)|<).*)?$
    )""",
    re.VERBOSE | re.DOTALL,
)
_FUNCTION = re.compile(
    r"(?<![\w~])(?:(\w++)\s*+::\s*+)?(operator\s*(?:\(\s*\)|[^(]+)|~?\w++)\s*+\("
)
_NOT_A_NAME = frozenset(["decltype", "__attribute__", "__declspec", "alignas", "__launch_bounds__"])
_LAST_WORD = re.compile(r"(?<!\w)(\w++)\s*+(?:\[[^=]{0,200}\]\s*)?$")
_FUNCTION_POINTER = re.compile(r"[^(]*\(\s*\*\s*(?:const\s+)?(\w+)\s*\)\s*\(")
_BEFORE_A_NAME = re.compile(r"[^()]*\)\s*(?!noexcept|throw)\w+\s*\(")  # GPU(Error_t) Name(
_IGNORED = re.compile(r"\s*(?:template\s+\w|extern\s+template)")
_TYPEDEF_OF_BODY = re.compile(r"typedef\s+(?=(?:struct|enum|union)\b)")
_TYPEDEF_NAME = re.compile(r"\s*(\w+)\s*[,;]")
_ENUMERATOR = re.compile(r"\s*([A-Za-z_]\w*)\s*(?:=(.*))?", re.DOTALL)
_BEFORE_INITIALIZER = re.compile(r"(?>[^={:]++|::)*+")
FRIEND = "friend "


def structure(buffer: Buffer) -> str:
    """The text without directives, and with only the first arm of groups that cut brackets."""
    text = buffer.text
    hidden = list(buffer.directives.lines)
    for group in buffer.directives.groups:
        first = group.arms[0]
        if first.guards == (Guard("0", True),):
            hidden.append((first.start, first.end))
        elif len(group.arms) > 1 and not is_balanced(text, first.start, first.end):
            hidden.append((first.end, group.end))
    pieces, position = [], 0
    for start, end in sorted(hidden):
        if end > position:
            pieces += [text[position:start], blank(text[max(start, position) : end])]
            position = end
    return "".join([*pieces, text[position:]])


def is_balanced(text: str, start: int, end: int) -> bool:
    count = text.count
    return all(count(a, start, end) == count(b, start, end) for a, b in ("{}", "()"))


class Outliner:
    """Collects the declarations of a buffer, whose `structure` is `text`."""

    def __init__(
        self, buffer: Buffer, text: str, file: str, guards: tuple[Guard, ...] = ()
    ) -> None:
        self._buffer, self._text, self._file, self._guards = buffer, text, file, guards
        self.found: list[Declaration] = []

    def read(
        self, position: int, end: int, namespace: tuple[str, ...], inside: str | None = None
    ) -> list[Declaration]:
        """`inside` names the class whose body this is, so that its constructors are recognised."""
        outer: list[tuple[str, ...]] = []
        while match := _START.match(self._text, position, end):
            position, found = match.end(), match.lastgroup
            if found == "open":
                outer.append(namespace)
                if not match["open"].startswith("inline"):
                    namespace += tuple(WORD.findall(match["space"] or ""))
            elif found == "close":
                if not outer:
                    raise OutlineError(position - 1, "has a `}` that closes nothing")
                namespace = outer.pop()
            elif found and match[found] != inside:
                position = self._macro_call(match, found, namespace)
            elif position < end:
                start = match.start(found) if found else position
                position = self._declaration(start, end, namespace)
            else:
                break
        if outer:
            raise OutlineError(end, "ends inside a namespace; it may be truncated")
        return self.found

    def _add(
        self, kind: Kind, name: str, namespace: tuple[str, ...], start: int, body: int, end: int
    ) -> None:
        guards = self._guards + self._buffer.directives.guards_at(body if body >= 0 else start)
        self.found.append(
            Declaration(kind, name, namespace, self._buffer, start, body, end, self._file, guards)
        )

    def _after(self, open_index: int) -> int:
        """The offset after the bracket that closes this one, however deep the nesting."""
        if (end := closing(self._text, open_index)) is not None:
            return end + 1
        opener, depth = self._text[open_index], 0
        for match in re.compile("[()]" if opener == "(" else "[{}]").finditer(
            self._text, open_index
        ):
            depth += 1 if match[0] == opener else -1
            if not depth:
                return match.end()
        raise OutlineError(open_index, f"has a `{opener}` that never closes; it may be truncated")

    def _peek(self, position: int) -> tuple[str, int]:
        match = _NEXT.match(self._text, position)
        assert match is not None
        return match[1], match.start(1)

    def _macro_call(self, match: re.Match[str], group: str, namespace: tuple[str, ...]) -> int:
        end, body = self._after(match.end() - 1) if group == "call" else match.end(), -1
        following, at = self._peek(end)
        if following == "{":
            end, body = self._after(at), at
        self._add(Kind.MACRO_CALL, match[group], namespace, match.start(group), body, end)
        return end

    def _declaration(self, start: int, limit: int, namespace: tuple[str, ...]) -> int:
        text, position, body = self._text, start, -1
        while match := _HEAD.match(text, position, limit):
            position = match.end()
            stop = text[position] if position < limit else ""
            if not stop and self._buffer.rows is None:
                raise OutlineError(start, "ends inside a declaration; it may be truncated")
            if stop not in ("(", "{"):
                break
            after = self._after(position)
            if stop == "{":
                body = position
                if self._peek(after)[0] not in (",", "{", ")", ">"):  # not `: member_{value}`
                    self._name(text[start:body], namespace, start, body, after)
                    return after
            position = after
        self._name(text[start:position], namespace, start, -1, position)
        return position if stop == "}" else position + 1

    def _name(self, head: str, namespace: tuple[str, ...], *span: int) -> None:
        if _IGNORED.match(head) or "__global__" in head:
            return
        flat = _ANGLES.sub(" ", head) if "<" in head else head
        if span[1] >= 0 and (typedef := _TYPEDEF_OF_BODY.match(flat)):  # typedef struct {} Name;
            keyword, *tag = flat[typedef.end() :].split()[:2]
            alias = _TYPEDEF_NAME.match(self._text, span[2])
            for name in dict.fromkeys([*tag, *(alias.groups() if alias else ())]):
                self._name(f"{keyword} {name}", namespace, *span)
        elif form := _KEYWORD_FORM.match(flat):
            kind = Kind[form.lastgroup or ""]
            self._add(kind, form[kind.name], namespace, *span)
            if kind is Kind.ENUM and span[1] >= 0:
                self._enumerators(not re.search(r"\b(class|struct)\b", flat), namespace, *span)
        else:
            for kind, name in _declared(flat):
                if "friend" not in flat or "friend" not in flat.split():
                    self._add(kind, name, namespace, *span)
                elif kind is Kind.FUNCTION and span[1] >= 0:
                    self._add(kind, FRIEND + name, namespace, *span)

    def _enumerators(self, are_visible: bool, namespace: tuple[str, ...], *span: int) -> None:
        """An enum whose list a macro may write is also a macro call, to be read when expanded."""
        listed = enumerators(self._text[span[1] : span[2]])
        for name, _ in listed if are_visible else ():
            if name:
                self._add(Kind.ENUMERATOR, name, namespace, *span)
        if len(listed) == 1 or not all(name for name, _ in listed):
            self._add(Kind.MACRO_CALL, "enum", namespace, *span)


def enumerators(body: str) -> list[tuple[str, str]]:
    """The name and the initializer of each item in `{a, b = 2}`. What isn't one has no name."""
    items = (_ENUMERATOR.fullmatch(item) for item in spelling.split(body[1:-1]) if item.strip())
    return [(item[1], (item[2] or "").strip()) if item else ("", "") for item in items]


def _declared(flat: str) -> list[tuple[Kind, str]]:
    """The function, alias or variables of a declaration without its template arguments."""
    left = flat if "operator" in flat else flat.partition("=")[0]
    is_alias = left.startswith("typedef")
    if "(" in left and (pointer := _FUNCTION_POINTER.match(left)):
        return [(Kind.ALIAS if is_alias else Kind.VARIABLE, pointer[1])]
    if is_alias:
        return [(Kind.ALIAS, name) for name in _LAST_WORD.findall(left)]
    for match in _FUNCTION.finditer(left.partition("{")[0]) if "(" in left else ():
        is_type_macro = match[2].isupper() and _BEFORE_A_NAME.match(left, match.end())
        if match[2] not in _NOT_A_NAME and not is_type_macro:
            name = _tidy(match[2]) if match[2].startswith("operator") else match[2]
            return [(Kind.FUNCTION, f"{match[1]}::{name}" if match[1] else name)]
    pieces = spelling.split(flat) if "," in flat else [flat]
    return [(Kind.VARIABLE, name) for piece in pieces if (name := variable_name(piece))]


def _tidy(name: str) -> str:
    """With blanks only between words."""
    return re.sub(r"(?<!\w) | (?!\w)", "", " ".join(name.split()))


def variable_name(flat: str) -> str:
    """The `a` of `int a[2] = ...`, `*a{...}` or `int a : 3`."""
    before = _BEFORE_INITIALIZER.match(flat)
    last = _LAST_WORD.search(before[0]) if before else None
    return last[1] if last else ""


def check_nesting(declaration: Declaration, text: str) -> None:
    if declaration.body >= 0 and closing(text, declaration.body) is None:
        raise limits.LimitError(f"`{declaration.name}` nests deeper than {limits.NESTING} braces")
