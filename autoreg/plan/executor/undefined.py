"""Decides which outputs may become `UNDEFINED`.

The executor throws on an `UNDEFINED` output whose dtype nothing supplies, unless a blacklist entry
keeps the operator away from it.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace

from autoreg.check.runner import Runner
from autoreg.model import phrases
from autoreg.model.answers import DYNAMIC
from autoreg.model.findings import Checked, Finding
from autoreg.model.verdicts import Verdict
from autoreg.paddle.checkout import Checkout
from autoreg.plan.blocks.goals import corrections
from autoreg.plan.blocks.suggest import suggested_fix
from autoreg.plan.cases import Case, about, ends_undefined, is_editable
from autoreg.plan.edits.draft import Draft
from autoreg.plan.executor.steps import repair

Supplied = Collection[tuple[str, int]]  # kernels, each with the index of an output


def settle_supply(case: Case, runner: Runner, draft: Draft, tighten: bool) -> Supplied:
    """Repair what supplies the case's run-time dtypes, and put what remains on its to-do list."""
    needy = [
        (checked, finding)
        for checked in case.checked
        if is_editable(draft.base.tree, checked)
        for finding in checked.findings
        if ends_undefined(finding, tighten)
    ]
    if not needy:
        return ()
    checked = case.checked
    if draft.changes:
        runner = draft.runner(runner)
        checked = runner.check(draft.checkout.registrations(case.target.kernels))
    checked = [_with_needy_only(each, tighten) for each in checked]
    outputs = {(each.registration.kernel, finding.index) for each, finding in needy}
    done = repair(runner, case, checked, case.delists)
    if case.delists and not outputs <= set(done.supplied):
        done = repair(runner, case, checked, False)
    draft.apply(done.edits)
    case.edited |= bool(done.edits)
    case.notes += done.notes
    lacking = [(c, f) for c, f in needy if (c.registration.kernel, f.index) not in done.supplied]
    if lacking:
        is_urgent = case.target.listed or any(_is_at_fault(finding) for _, finding in lacking)
        remarks = list(done.todo) or [_unsupplied(each, finding) for each, finding in lacking]
        (case.todo if is_urgent else case.notes).extend(remarks)
    return done.supplied


def withheld(checkout: Checkout, checked: Checked, supplied: Supplied) -> list[Finding]:
    """The outputs that need `UNDEFINED` and can't safely be given it."""
    kernel = checked.registration.kernel
    unsupplied = [
        finding
        for finding in checked.findings
        if DYNAMIC in corrections(finding).values()
        and (kernel, finding.index) not in supplied
        and not (finding.supply and finding.supply.verdict is Verdict.AGREES)
    ]
    return [] if not unsupplied or _is_shielded(checkout, kernel) else unsupplied


def withheld_todo(checkout: Checkout, checked: Checked, supplied: Supplied) -> Iterator[str]:
    for finding in withheld(checkout, checked, supplied):
        yield (
            f"{about(checked.registration, finding)} is {phrases.inferred(finding.inferred)}. "
            f"Add `{suggested_fix(checked, finding)}` once the executor is given that dtype; "
            "until then the line would make it throw"
        )


def _with_needy_only(checked: Checked, tighten: bool) -> Checked:
    """An output whose `UNDEFINED` is about to be tightened needs no supplier."""
    findings = (
        f if ends_undefined(f, tighten) else replace(f, supply=None) for f in checked.findings
    )
    return replace(checked, findings=tuple(findings))


def _is_shielded(checkout: Checkout, kernel: str) -> bool:
    """The executor looks up the kernel's name and the op type, so a misspelt entry is no shield."""
    if checkout.blacklist is None:
        return False
    names = {kernel, *checkout.operators.op_types(kernel)}
    return not names.isdisjoint(checkout.blacklist.entries)


def _is_at_fault(finding: Finding) -> bool:
    """Whether something is shown to be amiss, and not merely left unproven."""
    verdict = finding.supply and finding.supply.verdict
    return finding.status.fails or verdict in (Verdict.UNSET, Verdict.DISAGREES)


def _unsupplied(checked: Checked, finding: Finding) -> str:
    verdict = phrases.supply(finding.supply) if finding.supply else "nothing is shown to"
    return (
        f"{about(checked.registration, finding)} is {phrases.inferred(finding.inferred)}, "
        f"and InferMeta must set that dtype: {verdict}"
    )
