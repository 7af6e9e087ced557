"""Free functions with a fixed meaning. A handler returns NotImplemented for a namesake."""

from functools import cache

from autoreg.cxx import syntax
from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Pack, Pointer, Tensor, new_tensor
from autoreg.infer.models import dispatch, standard, tensors
from autoreg.infer.resolve import names
from autoreg.infer.runtime import tensor_dtypes
from autoreg.infer.runtime.call_sites import Handler, Site
from autoreg.infer.runtime.machine import Machine

_EIGEN_VIEWS = frozenset(["EigenVector", "EigenMatrix", "EigenTensor", "EigenScalar"])


def call(m: Machine, site: Site, name: syntax.Name) -> Value:
    owner = name.parts[-2] if len(name.parts) > 1 else None
    if owner and owner.word in _EIGEN_VIEWS and owner.arguments and site.values:
        return _eigen_view(m, site.renamed(owner))
    if owner and owner.word == "CppTypeToDataType":
        return tensors.type_argument(m, site.renamed(owner))
    if site.word == "forward" and len(site.arguments) != 1:  # of a pack
        return Pack(tuple(site.arguments))
    if site.word == "Cast":
        _note_the_selector(m, site)
    always, without_source = _handlers()
    if (handler := always.get(site.word)) and (site.values or site.word in _NO_ARGUMENTS):
        return handler(m, site)
    if (handler := without_source.get(site.word)) and site.values and not _is_defined(m, name):
        return handler(m, site)
    return NotImplemented


@cache
def _handlers() -> tuple[dict[str, Handler], dict[str, Handler]]:
    """Those that always apply, and those that give way to a definition in the tree."""
    return (
        standard.HANDLERS | dispatch.HANDLERS,
        standard.WITHOUT_SOURCE | dispatch.WITHOUT_SOURCE | _WITHOUT_SOURCE,
    )


def _is_defined(m: Machine, name: syntax.Name) -> bool:
    path = tuple(part.word for part in name.parts)
    if path[0] == "std":
        return False
    return any(each.body >= 0 for each in names.find(m, path, name.rooted))


def _eigen_view(m: Machine, site: Site) -> Value:
    """`EigenVector<X>::Flatten(tensor)` is a typed read."""
    dtype, note = tensors.type_argument(m, site), f"read as {site.spelled_type}"
    tensor_dtypes.each_tensor(
        m, site.values[0], lambda each: tensor_dtypes.read_as(m, each, dtype, note)
    )
    return terms.opaque(terms.deps_of(site.values))


def _copy(m: Machine, site: Site) -> Value:
    """`Copy(ctx, source, place, blocking, &target)`, and fluid's orders of those arguments."""
    values = site.values
    at = 1 if site.word == "Copy" or len(values) > 4 else 0
    is_tensor = [any(_is_tensor(leaf) for leaf in terms.leaves(each)) for each in values]
    if len(values) < 3 or not any(is_tensor) or (site.word == "Copy" and len(values) != 5):
        return NotImplemented
    source = next(
        (each for each, yes in zip(values[:-1], is_tensor, strict=False) if yes), values[at]
    )
    tensor_dtypes.copy_into(m, values[-1], source, "copied from another tensor")
    return None


def _is_tensor(value: Value) -> bool:
    return type(value.target if isinstance(value, Pointer) else value) is Tensor


def _cast_tensor(m: Machine, site: Site) -> Value:
    """`Cast<X>(ctx, x, dtype)`: X is the input's type, and the argument decides."""
    if len(site.values) not in (3, 4) or not site.part.arguments:
        return NotImplemented
    result = site.values[3] if len(site.values) == 4 else new_tensor()
    _cast_into(m, result, site.values[2])
    return result


def _note_the_selector(m: Machine, site: Site) -> None:
    """Some input has the kernel's dtype, and `Cast<T>(ctx, x, ...)` says which."""
    if not m.inputs.has_selector and len(site.values) in (3, 4) and site.part.arguments:
        source = tensor_dtypes.dtype_of(m, site.values[1])
        is_from_t = tensors.type_argument(m, site) is terms.KERNEL
        if is_from_t and type(source) is Term and source.op == "input":
            m.inputs.learn(m.state, source, terms.KERNEL, m.evidence("cast from T"))


def _cast_into(m: Machine, target: Value, given: Value) -> None:
    dtype = tensor_dtypes.as_dtype(m, given)
    m.inputs.inspect(dtype)
    tensor_dtypes.set_dtype(m, target, dtype, "cast to this dtype")


def stands_in(m: Machine, callee: str, values: list[Value]) -> bool:
    """Run `CastKernel<X>(ctx, x, dtype, &out)`, if that is the call whose source wasn't found."""
    if callee != "CastKernel" or len(values) != 4:
        return False
    _cast_into(m, values[3], values[2])
    return True


_NO_ARGUMENTS = frozenset(["make_shared", "make_unique", "abort"])
_WITHOUT_SOURCE: dict[str, Handler] = {
    **dict.fromkeys(("Copy", "TensorCopy", "TensorCopySync"), _copy),
    "Cast": _cast_tensor,
}
