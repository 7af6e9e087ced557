"""The files of a git commit, read without a work tree."""

import os
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from pathlib import Path

from autoreg.model.errors import UserError
from autoreg.source.git import Objects, resolve_commit, run_git
from autoreg.source.tree import Tree, as_prefix

MAX_LINK_HOPS = 40
_LINK_MODE = "120000"
_PREFETCH_CHUNK = 2000


class RevisionTree(Tree):
    """What a commit holds below `root`: a repository, bare or not, or a folder in one."""

    def __init__(self, root: Path, rev: str) -> None:
        self.root = root
        self.commit = resolve_commit(root, rev)
        self._store = Objects(root)
        self._contents: dict[str, bytes] = {}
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

    def files(self, folder: str) -> Sequence[str]:
        if folder not in self._listings:
            prefix, real = as_prefix(folder), as_prefix(self.canonical(folder))
            start = bisect_left(self._paths, real)
            below = self._paths[start : bisect_left(self._paths, real + "\U0010ffff", start)]
            self._listings[folder] = [
                prefix + path[len(real) :] for path in below if self.exists(path)
            ]
        return self._listings[folder]

    def exists(self, path: str) -> bool:
        return bool(self.signature(path))

    def read(self, path: str) -> bytes:
        blob = self.signature(path)
        if not blob:
            raise UserError(f"cannot read {path}: no such file in {self.commit[:10]}")
        return self._content(blob, path)

    def signature(self, path: str) -> str:
        return self._blobs.get(self.canonical(path), "")

    def prefetch(self, paths: Iterable[str]) -> None:
        wanted = dict.fromkeys(map(self.signature, paths))
        blobs = [blob for blob in wanted if blob and blob not in self._contents]
        for start in range(0, len(blobs), _PREFETCH_CHUNK):
            chunk = blobs[start : start + _PREFETCH_CHUNK]
            for blob, data in zip(chunk, self._store.read_all(chunk), strict=True):
                if data is not None:
                    self._contents[blob] = data

    def canonical(self, path: str) -> str:
        if path in self._blobs:
            return path
        done: list[str] = []
        pending, hops = path.split("/")[::-1], 0
        while pending:
            name = pending.pop()
            here = "/".join([*done, name])
            if here in self._links:
                target = os.fsdecode(self._content(self._links[here], here))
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

    def _content(self, blob: str, path: str) -> bytes:
        if blob not in self._contents:
            data = self._store.read(blob)
            if data is None:
                raise UserError(f"cannot read {path}: the repository lacks its object {blob[:10]}")
            self._contents[blob] = data
        return self._contents[blob]
