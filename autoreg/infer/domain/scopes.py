"""What names mean at some point of the code."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypeAlias, final

from autoreg.cxx import syntax
from autoreg.cxx.outline import Declaration
from autoreg.cxx.units import Path, Unit
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import Instance, Type
from autoreg.model.dtypes import DType
from autoreg.model.places import Guard


@final
class OwnMethod:
    """A method of `this`, to be looked up in its class."""


_UNSPELLED = syntax.TypeName(syntax.Name((syntax.Part("<type>"),), "<type>"))
METHOD = OwnMethod()
Binding: TypeAlias = "Value | OwnMethod | LocalAlias | PerBuild | syntax.Name"


@dataclass(slots=True, eq=False)
class Scope:
    """`names` holds Cells for variables, values for template parameters, a Name for a namespace.

    Inside a class, `owner` is its type and `definition` the specialisation that was chosen.
    """

    names: dict[str, Binding]
    unit: Unit
    namespace: Path
    owner: Type | None = None
    definition: Declaration | None = None
    this: Instance | None = None
    opened: tuple[Path, ...] = ()  # by `using namespace` in a block
    function: Declaration | None = None  # the one that this is the inside of

    def value(self, word: str) -> Value:
        """The variable, template argument or local type that a name is bound to, if it is one."""
        bound = self.names.get(word)
        return None if isinstance(bound, (OwnMethod, LocalAlias, PerBuild, syntax.Name)) else bound

    def child(self) -> Scope:
        names, unit, namespace = self.names.copy(), self.unit, self.namespace
        rest = self.owner, self.definition, self.this, self.opened, self.function
        return Scope(names, unit, namespace, *rest)

    def declaring(self, kind: Type) -> tuple[syntax.TypeName, Scope]:
        """A Cell's `declared`, for a type that isn't spelled anywhere."""
        return _UNSPELLED, Scope({_UNSPELLED.word: kind}, self.unit, self.namespace)


@final
@dataclass(slots=True, eq=False)
class LocalAlias:
    """`using X = ...;` or `using a::X;` in a block, evaluated where it is used."""

    type: syntax.TypeName
    scope: Scope
    meanings: dict[frozenset[DType], Value] = field(default_factory=dict)  # by the kernel's dtypes
    block: Scope | None = None  # where a using-declaration stands


@final
@dataclass(slots=True, eq=False)
class PerBuild:
    """A name that the arms of an `#if` declare differently."""

    guard: Guard
