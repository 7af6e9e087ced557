"""The code that may use some declarations, directly or not, found without resolving any name.

A declaration or macro that has a name in its text uses it, and its own name is then sought in turn.
A member counts as its class. That finds too much, but misses nothing that is reached by name.
"""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from autoreg.cxx.lexer import words_in
from autoreg.cxx.outline import Declaration, Kind
from autoreg.cxx.pasting import Pasting
from autoreg.cxx.program import Program
from autoreg.cxx.text_search import TextSearch

_OPERATOR = re.compile(r"operator\W.*")
_COMPILED = (".cc", ".cu", ".kps")
_MOST_NAMES = 80  # with more, the search would cost more than it can save


class UnboundedError(Exception):
    """The users are too many to be worth listing, or some can't be found by name."""


class _Sought(NamedTuple):
    """`home` is the one source file that defines the name. A piece is pasted into another name."""

    name: str
    home: str | None = None
    is_piece: bool = False


class Users:
    """`names` are those that were given and those of their users, which are in `files`.

    `is_public` says whether a function of a source file can be called with no declaration in sight.
    """

    def __init__(self, program: Program, search: TextSearch, is_public: Callable[[str], bool]):
        self._program, self._search, self._is_public = program, search, is_public
        self._pasting = Pasting(program, search)
        self._pending: list[_Sought] = []
        self._seen: set[_Sought] = set()
        self.names: set[str] = set()
        self.files: set[str] = set()
        self.declarations: set[Declaration] = set()

    def follow(self, names: Iterable[str], home: str | None = None) -> None:
        """Add the users of some names. `home` is the file that defines them, if there is one."""
        for name in names:
            self._add(name, home)
        while self._pending:
            self._follow(self._pending.pop())

    def defined_in(self, path: str) -> list[Declaration]:
        """The declarations of a file, with those that its macro calls make."""
        return self._expanded(path, self._program.file(path).declarations)

    def _add(self, name: str, home: str | None) -> None:
        if _OPERATOR.fullmatch(name):
            raise UnboundedError
        name = name.partition("::")[0]
        if name:
            self._seek(_Sought(name, None if self._is_public(name) else home))

    def _seek(self, sought: _Sought) -> None:
        if self._seen.isdisjoint([sought, _Sought(sought.name)]):
            self._seen.add(sought)
            self._pending.append(sought)
            self.names.add(sought.name)
            if len(self.names) > _MOST_NAMES:
                raise UnboundedError

    def _follow(self, sought: _Sought) -> None:
        name, home, is_piece = sought
        paths = self._search.passing(name) if is_piece else self._search.mentioning(name)
        if home and self._is_private(name, home, paths):
            paths = [home]
        else:
            for piece, macro in self._pasting.sources_of(name):
                self._seek(_Sought(piece, is_piece=True) if piece else _Sought(macro))
        for path in paths:
            self._add_users(path, name)

    def _add_users(self, path: str, name: str) -> None:
        file = self._program.file(path)
        macros = [each for each in file.buffer.directives.macros if _has(each.body, name)]
        using = [each for each in file.declarations if _has(text_of(each), name)]
        if file.problem:
            raise UnboundedError
        self.files.update([path] if macros or using else ())
        for user in self._expanded(path, using):
            self.declarations.add(user)
            self._add(user.name, path)
        for macro in macros:
            self._add(macro.name, path)

    def _is_private(self, name: str, home: str, mentioning: Iterable[str]) -> bool:
        """No other file includes `home`, or declares a function or class that it could define."""
        if not home.endswith(_COMPILED):
            return False
        others = (path for path in mentioning if path != home)
        is_declared = any(self._may_declare(path, name) for path in others)
        return not is_declared and not self._search.including(home)

    def _may_declare(self, path: str, name: str) -> bool:
        file = self._program.file(path)
        return any(_has(macro.body, name) for macro in file.buffer.directives.macros) or any(
            (each.name == name and (each.body < 0 or each.kind is Kind.CLASS))
            or (self.is_expanded(each) and _has(text_of(each), name))
            for each in file.declarations
        )

    def is_expanded(self, declaration: Declaration) -> bool:
        is_call = declaration.kind is Kind.MACRO_CALL
        return is_call and not self._program.dialect.opaque.fullmatch(declaration.name)

    def _expanded(self, path: str, declarations: list[Declaration]) -> list[Declaration]:
        """One macro call among them stands for what all the calls of the file declare."""
        found = [each for each in declarations if each.kind is not Kind.MACRO_CALL]
        if any(map(self.is_expanded, declarations)):
            self._program.index(self._program.closure(path))
            indexed = (each for named in self._program.declarations.values() for each in named)
            found += [
                each for each in indexed if each.file == path and each.buffer.rows is not None
            ]
        return found


def text_of(declaration: Declaration) -> str:
    return declaration.buffer.text[declaration.start : declaration.end]


def _has(text: str, word: str) -> bool:
    return word in text and word in words_in(text)
