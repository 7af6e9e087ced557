"""C++'s casts, and the functions of its standard library."""

from dataclasses import replace

from autoreg.cxx import syntax
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Pointer, Tensor, Vector, readonly
from autoreg.infer.evaluate import calls, expressions, objects
from autoreg.infer.resolve import names
from autoreg.infer.runtime import vectors
from autoreg.infer.runtime.call_sites import Handler, Site
from autoreg.infer.runtime.machine import Machine, PathEnds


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


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(
        ("static_cast", "reinterpret_cast", "dynamic_cast", "const_cast"), _static_cast
    ),
    **dict.fromkeys(("UNLIKELY", "LIKELY", "back_inserter", "type_index"), _first),
    **dict.fromkeys(("make_shared", "make_unique"), _make_pointer),
    **dict.fromkeys(("make_pair", "make_tuple"), lambda _, site: Vector(site.values, exact=True)),
    "make_optional": _make_optional,
    "swap": _swap,
    "call_once": lambda m, site: calls.call_value(m, replace(site, arguments=[]), site.values[-1]),
    "copy": _copy_range,
    "abort": _end,
}
WITHOUT_SOURCE: dict[str, Handler] = {
    **dict.fromkeys(("move", "forward", "ref", "cref"), _first),
    "addressof": lambda _, site: expressions.address(site.arguments[0]),
    "get": _get,
}
