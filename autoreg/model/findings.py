"""The two tables of a registration, compared."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from autoreg.model.answers import DYNAMIC, KernelParameter, Table
from autoreg.model.causes import Cause
from autoreg.model.drift import Drift
from autoreg.model.dtypes import DType
from autoreg.model.faults import Fault
from autoreg.model.places import Evidence
from autoreg.model.registrations import Registration
from autoreg.model.verdicts import Supply


class Status(StrEnum):
    OK = "ok"
    MISSING = "missing"
    WRONG = "wrong"
    IMPRECISE = "imprecise"
    UNKNOWN = "unknown"

    @property
    def fails(self) -> bool:
        return self in (Status.MISSING, Status.WRONG)


@dataclass(frozen=True, slots=True)
class Finding:
    """One output of one registration. `supply` is there when `UNDEFINED` is or would be used.

    `status` is the gravest of `cells`, which has a status per kernel dtype. An index that the
    block uses and the kernel doesn't have is `surplus`, and nothing is inferred for it.
    `faults` has all that the selected rules found, in this and the other declarations.
    """

    index: int
    name: str
    status: Status
    inferred: Table
    registered: Mapping[DType, str]
    evidence: tuple[Evidence, ...]
    supply: Supply | None = None
    cells: Mapping[DType, Status] = field(default_factory=dict)
    surplus: bool = False
    faults: tuple[Fault, ...] = ()

    @property
    def cause(self) -> Cause | None:
        """Why the output is `unknown`, if it is."""
        if self.status is not Status.UNKNOWN:
            return None
        return self.evidence[0].cause if self.evidence else Cause.NOT_FOLLOWED

    @property
    def undefined_for(self) -> list[DType]:
        """The kernel dtypes for which the output gets storage and is, or has to be, `UNDEFINED`."""
        return [
            dtype
            for dtype, answer in self.inferred.items()
            if answer.is_known and DYNAMIC in (answer.value, self.registered[dtype])
        ]


@dataclass(frozen=True, slots=True)
class Checked:
    """A registration with a finding per output. `problem` says why its outputs aren't known.

    With a problem, every finding is `unknown`, and there is at least one.
    """

    registration: Registration
    findings: tuple[Finding, ...]
    parameters: tuple[KernelParameter, ...] = ()
    problem: Evidence | None = None
    drift: Drift | None = None

    @property
    def broke_off(self) -> bool:
        """Whether the analysis failed through no fault of the kernel's."""
        return self.problem is not None and self.problem.cause is Cause.FAILURE


@dataclass(frozen=True, slots=True)
class Disagreement:
    """An output whose dtype, for the kernel dtypes `dtypes`, is not the same on every backend."""

    kernel: str
    index: int
    name: str
    dtypes: tuple[DType, ...]
    sides: tuple[tuple[Registration, Finding], ...]
