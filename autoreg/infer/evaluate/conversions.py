"""Converting a value to a type, and copying it."""

from dataclasses import replace

from autoreg.cxx import syntax
from autoreg.cxx.outline import Kind
from autoreg.infer.domain import logic, numbers, terms
from autoreg.infer.domain.terms import Predicate, Reach, Term, Value
from autoreg.infer.domain.values import (
    ARRAY,
    BRACES,
    PLAIN_TYPES,
    TENSOR_TYPES,
    UNKNOWN,
    Argument,
    Cell,
    Closure,
    Cursor,
    Functions,
    Instance,
    Items,
    Pack,
    Pointer,
    Tensor,
    Type,
    Vector,
    element,
    is_context,
    is_object,
    is_scalar,
    new_tensor,
    readonly,
)
from autoreg.infer.evaluate import lambdas, lifetimes, method_calls, objects
from autoreg.infer.resolve import basic_types, classes, names, type_algebra
from autoreg.infer.runtime import places, tensor_dtypes, vectors
from autoreg.infer.runtime.call_sites import implicit_site
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import CONSTRUCTORS, DECLINED, Modelled
from autoreg.model import dtypes

_WRAPPERS = frozenset(["optional", "variant", "any"])


def converted(m: Machine, kind: syntax.TypeName, argument: Argument, copies: bool = True) -> Value:
    """`argument` as a `kind`. Unless it `copies`, what already is of that type stays itself."""
    value, word = argument.value, kind.word
    if type(value) is Term and value.op != "?" and (kind.pointers or _stays(m, value, word)):
        return value
    if type(value) is Term and value.op == "?" and not is_scalar(value):
        return m.each(value, lambda each: converted(m, kind, argument._replace(value=each), copies))
    if kind.pointers:
        return readonly(made) if (made := _pointer(m, argument)) and kind.const else made
    if is_context(value):
        return value
    if word == "auto" or (type(value) is Tensor and word == value.kind):
        made = copied(m, argument) if copies else value
    else:
        made = to_type(m, names.type_of(m, kind), argument, copies)
    is_const_pointer = type(made) is Pointer and not made.optional
    return readonly(made) if kind.const and not is_const_pointer else made


def _stays(m: Machine, value: Term, word: str) -> bool:
    """Whether no conversion can tell more of a symbolic value. Resolving the type is slow."""
    if word in PLAIN_TYPES or word == "auto":
        return value.op != "enum" and (word == "auto" or is_scalar(value))
    if value.op == "opaque":
        return word != "DenseTensor" and word not in _WRAPPERS
    is_class = any(each.kind in (Kind.CLASS, Kind.ALIAS) for each in m.scope.unit.named(word))
    return not (is_class or word in _WRAPPERS or word in m.scope.names)


def to_type(m: Machine, kind: Type, argument: Argument, copies: bool = True) -> Value:
    value = argument.value
    if type(value) is Term and value.op == "?" and (not is_scalar(value) or kind.name in _WRAPPERS):
        return m.each(value, lambda each: to_type(m, kind, argument._replace(value=each), copies))
    copies = copies and not kind.reference
    if kind.name in (UNKNOWN, basic_types.CALLABLE.name) or kind.is_context:
        return copied(m, argument) if copies and not kind.pointers else value
    if type(value) is Pointer and value.owner == "reference_wrapper" != kind.name:
        return to_type(m, kind, places.as_argument(m, value.target), copies)
    if kind.pointers:
        return readonly(made) if (made := _pointer(m, argument)) and kind.const else made
    if type(value) is Vector and value.kind == BRACES:
        return objects.construct(m, kind, list(value.listed), braced=True)
    if _is_already(m, value, kind):
        return copied(m, argument, kind=kind) if copies else value
    if type(value) is Instance and (result := by_operator(m, argument, kind)) is not DECLINED:
        return to_type(m, kind, Argument(result), copies)
    if kind.dtype:
        return number(m, value, kind)
    if terms.is_op(value, "opaque") and kind.name not in _WRAPPERS:
        if kind.name == "DenseTensor" and (copies or is_scalar(value)):
            return new_tensor(tensor_dtypes.content_of(m, value), deps=terms.deps_of([value]))
        return terms.opaque(terms.deps_of([value])) if kind.name in PLAIN_TYPES else value
    if kind.name in CONSTRUCTORS or objects.is_class(kind):
        return objects.construct(m, kind, [argument])
    return copied(m, argument) if copies else value


