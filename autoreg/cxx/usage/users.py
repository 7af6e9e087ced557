"""The code that may use some declarations, directly or not, found without resolving any name.

A declaration or macro that has a name in its text uses it, and its own name is then sought in turn.
A member counts as its class. That finds too much, but misses nothing that is reached by name.
"""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from autoreg.cxx.lexer import words_in
from autoreg.cxx.outline import Declaration, Kind
from autoreg.cxx.program import Program
from autoreg.cxx.usage.pasting import Pasting
from autoreg.cxx.usage.text_search import TextSearch

_OPERATOR = re.compile(r"operator\W.*")
_AS_NO_MEMBER = r"{0}\b(?<![\w.]{0})(?<!->{0})"
_AS_ARGUMENT = r"{0}(?<!\w{0})\s*(?:[,)#]|$)"
_COMPILED = (".cc", ".cu", ".kps")
_MOST_NAMES = 150  # with more, the search would cost more than it can save


class UnboundedError(Exception):
    """The users are too many to be worth listing, or some can't be found by name."""


class _Sought(NamedTuple):
    """`home` is the file that defines the name in `namespace`.

    A name that is `pasted_by` some macros is only a piece of the one that is wanted.
    """

    name: str
    home: str | None = None
    namespace: tuple[str, ...] | None = None
    pasted_by: frozenset[str] = frozenset()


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

    def follow(self, declarations: Iterable[Declaration] = (), names: Iterable[str] = ()) -> None:
        """Add the users of some declarations, and of whatever has one of the `names`."""
        for declaration in declarations:
            self._add(declaration)
        for name in names:
            self._seek(_Sought(name))
        while self._pending:
            self._follow(self._pending.pop())

    def defined_in(self, path: str) -> list[Declaration]:
        """The declarations of a file, with those that its macro calls make."""
        return self._expanded(path, self._program.file(path).declarations)

    def _add(self, declaration: Declaration) -> None:
        if _OPERATOR.fullmatch(declaration.name):
            raise UnboundedError
        self.declarations.add(declaration)
        name, is_qualified, member = declaration.name.partition("::")
        if is_qualified and name.islower():  # `void phi::f()` is no method
            self._seek(_Sought(member))
        elif name and self._is_public(name):
            self._seek(_Sought(name))
        elif name:
            namespace = None if is_qualified else declaration.namespace
            self._seek(_Sought(name, declaration.file, namespace))

    def _seek(self, sought: _Sought) -> None:
        if self._seen.isdisjoint([sought, _Sought(sought.name)]):
            self._seen.add(sought)
            self._pending.append(sought)
            self.names.add(sought.name)
            if len(self.names) > _MOST_NAMES:
                raise UnboundedError

    def _follow(self, sought: _Sought) -> None:
        name = sought.name
        paths = self._search.passing(name) if sought.pasted_by else self._search.mentioning(name)
        if sought.home and self._is_private(sought, sought.home, paths):
            paths = [sought.home]
        else:
            self._seek_pieces(name)
        use = re.compile(
            (_AS_ARGUMENT if sought.pasted_by else _AS_NO_MEMBER).format(re.escape(name))
        )
        for path in paths:
            self._add_users(path, use, sought.pasted_by)

    def _seek_pieces(self, name: str) -> None:
        pasting: dict[str, set[str]] = {}
        for piece, macro in self._pasting.sources_of(name):
            if piece:
                pasting.setdefault(piece, set()).add(macro)
            else:
                self._seek(_Sought(macro))
        for piece, macros in pasting.items():
            self._seek(_Sought(piece, pasted_by=frozenset(macros)))

    def _add_users(self, path: str, use: re.Pattern[str], pasted_by: frozenset[str]) -> None:
        """A macro that holds a piece may be expanded among another's arguments, so each counts."""
        file = self._program.file(path)
        macros = [each for each in file.buffer.directives.macros if use.search(each.body)]
        using = [each for each in file.declarations if use.search(text_of(each))]
        if file.problem:
            raise UnboundedError
        self.files.update([path] if macros or using else ())
        if pasted_by:
            using = [each for each in using if self._pasting.may_expand(text_of(each), pasted_by)]
        for user in self._expanded(path, using):
            self._add(user)
        for macro in macros:
            self._seek(_Sought(macro.name, path, ()))

    def _is_private(self, sought: _Sought, home: str, mentioning: Iterable[str]) -> bool:
        """No other file includes `home`, or declares a function or class that it could define."""
        if not home.endswith(_COMPILED):
            return False
        is_declared = any(self._may_declare(path, sought) for path in mentioning if path != home)
        return not is_declared and not self._search.including(home)

    def _may_declare(self, path: str, sought: _Sought) -> bool:
        file = self._program.file(path)
        generated = [macro.body for macro in file.buffer.directives.macros]
        generated += [text_of(each) for each in file.declarations if self.is_expanded(each)]
        return any(sought.name in words_in(text) for text in generated) or any(
            each.name == sought.name
            and sought.namespace in (None, each.namespace)
            and (each.body < 0 or each.kind is Kind.CLASS)
            for each in file.declarations
        )

    def is_expanded(self, declaration: Declaration) -> bool:
        is_call = declaration.kind is Kind.MACRO_CALL
        return is_call and not self._program.dialect.opaque.fullmatch(declaration.name)

    def _expanded(self, path: str, declarations: list[Declaration]) -> list[Declaration]:
        """With what the macro calls among them declare, in place of those."""
        found = [each for each in declarations if each.kind is not Kind.MACRO_CALL]
        if calls := {e.buffer.place(e.start) for e in declarations if self.is_expanded(e)}:
            self._program.index(self._program.closure(path))
            indexed = (each for named in self._program.declarations.values() for each in named)
            found += [e for e in indexed if e.buffer.rows is not None and e.buffer.origin in calls]
        return found


def text_of(declaration: Declaration) -> str:
    return declaration.buffer.text[declaration.start : declaration.end]
