"""The tensor API: what sets, copies or shows a tensor's dtype."""

from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import (
    SHARING_METHODS,
    Held,
    Pointer,
    Tensor,
    Type,
    Vector,
    element,
    new_tensor,
)
from autoreg.infer.evaluate import exceptions
from autoreg.infer.models import tensor_constructors
from autoreg.infer.resolve import names
from autoreg.infer.runtime import tensor_dtypes
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import (
    context_method,
    tensor_method,
)
from autoreg.model import dtypes


def type_argument(m: Machine, site: CallSite) -> Value:
    """The dtype of the call's first template argument."""
    if site.explicit:
        return tensor_dtypes.as_dtype(m, site.explicit[0])
    return tensor_dtypes.as_dtype(
        m, names.template_argument(m, (site.part.arguments or (None,))[0])
    )


def data_pointer(dtype: Value, deps: terms.Deps = terms.NO_DEPS) -> terms.Term:
    return terms.opaque(deps, element(dtype).pointer())


@context_method("Alloc", "HostAlloc")
def _alloc(m: Machine, site: CallSite, context: Value) -> Value:
    """`ctx.Alloc<X>(tensor)`, or `ctx.Alloc(tensor, dtype)`."""
    return _allocate(m, site, site.values[0], site.values[1:]) if site.values else terms.opaque()


def _allocate(m: Machine, site: CallSite, target: Value, rest: list[Value]) -> Value:
    if site.part.arguments:
        dtype = type_argument(m, site)
        is_new = terms.deps_of([dtype]) and dtype != tensor_dtypes.dtype_of(m, target)
        if is_new and not tensor_dtypes.is_own_dtype(m, dtype):
            m.inputs.inspect(dtype)
        tensor_dtypes.set_dtype(m, target, dtype, lambda each: f"allocated as {_named(site, each)}")
        m.state.facts[pointer := data_pointer(dtype)] = True
        return pointer
    given = tensor_dtypes.as_dtype(m, rest[0]) if rest else terms.UNDEFINED

    def allocate(tensor: Tensor) -> None:
        own = tensor_dtypes.dtype_of(m, tensor)
        dtype = logic.mapped(given, lambda each: own if each is terms.UNDEFINED else each)
        if dtype == own:
            _give_storage(m, tensor, "allocated with the dtype that it already has")
        else:
            tensor_dtypes.learn_from_refill(m, tensor, dtype)
            m.write(tensor.cell, tensor_dtypes.held(m, dtype, "allocated with this dtype argument"))

    tensor_dtypes.each_tensor(m, target, allocate)
    return terms.opaque()


def _named(site: CallSite, dtype: Value) -> str:
    """The type as it is spelled, and what it stands for where the spelling doesn't show that."""
    spelled = site.spelled_type
    if dtype is terms.KERNEL:
        return spelled if spelled == "T" else f"{spelled}, which is the kernel's dtype"
    if isinstance(dtype, terms.Term) and dtype.op == "dtype" and not dtypes.from_cpp(spelled):
        return f"{spelled}, which is {dtype.args[0]}"
    return spelled


def _give_storage(m: Machine, tensor: Tensor, note: str) -> None:
    def stored(content: Value) -> Value:
        assert isinstance(content, Held)
        if content.written:
            return content
        dtype = content.dtype
        if dtype is terms.UNDEFINED:
            dtype = terms.lost(m.evidence("gets storage before it has a dtype"))
        return Held(dtype, True, m.evidence(note), m.frame.trail, content if content.why else None)

    if (after := logic.mapped(before := m.read(tensor.cell), stored)) is not before:
        m.write(tensor.cell, after)


@tensor_method("Resize", "get", "ShareInplaceVersionCounterWith")
def _itself(m: Machine, site: CallSite, tensor: Tensor) -> Value:
    return tensor


@tensor_method("value", "values", "non_zero_elements")
@tensor_method("mutable_value", "mutable_values", "mutable_non_zero_elements")
def _values(m: Machine, site: CallSite, tensor: Tensor) -> Value:
    values = tensor.view("DenseTensor")
    return Pointer(values) if site.word.startswith("mutable") else values


@tensor_method("mutable_data", "AllocateFrom")
def _mutable_data(m: Machine, site: CallSite, tensor: Tensor) -> Value:
    """`mutable_data<X>(place)`, `mutable_data(place, dtype)` or `AllocateFrom(from, dtype)`."""
    return _allocate(m, site, tensor, site.values[1:2] if not _is_size(site.values[1:2]) else [])


