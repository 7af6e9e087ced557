"""Building an object: its bases, its fields, and its constructor's body."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from autoreg.cxx import syntax
from autoreg.cxx.heads import Head
from autoreg.cxx.outline import Declaration, Kind
from autoreg.cxx.spelling import UNKNOWN_TYPE
from autoreg.cxx.syntax import Expression
from autoreg.infer.domain import terms
from autoreg.infer.domain.scopes import Scope
from autoreg.infer.domain.terms import Reach, Value
from autoreg.infer.domain.values import (
    BRACES,
    PLAIN_TYPES,
    Argument,
    Cell,
    Functions,
    Instance,
    Pointer,
    Proxy,
    Type,
    Vector,
)
from autoreg.infer.evaluate import (
    conversions,
    functions,
    havoc,
    lifetimes,
    objects,
    packs,
    variables,
)
from autoreg.infer.resolve import classes, names
from autoreg.infer.runtime import places, vectors
from autoreg.infer.runtime.machine import Machine


class Field(NamedTuple):
    name: str
    type: syntax.TypeName
    default: Expression | None


def own_fields(m: Machine, scope: Scope) -> list[Field]:
    assert scope.definition is not None
    members = m.program.members(scope.definition, m.build).values()
    declared = names.compiled(
        m, [each for found in members for each in found if each.kind is Kind.VARIABLE]
    )
    heads = {each.name: m.program.head(each, m.build) for each in declared}
    return [
        Field(name, head.type or UNKNOWN_TYPE, head.value)
        for name, head in heads.items()
        if not head.static
    ]


def lineage(m: Machine, kind: Type) -> list[Scope]:
    """The insides of a class and of those of its bases that have source."""
    scope = classes.scope_of(m, kind)
    found = classes.lineage(m, scope) if scope else ()
    return [each for each in found if isinstance(each, Scope) and each.definition and each.owner]


def field_of(instance: Instance, owner: str, name: str) -> Cell:
    """A base's field that a derived class hides is kept under its qualified name."""
    return instance.fields.get(f"{owner}::{name}") or instance.fields[name]


def _declare_fields(m: Machine, instance: Instance, unknown: Value = None) -> None:
    for scope in lineage(m, instance.type):
        assert scope.owner is not None
        for name, kind, _ in own_fields(m, scope):
            is_plain = kind.word in PLAIN_TYPES and not kind.pointers and not kind.reference
            value = terms.opaque(terms.deps_of([unknown])) if is_plain else terms.derived(unknown)
            cell = Cell(
                value, (kind, scope), kind.const and not kind.pointers, serial=instance.serial
            )
            if kind.reference:
                cell.via = _late_reference(
                    m,
                    Cell(
                        Cell(None, via=places.unknown(m, value)), const=True, serial=instance.serial
                    ),
                )
            instance.fields[f"{scope.owner.name}::{name}" if name in instance.fields else name] = (
                cell
            )


def _late_reference(m: Machine, slot: Cell) -> Proxy:
    """`slot` holds the place that the constructor binds it to."""

    def place() -> Cell:
        found = places.joined(m, m.read(slot))
        return found if type(found) is Cell else Cell(None, via=places.unknown(m, found))

    return Proxy(lambda: m.read(place()), lambda value: m.write(place(), value), (slot,))


def reveal_fields(m: Machine, instance: Instance) -> None:
    """Give an object that isn't built its fields, as unknowns."""
    if instance.rest and not instance.is_built and not instance.fields:
        unknown = terms.opaque(terms.deps_of([m.read(instance.rest)]), None, Reach([instance.rest]))
        m.by_cases(lambda: None if instance.fields else _declare_fields(m, instance, unknown))


