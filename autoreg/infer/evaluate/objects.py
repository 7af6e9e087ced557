"""Making objects, and getting at their fields."""

from dataclasses import replace

from autoreg.cxx import syntax
from autoreg.cxx.outline import Kind
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import (
    TENSOR_TYPES,
    Argument,
    Cell,
    Closure,
    Functions,
    Instance,
    Pointer,
    Tensor,
    Type,
    Vector,
    new_tensor,
    readonly,
)
from autoreg.infer.evaluate import constructors, expressions, havoc
from autoreg.infer.resolve import names
from autoreg.infer.runtime import reachability, tensor_dtypes, vectors
from autoreg.infer.runtime.focus import THOROUGH
from autoreg.infer.runtime.machine import Machine
from autoreg.model import dtypes

_META = Type("DenseTensorMeta")
_SMART_POINTERS = ("shared_ptr", "unique_ptr")


def construct(m: Machine, kind: Type, arguments: list[Argument], braced: bool = False) -> Value:
    given = [each.value for each in arguments]
    first = given[0] if given else None
    if kind.pointers or kind.name in ("DataType", "function", *_SMART_POINTERS):
        return first if given or kind.name != "DataType" else terms.opaque()
    if kind.name == "thread":
        return havoc.unresolved(m, kind.name, arguments, vendor=False)
    if isinstance(first, (Functions, Closure)) and len(given) == 1 and not kind.declarations:
        return first
    if kind.name in TENSOR_TYPES:
        return _tensor(m, kind.name, given)
    if kind.name in vectors.SEQUENCES:
        return vectors.construct(m, kind, given, braced)
    if kind.name in vectors.MAPS and kind.arguments and len(kind.arguments) > 1:
        return vectors.construct_map(m, names.as_type(m, kind.arguments[1]), given)
    if kind.name == "optional":
        return optional(first)
    if kind == _META:
        return tensor_meta(meta_dtype(m, first) if given else terms.UNDEFINED)
    if kind.dtype is not None:
        keeps = isinstance(first, int) or (type(first) is Term and first.op != "opaque")
        return first if keeps else terms.opaque(terms.deps_of(given), kind)
    if type(first) is Instance and len(given) == 1 and first.type.name == kind.name:
        return first
    if kind.declarations and kind.declarations[0].kind is Kind.ENUM:
        return terms.opaque(terms.deps_of(given))
    if m.tracer:
        m.tracer.used(m, given, f"passed to `{kind.name}`")
    if not kind.declarations and not kind.is_context and not reachability.tensors(m, given):
        return terms.opaque(terms.deps_of((*given, kind)), kind)
    instance = Instance(kind, pending=(arguments, m.place), deps=terms.deps_of(given))
    pointed_at = reachability.tensors(m, [each for each in given if type(each) is Pointer])
    changeable = [each for each in pointed_at if not each.readonly] if kind.declarations else []
    if any(map(m.tracks, reachability.tensors(m, given))) or (changeable and m.focus.thorough):
        constructors.finish(m, instance)
    elif changeable:
        why = m.evidence(f"passed to `{kind.name}`")
        tensor_dtypes.lose(m, changeable, why, frozenset([THOROUGH]))
    return instance


def duplicate(m: Machine, instance: Instance) -> Instance:
    """A copy, whose fields can be assigned to without changing the original's."""
    fields = {name: Cell(m.read(cell), cell.declared) for name, cell in instance.fields.items()}
    kept, skipped = [*instance.kept], [*instance.skipped]
    return Instance(instance.type, fields, instance.pending, instance.deps, kept, skipped)


def optional(value: Value) -> Value:
    def wrap(each: Value) -> Value:
        if isinstance(each, (Tensor, Vector)):
            return Pointer(readonly(each), getattr(each, "present", True), optional=True)
        return each

    return logic.mapped(value, wrap)


def _tensor(m: Machine, kind: str, given: list[Value]) -> Value:
    """From another tensor, from an allocator and a meta, or from indices and values."""
    if kind == "MetaTensor":
        return meta_view(given[0] if given else None)
    if len(given) == 1 and type(given[0]) is Tensor:
        return tensor_dtypes.duplicate(m, given[0])
    tensor = new_tensor(kind=kind)
    if kind.startswith("Sparse") and len(given) > 2:
        set_members(m, tensor, given)
    elif kind == "DenseTensor" and len(given) == 2:
        tensor.cell.initial = tensor_dtypes.held(m, meta_dtype(m, given[1]), "made with this meta")
    elif kind == "DenseTensor" and len(given) == 1:
        made = logic.is_dtype(given[0])
        tensor.cell.initial = (
            tensor_dtypes.held(m, given[0], "made with this dtype")
            if made
            else tensor_dtypes.content_of(m, given[0])
        )
    return tensor


