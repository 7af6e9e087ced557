"""Results for one state of a checkout, each with all that it needs to stay true.

A *need* is a path, which stands for that file and all that it includes; a search of the linker;
or one of the names below.
"""

from __future__ import annotations

import marshal
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

OPERATORS = "/operators"  # the YAML, the signatures and the headers of InferMeta
SHAPERS = "/shapers"  # the fluid operators and the executor
THIS_RUN = "/this run"  # for an analysis that failed, perhaps for lack of memory
UNRESOLVED = "/unresolved"  # that each path in `Ledger.absent` still has no file
WRAPPERS = "/wrappers"  # which headers define macros that register a kernel


class Record(NamedTuple):
    """A value as `codec` writes it."""

    needs: list[str]
    data: bytes


@dataclass
class Ledger:
    """`digests` and `stamps` have a mapping for each tree. `scans` and `findings` are by file.

    A ledger `is_torn` if a file changed under the run, so that its results fit no one state.
    """

    digests: list[dict[str, str]] = field(default_factory=list)
    stamps: list[dict[str, str]] = field(default_factory=list)
    includes: dict[str, list[str]] = field(default_factory=dict)
    absent: set[str] = field(default_factory=set)
    searches: dict[str, list[str]] = field(default_factory=dict)
    survey: Any = None
    scans: dict[str, Record] = field(default_factory=dict)
    findings: dict[str, list[Record]] = field(default_factory=dict)
    is_torn: bool = False

    def dump(self) -> bytes:
        plain = {
            "scans": {path: tuple(record) for path, record in self.scans.items()},
            "findings": {path: list(map(tuple, each)) for path, each in self.findings.items()},
        }
        return marshal.dumps(vars(self) | plain)

    @staticmethod
    def parse(data: bytes) -> Ledger:
        fields = marshal.loads(data)
        fields["scans"] = {path: Record(*record) for path, record in fields["scans"].items()}
        fields["findings"] = {
            path: [Record(*record) for record in each] for path, each in fields["findings"].items()
        }
        return Ledger(**fields)

    def add(self, other: Ledger) -> None:
        """Take in more results for the same state."""
        for own, more in zip(self.digests, other.digests, strict=False):
            self.is_torn |= any(own.setdefault(path, new) != new for path, new in more.items())
        self.is_torn |= other.is_torn
        self.includes |= other.includes
        self.absent |= other.absent
        self.searches |= other.searches
        self.scans |= other.scans
        for path, records in other.findings.items():
            known = self.findings.setdefault(path, [])
            known += [record for record in records if record not in known]

    def reaching(self, needs: Iterable[str]) -> set[str]:
        """`needs`, and the files that include one of them, directly or not."""
        found = set(needs)
        includers: dict[str, list[str]] = {}
        for path, included in self.includes.items() if found else ():
            for header in included:
                includers.setdefault(header, []).append(path)
        pending = list(found)
        while pending:
            fresh = set(includers.get(pending.pop(), ())) - found
            found |= fresh
            pending += fresh
        return found

    def drop(self, changed: set[str]) -> int:
        """Forget all that needs any of `changed`. Returns how many files lose findings."""
        if UNRESOLVED in changed:
            changed = changed | self.includes.keys()
            self.absent = set()
        stale = self.reaching(changed) | {THIS_RUN}
        self.includes = {path: each for path, each in self.includes.items() if path not in stale}
        self.scans = {path: r for path, r in self.scans.items() if changed.isdisjoint(r.needs)}
        before, self.findings = self.findings, {}
        for path, records in before.items():
            if kept := [record for record in records if stale.isdisjoint(record.needs)]:
                self.findings[path] = kept
        return len(before) - len(self.findings)
