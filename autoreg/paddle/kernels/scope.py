"""The macros and dtype aliases that a file's registrations can use."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property

from autoreg.cxx import lexer
from autoreg.cxx.conditions import build_of
from autoreg.cxx.directives import Macro
from autoreg.model import dtypes
from autoreg.model.places import Guard
from autoreg.paddle.kernels.forms import PHI_MACROS, form_of
from autoreg.paddle.kernels.units import ScannedFile, Units

_from_cpp = cache(dtypes.from_cpp)


def wrappers_among(macros: Sequence[Macro], known: Iterable[str]) -> set[str]:
    """The macros whose bodies use one of the `known` names, directly or through each other."""
    users: dict[str, list[str]] = {}
    for macro in macros:
        if macro.name not in PHI_MACROS:
            for word in _words(macro):
                users.setdefault(word, []).append(macro.name)
    found: set[str] = set()
    pending = list(known)
    while pending:
        fresh = set(users.get(pending.pop(), ())) - found
        found |= fresh
        pending += fresh
    return found


class MacroScope:
    """`shared` gives, for each wrapper macro that a header defines, those headers."""

    def __init__(
        self, units: Units, unit: ScannedFile, shared: Mapping[str, Sequence[str]]
    ) -> None:
        self._units = units
        self._unit = unit
        self.shared = shared
        self._own: dict[str, list[Macro]] = {}
        for macro in unit.directives.macros:
            self._own.setdefault(macro.name, []).append(macro)

    @cached_property
    def wrappers(self) -> set[str]:
        """The macros that may register a kernel, `FOR_EACH_OP(REGISTER)` among them."""
        macros = self._unit.directives.macros
        words = {word for macro in macros for word in _words(macro)}
        found = wrappers_among(macros, [*filter(form_of, words), *self.shared])
        found |= {name for name in self.shared if name in self._unit.code}
        return found | {macro.name for macro in macros if found and _calls_a_parameter(macro)}

    def defines_any(self, text: str) -> bool:
        return bool(self._own) and not self._own.keys().isdisjoint(lexer.WORD.findall(text))

    def macro(
        self, name: str, offset: int, guards: tuple[Guard, ...], anywhere: bool = False
    ) -> Macro | None:
        """The definition in force at `offset`. Raises UndecidedError if that takes another guard.

        Headers are searched for wrappers, and for other macros only if `anywhere` is set.
        """
        build = build_of(guards, forks=True)
        for macro in reversed(self._own.get(name, ())):
            if macro.end <= offset < macro.until and build.takes(macro.guards):
                return macro
        if anywhere or name in self.shared:
            for header in self._headers_with(name):
                for macro in reversed(header.directives.macros):
                    lasts = macro.name == name and macro.until > len(header.code)
                    if lasts and build.takes(macro.guards):
                        return macro
        return None

    def dtype(self, spelling: str) -> dtypes.DType | None:
        """The dtype of `float`, or of `fp16` after `using fp16 = phi::dtype::float16;`."""
        seen = set()
        while (found := _from_cpp(spelling)) is None and spelling not in seen:
            seen.add(spelling)
            spelling = self._aliased(spelling.rpartition("::")[2].strip()) or spelling
        return found

    def _aliased(self, name: str) -> str | None:
        word = re.escape(name)
        alias = re.compile(rf"\busing\s+{word}\s*=([^;]+);|\btypedef\s([^;]+)\b{word}\s*;")
        meanings = alias.findall(self._unit.code) or [
            meaning for header in self._headers_with(name) for meaning in alias.findall(header.code)
        ]
        distinct = {" ".join((using or typedef).split()) for using, typedef in meanings}
        return distinct.pop() if len(distinct) == 1 else None

    def _headers_with(self, name: str) -> Iterator[ScannedFile]:
        """Included headers that mention `name`; for a wrapper, failing that, its only header."""
        word = name.encode("latin-1")
        paths = [path for path in self._included if word in self._units.tree.read(path)]
        if not paths and len(self.shared.get(name, ())) == 1:
            paths = [path for path in self.shared[name] if path != self._unit.path]
        return (self._units[path] for path in paths)

    @cached_property
    def _included(self) -> list[str]:
        return self._units.included_by(self._unit.path)


def _words(macro: Macro) -> set[str]:
    return set(re.findall(r'"[^"]*"|\w+', macro.body))


def _calls_a_parameter(macro: Macro) -> bool:
    return not set(macro.parameters or ()).isdisjoint(re.findall(r"\b(\w+)\s*\(", macro.body))
