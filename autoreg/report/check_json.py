"""The JSON of `check` and `explain`. Keys that have nothing to say are left out."""

from collections.abc import Iterable, Sequence
from typing import Any

from autoreg.check.disagreements import disagreements
from autoreg.gate.review import Review
from autoreg.model.faults import STATUS_CODES, Fault
from autoreg.model.findings import Checked, Disagreement, Finding, Status
from autoreg.model.places import Evidence
from autoreg.model.plans import Target
from autoreg.model.reads import Read
from autoreg.paddle.kernels.suppressions import Suppression
from autoreg.plan.blocks.suggest import suggested_fix
from autoreg.report.explanation import Side
from autoreg.report.jsons import SCHEMA

Json = dict[str, Any]


def document(review: Review) -> Json:
    ignored = review.ignored
    return {
        "schema": SCHEMA,
        "registrations": [
            _registration(each, ignored.get(each.registration) if ignored else None)
            for each in review.checked
        ],
        "disagreements": _disagreements(review.checked),
        "unused_ignores": [_comment(each) for each in review.unused],
    }


def explanation(target: Target, sides: Sequence[Side]) -> Json:
    """As for `check`, with how the name was resolved."""
    return {
        "schema": SCHEMA,
        "name": target.name,
        "kernels": target.kernels,
        "operators": target.operators,
        "listed": target.listed,
        "guess": target.guess,
        "registrations": [_side(side) for side in sides],
        "disagreements": _disagreements([side.checked for side in sides]),
    }


def _side(side: Side) -> Json:
    entry = _registration(side.checked, side.ignored)
    entry["tree"] = "paddle" if side.of_paddle else "repo"
    if side.parameter is not None:
        entry |= {"parameter": side.parameter, "reads": [_read(read) for read in side.reads]}
    return entry


def _read(read: Read) -> Json:
    return {
        "file": read.location.file,
        "line": read.location.line,
        "how": read.how,
        "conditions": read.conditions,
        "through": _evidence(read.through),
        "unsure": read.unsure,
    }


def _registration(checked: Checked, comment: Suppression | None) -> Json:
    site = checked.registration
    entry: Json = {
        "kernel": site.kernel,
        "backend": site.backend,
        "layout": site.layout,
        "file": site.location.file,
        "line": site.location.line,
        "form": site.form,
        "dtypes": site.dtypes,
        "outputs": [_output(checked, finding, comment) for finding in checked.findings],
    }
    if site.guards:
        entry["guards"] = [str(guard) for guard in site.guards]
    if site.wrapper:
        entry["wrapper"] = site.wrapper.name
    if checked.problem:
        (entry["problem"],) = _evidence([checked.problem])
    return entry


def _disagreements(checked: Sequence[Checked]) -> list[Json]:
    return [_disagreement(each) for each in disagreements(checked)]


def _evidence(chain: Iterable[Evidence]) -> list[Json]:
    return [
        {"file": each.location.file, "line": each.location.line, "note": each.note}
        for each in chain
    ]


def _output(checked: Checked, finding: Finding, comment: Suppression | None) -> Json:
    answers = finding.inferred.items()
    entry: Json = {
        "index": finding.index,
        "name": finding.name,
        "status": finding.status,
        "inferred": {dtype: answer.value for dtype, answer in answers},
        "registered": dict(finding.registered),
        "evidence": _evidence(finding.evidence),
        "faults": [
            _fault(each) for each in finding.faults if not comment or each.code not in STATUS_CODES
        ],
    }
    if rules := {dtype: str(answer.rule) for dtype, answer in answers if answer.rule}:
        entry["rules"] = rules
    if assumed := [dtype for dtype, answer in answers if answer.assumed]:
        entry["assumed"] = assumed
    if supply := finding.supply:
        entry["infer_meta"] = {
            "verdict": supply.verdict,
            "supplier": supply.supplier,
            "evidence": _evidence(supply.evidence),
        }
    if finding.status is Status.OK:
        return entry
    if comment:
        entry |= {"status": Status.OK, "ignored": {"status": finding.status, **_comment(comment)}}
    elif fix := suggested_fix(checked, finding):
        entry["fix"] = fix
    return entry


def _fault(fault: Fault) -> Json:
    entry: Json = {
        "code": fault.code,
        "impact": fault.impact,
        "file": fault.location.file,
        "line": fault.location.line,
        "note": fault.note,
    }
    extras = {
        "dtypes": fault.dtypes,
        "operator": fault.operator,
        "function": fault.function,
        "suspects_kernel": fault.suspects_kernel,
        "evidence": _evidence(fault.evidence),
    }
    return entry | {key: value for key, value in extras.items() if value}


def _comment(comment: Suppression) -> Json:
    return {"file": comment.location.file, "line": comment.location.line, "reason": comment.reason}


def _disagreement(disagreement: Disagreement) -> Json:
    return {
        "kernel": disagreement.kernel,
        "index": disagreement.index,
        "name": disagreement.name,
        "dtypes": disagreement.dtypes,
        "backends": list(dict.fromkeys(site.backend for site, _ in disagreement.sides)),
    }
