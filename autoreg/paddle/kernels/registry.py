"""All the registrations of a tree. A text search says which files are worth scanning."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from autoreg.model.dtypes import DType
from autoreg.model.registrations import Form, Registration
from autoreg.paddle.kernels.layout import HEADERS
from autoreg.paddle.kernels.registrations import Scanner
from autoreg.paddle.kernels.survey import Sketch, Survey, survey, updated
from autoreg.paddle.kernels.units import Units
from autoreg.paddle.plugins.backends import Backends


class Scan(NamedTuple):
    """A file's registrations, and the headers and CMake files that were sought to read them."""

    registrations: tuple[Registration, ...]
    headers: tuple[str, ...]


class Registry:
    """`earlier` is the registry of a tree that differs from this one only in `changed`.

    `backends` are those of a plugin. The cache sets `survey`, and `recall` to give the scans that
    it has.
    """

    def __init__(
        self,
        units: Units,
        sources: Sequence[str],
        all_dtypes: Callable[[str], tuple[DType, ...]],
        backends: Backends | None,
        earlier: Registry | None = None,
        changed: Collection[str] = (),
    ) -> None:
        self._units = units
        self._tree = units.tree
        self._sources = sources
        self._all_dtypes = all_dtypes
        self._backends = backends
        self._earlier = earlier
        self._changed = frozenset(changed)
        self._built: dict[str, tuple[Registration, ...]] = {}
        self.scans: dict[str, Scan] = {}
        self.recall: Callable[[str], Scan | None] = self._inherited

    @cached_property
    def survey(self) -> Survey:
        if self._earlier:
            return self.update(self._earlier.survey, self._changed)
        return survey(self._units, self._sources)

    def update(self, earlier: Survey, changed: Collection[str]) -> Survey:
        """This tree's survey, from that of a tree which differs in `changed`."""
        return updated(earlier, self._units, self._sources, changed)

    def in_file(self, path: str) -> tuple[Registration, ...]:
        """In a plugin, those that its backend's build really makes."""
        found = self._scan(path).registrations
        if not (self._backends and found):
            return found
        if path not in self._built:
            self._built[path] = tuple(each for each, why in self._judged(path) if why is None)
        return self._built[path]

    def dead(self, kernels: Collection[str] | None) -> list[tuple[Registration, str]]:
        """Those of a plugin that its builds don't make, each with the reason."""
        paths = self.files if kernels is None else sorted(self._files_for(frozenset(kernels)))
        return [
            (each, why)
            for path in paths
            for each, why in self._judged(path)
            if why and (kernels is None or each.kernel in kernels)
        ]

    def _judged(self, path: str) -> Iterator[tuple[Registration, str | None]]:
        if self._backends:
            backend = self._backends.holding(path)
            for each in map(backend.as_built, self._scan(path).registrations):
                yield each, backend.why_dead(each)

    def scanner(self, path: str) -> Scanner:
        return Scanner(self._units, path, self.survey.shared, self._all_dtypes)

    def _scan(self, path: str) -> Scan:
        if path not in self.scans:
            self.scans[path] = self.recall(path) or self._read(path)
        return self.scans[path]

    def _read(self, path: str) -> Scan:
        registrations = self.scanner(path).registrations()
        if path not in self._units.sought:
            return Scan(registrations, ())
        shared = (header for headers in self.survey.shared.values() for header in headers)
        cmake_files = self._backends.holding(path).cmake_files if self._backends else ()
        return Scan(registrations, tuple(self._units.sought[path].union(shared, cmake_files)))

    def _inherited(self, path: str) -> Scan | None:
        earlier = self._earlier
        if not earlier or path in self._changed or earlier.survey.shared != self.survey.shared:
            return None
        scan = earlier._scan(path)
        return scan if self._changed.isdisjoint(scan.headers) else None

    def find(self, kernels: Collection[str] | None) -> list[Registration]:
        """By file and line."""
        wanted = None if kernels is None else frozenset(kernels)
        paths = self.files if wanted is None else sorted(self._files_for(wanted))
        return [
            registration
            for path in paths
            for registration in self.listed_in(path)
            if wanted is None or registration.kernel in wanted
        ]

    def listed_in(self, path: str) -> list[Registration]:
        """A fluid kernel is left out where there is a PHI kernel of its name."""
        found = self.in_file(path)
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
                found_here = self._scan(path).registrations
                names = {each.kernel for each in found_here if each.form is not Form.FLUID}
            for name in names:
                found.setdefault(name, []).append(path)
        return found

    @cached_property
    def _sketches(self) -> dict[str, Sketch]:
        return {sketch.target: sketch for sketch in self.survey.sketches.values()}

    @cached_property
    def _users_of_shared(self) -> set[str]:
        return set(self.survey.users.values())
