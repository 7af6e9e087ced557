"""`empty-input`: a kernel's path for empty tensors gives another dtype than its other paths."""

from collections.abc import Iterator

from autoreg.infer.kernels.analyzer import Analyzer
from autoreg.model.answers import DYNAMIC, EmptyPath
from autoreg.model.dtypes import DType
from autoreg.model.faults import Code, Fault, Impact
from autoreg.model.findings import Checked, Finding
from autoreg.model.places import Location
from autoreg.model.rules import Fixed


def faults(analyzer: Analyzer, checked: Checked, finding: Finding) -> Iterator[Fault]:
    """One for each line that is to blame."""
    by_line: dict[Location, dict[DType, EmptyPath]] = {}
    for dtype, answer in finding.inferred.items():
        if answer.if_empty:
            by_line.setdefault(answer.if_empty.location, {})[dtype] = answer.if_empty
    for location, paths in by_line.items():
        dtype, path = next(iter(paths.items()))
        is_run = analyzer.checkout.readers.is_run(checked.registration.kernel)
        yield Fault(
            Code.EMPTY_INPUT,
            Impact.DEFAULT if is_run else Impact.LATENT,
            location,
            f"for the {dtype} kernel: {path.produced} for empty tensors, but else {path.usual}",
            tuple(paths),
            path.evidence,
            declared=tuple(_dtype_of(each) for each in paths.values()),
        )


def _dtype_of(path: EmptyPath) -> str:
    return path.produced.dtype if isinstance(path.produced, Fixed) else DYNAMIC
