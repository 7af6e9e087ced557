"""Paddle's own registrations of a plugin's kernel, and the faults that a plugin only inherits."""

import re
from collections.abc import Iterator

from autoreg.infer.kernels.analyzer import Analyzer
from autoreg.infer.runtime.link_order import device_of
from autoreg.model.faults import Code, Fault
from autoreg.model.findings import Checked, Finding
from autoreg.model.registrations import Registration
from autoreg.paddle.kernels.registrations import Scanner

ON_GPU = ("gpu", "gpudnn", "")

_FUNCTION = re.compile(r"(\w+)\s*(?:<|$)")


def in_paddle(
    analyzer: Analyzer, registration: Registration, devices: tuple[str, ...]
) -> Iterator[Registration]:
    """Paddle's readable registrations of the same kernel, in the files of these devices.

    The linker's searches find the files, so that the cache knows what this rests on.
    """
    checkout, world = analyzer.checkout, analyzer.world
    if (upstream := checkout.upstream) is None:
        return
    words = filter(None, (registration.kernel, function_name(registration)))
    for path in sorted({path for word in words for path in world.search(f"likely {word}")}):
        if checkout.is_paddles(path) and device_of(path) in devices:
            world.consult([path])
            found = Scanner(upstream.units, path, {}, upstream.all_dtypes).registrations()
            yield from (r for r in found if r.kernel == registration.kernel and not r.problem)


def function_name(registration: Registration) -> str:
    """`TopkKernel`, for `phi::TopkKernel<GPUContext>`."""
    match = _FUNCTION.search(registration.function)
    return match[1] if match else ""


def is_inherited(analyzer: Analyzer, checked: Checked, finding: Finding, fault: Fault) -> bool:
    """Whether a fault that a plugin's kernel shows is Paddle's, and for Paddle to mend.

    An InferMeta is at fault, and not the vendor, if one of Paddle's kernels produces the same.
    """
    if fault.code is Code.EMPTY_INPUT:
        return analyzer.checkout.is_paddles(fault.location.file)
    if fault.code is not Code.INFERMETA_WRONG:
        return False
    for theirs in in_paddle(analyzer, checked.registration, (*ON_GPU, "cpu")):
        shared = [dtype for dtype in fault.dtypes or finding.inferred if dtype in theirs.dtypes]
        outputs = analyzer.infer(theirs).outputs if shared and theirs.form.has_outputs else ()
        if finding.index < len(outputs):
            table = outputs[finding.index].inferred
            if all(table[dtype].value == finding.inferred[dtype].value for dtype in shared):
                return True
    return False
