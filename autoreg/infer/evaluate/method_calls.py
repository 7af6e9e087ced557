"""`owner.method(...)`, by the kind of owner."""

from dataclasses import replace
from functools import partial

from autoreg.cxx import syntax
from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import NO_DEPS, Deps, Reach, Term, Value
from autoreg.infer.domain.values import (
    SHARING_METHODS,
    Argument,
    Cell,
    Closure,
    Functions,
    Instance,
    Pointer,
    Tensor,
    Type,
    Vector,
    is_scalar,
)
from autoreg.infer.evaluate import (
    calls,
    constructors,
    exceptions,
    functions,
    havoc,
    lambdas,
    objects,
    variables,
)
from autoreg.infer.resolve import classes, names, static_types, type_algebra
from autoreg.infer.runtime import forgetting, places, reachability, tensor_dtypes
from autoreg.infer.runtime.call_sites import CallSite, NativeObject, implicit_site
from autoreg.infer.runtime.focus import variable_mark
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import (
    CONTEXT_METHODS,
    DECLINED,
    METHODS,
    OTHERS,
    TENSOR_METHODS,
)
from autoreg.infer.runtime.signals import SubstitutionFailure, Undetermined
from autoreg.infer.shortcuts import deferred_calls

POINTERS = "pointer"  # the class that the methods of optionals and smart pointers are listed under
_MEASURES = frozenset(
    ["size", "empty", "numel", "dims", "to", "GetData", "FromTensor", "dtype", "GetType", "length"]
)
# What these do to any class of the standard library, or of Eigen's, is known by their names.
_READERS = _MEASURES | {
    *("at", "front", "back", "begin", "end", "cbegin", "cend", "rbegin", "rend", "data", "get"),
    *("find", "count", "c_str", "compare", "substr", "has_value", "value", "Get", "what", "str"),
}
_WRITERS = frozenset(
    ["push_back", "emplace_back", "insert", "resize", "reserve", "assign", "append", "erase"]
)


def call(m: Machine, site: CallSite, owner: Argument, arrow: bool = False) -> Value:
    value = owner.value
    if type(value) is Term and value.op == "?":
        value = places.not_null(value) if arrow else value
        return m.each(value, lambda each: call(m, site, owner._replace(value=each), arrow))
    if (m.tracer and owner is site.receiver) or (m.tracer and type(value) is Tensor):
        m.tracer.used(m, [value], f"read with `{site.word}()`")
    if type(value) is Tensor:
        return _of_tensor(m, site, value)
    if arrow and type(value) is not Term:
        return None if value is None else call(m, site, places.as_argument(m, pointee(m, owner)))
    if type(value) is Instance and value.type.declarations:
        return of_instance(m, site, value)
    if m.tracer:
        m.tracer.used(m, site.values, f"passed to `{site.word}`")
    if site.word in ("Alloc", "HostAlloc"):
        return CONTEXT_METHODS[site.word](m, site, value)
    if isinstance(value, NativeObject):
        return value.call(m, site)
    if type(value) is Instance and value.type.is_context:
        return _of_context(m, site, value)
    if type(value) is Closure:
        return lambdas.run(
            m, value, site.arguments, explicit=names.template_arguments(m, site.part)
        )
    if (model := METHODS.get(f"{_class_of(value)}::{site.word}")) and (
        result := model(m, site, owner)
    ) is not DECLINED:
        return result
    return _of_unknown(m, site, owner, arrow)


def _class_of(value: Value) -> str:
    if type(value) is Vector:
        return value.kind
    if type(value) is Instance:
        return value.type.name
    return (
        "string"
        if type(value) is str
        else POINTERS
        if value is None or type(value) is Pointer
        else ""
    )


def pointee(m: Machine, owner: Argument) -> Value:
    """What `owner->` leads to."""

    def follow(each: Value) -> Value:
        if type(each) is Instance and has_method(m, each, "operator->"):
            found = of_instance(m, implicit_site(m, "operator->", [], owner), each)
            return pointee(m, places.as_argument(m, found))
        return each if type(each) is Tensor else places.dereferenced(m, each)

    return m.each(places.not_null(owner.value), follow)


def _of_tensor(m: Machine, site: CallSite, tensor: Tensor) -> Value:
    if m.tracer:
        m.tracer.used(m, site.values, f"passed to `{site.word}`")
    return (TENSOR_METHODS.get(site.word) or TENSOR_METHODS[OTHERS])(m, site, tensor)


