"""Making tensors and their metas."""

from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import (
    TENSOR_TYPES,
    Argument,
    Cell,
    Instance,
    Pointer,
    Proxy,
    Tensor,
    Type,
    Vector,
    is_scalar,
    new_tensor,
)
from autoreg.infer.runtime import tensor_dtypes
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import constructor, function, method, tensor_method

_META = Type("DenseTensorMeta")


@constructor(*TENSOR_TYPES)
def _tensor(m: Machine, kind: Type, arguments: list[Argument], braced: bool) -> Value:
    """From another tensor, from an allocator and a meta, or from indices and values."""
    given = [each.value for each in arguments]
    if kind.name == "MetaTensor":
        return tensor_dtypes.meta_view(given[0] if given else None)
    if len(given) == 1 and type(given[0]) is Tensor:
        return tensor_dtypes.duplicate(m, given[0])
    tensor = new_tensor(kind=kind.name)
    if kind.name.startswith("Sparse") and len(given) > 2:
        set_members(m, tensor, given)
    elif kind.name == "DenseTensor" and len(given) == 2:
        tensor.cell.initial = tensor_dtypes.held(m, meta_dtype(m, given[1]), "made with this meta")
    elif len(given) == 1 and logic.is_dtype(given[0]):
        tensor.cell.initial = tensor_dtypes.held(m, given[0], "made with this dtype")
    elif given and (kind.name == "DenseTensor" or not all(map(is_scalar, given))):
        tensor.cell.initial = tensor_dtypes.content_of(m, given[0])
    return tensor


def set_members(m: Machine, tensor: Tensor, given: list[Value]) -> None:
    """A sparse tensor takes its indices (one tensor, or rows and columns) and then its values."""
    parts = ["indices"] if tensor.kind == "SparseCooTensor" else ["crows", "cols"]
    for name, source in zip(parts, given, strict=False):
        tensor_dtypes.copy_into(
            m, tensor_dtypes.part_of(tensor, name), source, "set as the indices"
        )
    if len(given) > len(parts):
        m.write(tensor.cell, tensor_dtypes.copied(m, given[len(parts)], "given these values"))


@constructor(_META.name)
def _meta(m: Machine, kind: Type, arguments: list[Argument], braced: bool) -> Value:
    dtype = meta_dtype(m, arguments[0].value) if arguments else terms.UNDEFINED
    return Instance(_META, {"dtype": Cell(dtype)})


@method([_META.name], "valid", "is_contiguous", "calc_strides")
def _is_valid(m: Machine, site: CallSite, owner: Argument) -> Value:
    return terms.opaque(terms.deps_of(site.values))


def meta_dtype(m: Machine, value: Value) -> Value:
    """The dtype in a `DenseTensorMeta`, or in the braces or first argument that make one."""

    def read(each: Value) -> Value:
        if type(each) is Instance and each.type == _META:
            return m.read(each.fields["dtype"])
        return each.listed[0].value if type(each) is Vector and each.listed else each

    return tensor_dtypes.as_dtype(m, logic.mapped(value, read))


@tensor_method("meta")
def _meta_of(m: Machine, site: CallSite, tensor: Tensor) -> Value:
    """It follows the tensor's dtype."""

    def set_dtype(dtype: Value) -> None:
        tensor_dtypes.set_dtype(
            m, tensor.header, tensor_dtypes.as_dtype(m, dtype), "its dtype is set through its meta"
        )

    behind = () if site.word == "meta" else (tensor,)
    dtype = Proxy(lambda: tensor_dtypes.dtype_of(m, tensor.header), set_dtype, behind)
    return Instance(_META, {"dtype": Cell(None, via=dtype)})


@function("GetMutableMeta")
def _mutable_meta(m: Machine, site: CallSite) -> Value:
    return tensor_dtypes.each_tensor(
        m, site.values[0], lambda each: Pointer(_meta_of(m, site, each))
    )
