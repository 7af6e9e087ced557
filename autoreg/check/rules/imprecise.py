"""`imprecise`: an output is registered as `UNDEFINED`, though its dtype is known."""

from collections.abc import Iterator

from autoreg.check.rules.registration_faults import mismatch
from autoreg.infer.kernels.analyzer import Analyzer
from autoreg.model.faults import Fault
from autoreg.model.findings import Checked, Finding, Status


def faults(analyzer: Analyzer, checked: Checked, finding: Finding) -> Iterator[Fault]:
    return mismatch(analyzer, checked, finding, Status.IMPRECISE)
