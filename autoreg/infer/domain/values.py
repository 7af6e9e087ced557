"""The values that have an identity or a structure: tensors, pointers, objects and types."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, final

from autoreg.cxx import syntax
from autoreg.cxx.outline import Declaration
from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import NO_DEPS, Deps, Predicate, Term, Value
from autoreg.model import dtypes
from autoreg.model.places import Evidence, Location

if TYPE_CHECKING:
    from autoreg.infer.domain.scopes import Scope

ELEMENT = "<element>"  # the name of every type that a tensor can hold; its argument is the dtype
UNKNOWN = "<unknown>"
META = "meta"  # the part of a sparse output that `dtype()` reads; its values may differ from it
TENSOR_TYPES = frozenset(
    [
        "DenseTensor",
        "SelectedRows",
        "SparseCooTensor",
        "SparseCsrTensor",
        "TensorArray",
        "StringTensor",
        "ExtendedTensor",
        "TensorBase",
        "MetaTensor",
    ]
)
SHARING_METHODS = frozenset(["ShareDataWith", "ShareBufferWith", "ShareDataNoCheckWith"])
ARRAY, BRACES = "[]", "{}"
NUMBER_TYPES = frozenset([*dtypes.CPP_NAMES, "size_t", "char", "unsigned", "long", "DataType"])
PLAIN_TYPES = NUMBER_TYPES | {
    "void",
    "DDim",
    "string",
    "dim3",
    "Scalar",
    "IntArray",
}  # lead nowhere
serials = itertools.count()


@final
class Proxy(NamedTuple):
    """A place that is no single variable. Writing to it may change what is `behind` it."""

    get: Callable[[], Value]
    set: Callable[[Value], object]
    behind: tuple[Value, ...]


@final
class Cell:
    """A variable, a field or a tensor's dtype. It holds `initial` until a path writes to it.

    A reference holds nothing itself: it is read and written `via` another place.
    """

    __slots__ = ("const", "declared", "initial", "initializer", "serial", "via")

    def __init__(
        self,
        initial: Value,
        declared: tuple[syntax.TypeName, Scope] | None = None,
        const: bool = False,
        via: Cell | Proxy | None = None,
        serial: int | None = None,
    ) -> None:
        self.initial = initial
        self.declared = declared
        self.const = const
        self.via = via
        self.initializer: Argument | None = None  # what gives an `auto` its type
        self.serial = next(serials) if serial is None else serial

    @property
    def referent(self) -> Cell:
        return self.via.referent if type(self.via) is Cell else self


class Trail(NamedTuple):
    """A call on the way from the kernel to some line."""

    place: Location
    note: str
    caller: Trail | None

    def evidence(self) -> list[Evidence]:
        """This call, and then those that led to it."""
        return [Evidence(self.place, self.note), *(self.caller.evidence() if self.caller else ())]


@final
@dataclass(slots=True, eq=False)
class Held:
    """What a tensor's cell holds: its dtype, and the line that set it. `source` was copied."""

    dtype: Value
    written: bool
    why: Evidence | None = None
    trail: Trail | None = None
    source: Held | None = None
    caveat: Evidence | None = None


@final
@dataclass(slots=True, eq=False)
class Tensor:
    """A view of a tensor. Views of one tensor, such as a const one, share `cell`.

    `role` is "input", "output", "local", or "copy" for one in an initializer list, which is
    seldom changed or read by type. `present` is false for a missing MetaTensor.
    """

    cell: Cell
    kind: str = "DenseTensor"
    role: str = "local"
    name: str = ""
    readonly: bool = False
    deps: Deps = NO_DEPS
    present: Predicate = True
    parts: dict[str, Tensor] = field(default_factory=dict)  # a sparse tensor's index tensors
    slot: int | None = None  # the constant index by which it was taken from a vector
    variable: syntax.Variable | None = None  # the one that declares a local

    @property
    def header(self) -> Tensor:
        """What `dtype()` and `set_type` act on."""
        return self.parts.get(META, self) if self.kind.startswith("Sparse") else self

    def view(self, kind: str | None = None, readonly: bool | None = None) -> Tensor:
        readonly = self.readonly if readonly is None else readonly
        rest = self.deps, self.present, self.parts, self.slot, self.variable  # `replace` is slow
        return Tensor(self.cell, kind or self.kind, self.role, self.name, readonly, *rest)


