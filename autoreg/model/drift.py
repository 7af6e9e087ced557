"""A plugin's registration that was copied from Paddle's GPU, where the two blocks differ."""

from dataclasses import dataclass

from autoreg.model.places import Location


@dataclass(frozen=True, slots=True)
class Drift:
    """`location` and `backend` are those of Paddle's registration.

    `theirs` and `ours` are the lines between the braces of Paddle's block and of the plugin's.
    `outputs` are the indices to which they give different dtypes, for a kernel dtype that both
    register. There are none if the blocks differ only in what they set otherwise.
    """

    location: Location
    backend: str
    theirs: tuple[str, ...]
    ours: tuple[str, ...]
    outputs: tuple[int, ...]
