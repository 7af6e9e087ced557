"""`undefined-throws`: an output is `UNDEFINED`, and static build would fail to get its dtype."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from autoreg.infer.kernels.analyzer import Analyzer
from autoreg.model.answers import DYNAMIC
from autoreg.model.faults import Code, Fault, Impact
from autoreg.model.findings import Checked, Finding
from autoreg.model.verdicts import Supply, Verdict

if TYPE_CHECKING:
    from autoreg.infer.declared.verdicts import UndefinedOutput

_NOTES = {
    Verdict.BYPASSED: "this hand-written method runs in place of InferMeta, and sets no dtype",
    Verdict.ABSENT: "the operator has no InferMeta to give the executor its dtype",
    Verdict.UNSET: "the executor gets no dtype on some path",
}


def faults(analyzer: Analyzer, checked: Checked, finding: Finding) -> Iterator[Fault]:
    dtypes = tuple(d for d in finding.undefined_for if finding.registered[d] == DYNAMIC)
    if not dtypes or not finding.supply or finding.supply.verdict is Verdict.AGREES:
        return
    from autoreg.infer.declared import verdicts

    world, registration = analyzer.world, checked.registration
    output = verdicts.UndefinedOutput(analyzer, registration, finding.index, dtypes)
    is_latent = verdicts.is_shielded(analyzer.checkout, registration.kernel)
    for op_type in analyzer.checkout.operators.op_types(registration.kernel):
        shaper = verdicts.shaper_for(world, op_type, registration.kernel)
        supply = shaper and not verdicts.is_pir_only(shaper) and output.for_op_type(world, op_type)
        if supply and (note := _note(output, supply)):
            yield Fault(
                Code.UNDEFINED_THROWS,
                Impact.LATENT if is_latent else Impact.STATIC_BUILD,
                supply.throws.location if supply.throws else registration.location,
                note,
                dtypes,
                () if supply.throws else supply.evidence[:1],
                operator=op_type,
                function=supply.supplier or None,
            )


def _note(output: UndefinedOutput, supply: Supply) -> str | None:
    """An output in place has its input's dtype, though nothing sets it."""
    if supply.throws:
        return supply.throws.note
    return None if output.in_place_input else _NOTES.get(supply.verdict)
