"""What one running function owns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from autoreg.cxx import syntax
from autoreg.infer.domain.state import PathState
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import Argument, Cell, Instance, Trail, serials

THROW = "throw"


@dataclass(slots=True)
class Exit:
    """Where a kind of jump leads. The first `depth` of the frame's `owned` outlive the jump."""

    depth: int
    paths: list[tuple[PathState, Value]] = field(default_factory=list)


@dataclass(slots=True)
class Frame:
    """`key` tells a function's instantiations apart; `exits` are by keyword or label."""

    key: object = None
    body: syntax.Statement | None = None
    result: syntax.TypeName | None = None
    unneeded: Value = None  # what stands for the result, if the caller has no use for it yet
    given: Sequence[Argument] = ()
    trail: Trail | None = None
    eager: bool = False  # whether its result is wanted, so that all tensors are tracked
    horizon: int = 0  # otherwise, tensors older than this serial are tracked as outputs are
    is_called_in_try: bool = False
    exits: dict[str, Exit] = field(default_factory=dict)
    owned: list[Cell] = field(default_factory=list)  # the variables whose end may have an effect
    temporaries: list[Instance] = field(default_factory=list)  # such objects in this statement

    @property
    def is_trying(self) -> bool:
        return self.is_called_in_try or THROW in self.exits

    def inherit(self, caller: Frame, call: Trail | None) -> None:
        self.trail, self.eager, self.horizon = call or caller.trail, caller.eager, caller.horizon
        self.is_called_in_try = caller.is_trying

    def track_the_callers_tensors(self) -> None:
        self.eager, self.horizon = self.unneeded is None, next(serials)

    def open_exit(self, keyword: str) -> Exit | None:
        """Returns the one that the new exit hides, for `close_exit`."""
        outer = self.exits.get(keyword)
        self.exits[keyword] = Exit(len(self.owned))
        return outer

    def close_exit(self, keyword: str, outer: Exit | None) -> None:
        if outer is None:
            del self.exits[keyword]
        else:
            self.exits[keyword] = outer
