"""What the rules about InferMeta share: the fault for a judgement, and who meets it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from autoreg.infer.declared import infer_meta
from autoreg.infer.declared.infer_meta_rows import Detail
from autoreg.infer.kernels.analyzer import Analyzer
from autoreg.model.answers import DYNAMIC, Answer
from autoreg.model.causes import Cause
from autoreg.model.dtypes import DType
from autoreg.model.faults import Code, Fault, Impact
from autoreg.model.findings import Checked, Finding
from autoreg.model.judgements import Judgement, Row
from autoreg.model.operators import Mode
from autoreg.model.registrations import Registration

# The example is the first of these that has the fault, so that backends tend to give the same.
_TELLING = ("float32", "float64", "int32", "int64", "float16", "bfloat16")


def of_output(
    analyzer: Analyzer, checked: Checked, finding: Finding, code: Code
) -> Iterator[Fault]:
    """One fault for each InferMeta function, as the definition with the worst impact runs it."""
    if checked.problem or finding.surplus:
        return
    by_function: dict[str | None, list[Fault]] = {}
    for judgement in _judgements(analyzer, checked.registration):
        is_unset = code is Code.INFERMETA_UNSET
        rows = judgement.faults if judgement.index == finding.index else ()
        by_dtype = {
            dtype: row
            for row in rows
            for dtype in row.dtypes
            if (row.declared is None) == is_unset and not _differs_by_build(finding.inferred[dtype])
        }
        if by_dtype:
            fault = _fault(analyzer, finding, judgement, by_dtype, code)
            by_function.setdefault(fault.function, []).append(fault)
    worst = (min(each, key=lambda fault: fault.impact.rank) for each in by_function.values())
    yield from sorted(worst, key=lambda fault: fault.impact.rank)


def _differs_by_build(answer: Answer) -> bool:
    """The side of an `#if` that is at fault may be one that nobody builds."""
    return any(piece.cause is Cause.BUILDS_DIFFER for piece in answer.evidence)


@lru_cache(maxsize=1)
def _judgements(analyzer: Analyzer, registration: Registration) -> tuple[Judgement, ...]:
    """Both rules ask for them, once for each output."""
    return infer_meta.judge_all(analyzer, registration, Detail.FAULTS)


def _fault(
    analyzer: Analyzer,
    finding: Finding,
    judgement: Judgement,
    by_dtype: Mapping[DType, Row],
    code: Code,
) -> Fault:
    dtypes = tuple(dtype for dtype in finding.inferred if dtype in by_dtype)
    against_both = [each for each in dtypes if finding.registered[each] == by_dtype[each].declared]
    example = min(against_both or dtypes, key=_familiarity)
    row, shaper = by_dtype[example], judgement.shaper
    return Fault(
        code,
        _impact(analyzer, finding, judgement, dtypes),
        row.declared_at or judgement.definition,
        judgement.sentence(row, example),
        dtypes,
        tuple(filter(None, [row.produced_at])),
        shaper.operator.name if shaper.operator else shaper.op_type,
        shaper.infer_meta,
        suspects_kernel=bool(against_both),
        declared=tuple(by_dtype[each].declared or "unset" for each in dtypes),
    )


def _familiarity(dtype: DType) -> int:
    return _TELLING.index(dtype) if dtype in _TELLING else len(_TELLING)


def _impact(
    analyzer: Analyzer, finding: Finding, judgement: Judgement, dtypes: Sequence[DType]
) -> Impact:
    """PIR reads the InferMeta of its own definitions. The static executor reads one only for an
    `UNDEFINED` output that no branch and no hand-written `InferShape` serves.
    """
    shaper = judgement.shaper
    operator = shaper.operator
    is_pirs = operator and operator.mode in (Mode.BOTH, Mode.PIR) and not operator.by_signature
    if is_pirs and not shaper.by_position and analyzer.checkout.readers.pir_is_default:
        return Impact.DEFAULT
    is_asked = any(finding.registered[dtype] == DYNAMIC for dtype in dtypes)
    if is_asked and finding.supply and finding.supply.supplier == shaper.infer_meta:
        return Impact.STATIC_BUILD
    return Impact.LATENT
