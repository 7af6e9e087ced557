"""From a function's declaration to its definition, in this unit or in one built for the device."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from autoreg.cxx.outline import Declaration, Kind
from autoreg.cxx.syntax import Name
from autoreg.cxx.units import Unit
from autoreg.infer.domain import logic
from autoreg.infer.domain.scopes import Scope
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import TENSOR_TYPES, Argument, Functions, Instance, Pointer, Type
from autoreg.infer.resolve import basic_types, classes, names, overloads, templates
from autoreg.infer.runtime.machine import Machine
from autoreg.model.places import Guard


def definitions(
    m: Machine, declared: overloads.Overload, arguments: list[Argument]
) -> list[overloads.Overload]:
    """`arguments` include the declaration's defaults."""
    head, scope = declared.head, declared.scope
    if head.pattern is not None:
        pattern = head.pattern
        explicit = m.within(
            scope, lambda: tuple(names.template_argument(m, each) for each in pattern)
        )
    else:
        explicit = m.within(scope, lambda: templates.bound_values(m, head.template))
    owner = scope.owner if declared.declaration.member else None
    named = [Type(each.type.word) for each in head.parameters if each.type]
    named = [each for each in named if each.name not in scope.names]
    context = context_among([*explicit, *((owner and owner.arguments) or ()), *named])
    word = owner.name if owner else declared.declaration.name

    def in_unit(unit: Unit) -> list[overloads.Overload]:
        for functions in _candidates(m, unit, declared):
            functions.explicit = explicit
            functions.declarations = [
                each for each in functions.declarations if _same_parameters(m, declared, each, unit)
            ]
            if found := overloads.select(m, functions, arguments):
                return found
        return []

    for unit in units(m, scope.unit, word, context, declared.declaration.file):
        build = m.build if unit is scope.unit else m.target.build_in(unit.file)
        if found := m.built_as(build, partial(in_unit, unit)):
            return found
    return []


def specialisations(
    m: Machine, method: overloads.Overload, arguments: list[Argument]
) -> list[overloads.Overload]:
    """`template <> int Trait<double>::Size() {...}` replaces the body that the class gives."""
    declaration, scope = method.declaration, method.scope
    if not declaration.member or scope.owner is None:
        return []
    found = _defined(m, scope.unit, f"{scope.owner.name}::{declaration.name}", declaration)
    found = [each for each in found if () in m.program.head(each, m.build).templates]
    if not found:
        return []
    explicit = m.within(scope, partial(templates.bound_values, m, method.head.template))
    return overloads.select(m, Functions(found, scope, explicit), arguments)


def _same_parameters(
    m: Machine, declared: overloads.Overload, definition: Declaration, unit: Unit
) -> bool:
    """Whether a definition may be that of a declaration, rather than of another overload."""
    head = m.program.head(definition, m.build)
    if len(head.parameters) != len(declared.head.parameters):
        return False
    generic = {
        each.name for h in (head, declared.head) for listed in h.templates for each in listed
    }
    for one, other in zip(declared.head.parameters, head.parameters, strict=True):
        if not one.type or not other.type or one.type.word == other.type.word:
            continue
        if (
            generic.isdisjoint((one.type.word, other.type.word))
            and one.type.word not in declared.scope.names
        ):
            ours = m.within(declared.scope, partial(names.type_of, m, one.type))
            theirs = m.within(
                Scope({}, unit, definition.namespace), partial(names.type_of, m, other.type)
            )
            are_known = basic_types.is_resolved(ours) and basic_types.is_resolved(theirs)
            is_tensor = TENSOR_TYPES & {ours.name, theirs.name}
            if (are_known or is_tensor) and logic.same_type(ours, theirs) is False:
                return False
    return True


def units(m: Machine, home: Unit, word: str, context: str | None, header: str) -> Iterator[Unit]:
    yield home
    device = context or m.target.context
    if device == "XPUContext" and m.build.allows((Guard("PADDLE_WITH_XPU_KP", True),)):
        device = "KPSContext"
    for path in m.world.may_define(word, device, header, any_device=context is None):
        if path != home.file:
            yield m.world.unit(path)


def context_among(values: list[Value]) -> str | None:
    for value in values:
        value = value.target if isinstance(value, Pointer) else value
        kind = value.type if isinstance(value, Instance) else value
        if (
            isinstance(kind, Type)
            and kind.is_context
            and kind.name not in ("DeviceContext", "Context")
        ):
            return kind.name
    return None


def _defined(m: Machine, unit: Unit, name: str, like: Declaration) -> list[Declaration]:
    """`void phi::f()` at file level defines `f` of namespace `phi` too."""
    found = [each for each in unit.named(name) if each.namespace == like.namespace]
    if like.namespace and "::" not in name:
        found += unit.named(f"{like.namespace[-1]}::{name}")
    return names.compiled(m, [d for d in found if d.kind is Kind.FUNCTION and d.body >= 0])


def _candidates(m: Machine, unit: Unit, declared: overloads.Overload) -> Iterator[Functions]:
    declaration, owner = declared.declaration, declared.scope.owner
    if not declaration.member or owner is None:
        yield Functions(_defined(m, unit, declaration.name, declaration), Scope({}, unit, ()))
        return
    inside = class_in(m, unit, owner, declaration)
    if inside is not None:
        members = classes.own_members(m, inside, declaration.name)
        yield Functions([each for each in members if each.body >= 0], inside)
        yield Functions(_defined(m, unit, f"{owner.name}::{declaration.name}", declaration), inside)


def class_in(m: Machine, unit: Unit, kind: Type, like: Declaration) -> Scope | None:
    """A class as another unit sees it, which may specialise it."""
    found = [each for each in unit.named(kind.name) if each.namespace == like.namespace]
    home = Scope({}, unit, like.namespace)
    there = replace(kind, declarations=tuple(names.compiled(m, found)), outer=home)
    return m.within(home, lambda: classes.scope_of(m, there))


def declared_elsewhere(m: Machine, name: Name) -> Functions | None:
    """A function whose header isn't in sight: it is missing, or Paddle's build generates it."""
    path = tuple(part.word for part in name.parts)
    if path[:-1] == ("paddle",) and name.word.islower():  # a stand-in for the standard library's
        return None
    if any(part.arguments for part in name.parts[:-1]):  # a member of a class template
        return None
    home = m.scope
    for unit in units(m, home.unit, name.word, m.target.context, home.unit.file):
        there = Scope({}, unit, home.namespace, opened=home.opened)
        found = m.within(there, partial(names.find, m, path, name.rooted))
        if found and all(each.kind is Kind.FUNCTION and not _is_private(each) for each in found):
            explicit = (
                None
                if name.parts[-1].arguments is None
                else names.template_arguments(m, name.parts[-1])
            )
            return Functions(found, Scope({}, unit, found[0].namespace), explicit)
    return None


def _is_private(declaration: Declaration) -> bool:
    """Whether a function is a helper of one source file, which no other file can mean."""
    return (
        not declaration.file.endswith(".h")
        and declaration.body >= 0
        and (
            "static" in declaration.buffer.text[declaration.start : declaration.body].split()
            or not declaration.name.endswith(("Kernel", "InferMeta"))
        )
    )
