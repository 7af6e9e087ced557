"""Free functions with a fixed meaning. A handler returns NotImplemented for a namesake."""

from collections.abc import Callable
from dataclasses import replace

from autoreg.cxx import syntax
from autoreg.infer import (
    builtins,
    calls,
    contents,
    expressions,
    logic,
    names,
    objects,
    terms,
    vectors,
)
from autoreg.infer.machine import Machine, PathEnds
from autoreg.infer.primitives import tensors
from autoreg.infer.sites import Site
from autoreg.infer.terms import Term, Value
from autoreg.infer.values import (
    Argument,
    Instance,
    Pack,
    Pointer,
    Tensor,
    Vector,
    element,
    new_tensor,
    readonly,
)
from autoreg.model import dtypes

Handler = Callable[[Machine, Site], Value]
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
    if (handler := _HANDLERS.get(site.word)) and (site.values or site.word in _NO_ARGUMENTS):
        return handler(m, site)
    if (handler := _WITHOUT_SOURCE.get(site.word)) and site.values and not _is_defined(m, name):
        return handler(m, site)
    return NotImplemented


def _is_defined(m: Machine, name: syntax.Name) -> bool:
    path = tuple(part.word for part in name.parts)
    if path[0] == "std":
        return False
    return any(each.body >= 0 for each in names.find(m, path, name.rooted))


def _eigen_view(m: Machine, site: Site) -> Value:
    """`EigenVector<X>::Flatten(tensor)` is a typed read."""
    dtype, note = tensors.type_argument(m, site), f"read as {site.spelled_type}"
    contents.each_tensor(m, site.values[0], lambda each: contents.read_as(m, each, dtype, note))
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
    contents.copy_into(m, values[-1], source, "copied from another tensor")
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
        source = contents.dtype_of(m, site.values[1])
        is_from_t = tensors.type_argument(m, site) is terms.KERNEL
        if is_from_t and type(source) is Term and source.op == "input":
            m.inputs.learn(m.state, source, terms.KERNEL, m.evidence("cast from T"))


def _cast_into(m: Machine, target: Value, given: Value) -> None:
    dtype = contents.as_dtype(m, given)
    m.inputs.inspect(dtype)
    contents.set_dtype(m, target, dtype, "cast to this dtype")


def stands_in(m: Machine, callee: str, values: list[Value]) -> bool:
    """Run `CastKernel<X>(ctx, x, dtype, &out)`, if that is the call whose source wasn't found."""
    if callee != "CastKernel" or len(values) != 4:
        return False
    _cast_into(m, values[3], values[2])
    return True


def _visit(m: Machine, site: Site) -> Value:
    """`VisitDataType(dtype, visitor)` calls `visitor.apply<X>()` for the dtype's type X."""
    if len(site.values) != 2:
        return NotImplemented
    dtype = dispatched(m, site.values[0])
    if site.word.endswith("Tiny") and not terms.deps_of([dtype]):
        m.assume(builtins.is_one_of(dtype, frozenset(["int32", "int64"])))
    apply = Site(site.node, syntax.Part("apply"), [], site.needed, (element(dtype),))
    note = f"`{site.word}` calls the functor's `apply` for {describe(dtype)}"

    def visit(visitor: Value) -> Value:
        if type(visitor) is Instance:
            return calls.call_method(m, apply, visitor, note)
        return calls.unresolved(m, site.word, [Argument(visitor)], False, terms.deps_of([visitor]))

    return m.each(site.values[1], visit)


def dispatched(m: Machine, value: Value, handed_down: bool = False) -> Value:
    """The dtype that a dispatch selects by: a `DataType`, or a proto code.

    One that is `handed_down` in a variable was chosen by the caller, even in a shared helper.
    """
    if m.tracer:
        m.tracer.used(m, [value], "dispatched on")
    dtype = contents.as_dtype(m, _to_phi(m, value))
    if not contents.is_own_dtype(m, dtype):
        m.inputs.inspect(dtype, None if handed_down else m.place.file)
    return dtype


def describe(dtype: Value) -> str:
    inner = dtype.args[0] if type(dtype) is Term and dtype.op == "from_proto" else dtype
    if type(inner) is Term and inner.op in ("attr", "input"):
        return (
            f"attribute `{inner.args[0]}`"
            if inner.op == "attr"
            else f"the dtype of `{inner.args[0]}`"
        )
    return "the dtype that it is given"


def _to_phi(m: Machine, value: Value) -> Value:
    return logic.mapped(
        value, lambda each: each if each in m.dtype_attributes else logic.from_proto(each)
    )