@final
@dataclass(slots=True, eq=False)
class Ownership:
    """What the smart pointers to one object share, if its end has an effect."""

    count: Cell
    deleter: Value = None


@final
@dataclass(slots=True, unsafe_hash=True)  # never changed; `frozen` makes one slow to create
class Pointer:
    """It points at an object, or at a scalar's Cell. An optional is a Pointer too.

    `owner` names the class of a smart pointer, or is "reference_wrapper".
    """

    target: Value
    present: Predicate = True
    optional: bool = False
    owner: str = ""
    ownership: Ownership | None = None

    @property
    def deps(self) -> Deps:
        if self.present is True:
            return getattr(self.target, "deps", NO_DEPS)
        return terms.deps_of((self.target, self.present))


@final
@dataclass(frozen=True, slots=True)
class Items:
    """What a container holds: if `exact` just these in this order, and else any number of each."""

    values: tuple[Value, ...]
    exact: bool = True
    filled: bool = False  # whether it can't be empty, though it isn't exact


@final
class Vector:
    """An array or a container, whose `cell` holds its Items. Those of a map are pairs.

    `kind` is the name of the class, ARRAY or BRACES. Braces remember what is `listed` in them.
    """

    __slots__ = ("cell", "deps", "element", "kind", "listed")

    def __init__(
        self,
        items: Sequence[Value],
        element: Type | None = None,
        exact: bool = False,
        deps: Deps = NO_DEPS,
        kind: str = "vector",
    ) -> None:
        self.cell = Cell(Items(tuple(items), exact, bool(items)))
        self.element = element
        self.deps = deps
        self.kind = kind
        self.listed: Sequence[Argument] = ()


@final
@dataclass(frozen=True, slots=True)
class Cursor:
    """An iterator, or a pointer into an array. With a `step` of -1 it is a reverse iterator."""

    vector: Vector
    index: Value
    step: int = 1

    @property
    def deps(self) -> Deps:
        return terms.deps_of((self.vector, self.index))


@final
@dataclass(slots=True, unsafe_hash=True)  # as for Pointer
class Type:
    """`declarations` are those of a class: the primary template and its specialisations.

    `arguments` is None for a template that is only named. `outer` is where the class was found.
    """

    name: str
    arguments: tuple[Value, ...] | None = None
    pointers: int = 0
    declarations: tuple[Declaration, ...] = field(default=(), compare=False)
    outer: Scope | None = field(default=None, compare=False)
    const: bool = field(default=False, compare=False)
    reference: int = field(default=0, compare=False)  # 1 for `&`, 2 for `&&`

    @property
    def dtype(self) -> Value:
        """The dtype of an element type; None for any other."""
        is_element = self.name == ELEMENT and not self.pointers
        return self.arguments[0] if is_element and self.arguments else None

    @property
    def deps(self) -> Deps:
        return terms.deps_of(self.arguments or ())

    @property
    def is_context(self) -> bool:
        return self.name.endswith("Context") and not self.declarations

    def pointer(self, levels: int = 1) -> Type:
        return self.qualified(levels, self.const) if levels else self

    def qualified(self, levels: int, const: bool) -> Type:
        """With more levels of pointer, and const or not. `replace` is slow for so common a step."""
        pointers = self.pointers + levels
        rest = self.declarations, self.outer, const, self.reference
        return Type(self.name, self.arguments, pointers, *rest)


@final
class Argument(NamedTuple):
    """`cell` is where the value is kept. `node` is the expression as written in `scope`."""

    value: Value
    cell: Cell | None = None
    node: syntax.Expression | None = None
    scope: Scope | None = None


