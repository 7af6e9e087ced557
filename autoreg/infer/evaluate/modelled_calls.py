"""Finding the model for a call of a free function."""

from autoreg.cxx import syntax
from autoreg.infer.resolve import names
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import DECLINED, FUNCTIONS, STATIC_METHODS, Modelled


def call(m: Machine, site: CallSite, name: syntax.Name) -> Modelled:
    owner = name.parts[-2] if len(name.parts) > 1 else None
    if owner and (model := STATIC_METHODS.get(owner.word)):
        return model(m, site.renamed(owner))
    found = FUNCTIONS.get(site.word)
    if found is None or (found.needs_arguments and not site.values):
        return DECLINED
    return DECLINED if found.yields_to_source and has_body(m, site) else found.model(m, site)


def has_body(m: Machine, site: CallSite) -> bool:
    """Whether this unit defines the function that is called."""
    name = site.node.callee
    assert isinstance(name, syntax.Name)
    path = tuple(part.word for part in name.parts)
    return path[0] != "std" and any(each.body >= 0 for each in names.find(m, path, name.rooted))
