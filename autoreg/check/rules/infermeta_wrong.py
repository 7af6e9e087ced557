"""`infermeta-wrong`: for some arguments, InferMeta sets another dtype than the kernel produces."""

from collections.abc import Iterator
from dataclasses import replace

from autoreg.check.rules.infermeta_faults import of_output
from autoreg.infer.kernels.analyzer import Analyzer
from autoreg.model.faults import Code, Fault
from autoreg.model.findings import Checked, Finding
from autoreg.model.places import Evidence
from autoreg.paddle.checkout import Checkout


def faults(analyzer: Analyzer, checked: Checked, finding: Finding) -> Iterator[Fault]:
    checkout = analyzer.checkout
    found = of_output(analyzer, checked, finding, Code.INFERMETA_WRONG)
    if not checkout.is_plugin:
        yield from found
    elif checkout.paddle and not _rests_on_paddle_alone(checkout, finding):
        yield from (_at_the_vendors_door(checked, fault) for fault in found)


def _rests_on_paddle_alone(checkout: Checkout, finding: Finding) -> bool:
    """A plugin that registers Paddle's own kernel again has no part in its faults."""
    return all(checkout.is_paddles(piece.location.file) for piece in finding.evidence)


def _at_the_vendors_door(checked: Checked, fault: Fault) -> Fault:
    """A vendor can't edit InferMeta, so its kernel has to follow."""
    declared = Evidence(fault.location, f"declared here, by `{fault.function}`")
    location = checked.registration.location
    return replace(fault, location=location, evidence=(*fault.evidence, declared))
