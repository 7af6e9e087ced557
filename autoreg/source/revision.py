"""The files of a git commit, read without a work tree."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from autoreg.model.errors import UserError
from autoreg.source.blobs import Blobs
from autoreg.source.git import resolve_commit, run_git
from autoreg.source.tree import Tree, as_prefix, starting_with

MAX_LINK_HOPS = 40
_LINK_MODE = "120000"


class RevisionTree(Tree):
    """What a commit holds below `root`: a repository, bare or not, or a folder in one."""

    def __init__(self, root: Path, rev: str) -> None:
        self.root = root
        self.commit = resolve_commit(root, rev)
        self._listings: dict[str, list[str]] = {}
        self._blobs: dict[str, str] = {}
        self._links: dict[str, str] = {}
        listing = os.fsdecode(run_git(root, "ls-tree", "-r", "-z", self.commit))
        for record in listing.split("\0")[:-1]:
            header, _, path = record.partition("\t")
            mode, kind, blob = header.split()
            if kind == "blob":
                (self._links if mode == _LINK_MODE else self._blobs)[path] = blob
        self._paths = sorted([*self._blobs, *self._links])
        self._store = Blobs(root, self.commit, self._blobs | self._links)

    def files(self, folder: str) -> Sequence[str]:
        if folder not in self._listings:
            prefix, real = as_prefix(folder), as_prefix(self.canonical(folder))
            below = starting_with(self._paths, real)
            self._listings[folder] = [
                prefix + path[len(real) :] for path in below if self.exists(path)
            ]
        return self._listings[folder]

    def exists(self, path: str) -> bool:
        return bool(self.signature(path))

    def read(self, path: str) -> bytes:
        if not self.exists(path):
            raise UserError(f"cannot read {path}: no such file in {self.commit[:10]}")
        return self._store.read(self.canonical(path))

    def signature(self, path: str) -> str:
        return self._blobs.get(self.canonical(path), "")

    blob_id = signature

    def prefetch(self, paths: Iterable[str]) -> None:
        self._store.prefetch(map(self.canonical, paths))

    def canonical(self, path: str) -> str:
        if path in self._blobs:
            return path
        done: list[str] = []
        pending, hops = path.split("/")[::-1], 0
        while pending:
            name = pending.pop()
            here = "/".join([*done, name])
            if here in self._links:
                target = os.fsdecode(self._store.read(here))
                hops += 1
                if target.startswith("/") or hops > MAX_LINK_HOPS:
                    return path
                pending += target.split("/")[::-1]
            elif name == "..":
                if not done:
                    return path
                done.pop()
            elif name not in ("", "."):
                done.append(name)
        return "/".join(done)
