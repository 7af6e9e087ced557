"""One output of a kernel, held against one InferMeta, case by case."""

from dataclasses import dataclass

from autoreg.model.dtypes import DType
from autoreg.model.operators import Shaper
from autoreg.model.places import Evidence, Location
from autoreg.model.verdicts import Verdict

UNSET_MEANS = "float32"  # what PIR takes a dtype for that InferMeta leaves unset


@dataclass(frozen=True, slots=True)
class Row:
    """What both sides give the output for the kernel dtypes `dtypes`, where `when` holds.

    `when` is for people, and empty if nothing but the kernel dtype matters. `produced` is a dtype,
    UNWRITTEN or UNKNOWN. `declared` is a dtype, UNKNOWN, or None where InferMeta sets none.
    """

    dtypes: tuple[DType, ...]
    when: str
    produced: str
    declared: str | None
    is_fault: bool = False
    declared_at: Location | None = None
    produced_at: Evidence | None = None


@dataclass(frozen=True, slots=True)
class Judgement:
    """The verdict on output `index`, for the InferMeta of `shaper`, which is at `definition`.

    `selector` is the argument that has the kernel's dtype, if one is known to. The verdict is
    AGREES, UNSET, DISAGREES, or CANT_TELL with a `doubt`.
    """

    index: int
    shaper: Shaper
    definition: Location
    verdict: Verdict
    rows: tuple[Row, ...] = ()
    selector: str | None = None
    doubt: Evidence | None = None

    @property
    def faults(self) -> tuple[Row, ...]:
        return tuple(row for row in self.rows if row.is_fault)

    @property
    def faulty_dtypes(self) -> tuple[DType, ...]:
        return tuple(dict.fromkeys(dtype for row in self.faults for dtype in row.dtypes))

    def sentence(self, row: Row, dtype: DType | None = None) -> str:
        """A row, for one of its dtypes: "for int32 `x`: declared int32, produced float32"."""
        case = subject(dtype or row.dtypes[0], self.selector) + (row.when and f" when {row.when}")
        declared = row.declared or f"nothing (read as {UNSET_MEANS})"
        return f"for {case}: declared {declared}, produced {row.produced}"


def subject(dtype: DType, selector: str | None) -> str:
    return f"{dtype} `{selector}`" if selector else f"the {dtype} kernel"
