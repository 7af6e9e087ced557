"""The paths that a backend's CMake files spell, and the files that they stand for."""

import posixpath
import re
from fnmatch import fnmatchcase

from autoreg.source.tree import Tree, as_prefix

UNKNOWN = "\0"  # stands for any text in a value
ROOT = "/checkouts/backends/plugin"  # deep enough for `../../Paddle`
PADDLE = "/Paddle"

_IN_PADDLE = re.compile(rf"(?:.*/Paddle(?:/|$)|{UNKNOWN}/(?=paddle/))(.*)")
_WILDCARD = re.compile(rf"[*?\[{UNKNOWN}]")


class Files:
    """The plugin's tree lies at ROOT, and Paddle's at any folder called `Paddle`."""

    def __init__(self, tree: Tree, paddle: Tree | None) -> None:
        self.tree = tree
        self._paddle = paddle

    def own(self, spelled: str) -> str | None:
        """The path in the plugin's tree, for an absolute one."""
        if _IN_PADDLE.match(spelled) or not as_prefix(spelled).startswith(f"{ROOT}/"):
            return None
        return spelled[len(ROOT) + 1 :]

    def paddles(self, spelled: str) -> str | None:
        """The path in Paddle's tree, for an absolute one."""
        match = _IN_PADDLE.match(spelled)
        return match[1] if match else None

    def glob(self, pattern: str, recursive: bool) -> list[str]:
        """A plain name stands for itself, even if there is no such file. So does a vague one."""
        own, theirs = self.own(pattern), self.paddles(pattern)
        tree, path = (self.tree, own) if theirs is None else (self._paddle, theirs)
        if path is None or UNKNOWN in path or not (recursive or _WILDCARD.search(path)):
            return [pattern]
        top = _WILDCARD.split(path)[0].rpartition("/")[0]
        below = tree.files(top) if tree else ()
        found = [each for each in below if _matches(each, path, recursive)]
        return [pattern.removesuffix(path) + each for each in found]


def absolute(path: str, folder: str) -> str:
    """`path` as CMake takes it in `folder`. What starts with an unknown may be anywhere."""
    return posixpath.normpath(path if path.startswith(UNKNOWN) else posixpath.join(folder, path))


def vague_pattern(path: str) -> re.Pattern[str]:
    """Matches all that a path with unknown parts may be."""
    return re.compile(".*".join(map(re.escape, path.split(UNKNOWN))))


def _matches(path: str, glob: str, recursive: bool) -> bool:
    """A recursive glob allows more folders just before the file's name."""
    (*folders, name), (*wanted, wanted_name) = path.split("/"), glob.split("/")
    fits = len(folders) >= len(wanted) if recursive else len(folders) == len(wanted)
    return fits and fnmatchcase(name, wanted_name) and all(map(fnmatchcase, folders, wanted))
