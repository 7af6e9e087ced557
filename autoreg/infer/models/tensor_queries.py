"""The methods of a tensor that leave its dtype alone. Any that isn't listed forgets it."""

from functools import cache

from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import (
    Instance,
    Pointer,
    Tensor,
    is_scalar,
)
from autoreg.infer.runtime import forgetting, tensor_dtypes
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import (
    DECLINED,
    HARMLESS_USES,
    OTHERS,
    Modelled,
    context_method,
    function,
    harmless,
    tensor_method,
)

_DEVICES = {"CPUContext": "CPU", "OneDNNContext": "CPU", "GPUContext": "GPU", "XPUContext": "XPU"}
_INDICES = [
    mutable + non_zero + part
    for mutable in ("", "mutable_")
    for non_zero in ("", "non_zero_")
    for part in ("indices", "crows", "cols")
]
_KEEPING = (  # they leave the dtype alone
    *(
        "dims",
        "numel",
        "nnz",
        "size",
        "empty",
        "layout",
        "strides",
        "offset",
        "lod",
        "rows",
        "height",
    ),
    *(
        "valid",
        "capacity",
        "memory_size",
        "check_memory_size",
        "Holder",
        "MoveMemoryHolder",
        "clear",
    ),
    *("IsSharedWith", "IsSharedBufferWith", "InplaceVersionCounter", "mem_desc", "set_mem_desc"),
    *("set_layout", "set_strides", "set_offset", "set_lod", "ResetLoD", "mutable_lod", "set_dims"),
    *(
        "lod_element",
        "NumLevels",
        "NumElements",
        "share_dims",
        "share_lod",
        "share_strides",
        "name",
    ),
    *("set_rows", "mutable_rows", "set_height", "Index", "HasKey", "GetCompleteDims", "SyncIndex"),
    *("GetIndexFromId", "AutoGrownIndex", "coalesced", "SetCoalesced", "sparse_dim", "dense_dim"),
    *(
        "IndicesPairs",
        "SaveIndicesPairs",
        "GetIndicesDict",
        "SetIndicesDict",
        "GetKmaps",
        "SetKmaps",
    ),
    *("GetKmapCache", "SetKmapCache", "ClearKmaps", "reserve", "resize", "pop", "type_info"),
    *(
        "Get",
        "GetMutable",
        "storage_properties",
        "storage_properties_initialized",
        "set_storage_properties",
    ),
)
harmless(*_KEEPING, "dtype", "type", "place", "initialized", "IsInitialized", "data<", "data")
HARMLESS_USES.add("Resize;")  # it returns the tensor


@tensor_method(*_INDICES)
def _indices(m: Machine, site: CallSite, tensor: Tensor) -> Value:
    indices = tensor_dtypes.part_of(tensor, site.word.rpartition("_")[2])
    return Pointer(indices) if site.word.startswith("mutable") else indices


@tensor_method(*_KEEPING)
def _keeping(m: Machine, site: CallSite, tensor: Tensor) -> Value:
    if tensor.name and not site.arguments and tensor.role == "input":
        result = _measure(tensor.name, site.word)
    else:
        kind = tensor_dtypes.SHAPE if site.word == "dims" else None
        result = terms.opaque(tensor.deps | terms.deps_of(site.values), kind)
    return m.inputs.extent(result) if site.word in ("numel", "nnz") else result


@tensor_method(OTHERS)
def _other(m: Machine, site: CallSite, tensor: Tensor) -> Value:
    if tensor.readonly and all(map(is_scalar, site.values)):
        return _keeping(m, site, tensor)
    why = m.evidence(f"what `{site.word}` does to a tensor isn't known")
    return forgetting.forget(
        m, [tensor, *site.values], why, tensor.deps | terms.deps_of(site.values), terms.NO_DEPS
    )


@function("product")
def _product(m: Machine, site: CallSite) -> Modelled:
    if len(site.values) != 1 or not tensor_dtypes.is_shape(site.values[0]):
        return DECLINED
    return m.inputs.extent(terms.derived(site.values[0]))


@cache
def _measure(input_name: str, method: str) -> terms.Term:
    return terms.compound(".", terms.argument("tensor", input_name), method + "()")


def _place_of(context: str, tensor: Tensor | None = None) -> Value:
    """Where a context runs. Only in a CPU kernel are its tensors sure to be there too."""
    device = _DEVICES.get(context)
    if device is None or (tensor and device != "CPU"):
        return terms.opaque(tensor.deps if tensor else terms.NO_DEPS)
    return terms.Term("name", (device, "Place"))


@tensor_method("place")
def _place(m: Machine, site: CallSite, tensor: Tensor) -> Value:
    return _place_of(m.target.context, tensor)


@context_method("GetPlace")
def _get_place(m: Machine, site: CallSite, context: Value) -> Value:
    assert type(context) is Instance
    return _place_of(context.type.name)


@tensor_method("initialized", "IsInitialized")
def _initialized(m: Machine, site: CallSite, tensor: Tensor) -> Value:
    if tensor.kind == "MetaTensor":
        return tensor.present
    if tensor.role == "input":
        return m.inputs.extent(terms.opaque(tensor.deps))
    return terms.opaque(terms.without_names(tensor.deps))


@tensor_method("is_same_tensor")
def _is_same_tensor(m: Machine, site: CallSite, tensor: Tensor) -> Value:
    return False
