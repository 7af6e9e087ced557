"""From an output's pairing with its InferMeta to the rows and the verdict of a judgement."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import Enum, auto

from autoreg.infer.declared import reruns
from autoreg.infer.declared.cases import ArgumentCase, Ends
from autoreg.infer.declared.doubts import UNSET_DTYPE, Example
from autoreg.infer.declared.mismatches import FaultTest, Pairing, is_wrong
from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Term
from autoreg.model.answers import UNKNOWN, UNWRITTEN
from autoreg.model.dtypes import DType
from autoreg.model.judgements import Judgement, Row
from autoreg.model.places import Evidence
from autoreg.model.verdicts import Verdict


class Detail(Enum):
    """How much a judgement has to tell. Each takes more runs than the one before."""

    FAULTS = auto()  # a case that can't come about may still leave a doubt
    VERDICT = auto()
    ROWS = auto()  # also those of the cases that agree


def agrees(pairing: Pairing) -> bool:
    """Whether no case at all is at fault, be it a possible one or not."""
    tests, dtypes = _tests(pairing), pairing.facts.dtypes
    return not any(pairing.may_have(dtype, test) for dtype in dtypes for test in tests)


def lost(pairing: Pairing) -> Evidence | None:
    """Why one side's dtypes are all unknown, if they are. No further run is worth its cost then."""
    for side in zip(*map(pairing.in_general, pairing.facts.dtypes), strict=True):
        dtypes = [dtype for ends in side for dtype in ends.dtypes]
        whys = [each.args[0] for each in dtypes if isinstance(each, Term) and each.op == "lost"]
        if whys and len(whys) == len(dtypes):
            first: Evidence = whys[0]
            return first
    return None


def differences(pairing: Pairing, settle_doubts: bool) -> Iterator[tuple[DType, Example]]:
    """For each kernel dtype, at most one case of a wrong dtype and one of an unset one."""
    tests = _tests(pairing)
    for dtype in pairing.facts.dtypes:
        for test in tests:
            if found := pairing.example(dtype, test, settle_doubts):
                yield dtype, found


def judged(agreed: Judgement, pairing: Pairing, detail: Detail) -> Judgement:
    found = list(differences(pairing, settle_doubts=detail is not Detail.FAULTS))
    rows = [_row(pairing, dtype, each, is_fault=True) for dtype, each in found if not each.doubt]
    for dtype in pairing.facts.dtypes if detail is Detail.ROWS else ():
        shown = {(row.produced, row.declared) for row in rows if row.dtypes == (dtype,)}
        others = (_row(pairing, dtype, each, is_fault=False) for each in pairing.every_case(dtype))
        rows += [row for row in others if (row.produced, row.declared) not in shown]
    if any(row.is_fault and row.declared and row.produced in pairing.facts.dtypes for row in rows):
        refused = reruns.refused_for(pairing.kernel, pairing.facts.selector)
        rows = [row for row in rows if refused.isdisjoint(row.dtypes)]
    judgement = replace(agreed, rows=_merged(rows))
    if judgement.faults:
        is_set = any(row.declared for row in judgement.faults)
        return replace(judgement, verdict=Verdict.DISAGREES if is_set else Verdict.UNSET)
    doubt = next((each.doubt for _, each in found if each.doubt), None)
    return doubted(judgement, Evidence(judgement.definition, doubt)) if doubt else judgement


def doubted(judgement: Judgement, doubt: Evidence) -> Judgement:
    return replace(judgement, verdict=Verdict.CANT_TELL, doubt=doubt)


def _tests(pairing: Pairing) -> tuple[FaultTest, FaultTest]:
    needed = [terms.argument("given", name) for name in pairing.facts.companions(pairing.output)]

    def is_unset(case: ArgumentCase, made: Ends, declared: Ends) -> bool:
        exists = all(case.get(each) is not False for each in needed)
        return exists and declared.unset and bool(made.dtypes.keys() - {UNSET_DTYPE})

    return is_wrong, is_unset


def _row(pairing: Pairing, dtype: DType, found: Example, is_fault: bool) -> Row:
    said = _first_write(found.declared)
    return Row(
        (dtype,),
        pairing.words(found),
        _dtypes(found.made) or UNWRITTEN,
        UNKNOWN if len(found.declared.dtypes) > 1 else _dtypes(found.declared),
        is_fault,
        said.location if said else None,
        _first_write(found.made),
    )


def _first_write(ends: Ends) -> Evidence | None:
    return next((held.why for held in ends.dtypes.values()), None)


def _dtypes(ends: Ends) -> str | None:
    words = (
        each.args[0] if isinstance(each, Term) and each.op == "dtype" else UNKNOWN
        for each in ends.dtypes
    )
    return " or ".join(dict.fromkeys(words)) or None


def _merged(rows: Iterable[Row]) -> tuple[Row, ...]:
    """Rows that differ only in the kernel's dtype become one."""
    merged: dict[Row, list[DType]] = {}
    for row in rows:
        merged.setdefault(replace(row, dtypes=()), []).extend(row.dtypes)
    return tuple(replace(row, dtypes=tuple(dict.fromkeys(own))) for row, own in merged.items())