def _is_already(m: Machine, value: Value, kind: Type) -> bool:
    if type(value) is Tensor:
        return kind.name in TENSOR_TYPES and (kind.name == "MetaTensor") == (
            value.kind == "MetaTensor"
        )
    if type(value) is Vector:
        return kind.name in vectors.SEQUENCES | vectors.MAPS | vectors.SETS
    if type(value) is Pointer:
        return kind.name == ("optional" if value.optional else value.owner)
    return type(value) is Instance and is_a(m, value, kind)


def is_a(m: Machine, instance: Instance, kind: Type) -> bool:
    if instance.type.name == kind.name:
        return (
            not kind.declarations
            or logic.same_type(instance.type, type_algebra.decayed(kind)) is not False
        )
    if not instance.type.declarations:
        return False
    found = m.by_cases(
        lambda: any(each.name == kind.name for each in classes.ancestors(m, instance.type)[0])
    )
    return found is not False


def _pointer(m: Machine, argument: Argument) -> Value:
    value = argument.value
    if type(value) is Vector and value.kind == BRACES:
        return value.listed[0].value if value.listed else None
    if type(value) is Vector:
        return Cursor(value, 0)
    if type(value) is Instance and (result := by_operator(m, argument, None)) is not DECLINED:
        return result
    if type(value) is Functions and len(value.declarations) > 1:
        return _one_of(m, value)
    return None if type(value) is int and not value else value


def _one_of(m: Machine, overloaded: Functions) -> Value:
    """The type of a function pointer isn't read, so it may point at any of the overloads."""
    heads = {each: m.program.head(each, m.build) for each in overloaded.declarations}
    plain = [each for each, head in heads.items() if each.body >= 0 and not head.templates]
    if len(plain) < 2:
        return overloaded
    return vectors.any_of(tuple(replace(overloaded, declarations=[each]) for each in plain))


def number(m: Machine, value: Value, kind: Type) -> Value:
    """A constant is converted. A symbolic number is taken to fit."""
    dtype = m.state.constant(kind.dtype)
    name = dtype.args[0] if type(dtype) is Term and dtype.op == "dtype" else None

    def convert(each: Value) -> Value:
        if (constant := numbers.number_in(each)) is not None:
            result = numbers.converted(constant, name) if name else None
            return terms.opaque(kind.deps, kind) if result is None else result
        if is_scalar(each) and each is not None and not logic.is_dtype(each):
            return each
        return (
            logic.truth(each)
            if name == "bool" and type(each) is not Term
            else terms.opaque(terms.deps_of([each]), kind)
        )

    return logic.mapped(value, convert)


def truth(m: Machine, argument: Argument) -> Predicate:
    if is_scalar(argument.value) or not any(
        type(each) is Instance for each in terms.leaves(argument.value)
    ):
        return logic.truth(argument.value)
    return logic.truth(to_type(m, element(terms.dtype("bool")), argument))


def by_operator(m: Machine, argument: Argument, kind: Type | None) -> Modelled:
    """What an object's conversion operator gives. DECLINED if it has none that plainly applies."""
    instance = argument.value
    assert type(instance) is Instance
    found = [
        word for word in method_calls.member_names(m, instance) if word.startswith("operator ")
    ]
    if kind is not None:
        spelled = [
            w
            for w in found
            if w.endswith(kind.name)
            or (kind.dtype and dtypes.from_cpp(w[9:]) in getattr(kind.dtype, "args", ()))
        ]
        found = spelled or ([] if objects.is_class(kind) or kind.name in _WRAPPERS else found)
    if len(found) != 1:
        return DECLINED
    site = implicit_site(m, found[0], [], argument)
    return places.loaded(m, method_calls.of_instance(m, site, instance))


