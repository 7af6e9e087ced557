"""Branches of one commit each, made without ever overwriting a person's work."""

import os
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
class Branch:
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
        self.base = resolve_commit(root, rev)
        self._repository = Repository(root)
        self._objects = Objects(root)
        self._prefix = repository_prefix(root)
        self._identity = self._repository.identity()
        self.existing = self._repository.branches(NAMESPACE)
        if NAMESPACE in self.existing:
            raise UserError(f"the branch `{NAMESPACE}` is in the way of {NAMESPACE}/*; rename it")

    def current_own_branch(self) -> str | None:
        """The branch that HEAD is on, if it is one of autoreg's."""
        name = os.fsdecode(self._repository.run("branch", "--show-current")).strip()
        return name if name in self.existing else None

    def make(self, commits: Sequence[Commit]) -> list[Branch]:
        """Every object is stored before any branch moves, so a branch is whole or absent."""
        if not commits:
            return []
        variants = [{self._prefix + c.file: c.after for c in commit.changes} for commit in commits]
        trees = build_trees(self._repository, self.base, variants)
        raws = [self._raw(tree, commit) for tree, commit in zip(trees, commits, strict=True)]
        ids = self._repository.store("commit", raws)
        tips, busy = self._repository.branches(NAMESPACE), self._repository.checked_out()
        return [
            self._settle(commit.branch, raw, new, tips.get(commit.branch), commit.branch in busy)
            for commit, raw, new in zip(commits, raws, ids, strict=True)
        ]

    def _raw(self, tree: str, commit: Commit) -> bytes:
        head = f"tree {tree}\nparent {self.base}\n".encode() + self._identity
        message = commit.message.strip().encode(errors="backslashreplace")
        return stamp.stamped(b"%s\n%s\n" % (head, message))

    def _settle(self, name: str, raw: bytes, new: str, tip: str | None, busy: bool) -> Branch:
        if left := self._left_alone(name, raw, tip, busy):
            return left
        try:
            self._repository.move(name, new, tip)
        except UserError as error:
            # Another run, or a person, may have moved it in the meantime.
            tip = self._repository.branches(name).get(name)
            return self._left_alone(name, raw, tip, busy) or Branch(name, State.FAILED, str(error))
        return Branch(name, State.REBUILT if tip else State.CREATED)

    def _left_alone(self, name: str, raw: bytes, tip: str | None, busy: bool) -> Branch | None:
        """The outcome if the branch, now at `tip`, must not or need not move."""
        if tip:
            current = self._objects.read(tip) or b""
            if not stamp.is_untouched(current):
                return Branch(name, State.KEPT, "a person has amended it, added to it or made it")
            if stamp.substance(current) == stamp.substance(raw):
                return Branch(name, State.UNCHANGED)
        return Branch(name, State.KEPT, "it is checked out") if busy else None
