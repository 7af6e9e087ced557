"""What each backend of a plugin compiles, with which include paths and macros."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from autoreg.cxx.conditions import build_of
from autoreg.cxx.linker import Linker, including
from autoreg.model.places import Guard
from autoreg.model.registrations import PluginBuild, Registration
from autoreg.paddle.kernels.forms import CUSTOM_MACROS
from autoreg.paddle.kernels.layout import HEADERS, backend_folder
from autoreg.paddle.plugins.cmake import LISTS_FILE, read_recipe
from autoreg.paddle.plugins.cmake_files import ROOT, UNKNOWN, Files, vague_pattern
from autoreg.source.tree import Tree, as_prefix

_CUSTOM_DEVICE = "PADDLE_WITH_CUSTOM_DEVICE"  # an installed Paddle defines it for every plugin
_PADDLES_GPU = ("GPU", "GPUDNN", "KPS")
_FOR_ALL_DTYPES = ("PD_REGISTER_KERNEL_FOR_ALL_DTYPE", "PD_REGISTER_KERNEL_FOR_ALL_BACKEND_DTYPE")
_GPU_FLAGS = ("PADDLE_WITH_CUDA", "PADDLE_WITH_HIP")


class Backend:
    """A backend's folder, and what its CMake files say. With none, any file may be compiled."""

    def __init__(self, folder: str, files: Files, sources: Sequence[str]) -> None:
        self.folder = folder
        self._files = files
        self._sources = sources
        is_whole_tree = not folder.startswith("backends/") and files.tree.exists(LISTS_FILE)
        self._recipe = read_recipe(files, "" if is_whole_tree else folder)
        self.cmake_files = tuple(dict.fromkeys([LISTS_FILE, *self._recipe.sought]))

    @cached_property
    def include_roots(self) -> tuple[str, ...]:
        """In the order of the search. "" is both the plugin's root and Paddle's."""
        listed = filter(None, (self._path(f"{each}/.") for each in self._recipe.include_folders))
        roots = [posixpath.dirname(each) for each in listed if UNKNOWN not in each]
        usual = self.folder, posixpath.join(self.folder, "kernels"), ""
        return tuple(dict.fromkeys([*roots, *usual]))

    @cached_property
    def macros(self) -> dict[str, str]:
        """Those that the build defines whatever its options, where their values are known."""
        return {name: text for name, text in self._recipe.macros.items() if UNKNOWN not in text}

    @cached_property
    def listed(self) -> frozenset[str]:
        """The files, of the plugin or of Paddle, that the CMake files name to be compiled."""
        return self._compiled | (self._paths(self._recipe.listed) - self._excluded)

    def leaves_out(self, path: str) -> bool:
        """Whether a file surely isn't compiled on its own. Paddle's own library has its `.cc`."""
        if not self._files.tree.exists(path):
            return path in self._excluded and path.endswith(".cu")
        if path in self._compiled or path.endswith(HEADERS) or not self._recipe.has_library:
            return False
        return not any(pattern.fullmatch(f"{ROOT}/{path}") for pattern in self._vague)

    def as_built(self, registration: Registration) -> Registration:
        has_no_say = not self._recipe.has_library and registration.macro in CUSTOM_MACROS
        on_gpu = self._is_for_gpu or has_no_say or registration.location.file.endswith(".cu")
        return replace(registration, plugin=self._builds[on_gpu])

    def why_dead(self, built: Registration) -> str | None:
        """Why a registration, as built, registers nothing. None if it may."""
        if self._only_instantiates(built):
            return f"{built.macro} registers nothing for {built.backend} in a plugin's build"
        if built.plugin and build_of(built.plugin.guards).allows(built.guards) is False:
            return f"the build's macros rule out `{' && '.join(map(str, built.guards))}`"
        if not self._is_compiled(built.location.file):
            return "the backend's CMake files don't compile this file"
        return None

    def _only_instantiates(self, registration: Registration) -> bool:
        """Under PADDLE_WITH_CUSTOM_DEVICE, Paddle's own macros register nothing for its GPU."""
        if registration.macro == "PD_REGISTER_KERNEL":
            return registration.backend in _PADDLES_GPU
        return registration.macro in _FOR_ALL_DTYPES and _GPU_FLAGS[0] in self.macros

    @cached_property
    def _builds(self) -> dict[bool, PluginBuild]:
        return {each: PluginBuild(self.folder, each, self._guards(each)) for each in (False, True)}

    def _guards(self, on_gpu: bool) -> tuple[Guard, ...]:
        """`#if X` and `#ifdef X` are one condition here, so a macro that may be 0 stays open."""
        recipe = self._recipe
        defined = [name for name, text in self.macros.items() if text != "0"]
        guards = [Guard(name, True) for name in dict.fromkeys([_CUSTOM_DEVICE, *defined])]
        if recipe.has_library:
            # A GPU of another make is given CUDA's code by patching Paddle, or by a header.
            flags = ("PADDLE_WITH_XPU", *_GPU_FLAGS[on_gpu:])
            named = recipe.optional_macros.union(recipe.macros)
            guards += [Guard(flag, False) for flag in flags if flag not in named]
        return tuple(guards)

    @cached_property
    def _is_for_gpu(self) -> bool:
        """Whether it compiles Paddle's GPU code, for a context that stands in for the GPU's."""
        if not self.macros.keys().isdisjoint(("GPUContext", *_GPU_FLAGS)):
            return True
        return any(path.startswith("paddle/") and path.endswith(".cu") for path in self.listed)

    @cached_property
    def _compiled(self) -> frozenset[str]:
        """A link is compiled as the file that it leads to."""
        paths, tree = self._paths(self._recipe.sources), self._files.tree
        return paths.union(tree.canonical(path) for path in paths if path.startswith(self.folder))

    @cached_property
    def _excluded(self) -> frozenset[str]:
        return self._paths(self._recipe.excluded) - self._compiled

    @cached_property
    def _vague(self) -> list[re.Pattern[str]]:
        return [vague_pattern(each) for each in set(self._recipe.sources) if UNKNOWN in each]

    def _is_compiled(self, path: str) -> bool:
        """On its own, or as part of a file that includes it."""
        return not self.leaves_out(path) or any(
            not self.leaves_out(includer) for includer in self._linker.search(including(path))
        )

    @cached_property
    def _linker(self) -> Linker:
        own = [path for path in self._sources if path.startswith(as_prefix(self.folder))]
        self._files.tree.prefetch(own)
        return Linker(lambda: own, self._files.tree.read)

    def _paths(self, spelled: Sequence[str]) -> frozenset[str]:
        return frozenset(filter(None, map(self._path, spelled)))

    def _path(self, spelled: str) -> str | None:
        return self._files.paddles(spelled) or self._files.own(spelled)


class Backends:
    """The backends of a plugin's tree, each read when it is first asked for."""

    def __init__(self, tree: Tree, paddle: Tree | None, sources: Sequence[str]) -> None:
        self._files = Files(tree, paddle)
        self._sources = sources
        self._known: dict[str, Backend] = {}

    def __getitem__(self, folder: str) -> Backend:
        if folder not in self._known:
            self._known[folder] = Backend(folder, self._files, self._sources)
        return self._known[folder]

    def holding(self, path: str) -> Backend:
        return self[backend_folder(path)]