def build(m: Machine, instance: Instance, arguments: list[Argument], zeroes: bool = False) -> None:
    """With `zeroes`, as in `Kind{}`, the numbers that nothing initialises are 0."""
    place = m.place

    def run() -> None:
        m.move_to(place)
        if not instance.fields:
            _declare_fields(m, instance)
        _initialize(m, instance, instance.type, arguments, zeroes)
        lifetimes.begin(m, instance)

    m.by_cases(run)
    m.move_to(place)
    for cell in instance.fields.values():  # a smaller store makes branching cheaper
        cell.initial = m.state.store.pop(cell, cell.initial)


def _initialize(
    m: Machine, instance: Instance, kind: Type, arguments: list[Argument], zeroes: bool = False
) -> None:
    scope = classes.scope_of(m, kind)
    if scope is None or scope.definition is None:
        if arguments and not kind.is_context:
            _give_up(m, instance, kind, arguments)
        return
    declared = [
        each for each in classes.own_members(m, scope, kind.name) if each.kind is Kind.FUNCTION
    ]
    copying = [each for each in declared if _takes_own_class(m.program.head(each, m.build), kind)]
    source = arguments[0].value if len(arguments) == 1 else None
    with acting_as(instance, kind):
        if type(source) is Instance and conversions.is_a(m, source, kind):
            written = [each for each in copying if not is_defaulted(m, each)]
            if not functions.run_constructor(m, Functions(written, scope), instance, arguments):
                _copy_members(m, instance, scope, source)
            return
        others = Functions(
            [each for each in declared if each not in copying and not is_defaulted(m, each)], scope
        )
        if functions.run_constructor(m, others, instance, arguments):
            return
        if not (
            arguments
            and others.declarations
            and functions.run_constructor(
                m, others, instance, [Argument(objects.braces(m, arguments))]
            )
        ):
            _without_constructor(m, instance, scope, arguments, zeroes, bool(others.declarations))


@contextmanager
def acting_as(instance: Instance, kind: Type) -> Iterator[None]:
    """While a base is being built or destroyed, virtual calls don't reach the derived class."""
    own, instance.type = instance.type, kind
    try:
        yield
    finally:
        instance.type = own


def _takes_own_class(head: Head, kind: Type) -> bool:
    first = head.parameters[0].type if len(head.parameters) == 1 else None
    return (
        first is not None and first.word == kind.name and not first.pointers and not head.template
    )


def is_defaulted(m: Machine, declaration: Declaration) -> bool:
    return m.program.head(declaration, m.build).defaulted


def has_own_assignment(m: Machine, instance: Instance, source: Argument) -> bool:
    """Whether `instance = source` calls an `operator=` that is written out."""
    is_copy = type(source.value) is Instance and conversions.is_a(m, source.value, instance.type)
    return any(
        not is_defaulted(m, each)
        and (
            not is_copy
            or _takes_own_class(m.program.head(each, m.build), scope.owner or instance.type)
        )
        for scope in lineage(m, instance.type)
        for each in classes.own_members(m, scope, "operator=")
    )


def _give_up(m: Machine, instance: Instance, kind: Type, arguments: list[Argument]) -> None:
    instance.rest = instance.rest or Cell(terms.opaque(kind.deps), serial=instance.serial)
    havoc.unresolved(m, kind.name, [*arguments, Argument(instance)], True, kind.deps)


def _copy_members(m: Machine, instance: Instance, scope: Scope, source: Instance) -> None:
    assert scope.owner is not None
    for base in classes.bases(m, scope):
        if base.declarations:
            _initialize(m, instance, base, [Argument(source, Cell(source))])
    if source.rest and not instance.rest:
        instance.rest = Cell(terms.derived(m.read(source.rest)), serial=instance.serial)
    for name, kind, _ in own_fields(m, scope):
        ours, theirs = (field_of(each, scope.owner.name, name) for each in (instance, source))
        if kind.reference:
            m.write(_slot(ours), m.read(_slot(theirs)))
        else:
            m.write(ours, conversions.copied(m, places.as_argument(m, theirs), decays=False))


def _slot(reference: Cell) -> Cell:
    assert isinstance(reference.via, Proxy)
    slot = reference.via.behind[0]
    assert type(slot) is Cell
    return slot


