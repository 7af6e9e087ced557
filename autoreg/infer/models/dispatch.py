"""Paddle's dispatch on a dtype, and its conversions between dtypes."""

from collections.abc import Callable

from autoreg.cxx import syntax
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Argument, Instance, element
from autoreg.infer.evaluate import havoc, method_calls
from autoreg.infer.resolve import arithmetic
from autoreg.infer.runtime import tensor_dtypes
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import DECLINED, FunctionModel, Modelled, function
from autoreg.model import dtypes


@function("VisitDataType", "VisitDataTypeTiny", "VisitDataTypeSmall")
def _visit(m: Machine, site: CallSite) -> Modelled:
    """`VisitDataType(dtype, visitor)` calls `visitor.apply<X>()` for the dtype's type X."""
    if len(site.values) != 2:
        return DECLINED
    dtype = dispatched(m, site.values[0])
    if site.word.endswith("Tiny") and not terms.deps_of([dtype]):
        m.assume(arithmetic.is_one_of(dtype, frozenset(["int32", "int64"])))
    apply = CallSite(site.node, syntax.Part("apply"), [], site.needed, (element(dtype),))
    note = f"`{site.word}` calls the functor's `apply` for {describe(dtype)}"

    def visit(visitor: Value) -> Value:
        if type(visitor) is Instance:
            return method_calls.of_instance(m, apply, visitor, note)
        return havoc.unresolved(m, site.word, [Argument(visitor)], False, terms.deps_of([visitor]))

    return m.each(site.values[1], visit)


def dispatched(m: Machine, value: Value, handed_down: bool = False) -> Value:
    """The dtype that a dispatch selects by: a `DataType`, or a proto code.

    One that is `handed_down` in a variable was chosen by the caller, even in a shared helper.
    """
    if m.tracer:
        m.tracer.used(m, [value], "dispatched on")
    dtype = tensor_dtypes.as_dtype(m, _to_phi(m, value))
    if not tensor_dtypes.is_own_dtype(m, dtype):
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
        value, lambda each: each if each in m.inputs.dtype_attributes else logic.from_proto(each)
    )


@function("TransToProtoVarType")
def _to_proto(m: Machine, site: CallSite) -> Value:
    def code(dtype: Value) -> Value:
        if type(dtype) is not Term or dtype.op == "opaque":
            return dtype
        if dtype.op == "dtype":
            return logic.PROTO_CODES.get(dtype.args[0], terms.opaque())
        return dtype.args[0] if dtype.op == "from_proto" else terms.compound("proto", dtype)

    return logic.mapped(site.values[0], code)


def _dtype_function(change: Callable[[str], str]) -> FunctionModel:
    def apply(m: Machine, site: CallSite) -> Modelled:
        given = site.values[0]
        if not logic.is_dtype(given) and given not in m.inputs.dtype_attributes:
            return (
                DECLINED
                if not terms.is_op(given, "opaque")
                else terms.opaque(terms.deps_of([given]))
            )
        return logic.by_dtype(given, lambda name: terms.dtype(change(name)), moves_only=True)

    return apply


@function("TransToPhiDataType", "TransToPtenDataType")
def _from_proto(m: Machine, site: CallSite) -> Value:
    return _to_phi(m, site.values[0])


function("ToReal")(_dtype_function(dtypes.to_real))
function("ToComplex")(_dtype_function(dtypes.to_complex))
function("ToRealType", yields_to_source=True)(_dtype_function(dtypes.to_real))
function("ToComplexType", yields_to_source=True)(_dtype_function(dtypes.to_complex))
