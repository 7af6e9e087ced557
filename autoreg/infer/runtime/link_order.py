"""Which source files may hold the definitions that a build links to, and in what order."""

import re
from functools import cache

from autoreg.paddle.checkout import Checkout
from autoreg.paddle.plugins.backends import Backend
from autoreg.source.tree import as_prefix

# For each context, the kinds of file that may hold its definitions, best first.
_HOMES = {
    "CPUContext": ("cpu", ""),
    "OneDNNContext": ("onednn", "cpu", ""),
    "GPUContext": ("gpu", "gpudnn", ""),
    "XPUContext": ("xpu", ""),
    "KPSContext": ("gpu", "xpu", ""),  # kernel primitives, compiled for XPU
    "CustomContext": ("custom", ""),
}
# Plugins get these through `paddle/phi/extension.h`, which only a built Paddle has.
_PUBLIC_HEADER = re.compile(r"paddle/phi/(?:kernels|infermeta)/\w+\.h")
_SOURCES = (".cc", ".cu", ".kps", ".cpp", ".mm", ".mlu")
_OWN, _SHARED, _LISTED, _PADDLES = range(4)


def linked_sources(checkout: Checkout) -> list[str]:
    """The files that the linker searches."""
    own = [path for path in checkout.sources() if path.endswith(_SOURCES)]
    if not checkout.is_plugin:
        return own
    copies = (path for path in checkout.tree.files("backends") if "/paddle/phi/" in path)
    theirs = checkout.paddle.files("paddle/phi") if checkout.paddle else ()
    return own + [
        path
        for path in (*copies, *theirs)
        if (path.endswith(_SOURCES) and "/tests/" not in path) or _PUBLIC_HEADER.fullmatch(path)
    ]


def rank(
    path: str, context: str, any_device: bool, backend: Backend | None
) -> tuple[int, int] | None:
    """Lower is likelier; None for a file of another device or backend.

    A plugin's backend links to its own files first, then to those of Paddle that it lists.
    """
    is_listed = backend is not None and path in backend.listed
    if not path.startswith("paddle/"):
        if backend and path.startswith(as_prefix(backend.folder)):
            return _OWN, 0
        return (_SHARED, 0) if is_listed else None
    homes = _HOMES.get(context, ("",))
    if device_of(path) not in homes and not any_device:
        return None
    home = homes.index(device_of(path)) if device_of(path) in homes else len(homes)
    return _LISTED if is_listed else _PADDLES, home


@cache
def device_of(path: str) -> str:
    """The device that a file of Paddle serves; "" for any."""
    folders = path.split("/")[:-1]
    for name in ("onednn", "gpudnn", "xpu", "custom", "cpu"):
        if name in folders:
            return name
    on_gpu = "gpu" in folders or "kps" in folders or path.endswith((".cu", ".kps", ".cu.cc"))
    return "gpu" if on_gpu else ""
