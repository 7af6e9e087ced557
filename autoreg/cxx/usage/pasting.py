"""How `##` may make a name that stands nowhere in the text."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property

from autoreg.cxx.directives import Macro
from autoreg.cxx.lexer import WORD, closing, words_in
from autoreg.cxx.program import Program
from autoreg.cxx.usage.text_search import TextSearch

_PASTED = re.compile(r"\b\w++(?:\s*+##\s*+\w++)+")


class Pasting:
    def __init__(self, program: Program, search: TextSearch) -> None:
        self._program, self._search = program, search
        self._arguments: dict[str, set[str]] = {}
        self._called: dict[str, set[str]] = {}

    def sources_of(self, name: str) -> Iterator[tuple[str | None, str]]:
        """Each macro that may make `name`, after the argument that it would need, if it is one.

        `op##Kernel` makes `AddKernel` of `Add`.
        """
        for macro, pattern in self._patterns:
            if not (found := re.fullmatch(pattern, name)):
                continue
            if len(found.groups()) == 1:
                yield found[1], macro
                continue
            pieces = self._given_to(macro).union(WORD.findall(pattern)) - {name}
            if not found.groups() or _is_made_of(name, pieces):
                yield None, macro

    def may_expand(self, text: str, macros: frozenset[str]) -> bool:
        """Whether one of `macros` may be called by a text, or by the macros that it calls."""
        reached = self._search.defining.keys() & words_in(text)
        pending = list(reached)
        while pending and reached.isdisjoint(macros):
            fresh = self._called_by(pending.pop()) - reached
            reached |= fresh
            pending += fresh
        return not reached.isdisjoint(macros)

    def _called_by(self, name: str) -> set[str]:
        """The macros that some definition of a macro names, or may paste together."""
        if name not in self._called:
            known, found = self._search.defining, self._called.setdefault(name, set())
            for macro in (m for path in known[name] for m in self._macros_in(path)):
                if macro.name == name:
                    found |= known.keys() & words_in(macro.body)
                    for pattern in _patterns_of(macro):
                        found.update(filter(re.compile(pattern).fullmatch, known))
        return self._called[name]

    @cached_property
    def _patterns(self) -> list[tuple[str, str]]:
        macros = (each for path in self._search.having("##") for each in self._macros_in(path))
        return sorted({(macro.name, each) for macro in macros for each in _patterns_of(macro)})

    def _given_to(self, name: str) -> set[str]:
        """The words in all calls of a macro, and of the macros that hand it their arguments."""
        if name not in self._arguments:
            words = self._arguments[name] = set()
            for path in self._search.mentioning(name):
                words.update(_arguments_in(self._program.file(path).buffer.text, name))
                for outer in self._macros_in(path):
                    if not {*(outer.parameters or ()), "__VA_ARGS__"}.isdisjoint(
                        _arguments_in(outer.body, name)
                    ):
                        words |= self._given_to(outer.name)
        return self._arguments[name]

    def _macros_in(self, path: str) -> list[Macro]:
        macros = self._program.file(path).buffer.directives.macros
        return [each for each in macros if not self._program.dialect.opaque.fullmatch(each.name)]


def _patterns_of(macro: Macro) -> Iterator[str]:
    """The names that a macro can make, with a group for each of its arguments."""
    parameters = (*(macro.parameters or ()), "__VA_ARGS__")
    for pasted in _PASTED.findall(macro.body):
        yield "".join("(.+)" if each in parameters else each for each in WORD.findall(pasted))


def _arguments_in(text: str, macro: str) -> Iterator[str]:
    for call in re.finditer(rf"{macro}\s*\(", text):
        yield from WORD.findall(text, call.end(), closing(text, call.end() - 1) or len(text))


def _is_made_of(name: str, pieces: Collection[str]) -> bool:
    cuts = (cut for cut in range(1, len(name) + 1) if name[:cut] in pieces)
    return not name or any(_is_made_of(name[cut:], pieces) for cut in cuts)
