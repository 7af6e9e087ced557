"""A checkout as one C++ program: its includes, its builds, and which files serve which device."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache

from autoreg.cxx.conditions import Build, build_of
from autoreg.cxx.includes import locate
from autoreg.cxx.linker import Linker, stem_of
from autoreg.cxx.preprocess import Dialect
from autoreg.cxx.program import Program
from autoreg.cxx.units import Unit
from autoreg.infer.domain.scopes import Scope
from autoreg.infer.runtime.call_summaries import Idle
from autoreg.model.dtypes import DType
from autoreg.model.places import Guard
from autoreg.model.registrations import Registration
from autoreg.paddle.checkout import Checkout

_CONTEXTS = {
    **dict.fromkeys(("CPU", "ALL_BACKEND"), "CPUContext"),
    **dict.fromkeys(("GPU", "GPUDNN", "KPS"), "GPUContext"),
    "XPU": "XPUContext",
    "ONEDNN": "OneDNNContext",
}
# For each context, the kinds of file that may hold its definitions, best first.
_HOMES = {
    "CPUContext": ("cpu", ""),
    "OneDNNContext": ("onednn", "cpu", ""),
    "GPUContext": ("gpu", "gpudnn", ""),
    "XPUContext": ("xpu", ""),
    "KPSContext": ("gpu", "xpu", ""),  # kernel primitives, compiled for XPU
    "CustomContext": ("custom", ""),
}
_LIBRARY = "paddle/utils/"  # Paddle's stand-ins for `std::optional`, `std::variant` and the like
# Plugins get these through `paddle/phi/extension.h`, which only a built Paddle has.
_PUBLIC_HEADER = re.compile(r"paddle/phi/(?:kernels|infermeta)/\w+\.h")
_SOURCES = (".cc", ".cu", ".kps", ".cpp", ".mm", ".mlu")
_DEVICE_COMPILERS = "__NVCC__ || __CUDACC__ || __HIPCC__ || __xpu__"
_CUDA = "PADDLE_WITH_CUDA && !PADDLE_WITH_HIP"
_HIP = "PADDLE_WITH_HIP && !PADDLE_WITH_CUDA"
# Code under one of these flags serves its own device's kernels, and no other's.
_DEVICE_FLAGS = {
    "PADDLE_WITH_XPU": "XPUContext",
    **dict.fromkeys(("PADDLE_WITH_MKLDNN", "PADDLE_WITH_DNNL"), "OneDNNContext"),
    "PADDLE_WITH_CUSTOM_DEVICE": "CustomContext",
    **dict.fromkeys(("PADDLE_WITH_ASCEND_CL", "PADDLE_WITH_MLU", "PADDLE_WITH_IPU"), ""),
}
_USUALLY_OFF = (
    "_WIN32",
    "__APPLE__",
    "__CUDA_ARCH__",
    "unlikely",
    "!_LINUX",
    "PADDLE_WITH_XPU_KP",
    "__xpu__",
)


@dataclass(frozen=True, slots=True)
class BuildTarget:
    """What a kernel is compiled for. Where it `forks`, an open `#if` is raised, not guessed."""

    dtypes: tuple[DType, ...]
    context: str
    guards: tuple[Guard, ...] = ()
    forks: bool = True

    @staticmethod
    def of(registration: Registration) -> BuildTarget:
        context = _CONTEXTS.get(registration.backend.upper(), "CustomContext")
        if registration.backend == "KPS" and build_of(registration.guards).allows(
            (Guard("PADDLE_WITH_XPU_KP", True),)
        ):
            context = "XPUContext"
        return BuildTarget(registration.dtypes, context, registration.guards)

    def narrowed(self, guard: Guard) -> BuildTarget:
        return replace(self, guards=(*self.guards, guard))

    def build_in(self, file: str) -> Build:
        return _build(self.guards, self.context, file.endswith((".cu", ".kps")), self.forks)


@cache
def _build(guards: tuple[Guard, ...], context: str, on_device: bool, forks: bool) -> Build:
    """`guards`, and then each usual fact that they leave open."""
    usual = [Guard(name, False) for name in _USUALLY_OFF]
    if context == "GPUContext":
        usual.append(Guard(f"({_CUDA}) || ({_HIP})", True))
    elif context == "XPUContext":
        usual.append(Guard("PADDLE_WITH_CUDA || PADDLE_WITH_HIP", False))
    usual += [
        Guard(flag, context == owner)
        for flag, owner in _DEVICE_FLAGS.items()
        if (context, owner) != ("CPUContext", "OneDNNContext")  # a CPU build may have oneDNN
    ]
    if on_device and context == "XPUContext":
        usual.insert(0, Guard("__xpu__ && !__NVCC__ && !__HIPCC__ && !__CUDACC__", True))
    elif on_device and context == "GPUContext":
        nvcc = "PADDLE_WITH_CUDA && __NVCC__ && __CUDACC__ && !__HIPCC__"
        hipcc = "PADDLE_WITH_HIP && __HIPCC__ && !__NVCC__ && !__CUDACC__"
        usual.append(Guard(f"({nvcc}) || ({hipcc})", True))
    elif not on_device:
        usual.append(Guard(_DEVICE_COMPILERS, False))
    for guard in usual:
        if build_of(guards).allows((guard,)) is None:
            guards += (guard,)
    return build_of(guards, forks)


class World:
    """`consulted` gathers what answers rest on: the paths of units, and the Linker's searches.

    `exists` holds the paths at which an included file was sought.
    """

    def __init__(
        self,
        checkout: Checkout,
        dialect: Dialect,
        earlier: World | None = None,
        shortcuts: bool = True,
    ) -> None:
        self.checkout = checkout
        self.shortcuts = shortcuts  # the one switch for all of `infer.shortcuts`
        known = earlier.program.files.get if earlier else checkout.units.masked
        self.program: Program = Program(self, dialect, known)
        self.consulted: set[str] = set()
        self.linker = Linker(self.sources, self.read)
        self.idle_calls: dict[Hashable, Idle] = {}
        self.class_scopes: dict[Hashable, tuple[Scope, set[str]]] = {}  # see `classes.scope_of`
        self._units: dict[str, Unit] = {}
        self.exists: dict[str, bool] = {}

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
        """The files that the linker searches."""
        paddle = self.checkout.paddle
        theirs = [
            path
            for path in (paddle.files("paddle/phi") if paddle else ())
            if (path.endswith(_SOURCES) and "/tests/" not in path) or _PUBLIC_HEADER.fullmatch(path)
        ]
        return [path for path in self.checkout.sources() if path.endswith(_SOURCES)] + theirs

    def may_define(
        self, word: str, context: str, header: str, caller: str, any_device: bool = False
    ) -> Iterator[str]:
        """The source files that may define `word` for a context, the likeliest first."""
        homes = _HOMES.get(context, ("",))
        stem = stem_of(header)
        own = self.checkout.include_roots(caller)[0] if self.checkout.is_plugin else ""

        def rank(path: str) -> int | None:
            if self.checkout.is_plugin and not path.startswith("paddle/"):
                return -1 if path.startswith(own) else None
            if _device(path) in homes:
                return homes.index(_device(path))
            return len(homes) if any_device else None

        def best_first(paths: Iterable[str]) -> list[str]:
            ranked = ((rank(path), stem_of(path) != stem, path) for path in paths)
            return [each[2] for each in sorted(each for each in ranked if each[0] is not None)]

        for query in (f"likely {word}", f"namesakes {word} {stem}", f"mentioning {word}"):
            self.consulted.add(query)
            yield from best_first(self.linker.search(query))

    def trusts_vendors(self, unit: Unit) -> bool:
        return self.checkout.is_plugin and not unit.problems

    def why_missing(self, unit: Unit) -> str:
        """Ends the sentence "passed to `f`, ..."."""
        if problems := unit.problems:
            return f"whose source can't be read: {problems[0]}"
        if self.checkout.is_plugin and not self.checkout.paddle:
            return "whose source isn't in this tree; if it is Paddle's, give --paddle DIR"
        return "whose source can't be found"


@cache
def _device(path: str) -> str:
    folders = path.split("/")[:-1]
    for name in ("onednn", "gpudnn", "xpu", "custom", "cpu"):
        if name in folders:
            return name
    on_gpu = "gpu" in folders or "kps" in folders or path.endswith((".cu", ".kps", ".cu.cc"))
    return "gpu" if on_gpu else ""
