"""C++'s named casts."""

from dataclasses import replace

from autoreg.cxx import syntax
from autoreg.infer.domain import terms
from autoreg.infer.domain.choices import merge
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import Cell, Pointer, instance_in, is_object, readonly
from autoreg.infer.evaluate import conversions, exceptions
from autoreg.infer.resolve import names
from autoreg.infer.runtime import places
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import function, standard


def _target(site: CallSite) -> syntax.TypeName | None:
    kind = (site.part.arguments or (None,))[0]
    return kind if isinstance(kind, syntax.TypeName) else None


@function("static_cast", "reinterpret_cast")
def _static_cast(m: Machine, site: CallSite) -> Value:
    kind = _target(site)
    return conversions.cast(m, kind, site.arguments[0]) if kind else site.values[0]


@function("const_cast")
def _const_cast(m: Machine, site: CallSite) -> Value:
    kind, (value, cell, *_) = _target(site), site.arguments[0]
    if cell and not is_object(value) and kind and kind.reference:
        return cell.referent
    if type(value) is Pointer and type(value.target) is Cell:
        return replace(value, target=value.target.referent)
    return readonly(value, kind is not None and kind.const)


@function("dynamic_cast")
@standard("dynamic_pointer_cast")
def _dynamic_cast(m: Machine, site: CallSite) -> Value:
    """It gives null, or throws, for an object of another class."""
    if (kind := _target(site)) is None:
        return site.values[0]
    wanted = names.type_of(m, kind)

    def cast(each: Value) -> Value:
        instance = instance_in(each)
        if instance is None and wanted.declarations and wanted.pointers and each is not None:
            return merge(
                terms.opaque(terms.deps_of([each, places.loaded(m, places.dereferenced(m, each))])),
                each,
                None,
            )
        if instance is None or not wanted.declarations:
            return (
                conversions.cast(m, kind, site.arguments[0]._replace(value=each))
                if kind.pointers
                else each
            )
        succeeds = conversions.is_a(m, instance, wanted.pointer(-wanted.pointers)) or (
            not instance.is_exact and terms.opaque(instance.deps)
        )
        return m.branch(
            succeeds, lambda: each, lambda: exceptions.throw(m) if kind.reference else None
        )

    return m.each(site.values[0], cast)
