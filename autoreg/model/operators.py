"""Operators: what runs a kernel, and what gives its outputs a dtype beforehand."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum

from autoreg.model.dtypes import DType
from autoreg.model.places import Location


class Mode(IntEnum):
    """Where a definition applies, in the order in which the static executor would take it."""

    STATIC = 0
    BOTH = 1
    PIR = 2
    DYGRAPH = 3


@dataclass(frozen=True, slots=True)
class Forward:
    """A backward operator's `forward:` line, with its names for that operator's own, in order."""

    name: str
    arguments: tuple[str, ...]
    outputs: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Operator:
    """One definition of an operator. Static and dynamic graphs may each have their own.

    Arguments go by the operator's names for them, which need not be the C++ parameters' names.
    `kernel_parameters` and `infer_meta_parameters` are in the order of those functions'
    parameters, without the context and the outputs; they are empty where that isn't known.
    `data_type` names the arguments that select the kernel's dtype, and `inplace` maps an output
    to the input that it may share. `invokes` is the operator that this one only forwards to.
    With a `fixed_dtype`, it runs no kernel of another. Only the old executor links it to a kernel
    `by_signature`, which hands on `kernel_outputs`.
    """

    name: str
    location: Location
    mode: Mode = Mode.BOTH
    legacy_names: tuple[str, ...] = ()
    kernels: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    kernel_parameters: tuple[str, ...] = ()
    data_type: tuple[str, ...] = ()
    inplace: Mapping[str, str] = field(default_factory=dict)
    infer_meta: str | None = None
    infer_meta_parameters: tuple[str, ...] = ()
    invokes: str | None = None
    forward: Forward | None = None
    optional: tuple[str, ...] = ()
    by_signature: bool = False
    kernel_outputs: tuple[str, ...] = ()
    fixed_dtype: DType | None = None


@dataclass(frozen=True, slots=True)
class Signature:
    """A `KernelSignature`: what `op_type` hands to `kernel`, by the arguments' legacy names."""

    op_type: str
    kernel: str
    inputs: tuple[str, ...]
    attributes: tuple[str, ...]
    outputs: tuple[str, ...]
    location: Location


@dataclass(frozen=True, slots=True)
class Shaper:
    """What the static executor runs to get the dtypes of the outputs of `op_type`.

    That is `method`, a hand-written `InferShape`, if there is one, and else `infer_meta`; beside a
    method, `infer_meta` is the function that would serve instead. `operator` is bound to the kernel
    that was asked about. A `DECLARE_INFER_SHAPE_FUNCTOR` names no arguments: its function takes
    those of one of the `signatures` in order, or the kernel's own if there are none.
    """

    op_type: str
    location: Location
    operator: Operator | None
    infer_meta: str | None
    method: str | None = None
    by_position: bool = False
    signatures: tuple[Signature, ...] = ()
    called: tuple[str, ...] = ()  # the InferMeta functions that `method` calls

    @staticmethod
    def of(operator: Operator) -> "Shaper":
        """The InferMeta that one definition names, whether or not the executor runs it."""
        return Shaper(operator.name, operator.location, operator, operator.infer_meta)
