"""A checkout as one C++ program: its files, what they include, and what they link to."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from autoreg.cxx.edited import EditedLinker, EditedProgram
from autoreg.cxx.includes import locate
from autoreg.cxx.linker import Linker, including, stem_of
from autoreg.cxx.preprocess import Dialect
from autoreg.cxx.program import Program
from autoreg.cxx.units import Unit
from autoreg.infer.domain.scopes import Scope
from autoreg.infer.runtime import link_order
from autoreg.infer.runtime.call_summaries import Contract, Idle
from autoreg.model.causes import Cause
from autoreg.model.places import Evidence, Location
from autoreg.model.registrations import PluginBuild
from autoreg.paddle.checkout import Checkout
from autoreg.paddle.plugins.backends import Backend
from autoreg.source.tree import Overlay

_LIBRARY = "paddle/utils/"  # Paddle's stand-ins for `std::optional`, `std::variant` and the like
# Where a backend's build makes these one type, it is known here by the GPU's name.
_AS_GPU = dict.fromkeys(("CustomContext", "KPSContext"), "GPUContext")
_WHY_MISSING = {
    Cause.NO_SOURCE: "whose source can't be found",
    Cause.NO_PADDLE: "whose source isn't in this tree; if it is Paddle's, give --paddle DIR",
    Cause.HEADERS_ONLY: "whose source isn't in this tree or the wheel; give Paddle's checkout",
    Cause.NOT_IN_PADDLE: "whose source can't be found in this backend or in this version of Paddle",
}


@dataclass
class _Shared:
    """What the worlds of one checkout have in common."""

    linker: Linker
    consulted: set[str] = field(default_factory=set)
    exists: dict[str, bool] = field(default_factory=dict)


class World:
    """`consulted` gathers what answers rest on: the paths of units, and the Linker's searches.

    `exists` holds the paths at which an included file was sought. Each backend of a plugin has a
    world of its own, as it reads even Paddle's files with its own include paths and macros.
    """

    backend: Backend | None = None
    _unedited: World | None = None

    def __init__(
        self,
        checkout: Checkout,
        dialect: Dialect,
        earlier: World | None = None,
        shortcuts: bool = True,
    ) -> None:
        if earlier is None:
            linker, program = (
                Linker(self.sources, self.read),
                Program(self, dialect, checkout.units.masked),
            )
        else:
            base = self._unedited = earlier._unedited or earlier
            edited = checkout.tree.contents if isinstance(checkout.tree, Overlay) else ()
            linker = EditedLinker(base.linker, self.read, edited)
            program = EditedProgram(self, base.program, earlier.program.files.get)
        self._open(checkout, shortcuts, _Shared(linker), program)

    def _open(self, checkout: Checkout, shortcuts: bool, shared: _Shared, program: Program) -> None:
        self.checkout, self.program = checkout, program
        self.shortcuts = shortcuts  # the one switch for all of `infer.shortcuts`
        self._shared, self.linker, self.exists = shared, shared.linker, shared.exists
        self.class_scopes: dict[Hashable, tuple[Scope, set[str]]] = {}  # see `classes.scope_of`
        self.idle_calls: dict[Hashable, Idle] = {}
        self.contracts: dict[Hashable, tuple[Contract | None, set[str]]] = {}  # with what was read
        self._units: dict[str, Unit] = {}
        self._of_backends: dict[PluginBuild, World] = {}

    def of(self, plugin: PluginBuild | None) -> World:
        """The world in which a registration is compiled."""
        if plugin is None or self.checkout.backends is None:
            return self
        if plugin not in self._of_backends:
            backend = self.checkout.backends[plugin.folder]
            self._of_backends[plugin] = _BackendWorld(self, backend, plugin)
        return self._of_backends[plugin]

    @property
    def consulted(self) -> set[str]:
        return self._shared.consulted

    @consulted.setter
    def consulted(self, consulted: set[str]) -> None:
        self._shared.consulted = consulted

    def read(self, path: str) -> bytes:
        tree, paddle = self.checkout.tree, self.checkout.paddle
        return (paddle if paddle and not tree.exists(path) else tree).read(path)

    def resolve(self, include: str, includer: str) -> str | None:
        if include.startswith(_LIBRARY):
            return None
        return locate(include, includer, self.checkout.include_roots(includer), self._exists)

    def _exists(self, path: str) -> bool:
        if path not in self.exists:
            trees = filter(None, (self.checkout.tree, self.checkout.paddle))
            self.exists[path] = any(tree.exists(path) for tree in trees)
        return self.exists[path]

    def unit(self, path: str) -> Unit:
        if path not in self._units:
            self._units[path] = Unit(self.program, path)
        self.consulted.add(path)
        return self._units[path]

    def consult(self, more: Iterable[str]) -> None:
        self.consulted.update(more)

    @contextmanager
    def recording(self, consulted: set[str]) -> Iterator[None]:
        """Gather in `consulted`, too, what is consulted meanwhile."""
        outer, self.consulted = self.consulted, consulted
        try:
            yield
        finally:
            outer |= consulted
            self.consulted = outer

    def sources(self) -> list[str]:
        return link_order.linked_sources(self.checkout)

    def may_define(
        self, word: str, context: str, header: str, any_device: bool = False
    ) -> Iterator[str]:
        """The source files that may define `word` for a context, the likeliest first."""
        stem = stem_of(header)
        for query in (f"likely {word}", f"namesakes {word} {stem}", f"mentioning {word}"):
            ranked = [
                (rank, not self.checkout.is_tracked(path), stem_of(path) != stem, path)
                for path in self.search(query)
                if (rank := link_order.rank(path, context, any_device, self.backend))
            ]
            for *_order, path in sorted(ranked):
                yield from self._compiled_as(path)

    def search(self, query: str) -> list[str]:
        """One of the Linker's."""
        self.consulted.add(query)
        return self.linker.search(query)

    def _compiled_as(self, path: str) -> list[str]:
        """A file that a backend leaves out counts only as part of those that include it."""
        backend = self.backend
        if backend is None or not backend.leaves_out(path):
            return [path]
        return [each for each in self.search(including(path)) if each in backend.listed]

    def trusts_vendors(self, unit: Unit) -> bool:
        is_own = self.checkout.is_plugin and not self.checkout.is_paddles(unit.file)
        return is_own and not unit.problems

    def missing(
        self, unit: Unit, place: Location, what: str, is_vendors: bool = False, name: str = ""
    ) -> Evidence:
        """Why code has no source. `what` starts the sentence, as "passed to `f`" does.

        `name` is that of the function, if a function is what is missing.
        """
        checkout = self.checkout
        if problems := unit.problems:
            return Evidence(
                place, f"{what}, whose source can't be read: {problems[0]}", Cause.DAMAGED
            )
        backend = self.backend
        if backend and name.isidentifier():
            for path in self.search(f"likely {name}"):
                if backend.leaves_out(path) and link_order.rank(path, "GPUContext", True, backend):
                    note = f"{what}, which is in {path}; the backend's CMake files leave that out"
                    return Evidence(place, note, Cause.LEFT_OUT)
        if is_vendors or not checkout.is_plugin:
            cause = Cause.NO_SOURCE
        elif checkout.paddle is None:
            cause = Cause.NO_PADDLE
        else:
            cause = Cause.HEADERS_ONLY if checkout.has_only_headers else Cause.NOT_IN_PADDLE
        return Evidence(place, f"{what}, {_WHY_MISSING[cause]}", cause)


