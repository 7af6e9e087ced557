"""One registration of a kernel: a macro call with its block."""

from dataclasses import dataclass
from enum import StrEnum

from autoreg.model.dtypes import DType
from autoreg.model.places import Guard, Location, Span


class Form(StrEnum):
    TEMPLATE = "template"  # the macro instantiates `function<T, Context>`
    INSTANTIATED = "instantiated"  # `function` comes with its template arguments
    ANY_BACKEND = "any_backend"  # the macro instantiates `function<Context>`
    C_API = "c_api"  # the macro instantiates `function<T>`; reported, never edited
    STRUCT = "struct"  # has no output definitions; never edited


@dataclass(frozen=True, slots=True)
class Wrapper:
    """The `#define` that holds a registration's block, and the call that uses it."""

    name: str
    definition: Span
    use: Span


@dataclass(frozen=True, slots=True)
class Registration:
    """One `#if` variant of a registration, or one use of a wrapper macro.

    `location` and `offset` are those of the macro call, which for a wrapper is its use. `block`
    spans the braces, inside the `#define` for a wrapper. `block_text` is that text as compiled:
    comments and line splices blanked and a wrapper's arguments put in, starting at `block_start`.
    """

    kernel: str
    backend: str
    layout: str
    macro: str
    form: Form
    function: str
    dtypes: tuple[DType, ...]
    location: Location
    offset: int
    guards: tuple[Guard, ...] = ()
    block: Span | None = None
    block_text: str = "{}"
    block_start: Location | None = None
    wrapper: Wrapper | None = None
