"""The commit message and the pull request text of a patch."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from functools import cached_property
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from autoreg.deliver import templates
from autoreg.deliver.pr_form import Section, read_form
from autoreg.deliver.review import Reviewer
from autoreg.model.errors import UserError
from autoreg.model.plans import Patch
from autoreg.paddle.checkout import Checkout

if TYPE_CHECKING:
    from autoreg.paddle.operators.unit_tests import UnitTests

STATIC_BUILD = "FLAGS_new_executor_static_build=1"


class Texts:
    def __init__(self, checkout: Checkout, source: templates.Templates, issue: int | None) -> None:
        self._checkout = checkout
        self._templates = source
        self._issue = issue
        self.reviewer = Reviewer(*filter(None, (checkout.tree, checkout.paddle)))

    def commit_message(self, patch: Patch, merge_after: Sequence[str]) -> str:
        """Its first line is also the pull request's title."""
        message = self._templates.render(templates.COMMIT, **self._context(patch, merge_after))
        if not message.strip() or "\0" in message:
            raise UserError(f"template {templates.COMMIT} gives no usable commit message")
        return message.strip() + "\n"

    def pull_request(self, patch: Patch, merge_after: Sequence[str]) -> str:
        tests = self._tests(patch)
        text = self._templates.render(
            templates.PULL_REQUEST,
            **self._context(patch, merge_after),
            form=self._form,
            tests=tests,
            test_command=_test_command(tests),
        )
        return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"

    def _context(self, patch: Patch, merge_after: Sequence[str]) -> dict[str, Any]:
        reviews = self.reviewer.review(each for entry in patch.entries for each in entry.checked)
        blacklist = self._checkout.blacklist
        faulty = [r.kernel for r in reviews if any(output.status.fails for output in r.outputs)]
        files = [change.file for change in patch.changes]
        edited = [review.kernel for review in reviews if review.location.file in files]
        return {
            "name": patch.name,
            "entries": patch.entries,
            "kernels": list(dict.fromkeys(faulty or edited or (r.kernel for r in reviews))),
            "reviews": reviews,
            "files": files,
            "delists": patch.delists,
            "only_delists": blacklist is not None and files == [blacklist.file],
            "merge_after": merge_after,
            "notes": list(dict.fromkeys(note for entry in patch.entries for note in entry.notes)),
            "todo": list(dict.fromkeys(todo for entry in patch.entries for todo in entry.todo)),
            "issue": self._issue,
        }

    def _tests(self, patch: Patch) -> list[str]:
        targets = [entry.target for entry in patch.entries]
        names = {name for target in targets for name in target.operators or target.kernels}
        for kernel in {kernel for target in targets for kernel in target.kernels}:
            names.update(self._checkout.operators.op_types(kernel))
        tests = self._unit_tests.of(names)
        if self._checkout.is_plugin:
            backends = {PurePosixPath(change.file).parts[:2] for change in patch.changes}
            return [test for test in tests if PurePosixPath(test).parts[:2] in backends] or tests
        return tests

    @cached_property
    def _form(self) -> list[Section]:
        return read_form(self._checkout.tree)

    @cached_property
    def _unit_tests(self) -> UnitTests:
        from autoreg.paddle.operators.unit_tests import UnitTests  # libcst is slow to import

        return UnitTests(self._checkout.tree)


def _test_command(tests: Sequence[str]) -> str:
    """ctest sets up Python's path, and passes over the tests of hardware that wasn't built."""
    names = "|".join(dict.fromkeys(re.escape(PurePosixPath(test).stem) for test in tests))
    return f"{STATIC_BUILD} ctest --output-on-failure -R {shlex.quote(f'^({names})$')}"
