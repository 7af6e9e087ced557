"""What the rules about a registration block share: the fault for a status, and its impact."""

from collections.abc import Iterator

from autoreg.infer.kernels.analyzer import Analyzer
from autoreg.model import phrases
from autoreg.model.answers import DYNAMIC
from autoreg.model.dtypes import DType
from autoreg.model.faults import Code, Fault, Impact
from autoreg.model.findings import Checked, Finding, Status
from autoreg.model.registrations import Registration
from autoreg.paddle.readers import Readers

_HALVES = ("float16", "bfloat16")
_FLOATS = (*_HALVES, "float32", "float64")
_GPU_BACKENDS = ("GPU", "GPUDNN", "KPS")


def mismatch(
    analyzer: Analyzer, checked: Checked, finding: Finding, status: Status
) -> Iterator[Fault]:
    """The fault of an output that has this status, with one kernel dtype as its case."""
    if finding.status is not status:
        return
    registration = checked.registration
    dtypes = dtypes_with(finding, status)
    readers = analyzer.checkout.readers
    if finding.surplus:  # the library aborts when it is loaded
        impact, note = Impact.DEFAULT, finding.evidence[0].note
    else:
        retyped = [dtype for dtype in dtypes if _is_retyped(readers, registration, finding, dtype)]
        note = _case(finding, (retyped or dtypes)[0])
        if not readers.is_run(registration.kernel):
            impact = Impact.LATENT
        elif retyped:
            impact = Impact.MIXED_PRECISION
        else:
            impact = Impact.LATENT if status is Status.IMPRECISE else Impact.STATIC_BUILD
    yield Fault(Code(status), impact, registration.location, note, dtypes)


def dtypes_with(finding: Finding, status: Status) -> tuple[DType, ...]:
    return tuple(dtype for dtype, cell in finding.cells.items() if cell is status)


def _case(finding: Finding, dtype: DType) -> str:
    registered, answer = finding.registered[dtype], finding.inferred[dtype]
    declared = "UNDEFINED" if registered == DYNAMIC else registered
    produced = answer.value
    if answer.value == DYNAMIC:
        produced = phrases.inferred_briefly({dtype: answer})[0]
    return f"for the {dtype} kernel: registered {declared}, produced {produced}"


def _is_retyped(
    readers: Readers, registration: Registration, finding: Finding, dtype: DType
) -> bool:
    """Whether the mixed-precision pass would give the output another dtype than it gets."""
    if dtype not in _HALVES or registration.backend not in _GPU_BACKENDS:
        return False
    registered, produced = finding.registered[dtype], finding.inferred[dtype].value
    believed = dtype if registered == DYNAMIC else registered
    if not readers.has_mixed_precision_pass or believed not in _FLOATS or believed == produced:
        return False
    return produced in (*_FLOATS, DYNAMIC) or readers.mixed_precision_retypes_integers
