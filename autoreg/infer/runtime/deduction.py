"""Where one run stands in resolving templates."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from autoreg.cxx.outline import Declaration

_Result = TypeVar("_Result")


@dataclass(slots=True)
class Deduction:
    active: bool = False  # whether declarations are being compared
    doubts: int = 0  # counts conditions on types that were let pass undecided
    classes: list[str] = field(default_factory=list)  # looked into, or compared with another
    resolving: list[Declaration] = field(default_factory=list)  # aliases and constants under way

    def run(self, action: Callable[[], _Result], active: bool = True) -> _Result:
        """While declarations are being compared, a failed `enable_if` rules one out."""
        before, self.active = self.active, active
        try:
            return action()
        finally:
            self.active = before

    def doubt(self, is_doubtful: bool = True) -> None:
        self.doubts += is_doubtful

    def looked_into(self, classes: Iterable[str]) -> None:
        self.classes += classes

    @contextmanager
    def expanding(self, declaration: Declaration) -> Iterator[None]:
        self.resolving.append(declaration)
        try:
            yield
        finally:
            self.resolving.pop()