def _of_context(m: Machine, site: CallSite, context: Instance) -> Value:
    if (
        "Dnn" in site.word
        and site.values
        and isinstance(name := site.values[0], str)
        and all(map(is_scalar, site.values))
    ):
        return Term("extra", (site.word, name), frozenset([name]))
    if model := CONTEXT_METHODS.get(site.word):
        return model(m, site, context)
    lent = [
        Argument(each) for each in site.values if not is_scalar(each) and type(each) is not Tensor
    ]
    return terms.derived(
        *site.values, havoc.unresolved(m, site.word, lent, vendor=False) if lent else None
    )


def member_names(m: Machine, instance: Instance) -> set[str]:
    found: set[str] = set()

    def gather() -> None:
        for scope in constructors.lineage(m, instance.type):
            assert scope.definition is not None
            found.update(m.program.members(scope.definition, m.build))

    m.by_cases(gather)
    return found


def has_method(m: Machine, instance: Instance, word: str) -> bool:
    return bool(instance.type.declarations) and word in member_names(m, instance)


def static_class(m: Machine, node: syntax.Member) -> Type | None:
    try:
        return m.deduction.run(partial(static_types.object_of, m, node))
    except (SubstitutionFailure, Undetermined):
        return None


def is_overridable(m: Machine, found: Functions, instance: Instance) -> bool:
    """Whether the object's own class may have another method than this virtual one."""
    owner, word = found.scope.owner, found.declarations[0].name
    if owner is None or (instance.is_exact and owner.name == instance.type.name):
        return False
    declared = (
        each
        for scope in constructors.lineage(m, owner)
        for each in classes.own_members(m, scope, word)
    )
    return any(m.program.head(each, m.build).virtual for each in declared)


def of_instance(m: Machine, site: CallSite, instance: Instance, note: str | None = None) -> Value:
    if not calls.is_worth_entering(m, site, instance):
        return deferred_calls.defer(m, site, instance)
    constructors.reveal_fields(m, instance)
    if cell := instance.fields.get(site.word):
        inner = replace(site, receiver=places.as_argument(m, cell))
        return calls.call_value(m, inner, m.read(cell))
    explicit = site.explicit
    if site.part.arguments is not None:
        explicit = names.template_arguments(m, site.part)
    part, callee = site.part._replace(arguments=None), site.node.callee
    is_written = isinstance(callee, syntax.Member) and callee.part.word == site.word

    def look_up(kind: Type) -> Value:
        scope = classes.scope_of(m, kind)
        return (classes.member(m, scope, part) if scope else None) or functions.linked_methods(
            m, site.renamed(part), kind
        )

    def dispatch() -> Value:
        given = site
        found, static = m.deduction.run(partial(look_up, instance.type)), None
        if site.receiver and _hangs_on_static_type(m, instance, found):
            static = (
                static_class(m, callee)
                if is_written and isinstance(callee, syntax.Member)
                else static_types.of(m, site.receiver)
            )
        if static and objects.is_class(static) and static.name != instance.type.name:
            declared = m.deduction.run(partial(look_up, type_algebra.decayed(static)))
            is_qualified = is_written and getattr(callee, "qualifier", None)
            if type(declared) is Functions and (
                is_qualified or not is_overridable(m, declared, instance)
            ):
                found = declared
            elif type(declared) is Functions and len(declared.declarations) == 1:
                given = _with_defaults(m, site, declared)
        if type(found) is Functions and (
            instance.is_exact or not is_overridable(m, found, instance)
        ):
            found.explicit = found.explicit if explicit is None else explicit
            return functions.call(m, given, found, instance, note, static and static.const)
        name = f"{instance.type.name}::{site.word}"
        deps = instance.type.deps | (NO_DEPS if instance.is_exact else instance.deps)
        return havoc.unresolved(m, name, site.arguments, True, deps, Argument(instance))

    return m.by_cases(dispatch)


def _with_defaults(m: Machine, site: CallSite, declared: Functions) -> CallSite:
    """A virtual call takes its default arguments from the class that it is written for."""
    missing = m.program.head(declared.declarations[0], m.build).parameters[len(site.arguments) :]
    defaults = m.within(declared.scope, lambda: [variables.default(m, each) for each in missing])
    return replace(site, arguments=site.arguments + defaults)


