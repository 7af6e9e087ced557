"""What a run of `patch` or `batch` comes to."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import reduce

from autoreg.deliver.branches import GitBranch, State, branch_names
from autoreg.deliver.proposals import Proposal
from autoreg.model.plans import Entry, Patch, Progress, Target


@dataclass(frozen=True)
class EntryOutcome:
    entry: Entry
    proposal: Proposal | None = None

    @property
    def branch(self) -> GitBranch | None:
        """The branch that holds this entry's work, or would."""
        branch = self.proposal.branch if self.proposal else None
        return None if branch and branch.state is State.FAILED else branch


@dataclass(frozen=True)
class Result:
    outcomes: Sequence[EntryOutcome]
    proposals: Sequence[Proposal]

    @property
    def leaves_work(self) -> bool:
        """Whether something is left for a person."""
        statuses = {outcome.entry.status for outcome in self.outcomes}
        is_undelivered = any(each.branch and each.branch.reason for each in self.proposals)
        return is_undelivered or not statuses.isdisjoint({Progress.PARTIAL, Progress.BLOCKED})


def result_of(
    listed: Sequence[Target | Entry],
    patches: Sequence[Patch],
    proposals: Sequence[Proposal],
    old_branches: Collection[str] = (),
) -> Result:
    """An outcome for each of `listed`: the targets that were planned, and entries that weren't."""
    planned = {
        entry.target.name: EntryOutcome(entry) for patch in patches for entry in patch.entries
    }
    for proposal in proposals:
        for entry in proposal.patch.entries:
            reliant = _reliant_on(entry, proposal, proposals)
            planned[entry.target.name] = EntryOutcome(reduce(_set_back, reliant, entry), proposal)
    outcomes = [planned[e.name] if isinstance(e, Target) else EntryOutcome(e) for e in listed]
    unused = set(old_branches) - {proposal.branch_name for proposal in proposals}
    return Result([_noting_unused(outcome, unused) for outcome in outcomes], proposals)


def branch_trouble(branch: GitBranch) -> str:
    if branch.state is State.FAILED:
        return f"`{branch.name}` could not be made: {branch.reason}"
    return (
        f"`{branch.name}` was kept as it is and not overwritten, because {branch.reason}; "
        "keep it up to date yourself, or delete it and run again"
    )


def _reliant_on(entry: Entry, own: Proposal, proposals: Sequence[Proposal]) -> list[GitBranch]:
    """The entry's own branch and, if that doesn't delist it, the one that does."""
    listed = set(entry.target.listed if entry.delisted else ()) - set(own.patch.delists)
    others = [each for each in proposals if listed.intersection(each.patch.delists)]
    return [each.branch for each in (own, *others) if each.branch]


def _set_back(entry: Entry, branch: GitBranch) -> Entry:
    """An entry isn't ready if a branch that it relies on doesn't hold its patch."""
    if not branch.reason:
        return entry
    todo = (*entry.todo, branch_trouble(branch))
    if branch.state is State.FAILED:
        return replace(entry, todo=todo, status=Progress.BLOCKED, delisted=False)
    status = Progress.PARTIAL if entry.status is Progress.READY else entry.status
    return replace(entry, todo=todo, status=status)


def _noting_unused(outcome: EntryOutcome, unused: Collection[str]) -> EntryOutcome:
    entry = outcome.entry
    (name,) = branch_names([entry.target.name])
    if name not in unused:
        return outcome
    note = f"the existing branch `{name}` is no part of this run, and was left as it is"
    return replace(outcome, entry=replace(entry, notes=(*entry.notes, note)))
