"""The standard library's small functions: `<utility>`, `<cmath>`, `<string>` and `<cstdlib>`."""

from autoreg.infer.domain import logic, numbers, terms
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import (
    Argument,
    Cell,
    Closure,
    Functions,
    Instance,
    Tensor,
    Type,
    Vector,
    is_object,
    is_scalar,
)
from autoreg.infer.evaluate import assignments, conversions, exceptions
from autoreg.infer.runtime import places, vectors
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import (
    DECLINED,
    Modelled,
    constructor,
    function,
    method,
    standard,
)
from autoreg.infer.runtime.signals import PathEnds


@standard("swap")
def _swap(m: Machine, site: CallSite) -> Modelled:
    if len(site.arguments) != 2:
        return DECLINED
    exchange_places(m, *site.arguments)
    return None


def exchange_places(m: Machine, one: Argument, other: Argument) -> None:
    def between(first: Argument, second: Argument) -> None:
        cells = [
            each.value.cell
            if isinstance(each.value, (Tensor, Vector))
            else each.cell
            if not is_object(each.value)
            else None
            for each in (first, second)
        ]
        if cells[0] and cells[1]:
            held = m.read(cells[0]), m.read(cells[1])
            m.write(cells[0], held[1])
            m.write(cells[1], held[0])
        else:
            saved = Argument(
                conversions.copied(m, first._replace(cell=first.cell or Cell(first.value)))
            )
            assignments.store(m, first, second)
            assignments.store(m, second, saved)

    if is_object(one.value) and is_object(other.value):
        m.each(
            one.value, lambda a: m.each(other.value, lambda b: between(Argument(a), Argument(b)))
        )
    else:
        between(one, other)


@standard("exchange")
def _exchange(m: Machine, site: CallSite) -> Modelled:
    if len(site.arguments) != 2:
        return DECLINED
    target, source = site.arguments
    old = conversions.copied(m, target)
    assignments.store(m, target._replace(value=places.loaded(m, places.of(target))), source)
    return old


@function("UNLIKELY", "LIKELY", "type_index")
@standard("move", "forward", "as_const")
def _itself(m: Machine, site: CallSite) -> Modelled:
    return places.of(site.arguments[0]) if len(site.arguments) == 1 else DECLINED


@standard("addressof")
def _address_of(m: Machine, site: CallSite) -> Value:
    return places.address(site.arguments[0])


@standard(
    "abort", "exit", "terminate", "quick_exit", "__builtin_unreachable", needs_arguments=False
)
def _end(m: Machine, site: CallSite) -> Value:
    raise PathEnds


@standard("min", "max")
def _extreme(m: Machine, site: CallSite) -> Modelled:
    if len(site.values) != 2 or not all(map(is_scalar, site.values)):
        return _pure(m, site)
    one, other = site.values
    if None in map(numbers.number_in, terms.leaves(one) + terms.leaves(other)):
        return terms.derived(one, other)
    second_wins = logic.truth(
        logic.binary("<", *((other, one) if site.word == "min" else (one, other)))
    )
    return m.branch(second_wins, lambda: other, lambda: one)


@standard(
    *("abs", "fabs", "sqrt", "pow", "exp", "log", "log2", "floor", "ceil", "round", "clamp"),
    *("isnan", "isinf", "isfinite", "to_string", "strlen", "strcmp", "printf", "distance"),
)
def _pure(m: Machine, site: CallSite) -> Modelled:
    """These only read what they are given."""
    if any(type(each) in (Closure, Instance, Functions) for each in site.values):
        return DECLINED
    return terms.opaque(terms.deps_of(site.values))


@standard("getenv")
def _environment(m: Machine, site: CallSite) -> Modelled:
    return terms.opaque(terms.deps_of(site.values) | terms.SETTING)


@standard("stoi", "stol", "stoll", "stoul", "stof", "stod")
def _parse(m: Machine, site: CallSite) -> Modelled:
    if len(site.values) > 1:
        return DECLINED
    exceptions.may_throw(m, terms.deps_of(site.values))
    return terms.opaque(terms.deps_of(site.values))


@constructor(
    "string", "string_view", "Scalar", "IntArray", "DDim", "Place", "dim3", "DataType", "char"
)
def _value_class(m: Machine, kind: Type, arguments: list[Argument], braced: bool) -> Modelled:
    """These hold nothing but copies of what they are made from."""
    given = [each.value for each in arguments]
    if any(type(each) is Instance and each.type.declarations for each in given):
        return DECLINED
    if (
        len(given) == 1
        and is_scalar(given[0])
        and given[0] is not None
        and not (kind.name in ("DDim", "IntArray", "dim3") and terms.is_constant(given[0]))
    ):
        return given[0]
    if kind.name == "string" and not given:
        return ""
    if m.tracer:
        m.tracer.used(m, given, f"passed to `{kind.name}`")
    listed = [item for each in given if type(each) is Vector for item in vectors.all_items(m, each)]
    return terms.opaque(terms.deps_of(given + listed), kind)


@method(["string"], "size", "length", "empty")
def _length(m: Machine, site: CallSite, owner: Argument) -> Modelled:
    assert isinstance(owner.value, str)
    if "\\" in owner.value:
        return DECLINED
    return not owner.value if site.word == "empty" else len(owner.value)


@method(["string"], "append")
def _append(m: Machine, site: CallSite, owner: Argument) -> Modelled:
    if len(site.values) != 1:
        return DECLINED
    return assignments.store(m, owner, Argument(logic.binary("+", owner.value, site.values[0])))


@constructor("runtime_error", "logic_error", "invalid_argument", "out_of_range")
def _exception(m: Machine, kind: Type, arguments: list[Argument], braced: bool) -> Value:
    return terms.opaque(terms.deps_of(each.value for each in arguments), kind)
