"""The two tables of a registration, compared."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from autoreg.model.answers import Parameter, Table
from autoreg.model.dtypes import DType
from autoreg.model.places import Evidence
from autoreg.model.registrations import Registration
from autoreg.model.supply import Supply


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
    """One output of one registration. `supply` is there when `UNDEFINED` is or would be used."""

    index: int
    name: str
    status: Status
    inferred: Table
    registered: Mapping[DType, str]
    evidence: tuple[Evidence, ...]
    supply: Supply | None = None


@dataclass(frozen=True, slots=True)
class Checked:
    """A registration with a finding per output. `problem` says why its outputs aren't known."""

    registration: Registration
    findings: tuple[Finding, ...]
    parameters: tuple[Parameter, ...] = ()
    problem: Evidence | None = None
