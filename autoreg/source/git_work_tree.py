"""A work tree as its repository sees it: without litter, and with what is not checked out."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from autoreg.model.errors import UserError
from autoreg.source.blobs import Blobs
from autoreg.source.git import run_git
from autoreg.source.tree import WorkTree, as_prefix, starting_with

_NOT_CHECKED_OUT = "S "
_FILE_MODES = ("100644", "100755")


class GitWorkTree(WorkTree):
    """An untracked file isn't listed if it is hidden, ignored, or a copy of a tracked one.

    It can still be read, as the compiler reads a generated header. The files that a sparse checkout
    leaves out come from git. Where git tracks nothing below `root`, only hidden files are left out.
    """

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        listing = f"\0{self._ask('-t')}"[:-1]
        is_plain = listing.count("\0") == listing.count("\0H ")  # all merged and checked out
        self._index = listing.split("\0H ")[1:] if is_plain else self._ask().split("\0")[:-1]
        self._tracked = set(self._index)
        self._absent = {} if is_plain else dict(self._find_absent())
        self._plain.update(self._absent)
        self._signatures.update(self._absent)
        self._blobs = Blobs(root, "HEAD", self._absent)
        self._sources: dict[str, list[str]] = {}
        self._verdicts: dict[str, bool] = {}

    def files(self, folder: str) -> Sequence[str]:
        if folder not in self._sources:
            self._sources[folder] = self._list(folder)
        return self._sources[folder]

    def _list(self, folder: str) -> list[str]:
        prefix = as_prefix(folder)
        for above, listed in self._sources.items():
            if prefix.startswith(as_prefix(above)) and (found := starting_with(listed, prefix)):
                return found
        found = list(super().files(folder))
        if not self._tracked.issuperset(found):
            found = list(filter(self.is_source, found))
        return sorted(found + starting_with(list(self._absent), prefix)) if self._absent else found

    def read(self, path: str) -> bytes:
        return self._blobs.read(path) if path in self._absent else super().read(path)

    def blob_id(self, path: str) -> str:
        return self._absent.get(path, "")

    def prefetch(self, paths: Iterable[str]) -> None:
        if self._absent:
            self._blobs.prefetch(paths)

    def is_tracked(self, path: str) -> bool:
        # A submodule, or a link to a folder, is tracked as a whole.
        return path in self._tracked or not self._tracked.isdisjoint(_folders_of(path))

    def is_source(self, path: str) -> bool:
        if path not in self._verdicts:
            is_kept = self.is_tracked(path) or not (self._is_litter(path) or self._is_copy(path))
            self._verdicts[path] = is_kept
        return self._verdicts[path]

    def _is_skipped(self, folder: str) -> bool:
        is_known = starting_with(self._index, f"{folder}/") or self.is_tracked(folder)
        return not is_known and self._is_litter(folder)

    def _is_litter(self, path: str) -> bool:
        return "/." in f"/{path}" or not self._ignored.isdisjoint([path, *_folders_of(path)])

    def _is_copy(self, path: str) -> bool:
        from autoreg.source.copies import neighbours, twin_of  # most work trees have no stray file

        above = [file for at in ("", *_folders_of(path)) for file in self._by_folder.get(at, ())]
        return twin_of(self, path, neighbours(path, above)) is not None

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._index:
            found.setdefault(path.rpartition("/")[0], []).append(path)
        return found

    @cached_property
    def _ignored(self) -> set[str]:
        """Files, and folders that are ignored as a whole."""
        listing = self._ask("-oi", "--exclude-standard", "--directory") if self._index else ""
        return {path.removesuffix("/") for path in listing.split("\0")[:-1]}

    def _find_absent(self) -> Iterator[tuple[str, str]]:
        for record in self._ask("-t", "--stage").split("\0"):
            if record.startswith(_NOT_CHECKED_OUT):
                header, _, path = record.partition("\t")
                _, mode, blob, _ = header.split()
                if mode in _FILE_MODES and not os.path.lexists(self._prefix + path):
                    yield path, blob

    def _ask(self, *options: str) -> str:
        with suppress(UserError):  # no repository, or no git
            return os.fsdecode(run_git(self.root, "ls-files", "-z", *options))
        return ""


def _folders_of(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path
