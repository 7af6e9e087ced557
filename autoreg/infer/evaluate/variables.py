"""Declaring variables, and converting a value to a declared type."""

from autoreg.cxx import syntax
from autoreg.cxx.outline import Kind
from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import (
    Argument,
    Cell,
    Instance,
    Pointer,
    Tensor,
    Type,
    Vector,
    new_tensor,
    readonly,
)
from autoreg.infer.evaluate import expressions, objects
from autoreg.infer.resolve import names
from autoreg.infer.runtime import tensor_dtypes, vectors
from autoreg.infer.runtime.machine import Machine

_SCALARS = frozenset(
    [
        "auto",
        "bool",
        "int",
        "int64_t",
        "int32_t",
        "size_t",
        "float",
        "double",
        "unsigned",
        "char",
        "void",
        "DDim",
        "DataType",
        "string",
        "dim3",
        "Scalar",
        "IntArray",
    ]
)


def declare(m: Machine, variable: syntax.Variable) -> None:
    m.move_to(variable.place)
    kind = variable.type
    if variable.value is not None and not isinstance(variable.value, syntax.Braces):
        argument = expressions.argument(m, variable.value)
        if not kind.const and "static" in kind.text.split() and terms.is_constant(argument.value):
            argument = Argument(terms.opaque())  # an earlier call may have changed it
        m.move_to(variable.place)
        _name(m, variable, bind(m, kind, argument, settable=not kind.const))
        return
    given = (
        variable.value.items if isinstance(variable.value, syntax.Braces) else variable.arguments
    )
    arguments = expressions.arguments(m, given or ())
    m.move_to(variable.place)
    value = initialized(m, kind, arguments, braced=variable.value is not None)
    _name(m, variable, Cell(value, (kind, m.scope), not kind.const))


def _name(m: Machine, variable: syntax.Variable, cell: Cell) -> None:
    m.scope.names[variable.name] = cell
    if type(tensor := cell.initial) is Tensor and tensor.role == "local":
        tensor.variable = tensor.variable or variable


def initialized(
    m: Machine, kind: syntax.TypeName, arguments: list[Argument], braced: bool = False
) -> Value:
    """The value of `Kind x(arguments)`."""
    if not kind.pointers and not kind.reference and kind.word not in _SCALARS:
        return objects.construct(m, names.type_of(m, kind), arguments, braced)
    if kind.pointers and "[" in kind.text:
        return _array(m, kind, arguments)
    if len(arguments) == 1 and kind.word != "DDim":
        return converted(m, kind, arguments[0].value)
    return terms.opaque(terms.deps_of(each.value for each in arguments))


def _array(m: Machine, kind: syntax.TypeName, arguments: list[Argument]) -> Value:
    if kind.word in _SCALARS:
        return terms.opaque(terms.deps_of(each.value for each in arguments))
    element = names.type_of(m, kind).pointer(-1)
    return objects.construct(m, Type("array", (element,)), arguments, braced=True)


def _names_a_reference(m: Machine, word: str) -> bool:
    """`std::reference_wrapper`, or the `Ref` of `using Ref = DenseTensor&;`."""
    aliases = (each for each in m.scope.unit.named(word) if each.kind is Kind.ALIAS)
    return word == "reference_wrapper" or any("&" in each.mentions.text for each in aliases)


def declare_as(m: Machine, variable: syntax.Variable, value: Value) -> None:
    m.scope.names[variable.name] = bind(m, variable.type, Argument(value))


def bind(m: Machine, kind: syntax.TypeName, argument: Argument, settable: bool = False) -> Cell:
    """The cell of a variable or a parameter. A reference to a variable is that variable's."""
    value, cell = argument[:2]
    if kind.reference and not kind.const and cell is not None:
        return cell
    declared = cell.declared if cell and kind.word == "auto" else (kind, m.scope)
    made = Cell(converted(m, kind, value), declared, settable)
    made.initializer = argument
    return made


def converted(m: Machine, kind: syntax.TypeName, value: Value) -> Value:
    """`value` as a `kind`: a copy of a tensor, a const view of one, or an object made from it."""
    if type(value) is Term and value.op == "?":
        if any(isinstance(leaf, (Tensor, Pointer)) for leaf in terms.leaves(value)):
            return m.each(value, lambda each: converted(m, kind, each))
        return value
    word = kind.word
    if type(value) is Term and word != "DenseTensor":
        return value
    if isinstance(value, (Tensor, Pointer)) and not kind.pointers:
        if word == "bool":
            return value.present
        if word == "optional" and type(value) is Tensor:
            return Pointer(readonly(value), value.present, optional=True)
        if word == "MetaTensor":
            value = objects.meta_view(value)
        elif type(value) is Tensor and not kind.reference and value.kind != "MetaTensor":
            value = value if _names_a_reference(m, word) else tensor_dtypes.duplicate(m, value)
    elif type(value) is Vector and value.element is None:  # from braces
        if word in ("auto", "pair", "tuple"):
            return value
        items = [Argument(item) for item in value.items]
        return objects.construct(m, names.type_of(m, kind), items, braced=True)
    elif type(value) is Vector and not kind.reference and not kind.pointers:
        return vectors.copy(m, value)
    elif type(value) is Instance and value.type.name == "DenseTensorMeta":
        return value if kind.reference else objects.tensor_meta(m.read(value.fields["dtype"]))
    elif terms.is_op(value, "opaque") and word == "DenseTensor" and not kind.pointers:
        return new_tensor(tensor_dtypes.content_of(m, value), deps=terms.deps_of([value]))
    elif type(value) is Instance and value.fields and not kind.reference and not kind.pointers:
        return objects.duplicate(m, value)
    elif word == "bool" and isinstance(value, int):
        return bool(value)
    is_const_pointer = type(value) is Pointer and not kind.pointers and not value.optional
    return readonly(value) if kind.const and not is_const_pointer else value
