"""Rules: how a dtype follows from a kernel's arguments. Each prints as a phrase."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from autoreg.model.dtypes import DType
from autoreg.model.places import Location


@dataclass(frozen=True, slots=True)
class Fixed:
    dtype: DType

    def __str__(self) -> str:
        return self.dtype


@dataclass(frozen=True, slots=True)
class OfAttribute:
    """Equal to an attribute. `proto` marks an int that holds a `proto::VarType` code."""

    name: str
    proto: bool = False

    def __str__(self) -> str:
        return f"attribute `{self.name}`"


@dataclass(frozen=True, slots=True)
class OfInput:
    name: str

    def __str__(self) -> str:
        return f"the dtype of input `{self.name}`"


@dataclass(frozen=True, slots=True)
class Derived:
    """Some function of the named arguments that no other rule expresses."""

    names: tuple[str, ...]

    def __str__(self) -> str:
        return "a function of " + ", ".join(f"`{name}`" for name in self.names)


@dataclass(frozen=True, slots=True)
class Condition:
    """A test on the arguments `names`.

    Where `exact`, `text` is C++ over the kernel's own parameter names. Otherwise it is the test as
    the source spells it at `location`.
    """

    text: str
    names: tuple[str, ...]
    location: Location
    exact: bool = False


@dataclass(frozen=True, slots=True)
class Either:
    condition: Condition
    then: Rule
    otherwise: Rule

    def __str__(self) -> str:
        then = f"({self.then})" if isinstance(self.then, Either) else self.then
        return f"{then} if `{self.condition.text}`, else {self.otherwise}"


Rule = Fixed | OfAttribute | OfInput | Derived | Either


def parts_of(rule: Rule) -> Iterator[Rule]:
    """A rule, and all those inside it."""
    yield rule
    if isinstance(rule, Either):
        yield from parts_of(rule.then)
        yield from parts_of(rule.otherwise)


def alternatives(*rules: Rule) -> str:
    """`int32 or bool`: all that these rules may give, each once, without their conditions."""
    ends = (each for rule in rules for each in parts_of(rule) if not isinstance(each, Either))
    return " or ".join(dict.fromkeys(map(str, ends)))


def names_in(rule: Rule) -> set[str]:
    """The arguments that a rule depends on."""
    if isinstance(rule, Either):
        return {*rule.condition.names, *names_in(rule.then), *names_in(rule.otherwise)}
    if isinstance(rule, Derived):
        return set(rule.names)
    return set() if isinstance(rule, Fixed) else {rule.name}
