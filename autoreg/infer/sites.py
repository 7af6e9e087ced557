"""A call whose arguments have been evaluated."""

from dataclasses import dataclass, replace

from autoreg.cxx import syntax
from autoreg.infer.terms import Value
from autoreg.infer.values import Argument, Functions, is_followed_native


@dataclass(slots=True)
class Site:
    """`needed` if an answer rests on the call. `explicit` overrides `part`'s arguments."""

    node: syntax.Call
    part: syntax.Part
    arguments: list[Argument]
    needed: bool = False
    explicit: tuple[Value, ...] | None = None

    @property
    def word(self) -> str:
        return self.part.word

    @property
    def values(self) -> list[Value]:
        return [each.value for each in self.arguments]

    @property
    def passes_code(self) -> bool:
        """Whether a function is handed over, which the callee may keep and call later."""
        return any(
            isinstance(value, Functions) or is_followed_native(value) for value, _ in self.arguments
        )

    @property
    def spelled_type(self) -> str:
        """The first template argument, as written."""
        return getattr(next(iter(self.part.arguments or ()), None), "text", "")

    def renamed(self, part: syntax.Part) -> "Site":
        return replace(self, part=part)
