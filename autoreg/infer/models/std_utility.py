"""C++'s casts, and the functions of its standard library."""

from dataclasses import replace

from autoreg.cxx import syntax
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Pack, Pointer, Tensor, Vector, readonly
from autoreg.infer.evaluate import calls, expressions, objects
from autoreg.infer.resolve import names
from autoreg.infer.runtime import vectors
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import DECLINED, Modelled, function
from autoreg.infer.runtime.signals import PathEnds


@function("static_cast", "reinterpret_cast", "dynamic_cast", "const_cast")
def _static_cast(m: Machine, site: CallSite) -> Value:
    kind = (site.part.arguments or (None,))[0]
    if site.word == "const_cast":
        return readonly(site.values[0], isinstance(kind, syntax.TypeName) and kind.const)
    return (
        objects.cast(m, kind, site.values[0])
        if isinstance(kind, syntax.TypeName)
        else site.values[0]
    )


@function("swap")
def _swap(m: Machine, site: CallSite) -> Modelled:
    if len(site.arguments) != 2:
        return DECLINED
    (one, first, *_), (other, second, *_) = site.arguments
    if type(one) is Tensor and type(other) is Tensor:
        first, second = one.cell, other.cell
        one, other = m.read(first), m.read(second)
    for cell, value in ((first, other), (second, one)):
        if cell:
            m.write(cell, value)
    return None


@function("make_shared", "make_unique", needs_arguments=False)
def _make_pointer(m: Machine, site: CallSite) -> Value:
    kind = (site.part.arguments or (None,))[0]
    made = objects.construct(m, names.as_type(m, names.template_argument(m, kind)), site.arguments)
    return made if type(made) is Term else Pointer(made)


@function("make_optional")
def _make_optional(m: Machine, site: CallSite) -> Value:
    value = objects.optional(site.values[-1])
    return m.branch(
        logic.truth(site.values[0]) if len(site.values) > 1 else True, lambda: value, lambda: None
    )


@function("copy")
def _copy_range(m: Machine, site: CallSite) -> Modelled:
    """`std::copy(first, last, destination)` over vectors of tensors."""
    if type(site.values[-1]) is not Vector:
        return DECLINED
    site.values[-1].exact = False
    vectors.extend(m, site.values[-1], site.values[0])
    return None


@function("get", yields_to_source=True)
def _get(m: Machine, site: CallSite) -> Modelled:
    """`std::get<1>(tuple)`."""
    if not site.part.arguments or not any(
        type(leaf) is Vector for leaf in terms.leaves(site.values[0])
    ):
        return DECLINED
    index = names.template_argument(m, site.part.arguments[0])
    return logic.mapped(site.values[0], lambda each: vectors.item_of(each, index))


@function("abort", needs_arguments=False)
def _end(m: Machine, site: CallSite) -> Value:
    raise PathEnds


@function("UNLIKELY", "LIKELY", "back_inserter", "type_index")
@function("move", "ref", "cref", yields_to_source=True)
def _first(m: Machine, site: CallSite) -> Modelled:
    return site.values[0] if len(site.values) == 1 else DECLINED


@function("make_pair", "make_tuple")
def _make_tuple(m: Machine, site: CallSite) -> Value:
    return Vector(site.values, exact=True)


@function("call_once")
def _call_once(m: Machine, site: CallSite) -> Value:
    return calls.call_value(m, replace(site, arguments=[]), site.values[-1])


@function("addressof", yields_to_source=True)
def _address_of(m: Machine, site: CallSite) -> Value:
    return expressions.address(site.arguments[0])


@function("forward", yields_to_source=True, needs_arguments=False)
def _forward(m: Machine, site: CallSite) -> Value:
    return site.values[0] if len(site.values) == 1 else Pack(tuple(site.arguments))