def copied(m: Machine, argument: Argument, decays: bool = True, kind: Type | None = None) -> Value:
    """What a variable that is initialised from `argument` holds. `kind` may slice an object."""
    value = argument.value
    if type(value) is Term:
        if value.op != "?" or is_scalar(value):
            return value
        return m.each(value, lambda each: copied(m, argument._replace(value=each), decays, kind))
    if type(value) is Tensor:
        return value if value.kind == "MetaTensor" else tensor_dtypes.duplicate(m, value)
    if type(value) is Instance:
        return objects.copy_of(m, argument, kind)
    if type(value) is Vector:
        return (
            Cursor(value, 0)
            if decays and value.kind == ARRAY
            else _copy_of_vector(m, value, argument)
        )
    if type(value) is Pointer and value.optional and not _is_input(value.target):
        inner = copied(m, places.as_argument(m, value.target), decays=False)
        declared = value.target.declared if type(value.target) is Cell else None
        return replace(value, target=inner if is_object(inner) else Cell(inner, declared))
    if type(value) is Pointer and value.owner.endswith("_ptr") and argument.cell:
        lifetimes.share(m, value, argument.cell, value.owner == "unique_ptr" or _is_moved(argument))
    if type(value) is Cell:  # what a variant holds
        return Cell(copied(m, places.as_argument(m, value), False), value.declared)
    if type(value) is Pack:
        return Pack(tuple(copied(m, Argument(each)) for each in value.items))
    return lambdas.copied(m, value) if type(value) is Closure else value


def _is_input(value: Value) -> bool:
    """What can't change needn't be copied, and so keeps its name."""
    return (type(value) is Tensor and value.role == "input") or (
        type(value) is Vector and bool(value.deps)
    )


def _is_moved(argument: Argument) -> bool:
    return getattr(getattr(argument.node, "callee", None), "word", "") == "move"


def _copy_of_vector(m: Machine, source: Vector, argument: Argument) -> Vector:
    def copy(items: Value) -> Value:
        assert type(items) is Items
        return replace(
            items,
            values=tuple(copied(m, Argument(each, Cell(each)), False) for each in items.values),
        )

    made = Vector(
        (),
        source.element,
        deps=source.deps,
        kind="initializer_list" if source.kind == BRACES else source.kind,
    )
    if _is_moved(argument) and source.kind not in ("array", ARRAY):
        made.cell.initial = m.read(source.cell)
        m.write(source.cell, Items(()))
    else:
        made.cell.initial = logic.mapped(vectors.contents(m, source), copy)
    return made


def cast(m: Machine, kind: syntax.TypeName, argument: Argument) -> Value:
    """Casts keep what is known of a value, except that a number isn't a `DataType`."""
    value, word = argument.value, kind.word
    if word == "void" and not kind.pointers:
        return None
    if kind.reference:
        return places.of(argument)
    if word == "DataType" and not kind.pointers and is_scalar(value):
        if type(value) is Term and value.op == "attr" and value not in m.inputs.dtype_attributes:
            return terms.compound(".", value, "as DataType")
        return (
            terms.opaque() if any(isinstance(each, int) for each in terms.leaves(value)) else value
        )
    if type(value) is Term and value.op == "opaque":
        target = names.type_of(m, kind)
        if target.is_context:
            context = Instance(Type(target.name))
            return Pointer(context) if target.pointers else context
        if value in m.inputs.extents and target.dtype:
            return value
        return terms.opaque(value.deps, target, None if target.dtype else terms.reach_of(value))
    if type(value) is Pointer and type(value.target) is Tensor and word in TENSOR_TYPES:
        return Pointer(value.target.view(word), value.present)
    if kind.pointers and word in dtypes.CPP_NAMES and type(value) in (Pointer, Cursor, Vector):
        return terms.opaque(terms.deps_of([value]), None, Reach([value]))
    if kind.pointers:
        return _pointer(m, argument)
    target = names.type_of(m, kind)
    if logic.is_dtype(value) and target.dtype:
        return terms.opaque(terms.deps_of([value]))
    return to_type(m, target, argument)
