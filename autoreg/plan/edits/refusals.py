"""Files that are never edited, whatever the edit."""

import posixpath
import re
from functools import lru_cache

from autoreg.model.errors import UserError
from autoreg.source.copies import neighbours, twin_of
from autoreg.source.tree import Tree

_CONFLICT = re.compile(rb"^(?:<{7,}|>{7,})(?: |\r?$)", re.MULTILINE)


def require_editable(tree: Tree, path: str) -> None:
    """Raises UserError, with a clause that names the file, the cause and the cure."""
    require_line_feeds(tree, path)
    if reason := _obstacle(tree, path):
        raise UserError(reason)


def require_line_feeds(tree: Tree, path: str) -> None:
    """Edits find their lines by LF, so none can even be tried without."""
    if b"\n" not in tree.read(path) and b"\r" in tree.read(path):
        raise UserError(f"{path} ends its lines with CR alone; save it with LF or CRLF first")


@lru_cache(maxsize=256)
def _obstacle(tree: Tree, path: str) -> str | None:
    if not tree.is_source(path):
        return f"{path} is not source: git ignores it, or it is a copy of a tracked file"
    data = tree.read(path)
    if marker := _CONFLICT.search(data):
        line = data.count(b"\n", 0, marker.start()) + 1
        return f"{path}:{line} has merge-conflict markers; resolve them first"
    # A copy may be in a folder below, and an original in the folder above.
    near = neighbours(path, tree.files(posixpath.dirname(posixpath.dirname(path))))
    if twin := twin_of(tree, path, near):
        return f"{path} and {twin} define the same things; delete the one that is a copy"
    return None
