"""Read-only views of a checkout's files."""

import hashlib
import os
import stat
import time
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from autoreg.model.errors import UserError

# The longest that a file system's clock stands still: where it has fractions of seconds, or none.
_FINE_TICK_NS = 100_000_000
_COARSE_TICK_NS = 3_000_000_000
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class Tree(ABC):
    """Files by their path from `root`, with forward slashes.

    A symbolic link to a file counts as that file. Dangling links, FIFOs and the like are no files.
    A tree can be used on both sides of a fork.
    """

    root: Path
    has_moved = False  # whether a file was read in another state than its `signature` told of

    @abstractmethod
    def files(self, folder: str) -> Sequence[str]:
        """Every file below `folder` ("" for all), sorted; none if there is no such folder."""

    @abstractmethod
    def exists(self, path: str) -> bool:
        """Whether `path` is a file."""

    @abstractmethod
    def read(self, path: str) -> bytes:
        """A file's bytes, the same on every call. Raises UserError if it can't be read."""

    @abstractmethod
    def canonical(self, path: str) -> str:
        """`path` with symbolic links resolved, or as it is if they lead out of the tree."""

    @abstractmethod
    def signature(self, path: str) -> str:
        """A cheap token that changes whenever the file's bytes do; "" if there is no such file."""

    def prefetch(self, paths: Iterable[str]) -> None:  # noqa: B027 (most trees need no warning)
        """Announce that these files will be read, so that they can be fetched in one go."""

    def blob_id(self, path: str) -> str:
        """Git's id for a file that is read from git; "" for one that is read from the disk."""
        return ""

    def is_tracked(self, path: str) -> bool:
        """Of two files that define one thing, a tracked one wins."""
        return True

    def is_source(self, path: str) -> bool:
        """Whether a file that exists is also listed."""
        return True


class WorkTree(Tree):
    """Whatever is on the disk."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._prefix = os.path.join(os.path.realpath(root), "")
        self._contents: dict[str, bytes] = {}
        self._listings: dict[str, list[str]] = {}
        self._signatures: dict[str, str] = {}
        self._real_folders: dict[str, str] = {}
        self._plain: set[str] = set()  # listed files that no link leads to
        self._opened = time.time_ns()

    def files(self, folder: str) -> Sequence[str]:
        if folder not in self._listings:
            plain, links = self._walk(as_prefix(folder))
            self._listings[folder] = sorted(plain + links)
            if self.canonical(folder) == folder:
                self._plain.update(plain)
        return self._listings[folder]

    def _walk(self, top: str) -> tuple[list[str], list[str]]:
        """The files below a prefix, and the links to files."""
        plain, links, pending = [], [], [top]
        for prefix in pending:
            for entry in self._entries(prefix):
                path = prefix + entry.name
                if entry.name == ".git":
                    continue
                if entry.is_file(follow_symlinks=False):
                    plain.append(path)
                elif entry.is_dir(follow_symlinks=False):
                    pending += [] if self._is_skipped(path) else [f"{path}/"]
                elif os.path.isfile(entry):
                    links.append(path)
        return plain, links

    def _entries(self, prefix: str) -> list[os.DirEntry[str]]:
        try:
            return list(os.scandir(self._prefix + prefix))
        except PermissionError as error:
            raise UserError(f"cannot read {prefix or self.root}: {error.strerror}") from None
        except OSError:
            return []

    def _is_skipped(self, folder: str) -> bool:
        return False

    def exists(self, path: str) -> bool:
        return path in self._plain or os.path.isfile(self._prefix + path)

    def read(self, path: str) -> bytes:
        if path not in self._contents:
            try:
                self._contents[path] = self._load(path)
            except OSError as error:
                raise UserError(f"cannot read {path}: {error.strerror}") from None
        return self._contents[path]

    def _load(self, path: str) -> bytes:
        # Opening a FIFO must not block, and a signature must never be newer than the bytes.
        handle = os.open(self._prefix + path, _READ_FLAGS)
        try:
            status = os.fstat(handle)
            if not stat.S_ISREG(status.st_mode):
                raise UserError(f"cannot read {path}: not a regular file")
            stamp = _stamp(status)
            self.has_moved |= self._signatures.setdefault(path, stamp) != stamp
            data = os.read(handle, status.st_size + 1)
            while len(data) != status.st_size and (more := os.read(handle, 1 << 24)):
                data += more
            return data
        finally:
            os.close(handle)

    def canonical(self, path: str) -> str:
        if path in self._plain:
            return path
        folder, _, name = path.rpartition("/")
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(self._prefix + folder)
        real = os.path.join(self._real_folders[folder], name)
        if os.path.islink(real):
            real = os.path.realpath(real)
        if not real.startswith(self._prefix):
            return path
        return real[len(self._prefix) :].replace(os.sep, "/")

    def signature(self, path: str) -> str:
        if path not in self._signatures:
            try:
                self._signatures[path] = _stamp(os.stat(self._prefix + path))
            except OSError:
                return ""
        return self._signatures[path]

    def is_settled(self, path: str) -> bool:
        """Whether a file is so old that any write since it was read has changed its signature."""
        times = [int(field) for field in self.signature(path).split(":")[2:]]
        tick = _FINE_TICK_NS if all(each % 10**9 for each in times) else _COARSE_TICK_NS
        return all(each + tick < self._opened for each in times)


class Overlay(Tree):
    """A tree as it would be with some of its files replaced, under each of their names."""

    def __init__(self, base: Tree, contents: Mapping[str, bytes]) -> None:
        self.root = base.root
        self.base = base
        self.contents = contents
        self._by_target = {base.canonical(path): data for path, data in contents.items()}

    def files(self, folder: str) -> Sequence[str]:
        return self.base.files(folder)

    def exists(self, path: str) -> bool:
        return self.base.exists(path)

    def read(self, path: str) -> bytes:
        data = self._by_target.get(self.canonical(path))
        return self.base.read(path) if data is None else data

    def canonical(self, path: str) -> str:
        return self.base.canonical(path)

    def signature(self, path: str) -> str:
        data = self._by_target.get(self.canonical(path))
        return self.base.signature(path) if data is None else hashlib.sha256(data).hexdigest()

    def prefetch(self, paths: Iterable[str]) -> None:
        self.base.prefetch(paths)

    def is_tracked(self, path: str) -> bool:
        return self.base.is_tracked(path)

    def is_source(self, path: str) -> bool:
        return self.base.is_source(path)


def as_prefix(folder: str) -> str:
    """What the paths below `folder` start with."""
    return f"{folder.rstrip('/')}/" if folder else ""


def starting_with(ordered: list[str], prefix: str) -> list[str]:
    start = bisect_left(ordered, prefix)
    return ordered[start : bisect_left(ordered, prefix + "\U0010ffff", start)]


def _stamp(status: os.stat_result) -> str:
    if not stat.S_ISREG(status.st_mode):
        return ""
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
