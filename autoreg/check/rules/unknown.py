"""`unknown`: the analysis lost track of an output, or of what its block says."""

from collections.abc import Iterator

from autoreg.check.rules.registration_faults import dtypes_with
from autoreg.infer.kernels.analyzer import Analyzer
from autoreg.model.faults import Code, Fault, Impact
from autoreg.model.findings import Checked, Finding, Status


def faults(analyzer: Analyzer, checked: Checked, finding: Finding) -> Iterator[Fault]:
    if finding.status is Status.UNKNOWN:
        note = finding.evidence[0].note if finding.evidence else "the analysis lost track"
        dtypes = dtypes_with(finding, Status.UNKNOWN)
        yield Fault(Code.UNKNOWN, Impact.LATENT, checked.registration.location, note, dtypes)
