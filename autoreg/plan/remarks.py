"""What an entry says about the blocks that were edited, and about those that were not."""

from collections.abc import Collection, Iterable, Iterator

from autoreg.check.runner import Runner
from autoreg.model import phrases
from autoreg.model.findings import Checked, Status
from autoreg.model.plans import Alteration, Subject
from autoreg.model.registrations import Registration
from autoreg.plan.blocks.editor import BlockEdits
from autoreg.plan.blocks.goals import Goal, corrections
from autoreg.plan.blocks.suggest import suggested_fix
from autoreg.plan.cases import Case, about


def block_alterations(checked: Checked, goal: Goal) -> Iterator[Alteration]:
    title, changed = phrases.title(checked.registration), {index for index, _ in goal.changes}
    for finding in (each for each in checked.findings if each.index in changed):
        if finding.surplus:
            text = f"{title} no longer registers an output {finding.index}, which it doesn't have"
        else:
            cells = {dtype: goal.cells[finding.index, dtype] for dtype in finding.registered}
            text = f"{title} registers `{finding.name}` as {phrases.registered(cells)}"
        yield Alteration(Subject.REGISTRATION, text)


def unedited_todo(checked: Checked, outcome: BlockEdits, tighten: bool) -> Iterator[str]:
    """The findings of an editable block that are still there."""
    registration = checked.registration
    failed = registration in outcome.failed
    for finding in checked.findings:
        fix = suggested_fix(checked, finding)
        if finding.surplus and (failed or not finding.registered):
            yield f"{finding.evidence[0]}; correct the index in {phrases.title(registration)}"
        elif failed and corrections(finding, tighten):
            yield f"{about(registration, finding)} can't be edited safely; by hand: {fix}"
        elif finding.status.fails and not finding.surplus and not corrections(finding):
            yield f"{about(registration, finding)} is {phrases.inferred(finding.inferred)}"


def block_notes(checked: Checked, outcome: BlockEdits, tighten: bool) -> Iterator[str]:
    registration = checked.registration
    if wrapper := registration.wrapper:
        macro = f"`{wrapper.name}` in {wrapper.definition.file}"
        if along := outcome.along.get(registration):
            yield f"{macro} is shared, so the edit also corrects {_kernels(along)}"
        if split := outcome.split.get(registration):
            yield f"the users of {macro} need different blocks; written out: {_kernels(split)}"
    for finding in checked.findings:
        if finding.status is Status.IMPRECISE and not tighten:
            yield (
                f"{about(registration, finding)} is registered as UNDEFINED though it is "
                f"{phrases.inferred(finding.inferred)}; --tighten would say so"
            )


def sibling_notes(
    runner: Runner, case: Case, outcome: BlockEdits, asked: Collection[str]
) -> Iterator[str]:
    """Name the other kernels of the edited files that have findings and stay as they are."""
    edited = [each.registration for each in case.checked if each.registration in outcome.met]
    siblings = [
        other
        for path in dict.fromkeys(registration.location.file for registration in edited)
        for other in runner.checkout.registrations_in(path)
        if other.kernel not in asked and other not in outcome.met
    ]
    unfixed = [
        each.registration
        for each in runner.check(siblings)
        if any(finding.status.fails for finding in each.findings)
    ]
    if unfixed:
        places: dict[str, str] = {}
        for each in unfixed:
            places.setdefault(each.kernel, f"`{each.kernel}` ({each.location})")
        yield f"this patch leaves siblings unfixed: {phrases.listing(places.values())}"


def _kernels(registrations: Iterable[Registration]) -> str:
    return phrases.listing(dict.fromkeys(f"`{each.kernel}`" for each in registrations))
