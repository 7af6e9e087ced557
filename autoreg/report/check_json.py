"""The JSON of `check` and `explain`. Keys that have nothing to say are left out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from autoreg.check.disagreements import disagreements
from autoreg.gate.review import Reviewed, Sighting
from autoreg.model.faults import STATUS_CODES, Fault
from autoreg.model.findings import Checked, Disagreement, Finding, Status
from autoreg.model.judgements import Judgement
from autoreg.model.places import Evidence
from autoreg.model.plans import Target
from autoreg.model.reads import Read
from autoreg.paddle.kernels.suppressions import Suppression
from autoreg.plan.blocks.suggest import suggested_fix
from autoreg.report.explanation import Side
from autoreg.report.jsons import SCHEMA

Json = dict[str, Any]


def document(review: Reviewed) -> Json:
    excused = _excused([*review.ignored, *(review.known or ())])
    is_comparison = review.known is not None
    entries = [_registration(each, excused[id(each)], is_comparison) for each in review.reported]
    return {
        "schema": SCHEMA,
        "registrations": entries,
        "disagreements": _disagreements(review.reported),
        "unused_ignores": [_comment(each) for each in review.unused],
    }


def _excused(sightings: Iterable[Sighting]) -> dict[int, list[Sighting]]:
    by_checked = defaultdict(list)
    for each in sightings:
        by_checked[id(each.checked)].append(each)
    return by_checked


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
    for output in entry["outputs"]:
        output["cases"] = [
            _cases(each) for each in side.judgements if each.index == output["index"]
        ]
    if side.parameter is not None:
        entry |= {"parameter": side.parameter, "reads": [_read(read) for read in side.reads]}
    return entry


def _cases(judgement: Judgement) -> Json:
    rows = [
        {
            "dtypes": row.dtypes,
            "when": row.when,
            "produced": row.produced,
            "declared": row.declared,
            "is_fault": row.is_fault,
        }
        for row in judgement.rows
    ]
    shaper = judgement.shaper
    return {
        "operator": shaper.operator.name if shaper.operator else shaper.op_type,
        "function": shaper.infer_meta,
        "verdict": judgement.verdict,
        "rows": rows,
    }


def _read(read: Read) -> Json:
    return {
        "file": read.location.file,
        "line": read.location.line,
        "how": read.how,
        "conditions": read.conditions,
        "through": _evidence(read.through),
        "unsure": read.unsure,
    }


def _registration(checked: Checked, excused: Sequence[Sighting], only_new: bool = False) -> Json:
    """`excused` holds its faults that a comment ignores, or that are known from before."""
    site = checked.registration
    outputs = [
        output
        for finding in checked.findings
        for output in [_output(checked, finding, [e for e in excused if e.finding is finding])]
        if not only_new or output["faults"] or finding.status is Status.OK
    ]
    entry: Json = {
        "kernel": site.kernel,
        "backend": site.backend,
        "layout": site.layout,
        "file": site.location.file,
        "line": site.location.line,
        "form": site.form,
        "dtypes": site.dtypes,
        "outputs": outputs,
    }
    if site.guards:
        entry["guards"] = [str(guard) for guard in site.guards]
    if site.wrapper:
        entry["wrapper"] = site.wrapper.name
    if checked.problem:
        (entry["problem"],) = _evidence([checked.problem])
    if drift := checked.drift:
        entry["drift"] = {
            "file": drift.location.file,
            "line": drift.location.line,
            "backend": drift.backend,
            "block": drift.theirs,
            "outputs": drift.outputs,
        }
    return entry


def _disagreements(checked: Sequence[Checked]) -> list[Json]:
    return [_disagreement(each) for each in disagreements(checked)]


def _evidence(chain: Iterable[Evidence]) -> list[Json]:
    return [
        {"file": each.location.file, "line": each.location.line, "note": each.note}
        for each in chain
    ]


def _output(checked: Checked, finding: Finding, excused: Sequence[Sighting]) -> Json:
    hidden = [each.fault for each in excused]
    answers = finding.inferred.items()
    entry: Json = {
        "index": finding.index,
        "name": finding.name,
        "status": finding.status,
        "inferred": {dtype: answer.value for dtype, answer in answers},
        "registered": dict(finding.registered),
        "evidence": _evidence(finding.evidence),
        "faults": [_fault(each) for each in finding.faults if each not in hidden],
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
        if supply.throws:
            (entry["infer_meta"]["throws"],) = _evidence([supply.throws])
    if finding.cause:
        entry["cause"] = finding.cause
    if ignored := [
        _fault(e.fault) | {"comment": _comment(e.comment)} for e in excused if e.comment
    ]:
        entry["ignored_faults"] = ignored
    return entry if finding.status is Status.OK else entry | _standing(checked, finding, excused)


def _standing(checked: Checked, finding: Finding, excused: Sequence[Sighting]) -> Json:
    """A `status` other than `ok` means that there is something to do, so an excused one moves."""
    for each in excused:
        if each.fault.code in STATUS_CODES:
            excuse = {"status": finding.status, **(_comment(each.comment) if each.comment else {})}
            return {"status": Status.OK, "ignored" if each.comment else "known": excuse}
    fix = suggested_fix(checked, finding)
    return {"fix": fix} if fix else {}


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
