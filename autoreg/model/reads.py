"""Where a kernel uses one of its parameters."""

from dataclasses import dataclass

from autoreg.model.places import Evidence, Location


@dataclass(frozen=True, slots=True)
class Read:
    """`how` completes "the parameter is ...", as in "tested" or "enforced to be true".

    `conditions` are those of the branches around the read, and `through` the calls that lead to
    it, both outermost first. An `unsure` read marks a place where the trace lost the parameter.
    """

    location: Location
    how: str
    conditions: tuple[str, ...] = ()
    through: tuple[Evidence, ...] = ()
    unsure: bool = False
