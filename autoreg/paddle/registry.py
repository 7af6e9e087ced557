"""All the registrations of a tree. A text search says which files are worth scanning."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from autoreg.model.dtypes import DType
from autoreg.model.registrations import Form, Registration
from autoreg.paddle.forms import PHI_MACROS, form_of
from autoreg.paddle.layout import HEADERS
from autoreg.paddle.registrations import Scanner
from autoreg.paddle.scope import wrappers_among
from autoreg.paddle.units import Units

_MENTION = re.compile(rb"_KERNEL(\w*)(?:\s*\(\s*(\w+)\s*,)?")
_LAST_WORD = re.compile(rb"\b\w*$")
_NEVER = re.compile(rb"#\s*(?:el)?if\W+(?:0|1|false|true)\b")


@dataclass(frozen=True, slots=True)
class _Sketch:
    """What a text search tells of a file: `names` are all its PHI kernels, unless `intricate`."""

    names: frozenset[str] = frozenset()
    intricate: bool = False
    fluid: bool = False


def _sketch(data: bytes) -> _Sketch | None:
    names, intricate, fluid, since = set(), False, False, 0
    for match in _MENTION.finditer(data):
        start = match.start()
        before = data[data.rfind(b"\n", 0, start) + 1 : start]
        word = _LAST_WORD.search(before[-80:])
        macro = (word[0] if word else b"") + b"_KERNEL" + match[1]
        form = form_of(macro.decode())
        if form is Form.FLUID:
            fluid = True
        elif (
            form and match[2] and macro.startswith(before) and not _is_in_doubt(data, match, since)
        ):
            names.add(match[2].decode())
            since = start
        elif form:
            intricate = True
    if not (names or intricate or fluid):
        return None
    return _Sketch(frozenset(names), intricate or bool(names and _NEVER.search(data)), fluid)


def _is_in_doubt(data: bytes, match: re.Match[bytes], since: int) -> bool:
    """Whether a call that starts a line may be in a comment or macro, or be named by a macro.

    No comment is open at `since`.
    """
    line = data.rfind(b"\n", 0, match.start()) + 1
    in_comment = data.rfind(b"/*", since, line) > data.rfind(b"*/", since, line)
    return in_comment or data.endswith((b"\\\n", b"\\\r\n"), 0, line) or match[2].isupper()


class Registry:
    """`earlier` is the registry of a tree that differs from this one only in `changed`."""

    def __init__(
        self,
        units: Units,
        sources: Sequence[str],
        all_dtypes: Callable[[str], tuple[DType, ...]],
        earlier: Registry | None = None,
        changed: Collection[str] = (),
    ) -> None:
        self._units = units
        self._tree = units.tree
        self._sources = sources
        self._all_dtypes = all_dtypes
        self._earlier = earlier
        self._changed = changed
        self._same_headers = not any(path.endswith(HEADERS) for path in changed)
        self._scans: dict[str, tuple[Registration, ...]] = {}

    def in_file(self, path: str) -> tuple[Registration, ...]:
        if path not in self._scans:
            if self._earlier and self._same_headers and path not in self._changed:
                return self._earlier.in_file(path)
            self._scans[path] = self.scanner(path).registrations()
        return self._scans[path]

    def scanner(self, path: str) -> Scanner:
        return Scanner(self._units, path, self._shared, self._all_dtypes)

    def find(self, kernels: Collection[str] | None) -> list[Registration]:
        """By file and line. A fluid kernel is left out where there is a PHI kernel of its name."""
        wanted = None if kernels is None else frozenset(kernels)
        paths = set(self.files) if wanted is None else self._files_for(wanted)
        found = [
            registration
            for path in sorted(paths)
            for registration in self.in_file(path)
            if wanted is None or registration.kernel in wanted
        ]
        return [
            each for each in found if each.form is not Form.FLUID or each.kernel not in self.names
        ]

    def sharing(self, registration: Registration) -> list[Registration]:
        """Every variant and every user of a wrapper that has this registration's block."""
        block = registration.block
        if block is None:
            return [registration]
        paths = {registration.location.file}
        if block.file.endswith(HEADERS):
            paths |= {block.file, *self._users_of_shared}
        return [
            other
            for path in sorted(paths)
            for other in self.in_file(path)
            if other.block and (other.block.file, other.block.end) == (block.file, block.end)
        ]

    @cached_property
    def files(self) -> list[str]:
        """The files that may register a kernel, each under its own name and not a link's."""
        return sorted({*self._sketches, *self._users_of_shared})

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(self._files_by_name)

    @cached_property
    def fluid_names(self) -> frozenset[str]:
        paths = [path for path, sketch in self._sketches.items() if sketch.fluid]
        return frozenset(each.kernel for path in paths for each in self.in_file(path)) - self.names

    def _files_for(self, kernels: frozenset[str]) -> set[str]:
        paths = {path for name in kernels for path in self._files_by_name.get(name, ())}
        words = [name.encode() for name in kernels - self.names]
        return paths | {
            path
            for path, sketch in (self._sketches.items() if words else ())
            if sketch.fluid and any(word in self._tree.read(path) for word in words)
        }

    @cached_property
    def _files_by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.files:
            sketch = None if path in self._users_of_shared else self._sketches[path]
            names: Iterable[str] = sketch.names if sketch else ()
            if sketch is None or sketch.intricate:
                names = {each.kernel for each in self.in_file(path) if each.form is not Form.FLUID}
            for name in names:
                found.setdefault(name, []).append(path)
        return found

    @cached_property
    def _sketches(self) -> dict[str, _Sketch]:
        kept = self._earlier._sketches if self._earlier else {}
        found = {path: sketch for path, sketch in kept.items() if path not in self._changed}
        paths = [path for path in self._sources if not self._earlier or path in self._changed]
        self._tree.prefetch(paths)
        for path in paths:
            if sketch := _sketch(self._tree.read(path)):
                found[self._tree.canonical(path)] = sketch
        return found

    @cached_property
    def _shared(self) -> dict[str, list[str]]:
        """The wrapper macros that headers define, with those headers."""
        if self._earlier and self._same_headers:
            return self._earlier._shared
        found: dict[str, list[str]] = {}
        headers = {path for path in self._sketches if path.endswith(HEADERS)}
        while True:
            macros = [m for path in sorted(headers) for m in self._units[path].directives.macros]
            names = wrappers_among(macros, PHI_MACROS)
            more = {path for path in self._mentioning(names) if path.endswith(HEADERS)} - headers
            if not more:
                break
            headers |= more
        for macro in macros:
            if macro.name in names and macro.file not in found.setdefault(macro.name, []):
                found[macro.name].append(macro.file)
        return found

    @cached_property
    def _users_of_shared(self) -> set[str]:
        return self._mentioning(self._shared)

    def _mentioning(self, names: Iterable[str]) -> set[str]:
        return {
            self._tree.canonical(path)
            for word in map(str.encode, names)
            for path in self._sources
            if word in self._tree.read(path)
        }
