"""A call whose arguments have been evaluated."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import lru_cache

from autoreg.cxx import syntax
from autoreg.infer.domain.terms import Deps, Term, Value, deps_of, opaque
from autoreg.infer.domain.values import Argument, Functions, Native, is_followed_native
from autoreg.infer.runtime.machine import Machine
from autoreg.model.places import Location


@dataclass(slots=True)
class CallSite:
    """`needed` if an answer rests on the call. `explicit` overrides `part`'s arguments."""

    node: syntax.Call
    part: syntax.Part
    arguments: list[Argument]
    needed: bool = False
    explicit: tuple[Value, ...] | None = None
    receiver: Argument | None = None  # the object of a method, as it is written
    word: str = field(init=False)
    values: list[Value] = field(init=False)

    def __post_init__(self) -> None:
        self.word = self.part.word
        self.values = [each.value for each in self.arguments] if self.arguments else []

    @property
    def deps(self) -> Deps:
        """What the result rests on if the call is not followed: the arguments, and the call."""
        return deps_of(self.values) | {self.node}

    @property
    def passes_code(self) -> bool:
        """Whether a function is handed over, which the callee may keep and call later."""
        for value in self.values:
            if type(value) is Functions or (type(value) is not Term and is_followed_native(value)):
                return True
        return False

    @property
    def spelled_type(self) -> str:
        """The first template argument, as written."""
        return getattr(next(iter(self.part.arguments or ()), None), "text", "")

    def renamed(self, part: syntax.Part) -> "CallSite":
        return CallSite(self.node, part, self.arguments, self.needed, self.explicit, self.receiver)


def implicit_site(
    m: Machine, word: str, arguments: list[Argument], receiver: Argument | None = None
) -> CallSite:
    """A call that isn't written as one: of an operator, a conversion or a destructor."""
    node = _implicit_node(word, m.place)
    return CallSite(node, syntax.Part(word), arguments, node in m.focus.wanted, None, receiver)


@lru_cache(maxsize=4096)
def _implicit_node(word: str, place: Location) -> syntax.Call:
    """The same in every run, so that it can be wanted."""
    return syntax.Call(syntax.Name((syntax.Part(word),), word), (), place)


class NativeObject(Native, ABC):
    """An object whose methods are implemented in Python."""

    @abstractmethod
    def call(self, m: Machine, site: CallSite) -> Value: ...

    def field(self, m: Machine, word: str) -> Value:
        return opaque()