def _hangs_on_static_type(m: Machine, instance: Instance, found: Value) -> bool:
    """A base may have a method of the same name, or the class one for const objects."""
    if type(found) is not Functions or len(constructors.lineage(m, instance.type)) > 1:
        return True
    return len({m.program.head(each, m.build).const for each in found.declarations}) > 1


def _of_unknown(m: Machine, site: CallSite, owner: Argument, arrow: bool) -> Value:
    value, cell, word = owner.value, owner.cell, site.word
    if type(value) is Term:
        if word == "GetType" and value.op == "name" and value.args[-1] == "Place":
            return Term("enum", value.args[:1])
        if value.op in ("attr", ".") and word in _MEASURES and not site.arguments:
            return value if word == "to" else terms.compound(".", value, word + "()")
        if word in SHARING_METHODS and cell and value.op == "opaque" and is_scalar(value):
            return _of_tensor(m, site, tensor_dtypes.materialized(m, cell))
    if (
        not all(map(is_scalar, site.values))
        and reachability.tensors(m, site.values)
        and (kind := _class_with_source(m, owner))
    ):
        return _of_known_class(m, site, owner, kind, arrow)
    is_plain = is_scalar(value) or (type(value) is Term and not m.focus.unfollowed(value.deps))
    if word in _READERS and is_plain and all(map(is_scalar, site.values)):
        return _read(m, site, owner)
    arguments = (
        [each._replace(cell=None) for each in site.arguments]
        if word in _WRITERS
        else site.arguments
    )
    receiver = Argument(value) if arrow and all(map(is_scalar, site.values)) else owner
    return havoc.unresolved(m, word, arguments, True, _origin(m, owner), receiver)


def _origin(m: Machine, owner: Argument) -> Deps:
    """To tell what a variable is, its own statements come first."""
    deps, own = terms.deps_of([owner.value]), variable_mark(getattr(owner.node, "word", ""))
    return own if own <= m.focus.unfollowed(deps) else deps


def _read(m: Machine, site: CallSite, owner: Argument) -> Value:
    """An iterator or a pointer that it gives leads back to the owner."""
    value, cell, word = owner.value, owner.cell, site.word
    if word in ("at", "value", "substr"):
        exceptions.may_throw(m)
    deps = terms.deps_of([value, *site.values])
    if word in _MEASURES:
        return terms.opaque(deps)
    if word in ("at", "front", "back"):
        found = terms.opaque(deps, None, terms.reach_of(value))
        return objects.part_of_unknown(
            m, owner, m.inputs.extent(found) if tensor_dtypes.is_shape(value) else found
        )
    is_known = cell is not None and not cell.const and not terms.is_op(value, "opaque")
    return terms.opaque(
        deps,
        None,
        Reach([cell])
        if is_known and word.endswith(("begin", "end", "data"))
        else terms.reach_of(value),
    )


def _class_with_source(m: Machine, owner: Argument) -> Type | None:
    kind = static_types.of(m, owner) if terms.is_op(owner.value, "opaque") else None
    if kind and kind.name in ("shared_ptr", "unique_ptr"):
        kind = type_algebra.first_argument(kind)
    return kind if kind and objects.is_class(kind) else None


def _of_known_class(m: Machine, site: CallSite, owner: Argument, kind: Type, arrow: bool) -> Value:
    """Only the class of the object is known. A plain variable holds that object from now on."""
    cell = owner.cell
    declared = cell.declared[0] if cell and cell.declared and not cell.via else None
    is_whole = declared is not None and not (arrow or declared.reference or declared.pointers)
    deps = _origin(m, owner)
    rest = Cell(terms.opaque(deps.union(kind.declarations[:1]), None, terms.reach_of(owner.value)))
    instance = Instance(
        type_algebra.decayed(kind.pointer(-kind.pointers)),
        deps=deps,
        rest=rest,
        is_built=False,
    )
    instance.is_exact = is_whole or (isinstance(owner.node, syntax.Call) and not arrow)
    if cell and is_whole:
        m.write(cell, instance)
    result = of_instance(m, replace(site, receiver=None), instance)
    if not is_whole and cell:
        kept = [m.read(each) for each in instance.fields.values() if not each.via]
        why = m.evidence(f"kept by an object of `{kind.name}` whose origin can't be followed")
        forgetting.abandon(
            m, [each for each in kept if not terms.is_op(each, "opaque")], why, instance.deps
        )
    return result
