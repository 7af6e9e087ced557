"""What a kernel's code produces, and what its block says."""

from collections.abc import Mapping
from dataclasses import dataclass

from autoreg.model.dtypes import DType
from autoreg.model.places import Evidence, Location
from autoreg.model.rules import Rule

DYNAMIC = "dynamic"
UNWRITTEN = "unwritten"
UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class EmptyPath:
    """What an output gets for empty tensors, and what it would get otherwise.

    `location` is the write, or the call that leads to it, in the function that tests for emptiness.
    """

    produced: Rule
    usual: Rule
    location: Location
    evidence: tuple[Evidence, ...]


@dataclass(frozen=True, slots=True)
class Answer:
    """The dtype of one output for one kernel dtype.

    `value` is a dtype, DYNAMIC (with a `rule`), UNWRITTEN or UNKNOWN. The first piece of `evidence`
    is the deciding line; for UNKNOWN, it says where and why the analysis lost track. An `assumed`
    answer rests on an input being of the kernel's dtype, and never overrides an existing line.
    `if_empty` is there if the kernel's path for empty tensors gives another dtype. Where the
    kernel `always_throws` for this dtype, no line is wrong.
    """

    value: str
    evidence: tuple[Evidence, ...] = ()
    rule: Rule | None = None
    assumed: bool = False
    if_empty: EmptyPath | None = None
    always_throws: bool = False

    @property
    def is_known(self) -> bool:
        """Whether the output is shown to get a dtype, be it a fixed or a dynamic one."""
        return self.value not in (UNKNOWN, UNWRITTEN) and not self.always_throws


Table = Mapping[DType, Answer]


@dataclass(frozen=True, slots=True)
class KernelParameter:
    """A parameter of a kernel function, the device context aside. `type` is as spelled."""

    name: str
    type: str
    role: str  # "input", "attribute" or "output"


@dataclass(frozen=True, slots=True)
class Output:
    index: int
    name: str
    inferred: Table


@dataclass(frozen=True, slots=True)
class Inference:
    """What the code of one registration produces.

    Where the kernel's signature can't be found, `problem` says why and there are no outputs.
    """

    outputs: tuple[Output, ...] = ()
    parameters: tuple[KernelParameter, ...] = ()
    definition: Location | None = None
    problem: Evidence | None = None


@dataclass(frozen=True, slots=True)
class Declared:
    """What a block sets: by index, then by kernel dtype, a dtype, DYNAMIC or UNKNOWN.

    A cell that the block doesn't set is absent. `problem` marks a block that can't be read.
    """

    outputs: Mapping[int, Mapping[DType, str]]
    inputs: Mapping[int, Mapping[DType, str]]
    problem: Evidence | None = None
