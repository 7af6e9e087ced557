"""Checked registrations, with the ignore comments of their files applied."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from autoreg.check.runner import Runner
from autoreg.model.dtypes import DType
from autoreg.model.errors import UserError
from autoreg.model.faults import STATUS_CODES, Code
from autoreg.model.findings import Checked, Finding, Status
from autoreg.model.registrations import Registration
from autoreg.paddle.kernels.suppressions import Suppression, suppressions_in
from autoreg.source.tree import Tree


@dataclass(frozen=True)
class Review:
    """What a check reports. `known` counts the findings that were left out as not new."""

    checked: Sequence[Checked]
    ignored: Mapping[Registration, Suppression]
    unused: Sequence[Suppression] = ()
    known: int = 0

    def findings(self) -> Iterator[tuple[Checked, Finding]]:
        """The findings that are neither `ok` nor ignored."""
        for checked in self.checked:
            for finding in checked.findings:
                if finding.status is not Status.OK and checked.registration not in self.ignored:
                    yield checked, finding

    def fails(self, codes: Collection[Code]) -> bool:
        return any(
            fault.code in codes
            for checked in self.checked
            for finding in checked.findings
            for fault in finding.faults
            if checked.registration not in self.ignored or fault.code not in STATUS_CODES
        )


def alike(one: Status, other: Status) -> bool:
    """To the gate, `missing` and `wrong` are one kind."""
    return one is other or (one.fails and other.fails)


def at_fault(finding: Finding) -> list[DType]:
    """The kernel dtypes that give a finding its status."""
    return [dtype for dtype, status in finding.cells.items() if alike(status, finding.status)]


def review(runner: Runner, checked: Sequence[Checked]) -> Review:
    files = {file for each in checked for file in each.registration.files}
    comments = _comments(runner.checkout.tree, files)
    ignored = {}
    for each in filter(_has_findings, checked if comments else ()):
        if comment := _first_in_block(comments, each.registration):
            ignored[each.registration] = comment
    idle = sorted(set(comments).difference(ignored.values()), key=lambda each: each.location)
    return Review(checked, ignored, [each for each in idle if not _serves(runner, each, comments)])


def _comments(tree: Tree, files: Iterable[str]) -> list[Suppression]:
    paths = sorted(files)
    tree.prefetch(paths)
    found = []
    for path in paths:
        try:
            found += suppressions_in(tree, path)
        except UserError:  # its registrations are `unknown`, and say why
            continue
    return found


def _has_findings(checked: Checked) -> bool:
    return any(finding.status is not Status.OK for finding in checked.findings)


def _first_in_block(
    comments: Iterable[Suppression], registration: Registration
) -> Suppression | None:
    return next((each for each in comments if each.suppresses(registration)), None)


def _serves(runner: Runner, comment: Suppression, comments: Sequence[Suppression]) -> bool:
    """Whether a registration that was not asked for needs the comment, as a neighbour may."""
    checkout = runner.checkout
    owner = next(filter(comment.suppresses, checkout.registrations_in(comment.location.file)), None)
    # A wrapper macro that is defined in this file may be used only in others.
    owner = owner or next(filter(comment.suppresses, checkout.registrations()), None)
    if owner is None or _first_in_block(comments, owner) != comment:
        return False
    return any(map(_has_findings, runner.check(checkout.sharing(owner))))