def _without_constructor(
    m: Machine,
    instance: Instance,
    scope: Scope,
    arguments: list[Argument],
    zeroes: bool,
    has_others: bool,
) -> None:
    """An aggregate, or a class that inherits its constructors."""
    assert scope.definition is not None and scope.owner is not None
    bases, fields = classes.bases(m, scope), own_fields(m, scope)
    members = m.program.members(scope.definition, m.build)
    if inherits := next((base for base in bases if arguments and base.name in members), None):
        return _initialize_members(m, instance, scope, {inherits.name: (arguments, False)})
    slots = [*(base.name for base in bases), *(each.name for each in fields)]
    if len(arguments) > len(slots) or (has_others and arguments):
        return _give_up(m, instance, scope.owner, arguments)
    given: dict[str, tuple[list[Argument], bool]] = {}
    for name, each in zip(slots, arguments, strict=False):
        listed = (
            each.value.listed if type(each.value) is Vector and each.value.kind == BRACES else None
        )
        key = each.node.field if isinstance(each.node, syntax.Designated) else name
        given[key] = ([each], False) if listed is None else (list(listed), True)
    return _initialize_members(m, instance, scope, given, zeroes or bool(arguments))


def run_initializers(
    m: Machine, instance: Instance, scope: Scope, initializers: tuple[syntax.Call, ...]
) -> None:
    """The `: Base(a), field_(b)` of a constructor whose parameters are in the current scope."""
    given: dict[str, Initializer] = {}
    for call in initializers:
        assert isinstance(call.callee, syntax.Name) and scope.owner is not None
        word = call.callee.word
        if word not in instance.fields:
            word = names.as_type(m, names.resolve(m, call.callee)).name
        if word == scope.owner.name:  # it delegates to a sibling
            arguments = packs.arguments(m, call.arguments)
            m.by_cases(partial(_initialize, m, instance, scope.owner, arguments))
            return
        given[word] = call
    _initialize_members(m, instance, scope, given)


Initializer = syntax.Call | tuple[list[Argument], bool]  # the latter: its arguments, and if braced


def _initialize_members(
    m: Machine,
    instance: Instance,
    scope: Scope,
    given: Mapping[str, Initializer],
    zeroes: bool = False,
) -> None:
    assert scope.owner is not None

    def evaluated(name: str) -> tuple[list[Argument] | None, bool]:
        found = given.get(name)
        if isinstance(found, syntax.Call):
            return packs.arguments(m, found.arguments), found.braced
        return found or ([] if zeroes else None, False)

    for base in classes.bases(m, scope):
        arguments, _ = evaluated(base.name)
        m.by_cases(partial(_initialize, m, instance, base, arguments or [], arguments is not None))
    inside = scope.child()
    inside.this = instance
    inside.names |= {**instance.fields, "this": Cell(Pointer(instance), const=True)}
    for name, kind, default in own_fields(m, scope):
        cell = field_of(instance, scope.owner.name, name)
        if name in given or default is None:
            arguments, braced = evaluated(name)
        else:
            braced = isinstance(default, syntax.Braces)
            listed = default.items if isinstance(default, syntax.Braces) else [default]
            arguments = m.within(inside, partial(packs.arguments, m, listed))
        m.within(inside, partial(_set_field, m, cell, kind, arguments, braced))


def _set_field(
    m: Machine, cell: Cell, kind: syntax.TypeName, arguments: list[Argument] | None, braced: bool
) -> None:
    if kind.reference:
        if arguments:
            m.write(_slot(cell), variables.bind(m, kind, arguments[0]))
    elif arguments and len(arguments) == 1 and not braced and kind.word not in vectors.SEQUENCES:
        bound = variables.bind(m, kind, arguments[0])
        if bound.via:  # its type is a template's argument, and a reference
            cell.via = bound.via
        else:
            m.write(cell, bound.initial)
    elif arguments is not None or not (kind.word in PLAIN_TYPES and not kind.pointers):
        m.write(cell, variables.initialized(m, kind, arguments, braced))
