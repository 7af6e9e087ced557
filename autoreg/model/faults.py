"""Faults: how a declaration of an output's dtype can be untrue, and who meets them."""

from dataclasses import dataclass
from enum import StrEnum

from autoreg.model.dtypes import DType
from autoreg.model.places import Evidence, Location


class Code(StrEnum):
    MISSING = "missing"
    WRONG = "wrong"
    IMPRECISE = "imprecise"
    UNKNOWN = "unknown"
    INFERMETA_UNSET = "infermeta-unset"
    INFERMETA_WRONG = "infermeta-wrong"
    EMPTY_INPUT = "empty-input"
    UNDEFINED_THROWS = "undefined-throws"


STATUS_CODES = frozenset({Code.MISSING, Code.WRONG, Code.IMPRECISE, Code.UNKNOWN})
INFERMETA_CODES = frozenset({Code.INFERMETA_UNSET, Code.INFERMETA_WRONG})


class Impact(StrEnum):
    """The programs that meet a fault, worst first."""

    DEFAULT = "default"
    MIXED_PRECISION = "mixed-precision"
    STATIC_BUILD = "static-build"
    LATENT = "latent"

    @property
    def rank(self) -> int:
        """0 for the worst."""
        return _RANKS[self]


_RANKS = {impact: rank for rank, impact in enumerate(Impact)}


@dataclass(frozen=True, slots=True)
class Fault:
    """One untrue declaration of one output. `note` gives a concrete case, in one sentence.

    It shows for the kernel dtypes `dtypes`. `function` is the InferMeta that it is in, as run by
    `operator`. With `suspects_kernel`, the declarations agree with each other against the kernel,
    whose deciding line is then the first piece of `evidence`. `declared` has, for each of `dtypes`,
    what the faulty line gives: a dtype, "dynamic" or "unset", several joined by "|".
    """

    code: Code
    impact: Impact
    location: Location
    note: str
    dtypes: tuple[DType, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    operator: str | None = None
    function: str | None = None
    suspects_kernel: bool = False
    declared: tuple[str, ...] = ()
