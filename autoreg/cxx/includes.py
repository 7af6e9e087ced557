"""Which file an `#include` names."""

import posixpath
from collections.abc import Callable, Sequence


def locate(
    include: str, includer: str, roots: Sequence[str], exists: Callable[[str], bool]
) -> str | None:
    """The first path that `exists`, under the `roots` or beside the includer.

    A name with folders is nearly always from a root, so only a bare one is first sought beside
    the includer. No path outside the tree is tried.
    """
    beside = posixpath.dirname(includer)
    for folder in (*roots, beside) if "/" in include else (beside, *roots):
        path = posixpath.join(folder, include) if folder else include
        if folder or "./" in path:
            path = posixpath.normpath(path)
        if not path.startswith(("/", "../")) and exists(path):
            return path
    return None
