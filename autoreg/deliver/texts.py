"""The commit message and the pull request text of a patch."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from autoreg.deliver import templates, titles
from autoreg.deliver.history import History
from autoreg.deliver.pr_form import Section, read_form
from autoreg.deliver.review import Reviewer
from autoreg.model.errors import UserError
from autoreg.model.faults import Code, Impact
from autoreg.model.findings import Checked
from autoreg.model.plans import Patch, Subject
from autoreg.paddle.checkout import Checkout

if TYPE_CHECKING:
    from autoreg.paddle.operators.unit_tests import UnitTests

MAX_LENGTH = 65536  # GitHub takes no longer text
_LEFT_AS_THEY_ARE = (Code.IMPRECISE, Code.UNKNOWN)
_CHANGE_PRECISION = frozenset({Subject.INFER_META, Subject.KERNEL, Subject.INFER_SHAPE})


class Texts:
    def __init__(
        self, checkout: Checkout, source: templates.Templates, history: History, issue: int | None
    ) -> None:
        self._checkout = checkout
        self._templates = source
        self._history = history
        self._issue = issue
        self.reviewer = Reviewer(*filter(None, (checkout.tree, checkout.paddle)))

    @property
    def needs_dev_pr(self) -> bool:
        """Paddle takes a change to a release only with a link to the same change on `develop`."""
        return not self._checkout.is_plugin and self._history.is_release

    def commit_message(self, patch: Patch, merge_after: Sequence[str]) -> str:
        """Its first line is also the pull request's title."""
        message = self._templates.render(templates.COMMIT, **self._context(patch, merge_after))
        if not message.strip() or "\0" in message:
            raise UserError(f"template {templates.COMMIT} gives no usable commit message")
        return message.strip() + "\n"

    def pull_request(self, patch: Patch, merge_after: Sequence[str]) -> str:
        from autoreg.deliver.trials import runnable, trials  # libcst is slow to import

        tests, subjects = self._tests(patch), _subjects(patch)
        chosen = runnable(tests, _backends(_edited(patch) or _checked(patch)))
        runs = trials(chosen, subjects, self._checkout.readers.pir_is_default)
        faults = (fault for each in _checked(patch) for f in each.findings for fault in f.faults)
        impacts = {fault.impact for fault in faults if fault.code not in _LEFT_AS_THEY_ARE}
        context = self._context(patch, merge_after) | {
            "form": self._form,
            "tests": tests,
            "trials": runs,
            "test_command": "\n".join(run.ctest for run in runs),
            "is_latent": impacts == {Impact.LATENT},
            "is_plugin": self._checkout.is_plugin,
            "needs_dev_pr": self.needs_dev_pr,
        }
        text = self._templates.render(templates.PULL_REQUEST, **context, is_abridged=False)
        if len(text) > MAX_LENGTH:
            text = self._templates.render(templates.PULL_REQUEST, **context, is_abridged=True)
        return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"

    def _context(self, patch: Patch, merge_after: Sequence[str]) -> dict[str, Any]:
        entries, blacklist, subjects = patch.entries, self._checkout.blacklist, _subjects(patch)
        files = [change.file for change in patch.changes]
        only_delists = blacklist is not None and files == [blacklist.file] and not subjects
        edited = _edited(patch)
        faulty = [c for c in _checked(patch) if any(f.status.fails for f in c.findings)]
        altered = [each for entry in entries if entry.alterations for each in entry.checked]
        about = faulty or edited or altered or _checked(patch)
        kernels = _distinct(each.registration.kernel for each in about)
        if only_delists and patch.delists:
            title = titles.for_delisting(patch.delists)
        else:
            findings = (finding for each in edited for finding in each.findings)
            title = titles.for_edits(kernels or [patch.name], subjects, findings)
        is_shared = not self._checkout.is_plugin and (
            patch.delists or subjects - {Subject.REGISTRATION, Subject.KERNEL}
        )
        backends = set() if is_shared else _backends(edited or about)
        tag = self._history.title_tag(backends, self._checkout.is_plugin)
        return {
            "name": patch.name,
            "title": f"[{tag}] {title}" if tag else title,
            "entries": entries,
            "kernels": kernels,
            "reviews": self.reviewer.review(_checked(patch)),
            "files": files,
            "delists": patch.delists,
            "only_delists": only_delists,
            "subjects": subjects,
            "alterations": _distinct(
                each.text
                for entry in entries
                for each in entry.alterations
                if each.subject is not Subject.REGISTRATION
            ),
            "changes_precision": not _CHANGE_PRECISION.isdisjoint(subjects),
            "doubts": _distinct(doubt for entry in entries for doubt in entry.doubts),
            "merge_after": merge_after,
            "notes": _distinct(note for entry in entries for note in entry.notes),
            "todo": _distinct(todo for entry in entries for todo in entry.todo),
            "issue": self._issue,
        }

    def _tests(self, patch: Patch) -> list[str]:
        """In a plugin, only the tests of the backends that are edited."""
        targets = [entry.target for entry in patch.entries]
        names = {name for target in targets for name in target.operators or target.kernels}
        for kernel in {kernel for target in targets for kernel in target.kernels}:
            names.update(self._checkout.operators.op_types(kernel))
        vendors = (re.match(r"backends/[^/]+/|", change.file) for change in patch.changes)
        return self._unit_tests.of(names, tuple(match[0] for match in vendors if match))

    @cached_property
    def _form(self) -> list[Section]:
        return read_form(self._checkout.tree)

    @cached_property
    def _unit_tests(self) -> UnitTests:
        from autoreg.paddle.operators.unit_tests import UnitTests

        return UnitTests(self._checkout.tree, self._checkout.paddle)


def _checked(patch: Patch) -> list[Checked]:
    return [each for entry in patch.entries for each in entry.checked]


def _edited(patch: Patch) -> list[Checked]:
    """The registrations in the files that change."""
    files = {change.file for change in patch.changes}
    return [each for each in _checked(patch) if not files.isdisjoint(each.registration.files)]


def _subjects(patch: Patch) -> set[Subject]:
    return {each.subject for entry in patch.entries for each in entry.alterations}


def _backends(checked: Iterable[Checked]) -> set[str]:
    return {each.registration.backend for each in checked}


def _distinct(items: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(items))
