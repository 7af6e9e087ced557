"""`#define` expansion. Every token keeps the place where it was written."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from autoreg.cxx import limits
from autoreg.cxx.directives import Macro
from autoreg.cxx.lexer import tokens
from autoreg.model.places import Location

# A body as `substitute` reads it: blanks are pieces too, except those that an operator swallows.
_PIECE = re.compile(r"""\s*+(##)\s*|(#)\s*(?=\w)|("(?:[^"\\\n]|\\.)*"|,\s*+(?=##)|\w+|\s+|.)""")
_NOWHERE = Location("", 0)


class Token(NamedTuple):
    text: str
    place: Location
    hidden: frozenset[str] = frozenset()  # the macros whose expansion produced it


def substitute(macro: Macro, arguments: Sequence[str]) -> str:
    """The body with the arguments put in, `#` and `##` applied, and nothing expanded further.

    Line ends stay, except those beside a `##`.
    """
    values = [" ".join(argument.split()) for argument in arguments]
    if _is_variadic(macro):
        last = len(parameter_names(macro)) - 1
        values[last:] = [", ".join(values[last:])]
    body = _pieces(macro.body)
    given = [[Token(value, _NOWHERE)] if value else [] for value in values]
    return "".join(token.text for token in _filled(macro, body, given, lambda same: same))


@lru_cache(maxsize=1024)
def _pieces(body: str) -> list[Token]:
    return [Token("".join(piece), _NOWHERE) for piece in _PIECE.findall(body)]


def tokenize(text: str, place: Callable[[int], Location]) -> list[Token]:
    """`place` gives the location of each line of `text`, counted from 0."""
    found = []
    for row, line in enumerate(text.split("\n")):
        if words := tokens(line):
            where = place(row)
            found += [Token(word, where) for word in words]
    return found


class Expander:
    """Expands macros as the preprocessor does. `find` gives a name's definition, if any."""

    def __init__(self, find: Callable[[str], Macro | None]) -> None:
        self._find = find
        self._produced = 0

    def expand(self, source: Sequence[Token], depth: int = 0) -> list[Token]:
        if depth == 0:
            self._produced = 0
        pending, done = list(reversed(source)), []
        while pending:
            token = pending.pop()
            macro = None if token.text in token.hidden else self._find(token.text)
            arguments = None if macro is None else _take_arguments(macro, pending)
            if macro is None or arguments is None:
                done.append(token)
                if macro and pending and pending[-1].text == "(":  # that never closes
                    done += reversed(pending)
                    pending.clear()
                continue
            hidden = token.hidden | {macro.name}
            body = _filled(
                macro, _body(macro), arguments, lambda each: self.expand(each, depth + 1)
            )
            self._produced += len(body) + 1
            if self._produced > limits.MACRO_TOKENS or len(hidden) + depth > limits.MACRO_DEPTH:
                raise limits.LimitError(f"macro {macro.name} expands beyond the limit")
            pending += [
                Token(text, place, hidden | own if own else hidden)
                for text, place, own in reversed(body)
            ]
        return done


def _filled(
    macro: Macro,
    body: list[Token],
    arguments: list[list[Token]],
    expand: Callable[[list[Token]], list[Token]],
) -> list[Token]:
    """`body` with the arguments put in. `expand` is for those that no `#` or `##` takes."""
    names = parameter_names(macro)
    bound = dict(zip(names, arguments + [[]] * len(names), strict=False))
    expanded: dict[str, list[Token]] = {}
    result: list[Token] = []
    left = False  # whether the operand before a `##` gave any token
    for position, token in enumerate(body):
        before = body[position - 1].text if position else ""
        after = body[position + 1].text if position + 1 < len(body) else ""
        if token.text == "##" or (token.text == "#" and after in bound):
            continue
        if token.text not in bound:
            piece = [token]
        elif before == "#":
            spelled = " ".join(word.text for word in bound[token.text])
            piece = [Token(_quote(spelled), token.place)]
        elif "##" in (before, after):
            piece = bound[token.text]
        else:
            if token.text not in expanded:
                expanded[token.text] = expand(bound[token.text])
            piece = expanded[token.text]
        if len(piece) == 1 and piece[0] is not token:
            piece = [Token(piece[0].text, token.place, piece[0].hidden)]
        if before == "##" and left:
            _paste(result, piece)
        else:
            result += piece
            left = bool(piece)
    return result


@lru_cache(maxsize=1024)
def _body(macro: Macro) -> list[Token]:
    first = macro.line + macro.head_rows
    return tokenize(macro.body, lambda row: Location(macro.file, first + row))


def _paste(result: list[Token], piece: list[Token]) -> None:
    """Apply `##`. After a comma it only drops that comma when nothing follows."""
    if result[-1].text.rstrip() == ",":
        result[-1:] = [result[-1], *piece] if piece else []
    elif piece:
        result[-1:] = [Token(result[-1].text + piece[0].text, result[-1].place), *piece[1:]]


def _take_arguments(macro: Macro, pending: list[Token]) -> list[list[Token]] | None:
    """Pop a call's arguments off the reversed token list. None if no whole call follows."""
    if macro.parameters is None:
        return []
    if not pending or pending[-1].text != "(":
        return None
    most = len(macro.parameters) if _is_variadic(macro) else len(pending)
    arguments: list[list[Token]] = [[]]
    depth = 0
    for position in range(len(pending) - 2, -1, -1):
        token = pending[position]
        if token.text == ")" and not depth:
            del pending[position:]
            return arguments
        if token.text == "," and not depth and len(arguments) < most:
            arguments.append([])
        else:
            depth += (token.text == "(") - (token.text == ")")
            arguments[-1].append(token)
    return None


def _is_variadic(macro: Macro) -> bool:
    return macro.parameters is not None and "".join(macro.parameters).endswith("...")


def parameter_names(macro: Macro) -> list[str]:
    return [name.rstrip(". ") or "__VA_ARGS__" for name in macro.parameters or ()]


def _quote(text: str) -> str:
    return '"' + re.sub(r'["\\(){},;]', "_", text) + '"'
