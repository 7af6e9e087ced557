"""Running an object's constructor, which is put off until one of its members is needed."""

from functools import partial

from autoreg.cxx import syntax
from autoreg.cxx.outline import Kind
from autoreg.cxx.spelling import UNKNOWN_TYPE
from autoreg.infer.domain import terms
from autoreg.infer.domain.scopes import Scope
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import (
    ANY_METHOD,
    UNKNOWN,
    Argument,
    Cell,
    Functions,
    Instance,
    Tensor,
    Type,
    Vector,
)
from autoreg.infer.evaluate import expressions, functions, havoc, variables
from autoreg.infer.resolve import classes, names
from autoreg.infer.runtime.machine import Machine


def finish(m: Machine, instance: Instance) -> None:
    """Run the constructor that was put off, and account for the methods that were skipped."""
    if instance.pending:
        (arguments, place), instance.pending = instance.pending, None
        m.move_to(place)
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
    if word == ANY_METHOD:
        fields = instance.fields.items()
        changed = {name for name, cell in fields if terms.is_constant(m.read(cell))}
    else:
        changed = _assigned_by(m, instance, word)
    for name in instance.fields.keys() & changed:
        cell = instance.fields[name]
        if not isinstance(m.read(cell), (Tensor, Vector, Instance)):
            cell.initial = terms.opaque(frozenset([site]))
            m.state.store.pop(cell, None)


def _assigned_by(m: Machine, instance: Instance, method: str) -> set[str]:
    """The names that a method assigns to, itself or through the other methods that it calls."""
    scope = classes.scope_of(m, instance.type)
    if scope is None:
        return set()
    lineage = [each for each in classes.lineage(m, scope) if isinstance(each, Scope)]
    members = {
        name
        for each in lineage
        if each.definition
        for name in m.program.members(each.definition, m.build)
    } - {instance.type.name}
    assigned: set[str] = set()
    called = [method]
    for word in called:
        for found in (each for own in lineage for each in classes.own_members(m, own, word)):
            if found.kind is Kind.FUNCTION:
                code = found.mentions
                assigned |= code.assigned if found.body >= 0 else instance.fields.keys()
                called += members.intersection(code.words).difference(called)
    return assigned


def methods(m: Machine, instance: Instance, part: syntax.Part) -> Value:
    scope = classes.scope_of(m, instance.type)
    return classes.member(m, scope, part) if scope else None


def _initialize(m: Machine, instance: Instance, kind: Type, arguments: list[Argument]) -> None:
    scope = classes.scope_of(m, kind)
    if scope is None or scope.definition is None:
        if kind.name != UNKNOWN and kind.is_context:
            return
        havoc.unresolved(m, kind.name, arguments, vendor=True, deps=kind.deps)
        instance.kept += arguments
        return
    members = m.program.members(scope.definition, m.build)
    fields = [each for found in members.values() for each in found if each.kind is Kind.VARIABLE]
    inside = scope.child()
    listed = []
    for declaration in names.compiled(m, fields):
        head = m.program.head(declaration, m.build)
        if not head.static:
            variable = syntax.Variable(
                declaration.name, head.type or UNKNOWN_TYPE, m.place, head.value
            )
            m.within(inside, partial(variables.declare, m, variable))
            cell = inside.names[declaration.name]
            assert isinstance(cell, Cell)
            instance.fields.setdefault(declaration.name, cell)
            listed.append(declaration.name)
    found = [
        each for each in classes.own_members(m, scope, kind.name) if each.kind is Kind.FUNCTION
    ]
    if not functions.run_constructor(m, Functions(found, scope), instance, arguments):
        bases = classes.bases(m, scope)
        for base in bases:  # an aggregate, or a class that inherits its constructors
            _initialize(m, instance, base, [] if listed else arguments)
        for name, argument in zip(listed, arguments, strict=False):
            _set_field(m, instance, name, [argument])
        instance.kept += arguments[len(listed) :] if not bases else []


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
            m.by_cases(partial(_initialize, m, instance, base, arguments))
        if scope.owner and call.callee.word == scope.owner.name:  # it delegates to a sibling
            left.clear()
    for base in left.values():
        m.by_cases(partial(_initialize, m, instance, base, []))


def _set_field(m: Machine, instance: Instance, name: str, arguments: list[Argument]) -> None:
    cell = instance.fields[name]
    if cell.declared:
        kind, scope = cell.declared
        value = m.within(scope, lambda: variables.initialized(m, kind, arguments))
        m.write(cell, value)