def _is_size(values: list[Value]) -> bool:
    return bool(values) and isinstance(values[0], int)


@tensor_method("data")
def _data(m: Machine, site: CallSite, tensor: Tensor) -> Value:
    if not site.part.arguments or site.spelled_type == "void":
        if tensor.role == "output" and not tensor.readonly:
            _give_storage(m, tensor, "written in place, with the dtype that it already has")
        pointer = terms.opaque(tensor.deps)
        m.state.facts[pointer] = True  # as a generic copy takes it, where null means "no tensor"
        return pointer
    dtype = type_argument(m, site)
    if m.frame.is_trying:
        exceptions.require(m, logic.equal(tensor_dtypes.dtype_of(m, tensor), dtype))
    tensor_dtypes.read_as(m, tensor, dtype, f"read as {site.spelled_type}")
    pointer = data_pointer(dtype, tensor.deps)
    return m.inputs.extent(pointer) if tensor.role == "input" else _address(m, tensor, pointer)


def _address(m: Machine, tensor: Tensor, pointer: Value) -> Value:
    """A tensor that the kernel has given storage has data."""
    if tensor.role != "input" and tensor_dtypes.is_written(m.read(tensor.cell)):
        m.state.facts[pointer] = True
    return pointer


@tensor_method("dtype", "type")
def _dtype(m: Machine, site: CallSite, tensor: Tensor) -> Value:
    return tensor_dtypes.dtype_of(m, tensor.header)


@tensor_method("set_type", "set_dtype", "ResetHolderWithType")
def _set_dtype(m: Machine, site: CallSite, tensor: Tensor) -> Value:
    if site.values:
        dtype = tensor_dtypes.as_dtype(m, site.values[-1])
        tensor_dtypes.set_dtype(
            m, _with_header(m, tensor), dtype, f"its dtype is set by `{site.word}`"
        )
    return None


def _with_header(m: Machine, tensor: Tensor) -> Tensor:
    """Setting a sparse tensor's dtype leaves the values that it already has as they are."""
    if (
        tensor.header is tensor
        and tensor.kind.startswith("Sparse")
        and tensor_dtypes.is_written(m.read(tensor.cell))
    ):
        return new_tensor()
    return tensor.header


@tensor_method("set_meta")
def _set_meta(m: Machine, site: CallSite, tensor: Tensor) -> Value:
    if site.values:
        dtype = tensor_constructors.meta_dtype(m, site.values[0])
        if dtype != tensor_dtypes.dtype_of(m, tensor.header):
            tensor_dtypes.set_dtype(
                m, _with_header(m, tensor), dtype, "takes the dtype of this meta"
            )
    return None


@tensor_method(*SHARING_METHODS, "ShareDataTypeWith", "share_meta")
def _share(m: Machine, site: CallSite, tensor: Tensor) -> Value:
    """`ShareBufferWith(source, true)` shares only the buffer."""
    if not site.values:
        return tensor
    only_buffer = logic.truth(site.values[1]) if len(site.values) > 1 else False
    m.branch(
        only_buffer,
        lambda: _give_storage(m, tensor, "shares a buffer, and keeps its dtype"),
        lambda: tensor_dtypes.copy_into(
            m, tensor, site.values[0], f"takes its dtype from `{site.word}`"
        ),
    )
    return tensor


@tensor_method("ResetHolder", "ResizeAndAllocate")
def _reset_holder(m: Machine, site: CallSite, tensor: Tensor) -> Value:
    _give_storage(m, tensor, f"gets storage from `{site.word}`, and keeps its dtype")
    return None


@tensor_method("Slice", "Split", "Chunk")
def _slice(m: Machine, site: CallSite, tensor: Tensor) -> Value:
    piece = new_tensor(m.read(tensor.cell), deps=tensor.deps)
    return (
        piece
        if site.word == "Slice"
        else Vector([piece, tensor_dtypes.duplicate(m, piece)], Type(piece.kind))
    )


@tensor_method("SetMember")
def _set_member(m: Machine, site: CallSite, tensor: Tensor) -> Value:
    tensor_constructors.set_members(m, tensor, site.values)
    return None


@tensor_method("at", "front", "back")
def _element(m: Machine, site: CallSite, tensor: Tensor) -> Value:
    """A TensorArray has one dtype for all its elements."""
    return tensor.view("DenseTensor")


@tensor_method("push_back", "emplace_back")
def _append(m: Machine, site: CallSite, tensor: Tensor) -> Value:
    if site.values:
        tensor_dtypes.copy_into(m, tensor, site.values[0], "given this element")
    return None
