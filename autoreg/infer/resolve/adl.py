"""Argument-dependent look-up: a call also sees the namespaces and friends of its arguments."""

from collections.abc import Iterator
from dataclasses import replace

from autoreg.cxx.outline import FRIEND, Kind
from autoreg.cxx.syntax import Name
from autoreg.cxx.units import Path
from autoreg.infer.domain.scopes import Scope
from autoreg.infer.domain.values import ELEMENT, TENSOR_TYPES, Argument, Functions, Type
from autoreg.infer.resolve import classes, names, static_types
from autoreg.infer.runtime.machine import Machine

_PHI = ("phi",)
_OF_PHI = frozenset(["DataType", "DenseTensorMeta", "Place"])


def extended(
    m: Machine, found: Functions | None, name: Name, arguments: list[Argument]
) -> Functions | None:
    """What an unqualified call may mean, given what ordinary look-up has `found`."""
    if found and found.declarations[0].member:
        return found
    seen = found.declarations if found else []
    named = names.compiled(m, m.scope.unit.named(name.word))
    others = [each for each in named if each.kind is Kind.FUNCTION and each not in seen]
    if not others and not m.scope.unit.has_friend(name.word):
        return found
    kinds = [static_types.of(m, each) for each in arguments]
    associated = [each for kind in kinds if kind for each in _associated(m, kind)]
    spaces = {_namespace(each) for each in associated}
    if not found and not all(kinds):  # it compiles, so an argument of unknown type brings one
        spaces.add(_PHI)
    added = [each for each in others if each.namespace in spaces]
    scopes = filter(None, (classes.scope_of(m, each) for each in associated))
    homes = {
        d: scope for scope in scopes for d in classes.own_members(m, scope, FRIEND + name.word)
    }
    if not added and not homes:
        return found
    part = name.parts[0]
    explicit = None if part.arguments is None else names.template_arguments(m, part)
    found = found or Functions([], Scope({}, m.scope.unit, m.scope.namespace), explicit)
    return replace(found, declarations=[*seen, *added, *homes], homes=found.homes | homes)


def _associated(m: Machine, kind: Type) -> Iterator[Type]:
    is_class = kind.declarations and kind.declarations[0].kind is Kind.CLASS
    yield from m.deduction.run(lambda: classes.ancestors(m, kind)[0]) if is_class else ()
    yield kind
    for each in kind.arguments or () if kind.name != ELEMENT else ():
        if type(each) is Type:
            yield from _associated(m, each)


def _namespace(kind: Type) -> Path | None:
    if kind.declarations:
        return kind.declarations[0].namespace
    is_paddles = kind.is_context or kind.name in _OF_PHI or kind.name in TENSOR_TYPES
    return _PHI if is_paddles else None
