"""Branches of one commit each, made without ever overwriting a person's work."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from autoreg.deliver import stamp
from autoreg.deliver.repository import Repository
from autoreg.deliver.trees import build_trees
from autoreg.model.edits import Change
from autoreg.model.errors import UserError
from autoreg.source.blobs import filters_of, smudged
from autoreg.source.git import Objects, repository_prefix, resolve_commit

NAMESPACE = "autoreg"
_MAX_NAME = 100


class State(StrEnum):
    PLANNED = "planned"  # by a dry run
    CREATED = "created"
    REBUILT = "rebuilt"
    UNCHANGED = "unchanged"
    KEPT = "kept"  # it differs from the patch, and is not autoreg's to overwrite
    FAILED = "failed"


@dataclass(frozen=True)
class GitBranch:
    """What became of a branch. `reason` says why it was kept, or failed."""

    name: str
    state: State
    reason: str | None = None


@dataclass(frozen=True)
class Commit:
    branch: str
    message: str
    changes: tuple[Change, ...]


def branch_names(names: Iterable[str]) -> list[str]:
    """A branch for each name: valid for git, and distinct even where case is ignored."""
    taken: dict[str, str] = {}
    for name in names:
        stem = re.sub(r"[^\w+-]", "_", name, flags=re.ASCII)[:_MAX_NAME].lstrip("-") or "_"
        unique, count = stem, 1
        while unique.lower() in taken:
            count += 1
            unique = f"{stem}-{count}"
        taken[unique.lower()] = f"{NAMESPACE}/{unique}"
    return list(taken.values())


class Brancher:
    """Makes branches that start at `rev`. Raises UserError at once if it could make none."""

    def __init__(self, root: Path, rev: str) -> None:
        self._root = root
        self._base = resolve_commit(root, rev)
        self._repository = Repository(root)
        self._objects = Objects(root)
        self._prefix = repository_prefix(root)
        self._identity = self._repository.identity()
        self.existing = self._repository.branches(NAMESPACE)
        if NAMESPACE in self.existing:
            raise UserError(f"the branch `{NAMESPACE}` is in the way of {NAMESPACE}/*; rename it")

    def make(self, commits: Sequence[Commit]) -> list[GitBranch]:
        """Every object is stored before any branch moves, so a branch is whole or absent."""
        if not commits:
            return []
        blobs = self._store([change for commit in commits for change in commit.changes])
        variants = [{self._prefix + c.file: blobs[c] for c in commit.changes} for commit in commits]
        trees = build_trees(self._repository, self._base, variants)
        raws = [self._raw(tree, commit) for tree, commit in zip(trees, commits, strict=True)]
        ids = self._repository.store("commit", raws)
        tips, busy = self._repository.branches(NAMESPACE), self._repository.checked_out()
        return [
            self._settle(commit.branch, raw, new, tips.get(commit.branch), commit.branch in busy)
            for commit, raw, new in zip(commits, raws, ids, strict=True)
        ]

    def _store(self, changes: Sequence[Change]) -> dict[Change, str]:
        """The blob of each changed file. Only a file with a filter is converted."""
        filters = filters_of(self._root, {change.file for change in changes})
        plain = [change for change in changes if change.file not in filters]
        blobs = dict(
            zip(plain, self._repository.store("blob", [c.after for c in plain]), strict=True)
        )
        return blobs | {c: self._cleaned(c, filters[c.file]) for c in changes if c.file in filters}

    def _cleaned(self, change: Change, driver: str) -> str:
        """The blob that `git add` would make, provided that the filter loses and adds nothing."""
        command = ("hash-object", "-w", "--stdin", f"--path={change.file}")
        old, new = (
            self._repository.run(*command, stdin=data).decode().strip()
            for data in (change.before, change.after)
        )
        committed = self._repository.run("rev-parse", f"{self._base}:{self._prefix}{change.file}")
        if (
            old != committed.decode().strip()
            or smudged(self._root, change.file, new) != change.after
        ):
            raise UserError(
                f"no branch is made: the filter `{driver}` doesn't give {change.file} back as it "
                "was; use `patch --write`, and commit the files yourself"
            )
        return new

    def _raw(self, tree: str, commit: Commit) -> bytes:
        head = f"tree {tree}\nparent {self._base}\n".encode() + self._identity
        message = commit.message.strip().encode(errors="backslashreplace")
        return stamp.stamped(b"%s\n%s\n" % (head, message))

    def _settle(self, name: str, raw: bytes, new: str, tip: str | None, busy: bool) -> GitBranch:
        if left := self._left_alone(name, raw, tip, busy):
            return left
        try:
            self._repository.move(name, new, tip)
        except UserError as error:
            # Another run, or a person, may have moved it in the meantime.
            tip = self._repository.branches(name).get(name)
            return self._left_alone(name, raw, tip, busy) or GitBranch(
                name, State.FAILED, str(error)
            )
        return GitBranch(name, State.REBUILT if tip else State.CREATED)

    def _left_alone(self, name: str, raw: bytes, tip: str | None, busy: bool) -> GitBranch | None:
        """The outcome if the branch, now at `tip`, must not or need not move."""
        if tip:
            current = self._objects.read(tip) or b""
            if not stamp.is_untouched(current):
                return GitBranch(
                    name, State.KEPT, "a person has amended it, added to it or made it"
                )
            if stamp.substance(current) == stamp.substance(raw):
                return GitBranch(name, State.UNCHANGED)
        return GitBranch(name, State.KEPT, "it is checked out") if busy else None
