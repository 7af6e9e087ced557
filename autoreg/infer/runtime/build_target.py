"""What a kernel is compiled for: its context, and the `#if` conditions that hold there."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeVar

from autoreg.cxx.conditions import Build, UndecidedError, build_of
from autoreg.model.dtypes import ALL_DTYPES, DType
from autoreg.model.places import Guard
from autoreg.model.registrations import PluginBuild, Registration

_Result = TypeVar("_Result")
_MOST_BUILDS = 8
_CONTEXTS = {
    **dict.fromkeys(("CPU", "ALL_BACKEND"), "CPUContext"),
    **dict.fromkeys(("GPU", "GPUDNN", "KPS"), "GPUContext"),
    "XPU": "XPUContext",
    "ONEDNN": "OneDNNContext",
}
_DEVICE_COMPILERS = "__NVCC__ || __CUDACC__ || __HIPCC__ || __xpu__"
_CUDA = "PADDLE_WITH_CUDA && !PADDLE_WITH_HIP"
_HIP = "PADDLE_WITH_HIP && !PADDLE_WITH_CUDA"
_ON_A_GPU_PLATFORM = Guard(f"({_CUDA}) || ({_HIP})", True)
_NVCC = "PADDLE_WITH_CUDA && __NVCC__ && __CUDACC__ && !__HIPCC__"
_HIPCC = "PADDLE_WITH_HIP && __HIPCC__ && !__NVCC__ && !__CUDACC__"
_BY_A_GPU_COMPILER = Guard(f"({_NVCC}) || ({_HIPCC})", True)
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
    plugin: PluginBuild | None = None

    @staticmethod
    def of(registration: Registration) -> BuildTarget:
        context = _CONTEXTS.get(registration.backend.upper(), "CustomContext")
        if registration.backend == "KPS" and build_of(registration.guards).allows(
            (Guard("PADDLE_WITH_XPU_KP", True),)
        ):
            context = "XPUContext"
        plugin = registration.plugin
        if plugin and plugin.on_gpu and context == "CustomContext":
            context = "GPUContext"
        return BuildTarget(registration.dtypes, context, registration.guards, plugin=plugin)

    def narrowed(self, guard: Guard) -> BuildTarget:
        return replace(self, guards=(*self.guards, guard))

    @property
    def widened(self) -> BuildTarget:
        """For every dtype, and in every usual build if this is one of those."""
        return _widened(self.context, self.guards, self.plugin)

    @property
    def lacks_a_compiler(self) -> bool:
        """As when a `.cu` file has ruled out hipcc, and a `.cc` file then asks about HIP."""
        facts = (_ON_A_GPU_PLATFORM, _BY_A_GPU_COMPILER)
        return self.context == "GPUContext" and build_of(self.guards).allows(facts) is False

    def build_in(self, file: str) -> Build:
        return _build(
            self.guards, self.context, file.endswith((".cu", ".kps")), self.forks, self.plugin
        )


def in_each_build(
    target: BuildTarget, action: Callable[[BuildTarget], _Result]
) -> list[tuple[BuildTarget, _Result]]:
    """Run `action` once, or once per side of each `#if` that it can't do without deciding."""
    results, pending = [], [target]
    for each in pending:
        try:
            results.append((each, action(replace(each, forks=len(pending) < 2 * _MOST_BUILDS))))
        except UndecidedError as error:
            sides = [each.narrowed(Guard(error.guard.condition, side)) for side in (True, False)]
            pending += [side for side in sides if not side.lacks_a_compiler] or sides
    return results


@cache
def _widened(context: str, guards: tuple[Guard, ...], plugin: PluginBuild | None) -> BuildTarget:
    usual = (_build((), context, on_device, False, plugin) for on_device in (True, False))
    is_usual = all(build.allows(guards) is not False for build in usual)
    return BuildTarget(tuple(ALL_DTYPES), context, () if is_usual else guards, plugin=plugin)


@cache
def _build(
    guards: tuple[Guard, ...],
    context: str,
    on_device: bool,
    forks: bool,
    plugin: PluginBuild | None,
) -> Build:
    """`guards`, and then each usual fact that they leave open."""
    usual = [Guard(name, False) for name in _USUALLY_OFF]
    if plugin:
        usual[:0] = plugin.guards
        if plugin.on_gpu and context == "GPUContext":  # its device compiler takes `.cc` files too
            usual += [Guard("PADDLE_WITH_HIP", False)]
            on_device = True
    if context == "GPUContext":
        usual.append(_ON_A_GPU_PLATFORM)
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
        usual.append(_BY_A_GPU_COMPILER)
    elif not on_device:
        usual.append(Guard(_DEVICE_COMPILERS, False))
    for guard in usual:
        if build_of(guards).allows((guard,)) is None:
            guards += (guard,)
    return build_of(guards, forks)
