"""The results of `patch` and `batch`, as text and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from autoreg.deliver.outcomes import EntryOutcome, Result
from autoreg.deliver.proposals import Proposal
from autoreg.model.phrases import count
from autoreg.model.plans import Entry, Progress, Subject
from autoreg.model.text import printable
from autoreg.report.columns import aligned
from autoreg.report.jsons import SCHEMA

_MAX_COLUMN = 40


def document(result: Result, notes: Sequence[str]) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        "entries": [_entry(outcome) for outcome in result.outcomes],
        "patches": [_patch(proposal) for proposal in result.proposals],
        "notes": list(notes),
    }


def describe(result: Result) -> Iterator[str]:
    """A line for each entry, with what there is to know about it."""
    for outcome in result.outcomes:
        entry, branch = outcome.entry, outcome.branch
        facts = [str(entry.status), *(["delisted"] if entry.delisted else [])]
        facts += [f"{branch.name} {branch.state}"] if branch else []
        yield f"{entry.target.name}: {', '.join(facts)}"
        yield from _remarks(entry)


def summarize(result: Result) -> Iterator[str]:
    """A table of all entries, then the remarks on each, then the totals."""
    rows = [("Name", "Status", "Delisted", "Branch", "Kernels"), *map(_row, result.outcomes)]
    yield from aligned(rows, _MAX_COLUMN)
    for outcome in result.outcomes:
        if remarks := list(_remarks(outcome.entry)):
            yield from ("", f"{outcome.entry.target.name}:", *remarks)
    yield from ("", totals(result))


def totals(result: Result) -> str:
    """`3 names: 2 ready, 1 blocked; 2 delisted. Branches: 1 created, 1 unchanged.`"""
    entries = [outcome.entry for outcome in result.outcomes]
    statuses = Counter(entry.status for entry in entries)
    states = Counter(each.branch.state for each in result.proposals if each.branch)
    tally = ", ".join(f"{statuses[status]} {status}" for status in Progress if statuses[status])
    delisted = sum(entry.delisted for entry in entries)
    line = f"{count(len(entries), 'name')}: {tally or 'nothing to do'}"
    line += f"; {delisted} delisted." if delisted else "."
    branches = ", ".join(f"{number} {state}" for state, number in states.items())
    return f"{line} Branches: {branches}." if states else line


def _row(outcome: EntryOutcome) -> tuple[str, str, str, str, str]:
    entry, branch = outcome.entry, outcome.branch
    return (
        printable(entry.target.name),
        entry.status,
        "yes" if entry.delisted else "-",
        f"{branch.name} ({branch.state})" if branch else "-",
        " ".join(entry.target.kernels) or "-",
    )


def _remarks(entry: Entry) -> Iterator[str]:
    if entry.target.guess:
        yield f"  guess: {entry.target.guess}"
    beyond_blocks = (each for each in entry.alterations if each.subject is not Subject.REGISTRATION)
    yield from (f"  change: {each.text}" for each in beyond_blocks)
    yield from (f"  note: {note}" for note in entry.notes)
    yield from (f"  doubt: {doubt}" for doubt in entry.doubts)
    yield from (f"  todo: {todo}" for todo in entry.todo)


def _entry(outcome: EntryOutcome) -> dict[str, Any]:
    entry, branch = outcome.entry, outcome.branch
    return {
        "name": entry.target.name,
        "kernels": list(entry.target.kernels),
        "status": entry.status,
        "branch": branch.name if branch else None,
        "delisted": entry.delisted,
        "todo": list(entry.todo),
        "guess": entry.target.guess,
        "notes": list(entry.notes),
        "alterations": [{"subject": each.subject, "text": each.text} for each in entry.alterations],
        "doubts": list(entry.doubts),
    }


def _patch(proposal: Proposal) -> dict[str, Any]:
    branch = proposal.branch
    try:
        diff = proposal.diff.decode()
    except UnicodeDecodeError:  # JSON has no way to carry the bytes
        diff = None
    return {
        "name": proposal.stem,
        "branch": branch.name if branch else None,
        "state": branch.state if branch else None,
        "files": [change.file for change in proposal.patch.changes],
        "title": proposal.title or None,
        "draft": proposal.is_draft,
        "pr": proposal.pull_request,
        "diff": diff,
    }