def _to_proto(m: Machine, site: Site) -> Value:
    def code(dtype: Value) -> Value:
        if type(dtype) is not Term or dtype.op == "opaque":
            return dtype
        if dtype.op == "dtype":
            return logic.PROTO_CODES.get(dtype.args[0], terms.opaque())
        return dtype.args[0] if dtype.op == "from_proto" else terms.compound("proto", dtype)

    return logic.mapped(site.values[0], code)


def _dtype_function(change: Callable[[str], str]) -> Handler:
    def apply(m: Machine, site: Site) -> Value:
        given = site.values[0]
        if not logic.is_dtype(given) and given not in m.dtype_attributes:
            return (
                NotImplemented
                if not terms.is_op(given, "opaque")
                else terms.opaque(terms.deps_of([given]))
            )
        return logic.by_dtype(given, lambda name: terms.dtype(change(name)), moves_only=True)

    return apply


def _static_cast(m: Machine, site: Site) -> Value:
    kind = (site.part.arguments or (None,))[0]
    if site.word == "const_cast":
        return readonly(site.values[0], isinstance(kind, syntax.TypeName) and kind.const)
    return (
        objects.cast(m, kind, site.values[0])
        if isinstance(kind, syntax.TypeName)
        else site.values[0]
    )


def _swap(m: Machine, site: Site) -> Value:
    if len(site.arguments) != 2:
        return NotImplemented
    (one, first), (other, second) = site.arguments
    if type(one) is Tensor and type(other) is Tensor:
        first, second = one.cell, other.cell
        one, other = m.read(first), m.read(second)
    for cell, value in ((first, other), (second, one)):
        if cell:
            m.write(cell, value)
    return None


def _make_pointer(m: Machine, site: Site) -> Value:
    kind = (site.part.arguments or (None,))[0]
    made = objects.construct(m, names.as_type(m, names.template_argument(m, kind)), site.arguments)
    return made if type(made) is Term else Pointer(made)


def _make_optional(m: Machine, site: Site) -> Value:
    value = objects.optional(site.values[-1])
    return m.branch(
        logic.truth(site.values[0]) if len(site.values) > 1 else True, lambda: value, lambda: None
    )


def _copy_range(m: Machine, site: Site) -> Value:
    """`std::copy(first, last, destination)` over vectors of tensors."""
    if type(site.values[-1]) is not Vector:
        return NotImplemented
    site.values[-1].exact = False
    vectors.extend(m, site.values[-1], site.values[0])
    return None


def _get(m: Machine, site: Site) -> Value:
    """`std::get<1>(tuple)`."""
    if not site.part.arguments or not any(
        type(leaf) is Vector for leaf in terms.leaves(site.values[0])
    ):
        return NotImplemented
    index = names.template_argument(m, site.part.arguments[0])
    return logic.mapped(site.values[0], lambda each: vectors.item_of(each, index))


def _end(m: Machine, site: Site) -> Value:
    raise PathEnds


def _first(m: Machine, site: Site) -> Value:
    return site.values[0] if len(site.values) == 1 else NotImplemented


_NO_ARGUMENTS = frozenset(["make_shared", "make_unique", "abort"])
_HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(
        ("static_cast", "reinterpret_cast", "dynamic_cast", "const_cast"), _static_cast
    ),
    **dict.fromkeys(("UNLIKELY", "LIKELY", "back_inserter", "type_index"), _first),
    **dict.fromkeys(("make_shared", "make_unique"), _make_pointer),
    **dict.fromkeys(("make_pair", "make_tuple"), lambda _, site: Vector(site.values, exact=True)),
    **dict.fromkeys(("VisitDataType", "VisitDataTypeTiny", "VisitDataTypeSmall"), _visit),
    **dict.fromkeys(
        ("TransToPhiDataType", "TransToPtenDataType"), lambda m, site: _to_phi(m, site.values[0])
    ),
    "TransToProtoVarType": _to_proto,
    "ToReal": _dtype_function(dtypes.to_real),
    "ToComplex": _dtype_function(dtypes.to_complex),
    "make_optional": _make_optional,
    "swap": _swap,
    "call_once": lambda m, site: calls.call_value(m, replace(site, arguments=[]), site.values[-1]),
    "copy": _copy_range,
    "abort": _end,
}
_WITHOUT_SOURCE: dict[str, Handler] = {
    **dict.fromkeys(("move", "forward", "ref", "cref"), _first),
    "addressof": lambda _, site: expressions.address(site.arguments[0]),
    "get": _get,
    **dict.fromkeys(("Copy", "TensorCopy", "TensorCopySync"), _copy),
    "ToRealType": _dtype_function(dtypes.to_real),
    "ToComplexType": _dtype_function(dtypes.to_complex),
    "Cast": _cast_tensor,
}
