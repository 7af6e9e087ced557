"""A patch, dressed for delivery: its diff, its texts and its branch."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from autoreg.deliver.branches import NAMESPACE, Brancher, Commit, GitBranch, State, branch_names
from autoreg.deliver.diff import unified_diff
from autoreg.model.plans import Entry, Patch, Progress
from autoreg.source.git import repository_prefix

if TYPE_CHECKING:
    from autoreg.deliver.texts import Texts

_MOST_NAMES = 4


@dataclass(frozen=True)
class Proposal:
    """A patch that changes something. `stem` names its files and ends its branch's name."""

    patch: Patch
    diff: bytes
    stem: str
    message: str = ""
    pull_request: str | None = None
    branch: GitBranch | None = None

    @property
    def title(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def is_draft(self) -> bool:
        """Whether work is left, or a reviewer has something to settle first."""
        return any(e.status is Progress.PARTIAL or e.doubts for e in self.patch.entries)

    @property
    def branch_name(self) -> str:
        return f"{NAMESPACE}/{self.stem}"


def propose(root: Path, patches: Sequence[Patch]) -> list[Proposal]:
    """A proposal speaks only of the entries that have a part in its changes."""
    changing = [replace(p, entries=_acting(p)) for p in patches if p.changes]
    prefix = repository_prefix(root)
    return [
        Proposal(patch, unified_diff(patch.changes, prefix), name.removeprefix(f"{NAMESPACE}/"))
        for patch, name in zip(changing, branch_names(p.name for p in changing), strict=True)
    ]


def joint_name(patch: Patch) -> str:
    """`abs+top_k`, for the entries that have a part in a patch."""
    names = [entry.target.name for entry in _acting(patch)]
    if len(names) > _MOST_NAMES:
        names[_MOST_NAMES - 1 :] = [f"{len(names) - _MOST_NAMES + 1}-more"]
    return "+".join(names) or patch.name


def with_texts(proposals: Sequence[Proposal], texts: Texts, with_pr: bool) -> list[Proposal]:
    def dressed(proposal: Proposal) -> Proposal:
        patch, after = proposal.patch, _merged_before(proposal, proposals)
        pull_request = texts.pull_request(patch, after) if with_pr else None
        return replace(
            proposal, message=texts.commit_message(patch, after), pull_request=pull_request
        )

    return list(map(dressed, proposals))


def with_branches(proposals: Sequence[Proposal], brancher: Brancher | None) -> list[Proposal]:
    """Without a brancher, the branches are only planned."""
    commits = [Commit(each.branch_name, each.message, each.patch.changes) for each in proposals]
    planned = [GitBranch(commit.branch, State.PLANNED) for commit in commits]
    branches = brancher.make(commits) if brancher else planned
    return [replace(each, branch=branch) for each, branch in zip(proposals, branches, strict=True)]


def _acting(patch: Patch) -> tuple[Entry, ...]:
    return tuple(e for e in patch.entries if e.status in (Progress.READY, Progress.PARTIAL))


def _merged_before(proposal: Proposal, proposals: Sequence[Proposal]) -> list[str]:
    """The other branches that fix what this one delists."""
    delists = set(proposal.patch.delists)
    return [
        other.branch_name
        for other in proposals
        if not other.patch.delists
        and any(delists.intersection(entry.target.listed) for entry in other.patch.entries)
    ]
