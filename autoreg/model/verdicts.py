"""Whether the executor gets the dtype of an `UNDEFINED` output."""

from dataclasses import dataclass
from enum import StrEnum

from autoreg.model.places import Evidence


class Verdict(StrEnum):
    AGREES = "agrees"
    UNSET = "unset"
    DISAGREES = "disagrees"
    BYPASSED = "bypassed"
    ABSENT = "absent"
    CANT_TELL = "cant_tell"


@dataclass(frozen=True, slots=True)
class Supply:
    """The verdict on `supplier`: an InferMeta function, an `InferShape` or an executor branch.

    `throws` is the line at which the supplier fails on static build's placeholders. It then sets
    no dtype, so its verdict is UNSET at best.
    """

    verdict: Verdict
    supplier: str
    evidence: tuple[Evidence, ...]
    throws: Evidence | None = None
