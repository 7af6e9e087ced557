"""From one registration to its findings: the two tables, the supplier, then every selected rule."""

from collections.abc import Collection
from dataclasses import replace

from autoreg.check import rules, statuses, unknown_selector
from autoreg.check.drift import drift_of
from autoreg.infer.kernels.analyzer import Analyzer
from autoreg.model.causes import Cause
from autoreg.model.errors import UserError
from autoreg.model.faults import Code
from autoreg.model.findings import Checked, Finding
from autoreg.model.places import Evidence
from autoreg.model.registrations import Registration


def check_one(analyzer: Analyzer, codes: Collection[Code], registration: Registration) -> Checked:
    """A finding for each output. A failure of the analysis makes this registration `unknown`."""
    try:
        return rules.apply(analyzer, _compared(analyzer, registration), codes)
    except UserError:
        raise
    except Exception as error:
        note = f"the analysis failed with {type(error).__name__}: {error}"
        checked = statuses.lost(registration, Evidence(registration.location, note, Cause.FAILURE))
        return rules.apply(analyzer, checked, {Code.UNKNOWN} & {*codes})


def _compared(analyzer: Analyzer, registration: Registration) -> Checked:
    if registration.problem:
        return statuses.lost(registration, replace(registration.problem, cause=Cause.DAMAGED))
    if not registration.form.has_outputs:
        return Checked(registration, ())
    declared = analyzer.read_block(registration)
    if problem := analyzer.checkout.operators.problem(registration.kernel):
        return statuses.lost(registration, replace(problem, cause=Cause.DAMAGED), declared)
    inference = analyzer.infer(registration)
    drift = drift_of(analyzer, registration, declared)
    if inference.problem:
        return replace(statuses.lost(registration, inference.problem, declared), drift=drift)
    outputs = unknown_selector.hedged(analyzer, registration, inference.outputs, declared)
    findings = statuses.compare(registration, outputs, declared)
    supplied = tuple(_with_supply(analyzer, registration, finding) for finding in findings)
    return Checked(registration, supplied, inference.parameters, drift=drift)


def _with_supply(analyzer: Analyzer, registration: Registration, finding: Finding) -> Finding:
    if not (dtypes := finding.undefined_for):
        return finding
    from autoreg.infer.declared import verdicts

    output = verdicts.UndefinedOutput(analyzer, registration, finding.index, dtypes)
    return replace(finding, supply=output.judge(analyzer.world))