@final
@dataclass(slots=True, eq=False)
class Instance:
    """An object. `rest` stands for what isn't known of it, as when it isn't built yet.

    It is `temporary` until a variable takes it over. `alive` is there if its end has an effect.
    """

    type: Type
    fields: dict[str, Cell] = field(default_factory=dict)
    deps: Deps = NO_DEPS
    rest: Cell | None = None
    alive: Cell | None = None
    temporary: bool = False
    is_built: bool = True
    is_exact: bool = True  # whether it can't be of a class derived from `type`
    serial: int = field(default_factory=serials.__next__)


class Native:
    """An object that has no C++ source. See `call_sites.NativeObject`."""

    followed = False  # whether a run has to see all that is done to it


@final
@dataclass(slots=True, eq=False)
class Closure:
    code: syntax.Lambda
    scope: Scope
    own: tuple[str, ...] = ()  # the names that it has captured by value


@final
@dataclass(slots=True, eq=False)
class Functions:
    """The overloads that a name stands for, with any explicit template arguments.

    For methods, `scope` is that of their class.
    """

    declarations: list[Declaration]
    scope: Scope
    explicit: tuple[Value, ...] | None = None
    homes: dict[Declaration, Scope] = field(default_factory=dict)  # of those from another class


@final
@dataclass(frozen=True, slots=True)
class Pack:
    """What a variadic parameter is bound to: Arguments, or a template's types and constants."""

    items: tuple[Value, ...]


Structured = (
    Cell
    | Held
    | Tensor
    | Pointer
    | Vector
    | Items
    | Cursor
    | Type
    | Argument
    | Instance
    | Native
    | Closure
    | Functions
    | Pack
)


def is_followed_native(value: Value) -> bool:
    target = value.target if type(value) is Pointer else value
    return isinstance(target, Native) and target.followed


def is_scalar(value: Value) -> bool:
    """Whether nothing can be changed through a value."""
    if type(value) is Term:
        if value.op == "?":
            return is_scalar(value.args[1]) and is_scalar(value.args[2])
        return value.op != "opaque" or value.args[2] is None
    return value is None or isinstance(value, (int, float, str))


def is_object(value: Value) -> bool:
    """Whether a value has an identity, so that assignment changes it in place."""
    if type(value) is Term:
        return value.op == "?" and is_object(value.args[1]) and is_object(value.args[2])
    return type(value) in (Tensor, Vector, Instance)


def is_context(value: Value) -> bool:
    target = value.target if type(value) is Pointer else value
    return type(target) is Instance and target.type.is_context


def element(dtype: Value) -> Type:
    return Type(ELEMENT, (dtype,))


def unknown_type(note: str, place: Location, deps: Deps = NO_DEPS) -> Type:
    return Type(UNKNOWN, (terms.lost(Evidence(place, note), deps),))


def new_tensor(content: Value = None, kind: str = "DenseTensor", deps: Deps = NO_DEPS) -> Tensor:
    return Tensor(Cell(content or Held(terms.UNDEFINED, written=False)), kind, deps=deps)


def readonly(value: Value, wanted: bool = True) -> Value:
    """A tensor, or a pointer to one, with const added or cast away."""
    if type(value) is Tensor:
        return value if value.readonly == wanted else value.view(readonly=wanted)
    if type(value) is Pointer and type(value.target) is Tensor:
        return Pointer(
            readonly(value.target, wanted),
            value.present,
            value.optional,
            value.owner,
            value.ownership,
        )
    if type(value) is Term and value.op == "?":
        test, then, otherwise = value.args
        return value._replace(args=(test, readonly(then, wanted), readonly(otherwise, wanted)))
    return value


def instance_in(value: Value) -> Instance | None:
    """The object of a class with source that a value is or points at."""
    target = value.target if type(value) is Pointer else value
    return target if type(target) is Instance and target.type.declarations else None
