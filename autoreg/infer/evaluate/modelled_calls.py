"""Finding the model for a call of a free function."""

from dataclasses import replace

from autoreg.cxx import syntax
from autoreg.cxx.outline import Kind
from autoreg.infer.domain.values import Tensor, Type, instance_in
from autoreg.infer.resolve import names
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import DECLINED, FUNCTIONS, STATIC_METHODS, Modelled


def call(m: Machine, site: CallSite, name: syntax.Name) -> Modelled:
    owner = name.parts[-2] if len(name.parts) > 1 else None
    if owner and (model := STATIC_METHODS.get(owner.word)):
        return model(m, site.renamed(owner))
    if owner and _may_be_an_alias(m, site, owner):
        kind = names.resolve(m, syntax.Name(name.parts[:-1], owner.word, name.rooted))
        if type(kind) is Type and (model := STATIC_METHODS.get(kind.name)):
            return model(m, replace(site.renamed(owner), explicit=kind.arguments))
    found = FUNCTIONS.get(site.word)
    if found is None or (found.needs_arguments and not site.values):
        return DECLINED
    return DECLINED if found.yields_to_source and has_body(m, site) else found.model(m, site)


def _may_be_an_alias(m: Machine, site: CallSite, owner: syntax.Part) -> bool:
    if not site.values or type(site.values[0]) is not Tensor:
        return False
    return owner.word in m.scope.names or any(
        each.kind is Kind.ALIAS for each in m.scope.unit.named(owner.word)
    )


def has_body(m: Machine, site: CallSite) -> bool:
    """Whether this unit defines the function that is called."""
    name = site.node.callee
    assert isinstance(name, syntax.Name)
    path = tuple(part.word for part in name.parts)
    if len(path) == 1 and any(map(instance_in, site.values)):  # it may be in the object's namespace
        return any(each.body >= 0 for each in m.scope.unit.named(name.word))
    return path[0] != "std" and any(each.body >= 0 for each in names.find(m, path, name.rooted))
