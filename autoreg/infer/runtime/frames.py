"""What one running function owns."""

from dataclasses import dataclass, field

from autoreg.cxx import syntax
from autoreg.infer.domain.state import PathState
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import Trail, serials

Exit = tuple[PathState, Value]


@dataclass(slots=True)
class Frame:
    """`key` tells a function's instantiations apart; `exits` are by keyword."""

    key: object = None
    body: syntax.Statement | None = None
    result: syntax.TypeName | None = None
    unneeded: Value = None  # what stands for the result, if the caller has no use for it yet
    trail: Trail | None = None
    eager: bool = False  # whether its result is wanted, so that all tensors are tracked
    horizon: int = 0  # otherwise, tensors older than this serial are tracked as outputs are
    exits: dict[str, list[Exit]] = field(default_factory=dict)

    def inherit(self, caller: "Frame", call: Trail | None) -> None:
        self.trail, self.eager, self.horizon = call or caller.trail, caller.eager, caller.horizon

    def track_the_callers_tensors(self) -> None:
        self.eager, self.horizon = self.unneeded is None, next(serials)
