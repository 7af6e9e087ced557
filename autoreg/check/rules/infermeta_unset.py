"""`infermeta-unset`: InferMeta sets no dtype for an output that isn't float32, as PIR assumes."""

from collections.abc import Iterator

from autoreg.check.rules.infermeta_faults import of_output
from autoreg.infer.kernels.analyzer import Analyzer
from autoreg.model.faults import Code, Fault
from autoreg.model.findings import Checked, Finding


def faults(analyzer: Analyzer, checked: Checked, finding: Finding) -> Iterator[Fault]:
    if not analyzer.checkout.is_plugin:  # a vendor has no part in it
        yield from of_output(analyzer, checked, finding, Code.INFERMETA_UNSET)
