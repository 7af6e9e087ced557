"""The type with which a variable, a field or a constant is declared."""

from collections.abc import Callable
from functools import partial

from autoreg.cxx import syntax
from autoreg.cxx.outline import Declaration, Kind
from autoreg.cxx.syntax import Name, TypeName
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.scopes import Scope
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import (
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
)
from autoreg.infer.resolve import (
    arithmetic,
    basic_types,
    classes,
    enums,
    library_types,
    names,
    specialisations,
    static_types,
    traits,
    type_algebra,
)
from autoreg.infer.resolve.type_algebra import decayed, qualified, referring
from autoreg.infer.runtime.machine import Machine


def spelled(m: Machine, kind: TypeName, initializer: Callable[[], Type | None]) -> Type | None:
    """The type of something declared as `kind`. That of an `auto` is its initializer's."""
    if kind.word != "auto" or not isinstance(kind.base, Name):
        if isinstance(kind.base, syntax.Spelled) and kind.base.text.strip() == "auto":
            return initializer()
        return names.type_of(m, kind)
    actual = initializer() if kind.text else None
    bare = type_algebra.deduced(kind, actual) if actual and actual.name != UNKNOWN else None
    return bare and type_algebra.declared(bare, kind)


def of_cell(m: Machine, cell: Cell) -> Type | None:
    if cell.declared is None:
        return None
    (kind, scope), first = cell.declared, cell.initializer
    if first and isinstance(first.node, syntax.Braces) and len(first.node.items) == 1:
        first = first._replace(node=first.node.items[0])  # auto a{b};
    initializer = (
        partial(static_types.of, m, _before(first, cell)) if first and kind.word == "auto" else None
    )
    found = m.within(scope, partial(spelled, m, kind, initializer or (lambda: None)))
    return None if found and awaits_deduction(m, found) else found


def _before(initializer: Argument, cell: Cell) -> Argument:
    """Its scope has since gained names, which may hide the ones that it meant."""
    if initializer.scope is None:
        return initializer
    names_now = initializer.scope.names.items()
    later = [word for word, each in names_now if type(each) is Cell and each.serial >= cell.serial]
    scope = initializer.scope.child()
    scope.names.update(dict.fromkeys(later))
    return initializer._replace(scope=scope)


def awaits_deduction(m: Machine, kind: Type) -> bool:
    """Whether it names a class template without arguments, as in `Box box(1);`."""
    classes_named = (each for each in kind.declarations if each.kind is Kind.CLASS)
    return kind.arguments is None and any(
        m.program.head(d, m.build).template for d in classes_named
    )


def of_entity(m: Machine, node: Name | syntax.Member) -> Type | None:
    """The type with which a variable, a field or a constant is declared."""
    if isinstance(node, syntax.Member):
        owner = static_types.object_of(m, node)
        return owner and of_field(m, owner, node.part)
    if node.word == "this":
        return static_types.this(m)
    if len(node.parts) > 1:
        prefix = Name(node.parts[:-1], node.parts[-2].word, node.rooted)
        if type(outer := names.template_argument(m, TypeName(prefix))) is Type:
            return decayed(outer) if enums.is_enum(outer) else of_field(m, outer, node.parts[-1])
    elif names.is_local(m, node):
        bound = m.scope.names[node.word]
        if type(bound) is not Cell:
            return None
        return completed(m, of_cell(m, bound), m.read(bound))
    elif m.scope.owner and (member := classes.declaring(m, m.scope, node.word)):
        return _variable(m, *member, node.parts[-1])
    found = names.find(m, tuple(part.word for part in node.parts), node.rooted)
    if not found:
        return arithmetic.BOOL if node.word in traits.WORDS and node.word.endswith("_v") else None
    return _variable(m, found, Scope({}, m.scope.unit, found[0].namespace), node.parts[-1])


def of_field(m: Machine, owner: Type, part: syntax.Part) -> Type | None:
    if not owner.declarations and not owner.dtype:
        return library_types.field(owner, part.word)
    scope = classes.scope_of(m, owner)
    if scope and (member := classes.declaring(m, scope, part.word)):
        return _variable(m, *member, part)
    return names.without_member(m, owner, part.word)


def _variable(m: Machine, found: list[Declaration], home: Scope, part: syntax.Part) -> Type | None:
    if found[0].kind is Kind.ENUMERATOR:
        return enums.type_of(found[0], home)
    if found[0].kind is not Kind.VARIABLE:
        return basic_types.CALLABLE if found[0].kind is Kind.FUNCTION else None
    chosen = specialisations.choose(m, found, names.template_arguments(m, part), home)
    head = m.program.head(chosen.definition, m.build) if chosen else None
    if chosen is None or head is None or (kind := head.type) is None:
        return None
    value = head.value
    if chosen.definition in m.deduction.resolving:
        return None
    with m.deduction.expanding(chosen.definition):
        return m.within(
            chosen.scope, lambda: spelled(m, kind, lambda: static_types.known(m, value))
        )


def completed(m: Machine, written: Type | None, value: Value) -> Type | None:
    """The `written` type, unless that is a mere name and the value shows more."""
    if written is not None and basic_types.is_resolved(written):
        return written
    shown = _shown_by(m, value)
    if shown is None:
        return written if written and written.name != UNKNOWN else None
    return referring(shown, written.reference) if written else shown


def _shown_by(m: Machine, value: Value) -> Type | None:
    """A number shows nothing of its type."""
    value = next((leaf for leaf in terms.leaves(value) if leaf is not None), None)
    if type(value) is Tensor:
        return Type(value.kind, const=value.readonly)
    if type(value) is Instance:
        return qualified(value.type, False)
    if isinstance(value, (Closure, Functions)):
        return basic_types.CALLABLE
    if type(value) is Vector:
        return value.element and Type("vector", (value.element,))
    if type(value) is Pointer:
        found = _shown_by(m, m.read(value.target) if type(value.target) is Cell else value.target)
        if found and value.optional:
            return Type("optional", (qualified(found, False),))
        return found and found.pointer()
    if type(value) is not Term:
        return None
    if value.op == "opaque" and type(kind := value.args[1]) is Type:
        return None if kind.dtype or kind.name == UNKNOWN else referring(kind, 0)
    return Type("DataType") if logic.is_dtype(value) else None
