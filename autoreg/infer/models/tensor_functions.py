"""The free functions that copy, cast or view a tensor."""

from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Pointer, Tensor, new_tensor
from autoreg.infer.evaluate import modelled_calls
from autoreg.infer.models import tensor_methods
from autoreg.infer.runtime import tensor_dtypes
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import (
    DECLINED,
    Modelled,
    function,
    harmless,
    stand_in,
    static_methods,
)

_EIGEN_VIEWS = ("EigenVector", "EigenMatrix", "EigenTensor", "EigenScalar")
harmless(*(f"{each}::" for each in _EIGEN_VIEWS))


@static_methods("CppTypeToDataType")
def _data_type_of(m: Machine, site: CallSite) -> Value:
    return tensor_methods.type_argument(m, site)


@static_methods(*_EIGEN_VIEWS)
def _eigen_view(m: Machine, site: CallSite) -> Modelled:
    """`EigenVector<X>::Flatten(tensor)` is a typed read."""
    if not (site.part.arguments or site.explicit) or not site.values:
        return DECLINED
    dtype, note = tensor_methods.type_argument(m, site), f"read as {site.spelled_type}"
    if not terms.is_op(site.values[0], "opaque"):
        tensor_dtypes.each_tensor(
            m, site.values[0], lambda each: tensor_dtypes.read_as(m, each, dtype, note)
        )
    return terms.opaque(terms.deps_of(site.values))


@function("Copy", "TensorCopy", "TensorCopySync", yields_to_source=True)
def _copy(m: Machine, site: CallSite) -> Modelled:
    """`Copy(ctx, source, place, blocking, &target)`, and fluid's orders of those arguments."""
    values = site.values
    at = 1 if site.word == "Copy" or len(values) > 4 else 0
    is_tensor = [any(_is_tensor(leaf) for leaf in terms.leaves(each)) for each in values]
    if len(values) < 3 or not any(is_tensor) or (site.word == "Copy" and len(values) != 5):
        return DECLINED
    source = next(
        (each for each, yes in zip(values[:-1], is_tensor, strict=False) if yes), values[at]
    )
    tensor_dtypes.copy_into(m, values[-1], source, "copied from another tensor")
    return None


def _is_tensor(value: Value) -> bool:
    return type(value.target if isinstance(value, Pointer) else value) is Tensor


@function("Cast")
def _cast_tensor(m: Machine, site: CallSite) -> Modelled:
    """`Cast<X>(ctx, x, dtype)`: X is the input's type, and the argument decides."""
    _note_the_selector(m, site)
    if (
        len(site.values) not in (3, 4)
        or not site.part.arguments
        or modelled_calls.has_body(m, site)
    ):
        return DECLINED
    result = site.values[3] if len(site.values) == 4 else new_tensor()
    _cast_into(m, result, site.values[2])
    return result


def _note_the_selector(m: Machine, site: CallSite) -> None:
    """Some input has the kernel's dtype, and `Cast<T>(ctx, x, ...)` says which."""
    if not m.inputs.has_selector and len(site.values) in (3, 4) and site.part.arguments:
        source = tensor_dtypes.dtype_of(m, site.values[1])
        is_from_t = tensor_methods.type_argument(m, site) is terms.KERNEL
        if is_from_t and type(source) is Term and source.op == "input":
            m.inputs.learn(m.state, source, terms.KERNEL, m.evidence("cast from T"))


def _cast_into(m: Machine, target: Value, given: Value) -> None:
    dtype = tensor_dtypes.as_dtype(m, given)
    m.inputs.inspect(dtype)
    tensor_dtypes.set_dtype(m, target, dtype, "cast to this dtype")


@stand_in("CastKernel")
def _cast_kernel(m: Machine, values: list[Value]) -> Modelled:
    """`CastKernel<X>(ctx, x, dtype, &out)`."""
    if len(values) != 4:
        return DECLINED
    _cast_into(m, values[3], values[2])
    return None
