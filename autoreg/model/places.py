"""Places in a checkout. Paths are relative to its root and use forward slashes."""

from dataclasses import dataclass

from autoreg.model.causes import Cause


@dataclass(frozen=True, slots=True, order=True)
class Location:
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True, slots=True, order=True)
class Span:
    """The bytes `start` up to `end` of a file."""

    file: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Evidence:
    """One reason for an answer. `cause` has a meaning only where it explains an `unknown`."""

    location: Location
    note: str
    cause: Cause = Cause.NOT_FOLLOWED

    def __str__(self) -> str:
        return f"{self.location}: {self.note}"


@dataclass(frozen=True, slots=True)
class Guard:
    """A preprocessor condition, in `#if` form, and the truth it has where some code is compiled."""

    condition: str
    holds: bool

    def __str__(self) -> str:
        return self.condition if self.holds else f"!({self.condition})"
