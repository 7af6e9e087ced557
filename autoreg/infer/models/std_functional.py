"""What calls a function for its caller: `<functional>`, `call_once` and threads."""

import re
from dataclasses import replace

from autoreg.cxx import syntax
from autoreg.cxx.spelling import UNKNOWN_TYPE
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import (
    Argument,
    Cell,
    Functions,
    Instance,
    Pointer,
    Type,
    is_context,
    is_object,
)
from autoreg.infer.evaluate import calls, conversions, objects, variables
from autoreg.infer.runtime import (
    places,
)
from autoreg.infer.runtime.call_sites import CallSite, implicit_site
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import DECLINED, Modelled, constructor, method, standard

_BOUND = Type("<bound>")


def invoke(m: Machine, site: CallSite, callee: Argument, arguments: list[Argument]) -> Value:
    """A pointer to a member takes its object first."""
    inner = CallSite(site.node, calls.CALL_OPERATOR, arguments, site.needed, receiver=callee)

    def call(each: Value) -> Value:
        if type(each) is Term and each.op == "member" and arguments:
            return objects.field(m, arguments[0], each.args[0])
        first = each.declarations[0] if type(each) is Functions else None
        if first and first.member and arguments and not m.program.head(first, m.build).static:
            return calls.call_member(m, replace(inner, arguments=arguments[1:]), each, arguments[0])
        return calls.call_value(m, inner, each)

    return places.joined(m, m.each(callee.value, call))


@standard("invoke")
def _invoke(m: Machine, site: CallSite) -> Value:
    return invoke(m, site, site.arguments[0], site.arguments[1:])


@standard("call_once")
def _call_once(m: Machine, site: CallSite) -> Modelled:
    """An earlier run of the kernel may have made the call, unless the flag is new."""
    if len(site.arguments) < 2:
        return DECLINED
    flag = site.arguments[0].cell
    is_new = (
        flag is not None
        and flag.via is None
        and flag.declared is not None
        and flag.declared[0].word == "once_flag"
        and flag not in m.state.store
    )
    is_due = is_new or m.conditions.describe(terms.opaque(), "whether it has been called", m.place)
    m.branch(
        is_due,
        lambda: invoke(m, site, site.arguments[1], site.arguments[2:]) and None,
        lambda: None,
    )
    if flag and flag.via is None:
        m.write(flag, terms.opaque())
    return None


@constructor("function")
def _function(m: Machine, kind: Type, arguments: list[Argument], braced: bool) -> Value:
    return conversions.copied(m, arguments[0]) if arguments else None


@constructor("thread", "jthread")
def _thread(m: Machine, kind: Type, arguments: list[Argument], braced: bool) -> Value:
    """To touch what a thread changes before it is joined would be a race, so it runs at once."""
    if arguments:
        invoke(
            m,
            implicit_site(m, kind.name, arguments),
            arguments[0],
            [_kept(m, each) for each in arguments[1:]],
        )
    return terms.opaque(kind=kind)


@standard("ref", "cref")
def _ref(m: Machine, site: CallSite) -> Modelled:
    return _wrapper(m, Type("reference_wrapper"), site.arguments, False)


@constructor("reference_wrapper")
def _wrapper(m: Machine, kind: Type, arguments: list[Argument], braced: bool) -> Modelled:
    if len(arguments) != 1:
        return DECLINED
    value = arguments[0].value
    if is_context(value) or (type(value) is Pointer and value.owner == kind.name):
        return value
    place = value if is_object(value) else arguments[0].cell
    return (
        DECLINED
        if place is None
        else logic.mapped(place, lambda each: Pointer(each, owner=kind.name))
    )


def _kept(m: Machine, given: Argument) -> Argument:
    """A copy of an argument, or what a `std::ref` refers to."""
    value = given.value
    if type(value) is Pointer and value.owner == "reference_wrapper":
        place = value.target
        return places.as_argument(m, place if type(place) is Cell else Cell(place))
    cell = variables.bind(m, _AUTO, given)
    return Argument(cell.initial, cell)


_AUTO = syntax.TypeName(UNKNOWN_TYPE.base, text="auto")


@standard("bind")
def _bind(m: Machine, site: CallSite) -> Value:
    kept = (_kept(m, each).cell for each in site.arguments)
    return Instance(_BOUND, {str(at): Cell(None, via=cell) for at, cell in enumerate(kept)})


@method([_BOUND.name], "operator()")
def _call_bound(m: Machine, site: CallSite, owner: Argument) -> Modelled:
    assert type(owner.value) is Instance
    callee, *given = (
        places.as_argument(m, each.via if type(each.via) is Cell else each)
        for each in owner.value.fields.values()
    )
    for at, (value, *_) in enumerate(given):
        if (
            type(value) is Term
            and value.op == "name"
            and (placeholder := re.fullmatch(r"_(\d)", value.args[-1]))
        ):
            if int(placeholder[1]) > len(site.arguments):
                return DECLINED
            given[at] = site.arguments[int(placeholder[1]) - 1]
    return invoke(m, site, callee, given)