class _BackendWorld(World):
    """The checkout's own world reads each file, and keeps the graph of includes for the cache.

    That graph lacks the headers that this backend puts in place of Paddle's, so a unit that has one
    consults it directly.
    """

    backend: Backend

    def __init__(self, whole: World, backend: Backend, plugin: PluginBuild) -> None:
        self._whole, self.backend = whole, backend
        self._overrides: set[str] = set()
        macros = {name: text for name, text in backend.macros.items() if name != "GPUContext"}
        macros |= _AS_GPU if plugin.on_gpu else {}
        known, base = whole.program.files.get, whole._unedited
        program = (
            EditedProgram(self, base.of(plugin).program, known)
            if base
            else Program(self, whole.program.dialect, known, macros)
        )
        self._open(whole.checkout, whole.shortcuts, whole._shared, program)

    def of(self, plugin: PluginBuild | None) -> World:
        return self._whole.of(plugin)

    def read(self, path: str) -> bytes:
        self._whole.program.includes(path)
        return self._whole.read(path)

    def resolve(self, include: str, includer: str) -> str | None:
        usual = self._whole.resolve(include, includer)
        if include.startswith(_LIBRARY) or includer.startswith(f"{self.backend.folder}/"):
            return usual
        found = locate(include, includer, self.backend.include_roots, self._exists)
        if found and found != usual:
            self._overrides.add(found)
        return found

    def unit(self, path: str) -> Unit:
        unit = super().unit(path)
        self.consult([*self.backend.cmake_files, *(self._overrides & unit.files)])
        return unit