def set_members(m: Machine, tensor: Tensor, given: list[Value]) -> None:
    """A sparse tensor takes its indices (one tensor, or rows and columns) and then its values."""
    parts = ["indices"] if tensor.kind == "SparseCooTensor" else ["crows", "cols"]
    for name, source in zip(parts, given, strict=False):
        tensor_dtypes.copy_into(m, part_of(tensor, name), source, "set as the indices")
    if len(given) > len(parts):
        m.write(tensor.cell, tensor_dtypes.copied(m, given[len(parts)], "given these values"))


def part_of(tensor: Tensor, name: str) -> Tensor:
    if name not in tensor.parts:
        tensor.parts[name] = new_tensor(deps=tensor.deps)
    return tensor.parts[name].view(readonly=tensor.readonly)


def meta_view(value: Value) -> Value:
    """`MetaTensor(tensor)` shares the tensor's dtype."""

    def view(each: Value) -> Value:
        target = each.target if type(each) is Pointer else each
        if type(target) is not Tensor:
            return Tensor(new_tensor().cell, "MetaTensor", present=False) if each is None else each
        made = target.header.view("MetaTensor")
        made.present = each.present if type(each) is Pointer else target.present
        return made

    return logic.mapped(value, view)


def tensor_meta(dtype: Value) -> Instance:
    return Instance(_META, {"dtype": Cell(dtype)})


def meta_dtype(m: Machine, value: Value) -> Value:
    """The dtype in a `DenseTensorMeta`, or in the braces or first argument that make one."""

    def read(each: Value) -> Value:
        if type(each) is Instance and each.type == _META:
            return m.read(each.fields["dtype"])
        return each.items[0] if type(each) is Vector and each.items else each

    return tensor_dtypes.as_dtype(m, logic.mapped(value, read))


def cast(m: Machine, kind: syntax.TypeName, value: Value) -> Value:
    """Casts keep what is known of a value, except that a number isn't a `DataType`."""
    if kind.word == "DataType":
        is_attribute = type(value) is Term and value.op == "attr"
        if is_attribute and value not in m.inputs.dtype_attributes:
            return terms.compound(".", value, "as DataType")
        return terms.opaque() if isinstance(value, int) else value
    if logic.is_dtype(value):
        return terms.opaque(terms.deps_of([value]))
    if type(value) is Term and value.op == "opaque":
        target = names.type_of(m, kind)
        if target.is_context:
            context = Instance(Type(target.name))
            return Pointer(context) if target.pointers else context
        return terms.opaque(value.deps, target)
    if type(value) is Pointer and type(value.target) is Tensor and kind.word in TENSOR_TYPES:
        return Pointer(value.target.view(kind.word), value.present)
    if type(value) is Pointer and type(instance := value.target) is Instance:
        base = names.type_of(m, kind)
        if base.declarations and instance.type.declarations and base.name != instance.type.name:
            constructors.finish(m, instance)
            return Pointer(replace(instance, type=base.pointer(-base.pointers)), value.present)
    if type(value) is Pointer and kind.word in dtypes.CPP_NAMES and kind.pointers:
        return terms.opaque(value.deps)
    return value


def field(m: Machine, owner: Value, word: str) -> Value:
    """A Cell, where the field is known."""
    if type(owner) is Pointer:
        target = owner.target
        return field(m, m.read(target) if type(target) is Cell else target, word)
    if terms.is_op(owner, "?"):
        return m.each(owner, lambda each: expressions.loaded(m, field(m, each, word)))
    if type(owner) is Instance:
        constructors.finish(m, owner)
        if word in owner.fields:
            return owner.fields[word]
    elif type(owner) is Tensor:
        tensor_dtypes.lose(m, [owner], m.evidence(f"its field `{word}` is used directly"))
    elif type(owner) is Vector and owner.keyed:  # an iterator
        return vectors.item_of(owner) if word == "second" else terms.opaque()
    elif type(owner) is Vector and owner.exact and word in ("first", "second"):
        return vectors.item_of(owner, int(word == "second"))
    elif type(owner) is Term and owner.op == "attr":
        return terms.compound(".", owner, word)
    return terms.opaque(terms.deps_of([owner]))


def vector_of(tensor: Tensor) -> Vector:
    return Vector([tensor], Type(tensor.kind))
