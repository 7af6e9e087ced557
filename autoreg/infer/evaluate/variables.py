"""Declaring variables, and binding parameters."""

import re
from functools import lru_cache, partial

from autoreg.cxx import syntax
from autoreg.cxx.mentions import ANYHOW
from autoreg.cxx.outline import Kind
from autoreg.cxx.spelling import UNKNOWN_TYPE
from autoreg.cxx.syntax import Expression, Parameter
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Reach, Value
from autoreg.infer.domain.values import (
    ARRAY,
    PLAIN_TYPES,
    TENSOR_TYPES,
    Argument,
    Cell,
    Closure,
    Functions,
    Items,
    Pack,
    Pointer,
    Tensor,
    Type,
    Vector,
    is_context,
    is_object,
    readonly,
)
from autoreg.infer.evaluate import conversions, lifetimes, objects, packs
from autoreg.infer.resolve import names
from autoreg.infer.runtime import places, vectors
from autoreg.infer.runtime.machine import Machine

_BOUNDS = re.compile(r"\[([^\]]*)\]")
_OF_A_SINGLETON = ("once_flag", "unique_ptr", "shared_ptr")
_LOOKUPS = frozenset(["at", "find", "count", "contains", "end", "size", "empty"])


def declare(m: Machine, variable: syntax.Variable) -> None:
    m.move_to(variable.place)
    kind, value = variable.type, variable.value
    listed = value.items if isinstance(value, syntax.Braces) else variable.arguments
    if (
        listed
        and len(listed) == 1
        and (kind.reference or (kind.word == "auto" and not kind.pointers))
    ):
        value, listed = listed[0], None
    if isinstance(value, syntax.Lambda) and variable.name in value.body.words:  # it calls itself
        cell = m.scope.names[variable.name] = _new(m, kind, None)
        cell.initial = m.evaluator.evaluate(m, value)
    elif value is not None and listed is None:
        argument = m.evaluator.argument(m, value)
        m.move_to(variable.place)
        cell = bind(m, kind, argument)
    else:
        arguments = None if listed is None else packs.arguments(m, listed)
        m.move_to(variable.place)
        made = initialized(m, kind, arguments, braced=value is not None)
        cell = _new(m, kind, readonly(made) if kind.const and type(made) is Tensor else made)
    if not kind.const and "static" in kind.text.split():
        _outlive_the_call(m, variable, cell)
    elif cell.via is None:
        lifetimes.own(m, cell)
    name(m, variable, cell)


def _outlive_the_call(m: Machine, variable: syntax.Variable, cell: Cell) -> None:
    """An earlier call may have changed a static variable, unless the function only reads it."""
    if variable.type.word in _OF_A_SINGLETON and m.frame.body and "call_once" in m.frame.body.words:
        return  # taken to be as when it was made
    uses = m.frame.body.uses(variable.name) if m.frame.body else (ANYHOW, ANYHOW)
    is_table = type(cell.initial) is Vector and uses.count(ANYHOW) == 1
    if not (
        is_table and _LOOKUPS.issuperset(each for each in uses if each != ANYHOW)
    ) and not isinstance(cell.initial, (Closure, Functions)):
        deps = terms.deps_of([cell.initial]) | terms.SETTING
        cell.via = places.unknown(m, terms.opaque(deps, None, Reach([cell.initial])))


def name(m: Machine, variable: syntax.Variable, cell: Cell) -> None:
    if variable.bindings:
        parts = objects.parts(m, Argument(m.read(cell), cell), len(variable.bindings))
        for word, part in zip(variable.bindings, parts, strict=True):
            m.scope.names[word] = part if type(part) is Cell else Cell(part)
        return
    m.scope.names[variable.name] = cell
    if type(tensor := cell.initial) is Tensor and tensor.role == "local":
        tensor.variable = tensor.variable or variable


def _new(m: Machine, kind: syntax.TypeName, value: Value) -> Cell:
    return Cell(value, (kind, m.scope), kind.const and not kind.pointers)


def initialized(
    m: Machine, kind: syntax.TypeName, arguments: list[Argument] | None, braced: bool = False
) -> Value:
    """The value of `Kind x(arguments)`, or without any, of `Kind x;`."""
    if kind.pointers and (bounds := _BOUNDS.findall(kind.text.rpartition(">")[2])):
        if arguments is None and kind.word in PLAIN_TYPES - {"DataType", "bool"}:
            return terms.opaque()
        return _array(m, names.type_of(m, kind), bounds, arguments)
    if arguments is None and (kind.pointers or kind.word in PLAIN_TYPES):
        return terms.opaque()
    if kind.word == "auto" and isinstance(kind.base, syntax.Name) and not kind.pointers:
        return conversions.copied(m, Argument(objects.braces(m, arguments or [])))
    given = arguments or []
    is_bare = all(is_context(each.value) for each in given)  # so building it costs little
    made = objects.construct(m, names.type_of(m, kind), given, braced, is_bare, arguments is None)
    return lifetimes.adopted(made)


