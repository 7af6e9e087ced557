"""What is kept of a call that has been run."""

from dataclasses import dataclass

from autoreg.infer.domain.terms import Value
from autoreg.model.dtypes import DType
from autoreg.model.places import Evidence


@dataclass(slots=True)
class Idle:
    """The kernel dtypes for which a call changes nothing, and what showing that took."""

    dtypes: frozenset[DType]
    consulted: set[str]
    classes: list[str]


@dataclass(slots=True)
class Summary:
    """What a call left in the tensors that it was given, by position, and what it consulted.

    If `facts` may have steered it, that holds only under them, and for the same `subjects`.
    """

    changes: list[tuple[int, Value]]
    consulted: frozenset[str]
    facts: dict[object, Value]
    subjects: object


Summaries = dict[object, list[Summary]]
Reads = list[tuple[frozenset[DType], Value, Evidence]]  # the kernel dtypes, what is read, and where


@dataclass(frozen=True, slots=True)
class Contract:
    """What a function does to the tensors that it is given, by position.

    It returns for the kernel `dtypes`. It may do anything to the `untracked`: nobody needs those.
    """

    dtypes: frozenset[DType]
    changes: dict[int, Value]
    untracked: list[int]
    changes_objects: bool
    reads: dict[int, Reads]
    inspected: list[int]
    tests_inputs: bool  # whether what else it changes may tell of a followed input's dtype
    caveat_for_maps: Evidence | None  # the tensors in maps keep their dtypes, if this holds
    is_long: bool  # too long to be run for the sake of its typed reads
