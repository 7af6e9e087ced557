"""Making objects, and getting at their fields."""

from dataclasses import replace
from functools import partial

from autoreg.cxx import syntax
from autoreg.cxx.outline import Kind
from autoreg.infer import (
    calls,
    classes,
    contents,
    expressions,
    functions,
    logic,
    names,
    reach,
    terms,
    variables,
    vectors,
)
from autoreg.infer.machine import Machine
from autoreg.infer.scopes import Scope
from autoreg.infer.terms import Term, Value
from autoreg.infer.values import (
    TENSOR_TYPES,
    UNKNOWN,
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
from autoreg.model import dtypes

_META = Type("DenseTensorMeta")
_SMART_POINTERS = ("shared_ptr", "unique_ptr")


def construct(m: Machine, kind: Type, arguments: list[Argument], braced: bool = False) -> Value:
    given = [each.value for each in arguments]
    first = given[0] if given else None
    if kind.pointers or kind.name in ("DataType", "function", *_SMART_POINTERS):
        return first if given or kind.name != "DataType" else terms.opaque()
    if isinstance(first, Functions | Closure) and len(given) == 1 and not kind.declarations:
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
        keeps = isinstance(first, int) or (isinstance(first, Term) and first.op != "opaque")
        return first if keeps else terms.opaque(terms.deps_of(given), kind)
    if isinstance(first, Instance) and len(given) == 1 and first.type.name == kind.name:
        return first
    if kind.declarations and kind.declarations[0].kind is Kind.ENUM:
        return terms.opaque(terms.deps_of(given))
    if m.tracer:
        m.tracer.used(m, given, f"passed to `{kind.name}`")
    if not kind.declarations and not kind.is_context and not reach.tensors(m, given):
        return terms.opaque(terms.deps_of((*given, kind)), kind)
    instance = Instance(kind, pending=(arguments, m.place), deps=terms.deps_of(given))
    if any(map(m.tracks, reach.tensors(m, given))):
        finish(m, instance)
    return instance


def duplicate(m: Machine, instance: Instance) -> Instance:
    """A copy, whose fields can be assigned to without changing the original's."""
    fields = {name: Cell(m.read(cell), cell.declared) for name, cell in instance.fields.items()}
    return replace(instance, fields=fields, kept=[*instance.kept], skipped=[*instance.skipped])


def optional(value: Value) -> Value:
    def wrap(each: Value) -> Value:
        if isinstance(each, Tensor | Vector):
            return Pointer(readonly(each), getattr(each, "present", True), optional=True)
        return each

    return logic.mapped(value, wrap)


def _tensor(m: Machine, kind: str, given: list[Value]) -> Value:
    """From another tensor, from an allocator and a meta, or from indices and values."""
    if kind == "MetaTensor":
        return meta_view(given[0] if given else None)
    if len(given) == 1 and isinstance(given[0], Tensor):
        return contents.duplicate(m, given[0])
    tensor = new_tensor(kind=kind)
    if kind.startswith("Sparse") and len(given) > 2:
        set_members(m, tensor, given)
    elif kind == "DenseTensor" and len(given) == 2:
        tensor.cell.initial = contents.held(m, meta_dtype(m, given[1]), "made with this meta")
    elif kind == "DenseTensor" and len(given) == 1:
        made = logic.is_dtype(given[0])
        tensor.cell.initial = (
            contents.held(m, given[0], "made with this dtype")
            if made
            else contents.content_of(m, given[0])
        )
    return tensor


def set_members(m: Machine, tensor: Tensor, given: list[Value]) -> None:
    """A sparse tensor takes its indices (one tensor, or rows and columns) and then its values."""
    parts = ["indices"] if tensor.kind == "SparseCooTensor" else ["crows", "cols"]
    for name, source in zip(parts, given, strict=False):
        contents.copy_into(m, part_of(tensor, name), source, "set as the indices")
    if len(given) > len(parts):
        m.write(tensor.cell, contents.copied(m, given[len(parts)], "given these values"))


def part_of(tensor: Tensor, name: str) -> Tensor:
    if name not in tensor.parts:
        tensor.parts[name] = new_tensor(deps=tensor.deps)
    return tensor.parts[name].view(readonly=tensor.readonly)


def meta_view(value: Value) -> Value:
    """`MetaTensor(tensor)` shares the tensor's dtype."""

    def view(each: Value) -> Value:
        target = each.target if isinstance(each, Pointer) else each
        if not isinstance(target, Tensor):
            return Tensor(new_tensor().cell, "MetaTensor", present=False) if each is None else each
        made = target.header.view("MetaTensor")
        made.present = each.present if isinstance(each, Pointer) else target.present
        return made

    return logic.mapped(value, view)


def tensor_meta(dtype: Value) -> Instance:
    return Instance(_META, {"dtype": Cell(dtype)})


def meta_dtype(m: Machine, value: Value) -> Value:
    """The dtype in a `DenseTensorMeta`, or in the braces or first argument that make one."""

    def read(each: Value) -> Value:
        if isinstance(each, Instance) and each.type == _META:
            return m.read(each.fields["dtype"])
        return each.items[0] if isinstance(each, Vector) and each.items else each

    return contents.as_dtype(m, logic.mapped(value, read))


def cast(m: Machine, kind: syntax.TypeName, value: Value) -> Value:
    """Casts keep what is known of a value, except that a number isn't a `DataType`."""
    if kind.word == "DataType":
        is_attribute = isinstance(value, Term) and value.op == "attr"
        if is_attribute and value not in m.dtype_attributes:
            return terms.compound(".", value, "as DataType")
        return terms.opaque() if isinstance(value, int) else value
    if logic.is_dtype(value):
        return terms.opaque(terms.deps_of([value]))
    if isinstance(value, Term) and value.op == "opaque":
        target = names.type_of(m, kind)
        if target.is_context:
            context = Instance(Type(target.name))
            return Pointer(context) if target.pointers else context
        return terms.opaque(value.deps, target)
    if (
        isinstance(value, Pointer)
        and isinstance(value.target, Tensor)
        and kind.word in TENSOR_TYPES
    ):
        return Pointer(value.target.view(kind.word), value.present)
    if isinstance(value, Pointer) and isinstance(instance := value.target, Instance):
        base = names.type_of(m, kind)
        if base.declarations and instance.type.declarations and base.name != instance.type.name:
            finish(m, instance)
            return Pointer(replace(instance, type=base.pointer(-base.pointers)), value.present)
    if isinstance(value, Pointer) and kind.word in dtypes.CPP_NAMES and kind.pointers:
        return terms.opaque(value.deps)
    return value


def field(m: Machine, owner: Value, word: str) -> Value:
    """A Cell, where the field is known."""
    if isinstance(owner, Pointer):
        target = owner.target
        return field(m, m.read(target) if isinstance(target, Cell) else target, word)
    if terms.is_op(owner, "?"):
        return m.each(owner, lambda each: expressions.loaded(m, field(m, each, word)))
    if isinstance(owner, Instance):
        finish(m, owner)
        if word in owner.fields:
            return owner.fields[word]
    elif isinstance(owner, Tensor):
        contents.lose(m, [owner], m.evidence(f"its field `{word}` is used directly"))
    elif isinstance(owner, Vector) and owner.keyed:  # an iterator
        return vectors.item_of(owner) if word == "second" else terms.opaque()
    elif isinstance(owner, Vector) and owner.exact and word in ("first", "second"):
        return vectors.item_of(owner, int(word == "second"))
    elif isinstance(owner, Term) and owner.op == "attr":
        return terms.compound(".", owner, word)
    return terms.opaque(terms.deps_of([owner]))


def finish(m: Machine, instance: Instance) -> None:
    """Run the constructor that was put off, and account for the methods that were skipped."""
    if instance.pending:
        (arguments, place), instance.pending = instance.pending, None
        m.place = place
        m.by_cases(lambda: _initialize(m, instance, instance.type, arguments))
        for cell in instance.fields.values():  # the object is older than this path
            cell.initial = m.state.store.pop(cell, cell.initial)
    while instance.skipped:
        site, word = instance.skipped.pop()
        forget_fields(m, instance, site, word)


def forget_fields(m: Machine, instance: Instance, site: syntax.Call, word: str) -> None:
    """Give up the fields that the method `word` may set, as its call at `site` is skipped."""
    m.by_cases(partial(_forget_fields, m, instance, site, word))


def _forget_fields(m: Machine, instance: Instance, site: syntax.Call, word: str) -> None:
    for name in instance.fields.keys() & _assigned_by(m, instance, word):
        cell = instance.fields[name]
        if not isinstance(m.read(cell), Tensor | Vector | Instance):
            cell.initial = terms.opaque(frozenset([site]))
            m.state.store.pop(cell, None)


def _assigned_by(m: Machine, instance: Instance, method: str) -> set[str]:
    """The names that a method assigns to, itself or through the other methods that it calls."""
    scope = classes.scope_of(m, instance.type)
    lineage = (
        [each for each in classes.lineage(m, scope) if isinstance(each, Scope)] if scope else []
    )
    assigned: set[str] = set()
    called = [method]
    for word in called:
        for found in (each for own in lineage for each in classes.own_members(m, own, word)):
            if found.kind is Kind.FUNCTION:
                code = found.mentions
                assigned |= code.assigned if found.body >= 0 else instance.fields.keys()
                called += code.words.difference(called, [instance.type.name])
    return assigned


def methods(m: Machine, instance: Instance, part: syntax.Part) -> Value:
    scope = classes.scope_of(m, instance.type)
    return classes.member(m, scope, part) if scope else None


def _initialize(m: Machine, instance: Instance, kind: Type, arguments: list[Argument]) -> None:
    scope = classes.scope_of(m, kind)
    if scope is None or scope.definition is None:
        if kind.name != UNKNOWN and kind.is_context:
            return
        calls.unresolved(m, kind.name, arguments, vendor=True, deps=kind.deps)
        instance.kept += arguments
        return
    members = m.program.members(scope.definition, m.build)
    fields = [each for found in members.values() for each in found if each.kind is Kind.VARIABLE]
    inside = scope.child()
    listed = []
    for declaration in names.compiled(m, fields):
        head = m.program.head(declaration, m.build)
        if not head.static:
            variable = syntax.Variable(declaration.name, head.type or _AUTO, m.place, head.value)
            names.within(m, inside, lambda v=variable: variables.declare(m, v))  # type: ignore[misc]
            cell = inside.names[declaration.name]
            assert isinstance(cell, Cell)
            instance.fields.setdefault(declaration.name, cell)
            listed.append(declaration.name)
    constructors = [
        each for each in classes.own_members(m, scope, kind.name) if each.kind is Kind.FUNCTION
    ]
    if not functions.run_constructor(m, Functions(constructors, scope), instance, arguments):
        bases = classes.bases(m, scope)
        for base in bases:  # an aggregate, or a class that inherits its constructors
            _initialize(m, instance, base, [] if listed else arguments)
        for name, argument in zip(listed, arguments, strict=False):
            _set_field(m, instance, name, [argument])
        instance.kept += arguments[len(listed) :] if not bases else []


_AUTO = syntax.TypeName(syntax.Name((syntax.Part("auto"),), "auto"))


def run_initializers(
    m: Machine, instance: Instance, scope: Scope, initializers: tuple[syntax.Call, ...]
) -> None:
    """The `: Base(a), field_(b)` of a constructor whose parameters are in the current scope."""
    left = {base.name: base for base in classes.bases(m, scope)}
    for call in initializers:
        assert isinstance(call.callee, syntax.Name)
        arguments = expressions.arguments(m, call.arguments)
        if call.callee.word in instance.fields:
            _set_field(m, instance, call.callee.word, arguments)
        else:
            base = names.as_type(m, names.resolve(m, call.callee))
            left.pop(base.name, None)
            m.by_cases(lambda b=base, a=arguments: _initialize(m, instance, b, a))  # type: ignore[misc]
    for base in (
        left.values()
        if not any(
            isinstance(call.callee, syntax.Name)
            and scope.owner
            and call.callee.word == scope.owner.name
            for call in initializers
        )
        else ()
    ):
        m.by_cases(lambda b=base: _initialize(m, instance, b, []))  # type: ignore[misc]


def _set_field(m: Machine, instance: Instance, name: str, arguments: list[Argument]) -> None:
    cell = instance.fields[name]
    if cell.declared:
        kind, scope = cell.declared
        value = names.within(m, scope, lambda: variables.initialized(m, kind, arguments))
        m.write(cell, value)


def vector_of(tensor: Tensor) -> Vector:
    return Vector([tensor], Type(tensor.kind))