def _array(m: Machine, kind: Type, bounds: list[str], arguments: list[Argument] | None) -> Value:
    inner = kind.pointer(-1)

    def item(given: Argument | None) -> Value:
        if bounds[1:]:
            listed = given.value.listed if given and type(given.value) is Vector else None
            return _array(m, inner, bounds[1:], list(listed) if listed else None)
        if given:
            return conversions.to_type(m, inner, given)
        return lifetimes.adopted(objects.construct(m, inner, [], is_default=arguments is None))

    made = Vector((), inner, kind=ARRAY)
    count = (
        m.evaluator.evaluate(m, syntax.Spelled(bounds[0]))
        if bounds[0].strip()
        else len(arguments or ())
    )
    rest = vectors.sized(logic.binary("-", count, len(arguments or ())), partial(item, None))
    made.cell.initial = vectors.joined(Items(tuple(map(item, arguments or ()))), rest)
    return made


def bind(m: Machine, kind: syntax.TypeName, argument: Argument) -> Cell:
    """The cell of a variable or a parameter that is initialised from one argument."""
    if kind.reference or is_reference(m, kind, argument):
        cell = referring(m, kind, argument)
    else:
        cell = _new(m, kind, conversions.converted(m, kind, argument))
    cell.initializer = argument
    return cell


def is_reference(m: Machine, kind: syntax.TypeName, given: Argument) -> bool:
    """The `Ref` of `using Ref = DenseTensor&;`, or a `decltype` that gives a reference."""
    word = kind.word
    if (
        kind.pointers
        or word in PLAIN_TYPES
        or word in TENSOR_TYPES
        or (given.cell is None and not is_object(given.value))
    ):
        return False
    bound = m.scope.names.get(word)
    if type(bound) is Type:
        return bound.reference > 0
    if isinstance(kind.base, syntax.Spelled) and kind.base.text.strip() == "auto":
        return given.cell is not None and not isinstance(given.node, (syntax.Name, syntax.Member))
    if word == "auto":
        may_be = not isinstance(kind.base, syntax.Name)
    else:
        aliases = (each for each in m.scope.unit.named(word) if each.kind is Kind.ALIAS)
        may_be = (
            bound is not None
            or "::" in kind.text
            or m.scope.owner is not None
            or any("&" in each.mentions.text for each in aliases)
        )
    return (
        may_be
        and not kind.text.startswith(("std::", "phi::"))
        and names.type_of(m, kind).reference > 0
    )


def referring(m: Machine, kind: syntax.TypeName, argument: Argument) -> Cell:
    value = argument.value
    if (
        type(value) is Pointer
        and value.owner == "reference_wrapper"
        and kind.word not in ("auto", value.owner)
    ):
        return referring(m, kind, places.as_argument(m, value.target))
    if kind.const or argument.cell is None:
        value = (
            conversions.converted(m, kind, argument, copies=False)
            if type(value) is not Vector or value.kind != ARRAY
            else value
        )
    cell = _new(m, kind, value)
    if value is argument.value and not is_object(value):
        if argument.cell:
            cell.via = argument.cell
        elif (
            terms.is_op(value, "opaque")
            and not kind.const
            and (not kind.rvalue or terms.reach_of(value))
        ):
            cell.via = places.unknown(m, value)
    return cell


def bind_parameters(
    m: Machine, parameters: tuple[Parameter, ...], given: list[Argument]
) -> dict[str, Value]:
    cells: dict[str, Value] = {}
    for at, parameter in enumerate(parameters):
        kind = parameter.type
        if parameter.pack:
            like = _LIKE_A_PACK[bool(kind and kind.reference), bool(kind and kind.const)]
            cells[parameter.name] = Pack(
                tuple(_packed(each, bind(m, like, each)) for each in given[at:])
            )
        elif kind and parameter.name:
            cells[parameter.name] = bind(
                m, kind, given[at] if at < len(given) else default(m, parameter)
            )
    return cells


def _packed(argument: Argument, cell: Cell) -> Argument:
    return Argument(cell.initial, cell)


def default(m: Machine, parameter: Parameter) -> Argument:
    node = parameter.default
    return (
        m.evaluator.argument(m, node) if isinstance(node, Expression) else Argument(terms.opaque())
    )


_LIKE_A_PACK = {
    (reference, const): syntax.TypeName(
        UNKNOWN_TYPE.base, 0, reference, const, text="auto", rvalue=reference and not const
    )
    for reference in (False, True)
    for const in (False, True)
}


def typed_as_const(cell: Cell) -> Cell:
    """A field in a const method, or a lambda's copy, as overloads see it."""
    kind, scope = cell.declared or (None, None)
    if (
        kind is None
        or scope is None
        or kind.const
        or kind.pointers
        or kind.reference
        or "mutable" in kind.text
    ):
        return cell
    view = Cell(None, (_with_const(kind), scope), via=cell, serial=cell.serial)
    view.initializer = cell.initializer
    return view


@lru_cache(maxsize=4096)
def _with_const(kind: syntax.TypeName) -> syntax.TypeName:
    return syntax.TypeName(kind.base, const=True, text=f"const {kind.text}")
