"""What `patch` and `batch` share: their options, and the way from patches to branches and files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autoreg.cli import streams
from autoreg.cli.options import Command, Session
from autoreg.deliver import out_folder
from autoreg.deliver.branches import Brancher
from autoreg.deliver.outcomes import Result, branch_trouble, result_of
from autoreg.deliver.proposals import propose, with_branches, with_texts
from autoreg.deliver.write import differing_on_disk
from autoreg.model.plans import Entry, Patch, Target
from autoreg.report import entries
from autoreg.report.jsons import dump

if TYPE_CHECKING:
    from autoreg.deliver.templates import Templates
    from autoreg.deliver.texts import Texts

_OPTIONS = (
    click.option(
        "--tighten", is_flag=True, help="Also replace UNDEFINED where the dtype is known."
    ),
    click.option(
        "--issue", type=click.IntRange(min=1), metavar="N", help="Link this issue in the PR text."
    ),
    click.option(
        "--templates",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        metavar="DIR",
        help="Templates to use in place of the built-in ones.",
    ),
    click.option(
        "--out",
        type=click.Path(file_okay=False, path_type=Path),
        metavar="DIR",
        help="Write patches, PR texts, a status table, a report and push commands here.",
    ),
)


def delivery_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@dataclass
class Delivery:
    """One run. `start_branches`, if branches are wanted, comes before `session` is read."""

    session: Session
    issue: int | None
    overrides: Path | None
    out: Path | None
    notes: list[str] = field(default_factory=list)
    _brancher: Brancher | None = None
    _is_at_head: bool = False

    def __post_init__(self) -> None:
        if self.out:
            out_folder.require_writable(self.out)

    def start_branches(self) -> None:
        self._brancher = Brancher(self.session.root, self.session.rev or "HEAD")
        if self.session.rev is None and (current := self._brancher.current_own_branch()):
            self.note(f"{current} is checked out, so it is kept, and branches start from it")
        self.read_commit(self._brancher.base)

    def read_commit(self, commit: str) -> None:
        """Plan from the commit that branches start at, so that they carry no uncommitted work."""
        self._is_at_head = self.session.rev is None
        self.session = replace(self.session, rev=commit)

    def note(self, text: str) -> None:
        self.notes.append(text)
        streams.note(f"note: {text}")

    def deliver(
        self,
        listed: Sequence[Target | Entry],
        patches: Sequence[Patch],
        *,
        on_branches: bool,
        with_pr: bool = False,
    ) -> Result:
        """Make the branches and the output folder."""
        proposals = propose(self.session.root, patches)
        if on_branches or self.out:
            proposals = with_texts(proposals, self._texts, with_pr or bool(self.out))
        if self.overrides:  # a faulty template must fail before any branch is made
            self._pages(result_of(listed, patches, proposals))
        if self._is_at_head:
            self._note_uncommitted_work(patches)
        if on_branches:
            proposals = with_branches(proposals, self._brancher)
        for branch in (each.branch for each in proposals if each.branch and each.branch.reason):
            self.note(branch_trouble(branch))
        old_branches = self._brancher.existing if self._brancher else ()
        result = result_of(listed, patches, proposals, old_branches)
        if self.out:
            out_folder.write_out(self.out, self.session.root, proposals, self._pages(result))
            streams.note(f"note: see {self.out / out_folder.REPORT} and the files beside it")
        return result

    def print_json(self, result: Result) -> None:
        streams.emit(dump(entries.document(result, self.notes)))

    def _note_uncommitted_work(self, patches: Sequence[Patch]) -> None:
        changes = [change for patch in patches for change in patch.changes]
        for file in differing_on_disk(self.session.root, changes):
            self.note(f"{file} has uncommitted changes; branches start at HEAD, without them")

    def _pages(self, result: Result) -> dict[str, str]:
        if not self.out:
            return {}
        from autoreg.report.pages import render_pages

        return render_pages(result, self._templates, self._texts.reviewer)

    @cached_property
    def _templates(self) -> Templates:
        from autoreg.deliver.templates import Templates  # a plain diff does without Jinja

        return Templates(self.overrides)

    @cached_property
    def _texts(self) -> Texts:
        from autoreg.deliver.texts import Texts

        return Texts(self.session.checkout, self._templates, self.issue)
