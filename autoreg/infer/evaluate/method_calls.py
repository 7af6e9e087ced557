"""`owner.method(...)`, by the kind of owner."""

from autoreg.cxx.mentions import MUTATORS
from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import (
    SHARING_METHODS,
    Argument,
    Cell,
    Instance,
    Pointer,
    Tensor,
    Vector,
)
from autoreg.infer.evaluate import calls, expressions, havoc
from autoreg.infer.resolve import names, templates
from autoreg.infer.runtime import reachability, tensor_dtypes, vectors
from autoreg.infer.runtime.call_sites import CallSite, NativeObject
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import CONTEXT_METHODS, OTHERS, TENSOR_METHODS

_PURE = frozenset(
    [
        "size",
        "empty",
        "numel",
        "dims",
        "to",
        "GetData",
        "FromTensor",
        "dtype",
        "GetType",
        "length",
        "at",
    ]
)


def call(m: Machine, site: CallSite, owner: Value, cell: Cell | None, arrow: bool) -> Value:
    if m.tracer:
        m.tracer.used(m, [owner], f"read with `{site.word}()`")
        if not _has_source(owner):
            m.tracer.used(m, site.values, f"passed to `{site.word}`")
    if site.word in ("Alloc", "HostAlloc") and not _has_source(owner):
        return CONTEXT_METHODS[site.word](m, site, owner)
    if type(owner) is Tensor:
        return _of_tensor(m, site, owner)
    if type(owner) is Term:
        return _of_unknown(m, site, owner, cell)
    if type(owner) is Pointer:
        if not arrow:
            return _of_pointer(m, site, owner, cell)
        target = expressions.loaded(m, owner.target)
        return m.each(target, lambda each: call(m, site, each, None, False))
    if type(owner) is Vector:
        if arrow:  # an iterator
            return m.each(vectors.item_of(owner), lambda each: call(m, site, each, None, True))
        return vectors.method(m, owner, site.word, site.values)
    if isinstance(owner, NativeObject):
        return owner.call(m, site)
    if type(owner) is Instance:
        if owner.type.is_context or owner.type.name == "DenseTensorMeta":
            return _of_context(m, site, owner)
        if site.part.arguments is not None and calls.is_worth_entering(m, site, owner):
            site.explicit = names.template_arguments(m, site.part)
            site.part = site.part._replace(arguments=None)
        return calls.call_method(m, site, owner)
    if owner is None:
        return None if arrow else _of_pointer(m, site, Pointer(None, present=False), cell)
    return _of_unknown(m, site, owner, cell)


def _of_tensor(m: Machine, site: CallSite, tensor: Tensor) -> Value:
    return (TENSOR_METHODS.get(site.word) or TENSOR_METHODS[OTHERS])(m, site, tensor)


def _has_source(owner: Value) -> bool:
    target = owner.target if type(owner) is Pointer else owner
    return type(target) is Instance and bool(target.type.declarations)


def _of_pointer(m: Machine, site: CallSite, pointer: Pointer, cell: Cell | None) -> Value:
    """The methods of optionals and smart pointers."""
    if site.word in ("is_initialized", "has_value"):
        return pointer.present
    if site.word == "reset" and cell:
        m.write(cell, next(iter(site.values), None))
    if site.word in ("get", "value") and pointer.optional:
        return pointer.target
    return None if pointer.target is None else Pointer(pointer.target, pointer.present)


def _of_context(m: Machine, site: CallSite, context: Instance) -> Value:
    pointers = [each for each in site.values if type(each) is Pointer]
    if any(map(m.tracks, reachability.tensors(m, pointers))):
        return havoc.unresolved(m, site.word, site.arguments, vendor=False)
    if "Dnn" in site.word and site.values and isinstance(name := site.values[0], str):
        return Term("extra", (site.word, name), frozenset([name]))
    if model := CONTEXT_METHODS.get(site.word):
        return model(m, site, context)
    return terms.opaque(terms.deps_of(site.values))


def _of_unknown(m: Machine, site: CallSite, owner: Value, cell: Cell | None) -> Value:
    if type(owner) is Term:
        if site.word == "GetType" and owner.op == "name" and owner.args[-1] == "Place":
            return Term("enum", owner.args[:1])
        if owner.op in ("attr", ".") and site.word in _PURE and not site.arguments:
            return owner if site.word == "to" else terms.compound(".", owner, site.word + "()")
        if owner.op != "opaque" and cell and cell.settable and site.word not in _PURE:
            m.write(cell, terms.opaque(terms.deps_of([owner, *site.values])))
    elif type(owner) is str and cell and site.word in MUTATORS:
        m.write(cell, terms.opaque(terms.deps_of(site.values)))
    deps = terms.deps_of([owner])
    if not site.values:
        return terms.opaque(deps)
    if site.word in SHARING_METHODS or not reachability.tensors(m, site.values):
        if cell and site.word in SHARING_METHODS and type(owner) is Term:
            tensor = tensor_dtypes.materialized(m, cell)
            return _of_tensor(m, site, tensor)
        return havoc.without_source(m, site.arguments, deps)
    kind = templates.type_of_argument(m, Argument(owner, cell))
    if kind and kind.name in ("shared_ptr", "unique_ptr") and kind.arguments:
        kind = names.as_type(m, kind.arguments[0])
    if kind and kind.declarations:  # only its class is known
        return call(m, site, Instance(kind.pointer(-kind.pointers), deps=deps), None, False)
    return havoc.unresolved(m, site.word, site.arguments, True, deps)
