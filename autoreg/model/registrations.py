"""One registration of a kernel: a macro call with its block."""

from dataclasses import dataclass
from enum import StrEnum

from autoreg.model.dtypes import DType
from autoreg.model.places import Evidence, Guard, Location, Span


class Form(StrEnum):
    TEMPLATE = "template"  # the macro instantiates `function<T, Context>`
    INSTANTIATED = "instantiated"  # `function` comes with its template arguments
    ANY_BACKEND = "any_backend"  # the macro instantiates `function<Context>`
    C_API = "c_api"  # the macro instantiates `function<T>`; reported, never edited
    STRUCT = "struct"  # has no output definitions; never edited
    FLUID = "fluid"  # `REGISTER_OP_*_KERNEL`: no PHI kernel, and no block

    @property
    def has_outputs(self) -> bool:
        return self not in (Form.STRUCT, Form.FLUID)


@dataclass(frozen=True, slots=True)
class Wrapper:
    """The `#define` that holds a registration's block, and the call that uses it."""

    name: str
    definition: Span
    use: Span


@dataclass(frozen=True, slots=True)
class PluginBuild:
    """How the backend in a plugin's `folder` is compiled. `guards` hold whatever its options.

    A backend `on_gpu` compiles Paddle's GPU code, with its own context in place of the GPU's.
    """

    folder: str
    on_gpu: bool
    guards: tuple[Guard, ...]


@dataclass(frozen=True, slots=True)
class Registration:
    """One `#if` variant of a registration, or one use of a wrapper macro.

    `location` and `offset` are those of the macro call, which for a wrapper is its use. `block`
    spans the braces, inside the `#define` for a wrapper. `block_text` is that text as compiled:
    comments and line splices blanked and a wrapper's arguments put in, starting at `block_start`.
    It holds no directive, and the arms of other variants are blank. Variants that share a block
    may open it with different braces, but close it with the same one. `problem` says why the
    registration can't be trusted; such a one is `unknown`, and is never edited.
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
    problem: Evidence | None = None
    plugin: PluginBuild | None = None

    def __hash__(self) -> int:
        return hash((self.kernel, self.backend, self.offset))

    @property
    def owner(self) -> str:
        """The backend. In a plugin it is the folder, which may register for `GPUDNN` as well."""
        parent, _, name = self.plugin.folder.partition("/") if self.plugin else ("", "", "")
        return name if parent == "backends" and name else self.backend

    @property
    def files(self) -> tuple[str, ...]:
        """The file of the macro call and, if it is another, the file of the block."""
        own = self.location.file
        return (own,) if self.block is None or self.block.file == own else (own, self.block.file)
