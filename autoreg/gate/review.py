"""The faults of checked registrations, with the ignore comments applied."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from autoreg.check.runner import Runner
from autoreg.model.dtypes import DType
from autoreg.model.faults import STATUS_CODES, Code, Fault
from autoreg.model.findings import Checked, Finding
from autoreg.paddle.kernels.suppressions import (
    Suppression,
    infer_meta_suppressions,
    suppressions_in,
)

FAILING = frozenset({Code.MISSING, Code.WRONG})


@dataclass(frozen=True, slots=True, eq=False)
class Sighting:
    """A fault on one output of one registration, with the comment that ignores it, if any."""

    checked: Checked
    finding: Finding
    fault: Fault
    comment: Suppression | None = None

    @property
    def dtypes(self) -> Sequence[DType]:
        """The kernel dtypes at fault. A block can be `wrong` for some and `missing` for others."""
        if self.fault.code in FAILING:
            return [dtype for dtype, status in self.finding.cells.items() if status.fails]
        return self.fault.dtypes


@dataclass(frozen=True)
class Reviewed:
    """Each fault of `checked` is `open`, `ignored` by a comment, or `known` from before.

    `known` is None unless there was a baseline or a revision to compare with.
    """

    checked: Sequence[Checked]
    open: Sequence[Sighting]
    ignored: Sequence[Sighting] = ()
    unused: Sequence[Suppression] = ()
    known: Sequence[Sighting] | None = None

    @property
    def reported(self) -> Sequence[Checked]:
        """After a comparison, only the registrations with something new are worth a mention."""
        if self.known is None:
            return self.checked
        return list({id(each.checked): each.checked for each in self.open}.values())


def review(runner: Runner, checked: Sequence[Checked], *, is_whole_tree: bool = False) -> Reviewed:
    """Only a check of the whole tree can show that no kernel needs a comment in a function."""
    found = list(sightings(checked))
    comments = _comments(runner, checked, found)
    if not comments:
        return Reviewed(checked, found)
    found = [replace(each, comment=_first_to_suppress(comments, each)) for each in found]
    used = {each.comment for each in found}
    unused = [
        each
        for each in comments
        if each not in used and not _may_serve(runner, each, comments, is_whole_tree)
    ]
    ignored = [each for each in found if each.comment]
    return Reviewed(checked, [each for each in found if not each.comment], ignored, unused)


def sightings(checked: Iterable[Checked]) -> Iterator[Sighting]:
    for each in checked:
        for finding in each.findings:
            for fault in finding.faults:
                yield Sighting(each, finding, fault)


def _comments(
    runner: Runner, checked: Iterable[Checked], found: Iterable[Sighting]
) -> list[Suppression]:
    tree = runner.checkout.tree
    files = {file for each in checked for file in each.registration.files}
    comments = set(suppressions_in(tree, files.union(each.fault.location.file for each in found)))
    if not runner.settings.codes <= STATUS_CODES:
        comments.update(infer_meta_suppressions(tree))
    return sorted(comments, key=lambda each: (each.location, each.offset))


def _first_to_suppress(comments: Iterable[Suppression], seen: Sighting) -> Suppression | None:
    site = seen.checked.registration
    return next((each for each in comments if each.suppresses(site, seen.fault)), None)


def _may_serve(
    runner: Runner, comment: Suppression, comments: Sequence[Suppression], is_whole_tree: bool
) -> bool:
    """Whether a code, a backend or a registration that was not asked for may need the comment."""
    checkout, settings = runner.checkout, runner.settings
    nearby = checkout.registrations_in(comment.location.file)
    owner = next(filter(comment.is_in_block, nearby), None)
    if owner is None and (codes := comment.codes_of_function):
        return not is_whole_tree or bool(settings.backends) or not codes <= settings.codes
    # A wrapper macro that is defined in this file may be used only in others.
    owner = owner or next(filter(comment.is_in_block, checkout.registrations()), None)
    if owner is None:
        return False
    # A comment that names no code is judged whenever the four codes of a block are sought.
    if not comment.codes_of_block & (comment.named or STATUS_CODES) <= settings.codes:
        return True
    neighbours = sightings(runner.check(checkout.sharing(owner)))
    return any(_first_to_suppress(comments, each) == comment for each in neighbours)
