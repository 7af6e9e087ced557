"""Files that git holds, read as a checkout would write them."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from autoreg.model.errors import UserError
from autoreg.source.git import Objects, repository_prefix, run_git, settings

_PREFETCH_CHUNK = 2000


class Blobs:
    """`ids` gives each file's blob, by its path from `root`. `commit` is where they come from."""

    def __init__(self, root: Path, commit: str, ids: Mapping[str, str]) -> None:
        self._root = root
        self._commit = commit
        self._ids = ids
        self._store = Objects(root)
        self._contents: dict[str, bytes] = {}

    def read(self, path: str) -> bytes:
        if path not in self._contents:
            self._download([path])
            blob = self._ids[path]
            is_filtered = path in self._filtered
            data = smudged(self._root, path, blob) if is_filtered else self._store.read(blob)
            if data is None:
                raise UserError(f"cannot read {path}: the repository lacks its object {blob[:10]}")
            self._contents[path] = data
        return self._contents[path]

    def prefetch(self, paths: Iterable[str]) -> None:
        """Those of `paths` that aren't among the files are passed over."""
        wanted = [p for p in dict.fromkeys(paths) if p in self._ids and p not in self._contents]
        if not wanted:
            return
        self._download(wanted)
        wanted = [path for path in wanted if path not in self._filtered]
        for start in range(0, len(wanted), _PREFETCH_CHUNK):
            chunk = wanted[start : start + _PREFETCH_CHUNK]
            found = zip(chunk, self._store.read_all([self._ids[p] for p in chunk]), strict=True)
            self._contents.update((path, data) for path, data in found if data is not None)

    def _download(self, paths: Iterable[str]) -> None:
        """Git would ask the server for each missing blob. Ask once for a whole top folder."""
        if not self._missing:
            return
        folders = {_top_folder(path) for path in paths if self._ids[path] in self._missing}
        if not folders:
            return
        self._missing = self._list_missing()  # another process may have got them since
        blobs = {blob for path, blob in self._ids.items() if _top_folder(path) in folders}
        request = "".join(f"{blob}\n" for blob in sorted(blobs & self._missing)).encode()
        options = "--no-tags --no-write-fetch-head --recurse-submodules=no --filter=blob:none"
        quiet = {"fetch.negotiationAlgorithm": "noop", "gc.auto": "0", "maintenance.auto": "false"}
        try:
            if request:
                command = ("fetch", *options.split(), "--stdin", "--", self._promisor)
                run_git(self._root, *command, stdin=request, config=quiet)
        except UserError as error:
            raise UserError(f"this partial clone lacks files that are needed; {error}") from None
        self._missing -= blobs

    @cached_property
    def _missing(self) -> set[str]:
        return self._list_missing() if self._promisor else set()

    def _list_missing(self) -> set[str]:
        command = ("rev-list", "--objects", "--missing=print", "--no-walk", self._commit, "--")
        lines = os.fsdecode(run_git(self._root, *command)).split("\n")
        return {line[1:] for line in lines if line.startswith("?")}

    @cached_property
    def _promisor(self) -> str:
        """The remote that has what a partial clone lacks; "" for a full clone."""
        found = settings(self._root, r"^(remote\..*\.promisor|extensions\.partialclone)$")
        remotes = (key[len("remote.") : -len(".promisor")] for key in found if found[key] == "true")
        return found.get("extensions.partialclone") or next(remotes, "")

    @cached_property
    def _filtered(self) -> dict[str, str]:
        return filters_of(self._root, self._ids)


def filters_of(root: Path, paths: Iterable[str]) -> dict[str, str]:
    """The name of the smudge or clean filter of each of `paths` that has one."""
    drivers = {key[len("filter.") :].rpartition(".")[0] for key in settings(root, r"^filter\.")}
    found: dict[str, str] = {}
    with suppress(UserError):  # an old git has no attributes in a bare repository
        if drivers:
            request = b"".join(os.fsencode(path) + b"\0" for path in paths)
            answer = run_git(root, "check-attr", "-z", "--stdin", "filter", stdin=request)
            fields = os.fsdecode(answer).split("\0")
            pairs = zip(fields[::3], fields[2::3], strict=False)
            found = {path: name for path, name in pairs if name in drivers}
    return found


def smudged(root: Path, path: str, blob: str) -> bytes:
    """What a checkout would write to `path` for a blob."""
    return run_git(root, "cat-file", "--filters", f"--path={repository_prefix(root)}{path}", blob)


def _top_folder(path: str) -> str:
    return path.partition("/")[0] if "/" in path else ""
