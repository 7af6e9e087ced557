"""What `patch` and `batch` share: their options, and the way from patches to branches and files."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autoreg.cli import streams
from autoreg.cli.options import Command, Session
from autoreg.deliver import out_folder
from autoreg.deliver.branches import NAMESPACE, Brancher, branch_names
from autoreg.deliver.history import History, starting_commit
from autoreg.deliver.outcomes import Result, branch_trouble, result_of
from autoreg.deliver.proposals import propose, with_branches, with_texts
from autoreg.deliver.write import differing_on_disk
from autoreg.model.plans import Entry, Patch, Target
from autoreg.plan.edits import formatting
from autoreg.report import entries
from autoreg.report.jsons import dump
from autoreg.source.git import resolve_commit

if TYPE_CHECKING:
    from autoreg.deliver.templates import Templates
    from autoreg.deliver.texts import Texts


def _branch_stem(_: click.Context, __: click.Parameter, name: str | None) -> str | None:
    if name is None:
        return None
    stem = name.removeprefix(f"{NAMESPACE}/")
    if branch_names([stem]) != [f"{NAMESPACE}/{stem}"]:
        raise click.BadParameter("a name has up to 100 letters, digits, `_`, `+` and `-`")
    return stem


_OPTIONS = (
    click.option(
        "--tighten", is_flag=True, help="Also replace UNDEFINED where the dtype is known."
    ),
    click.option(
        "--together",
        metavar="NAME",
        callback=_branch_stem,
        help="Put all the operators on one branch, autoreg/NAME.",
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
        self._rev = self.session.rev or "HEAD"  # as the user spelt it
        if self.out:
            out_folder.require_writable(self.out)

    def start_branches(self) -> None:
        self._brancher = Brancher(self.session.root, self.read_commit())

    def read_commit(self) -> str:
        """Plan from the commit that branches start at, so that they carry no uncommitted work."""
        root, rev = self.session.root, self.session.rev
        commit, own = starting_commit(root) if rev is None else (resolve_commit(root, rev), None)
        if own:
            self.note(f"{own} is checked out, so branches start where it does, at {commit[:10]}")
        self._is_at_head = rev is None and not own
        self.session = replace(self.session, rev=commit)
        return commit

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
        edited = [change.file for patch in patches for change in patch.changes]
        for shortcoming in formatting.shortcomings(self.session.checkout.tree, edited):
            self.note(shortcoming)
        if proposals and (with_pr or self.out) and self._texts.needs_dev_pr:
            self.note(f"a PR to {self._history.base_branch} needs its `devPR:` line filled in")
        with out_folder.reserved(self.out, proposals) if self.out else nullcontext():
            if on_branches:
                proposals = with_branches(proposals, self._brancher)
        for branch in (each.branch for each in proposals if each.branch and each.branch.reason):
            self.note(branch_trouble(branch))
        old_branches = self._brancher.existing if self._brancher else ()
        result = result_of(listed, patches, proposals, old_branches)
        if self.out:
            base, pages = self._history.base_branch, self._pages(result)
            out_folder.write_out(self.out, self.session.root, base, proposals, pages)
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

        return Texts(self.session.checkout, self._templates, self._history, self.issue)

    @cached_property
    def _history(self) -> History:
        return History(self.session.root, self.session.rev or "HEAD", self._rev)
