"""What a name stands for: a variable, a type, a constant or some functions."""

from functools import partial

from autoreg.cxx import spelling, syntax
from autoreg.cxx.outline import Declaration, Kind
from autoreg.cxx.syntax import Name, Part, TypeName
from autoreg.infer.domain import terms
from autoreg.infer.domain.scopes import METHOD, Binding, Scope
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import UNKNOWN, Cell, Functions, Pack, Type, unknown_type
from autoreg.infer.resolve import (
    basic_types,
    builtins,
    classes,
    enums,
    local_names,
    specialisations,
    static_types,
    templates,
    type_algebra,
)
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.signals import SubstitutionFailure
from autoreg.model import dtypes

_MOST_RECURSION = 24  # of one alias or constant inside its own evaluation


def resolve(m: Machine, name: Name) -> Value:
    """A Cell for a variable. A name that has no declaration in sight gives a `name` term.

    This is for expressions, where a trait such as `std::is_same<A, B>` stands for its truth.
    """
    found = _entity(m, name)
    if type(found) is Type and found.name == basic_types.CONSTANT and found.arguments:
        return found if type(found.arguments[0]) is int else found.arguments[0]
    return found


def _entity(m: Machine, name: Name) -> Value:
    first = name.parts[0]
    if (found := m.scope.names.get(first.word)) is None:
        if not m.scope.owner and (basic := basic_types.basic_type(name)):
            return basic
    elif len(name.parts) == 1:
        if type(found) is Cell:
            return found
        if (type(found) is Type or type(found) is int) and first.arguments is None:
            return found
    if m.deduction.active:
        return resolve_whole(m, name)
    return type_algebra.factored(m.by_cases(partial(_settled, m, name)))


def _settled(m: Machine, name: Name) -> Value:
    """Cases are split for a name as a whole, so that no template argument in it is a choice."""
    try:
        return m.deduction.run(partial(resolve_whole, m, name))
    except SubstitutionFailure:
        return unknown_type(f"`{name.word}` is ill-formed here", m.place)


def resolve_whole(m: Machine, name: Name) -> Value:
    """May raise Undetermined."""
    m.step()
    value, used = _start(m, name)
    for part in name.parts[used:]:
        value = member(m, value, part)
    return value


def is_local(m: Machine, name: Name) -> bool:
    """Whether a name starts with one of the function's own. `dtype::float16` is no variable."""
    bound = m.scope.names.get(name.parts[0].word, METHOD)
    return bound is not METHOD and (len(name.parts) == 1 or not _is_no_scope(bound))


def _is_no_scope(value: Binding) -> bool:
    if type(value) is Term:
        return value.op == "global" or (value.op == "name" and value.args[-1].islower())
    return isinstance(value, (Cell, Functions))


def _start(m: Machine, name: Name) -> tuple[Value, int]:
    """The meaning of the first parts of a name that are more than a namespace, and their count."""
    first, scope = name.parts[0], m.scope
    if first.word == spelling.DECLTYPE and first.arguments:
        return _decltype(m, first.arguments[0]), 1
    if not name.rooted:
        if is_local(m, name):
            return local_names.start(m, name)
        found = _own_member(m, first) if scope.owner else None
        if found is not None and (len(name.parts) == 1 or not _is_no_scope(found)):
            return found, 1
    path: tuple[str, ...] = ()
    for used, part in enumerate(name.parts, 1):
        path += (part.word,)
        if builtin := builtins.lookup(m, name.parts, used):
            return builtin
        declarations = find(m, path, name.rooted)
        if declarations and declarations[0].kind is not Kind.NAMESPACE_ALIAS:
            return meaning(m, declarations, part, scope), used
        if part.arguments is not None and used < len(name.parts):
            why = m.world.missing(scope.unit, m.place, f"uses `{'::'.join(path)}`")
            return Type(UNKNOWN, (terms.lost(why),)), used
    if name.parts[-1].arguments is not None:
        return Type(name.word, template_arguments(m, name.parts[-1])), len(path)
    return Term("name", path[-2:]), len(path)


def _own_member(m: Machine, part: Part) -> Value:
    """A base that depends on a template parameter is searched only for what is nowhere else."""
    found = classes.member(m, m.scope, part)
    if found is not None and find(m, (part.word,)):
        return classes.member(m, m.scope, part, dependent_bases=False)
    return found


def find(m: Machine, path: tuple[str, ...], rooted: bool = False) -> list[Declaration]:
    """The declarations of a name that this build may compile."""
    scope = m.scope
    if path[-1] not in m.program.declarations:
        return []
    found = scope.unit.find(path, () if rooted else scope.namespace, scope.opened)
    if len(found) > 1 and scope.function and not scope.function.member and not rooted:
        found = _seen_from(scope.function, found)
    return compiled(m, found)


def _seen_from(caller: Declaration, found: list[Declaration]) -> list[Declaration]:
    """Without the overloads that are declared below a plain function, which no call in it sees."""
    if caller.buffer.text.startswith("template", caller.start):
        return found
    above = [
        each for each in found if each.buffer is not caller.buffer or each.start <= caller.start
    ]
    return above if above and all(each.kind is Kind.FUNCTION for each in found) else found


def compiled(m: Machine, declarations: list[Declaration]) -> list[Declaration]:
    allows = m.build.allows
    return [each for each in declarations if not each.guards or allows(each.guards) is not False]


def in_this_build(m: Machine, rivals: list[Declaration]) -> list[Declaration]:
    """Of declarations that can't all be compiled together, those that are."""
    if len(rivals) < 2:
        return rivals
    taken = [each for each in rivals if m.build.takes(each.guards)]
    if len({each.file for each in taken}) > 1:
        guards = m.scope.unit.include_guards
        taken = [each for each in taken if m.build.takes(guards.get(each.file, ()))] or taken
    return taken or rivals


def meaning(m: Machine, declarations: list[Declaration], part: Part, home: Scope) -> Value:
    """What declarations of one name stand for. `home` is their class's scope, or their unit's."""
    found, kind = declarations, declarations[0].kind
    if len(found) > 1:
        kind = min({each.kind for each in declarations}, key=_PRECEDENCE.index)
        found = [each for each in declarations if each.kind is kind]
    arguments = None if part.arguments is None else template_arguments(m, part)
    if not found[0].member:
        home = Scope({}, home.unit, found[0].namespace)
    if kind is Kind.FUNCTION:
        return Functions(found, home, arguments)
    if kind in (Kind.CLASS, Kind.ENUM):
        return Type(found[0].name, arguments, 0, tuple(found), home)
    if kind is Kind.ENUMERATOR:
        return enums.enumerator(m, found, part.word, home)
    if kind in (Kind.ALIAS, Kind.VARIABLE):
        return _alias_or_constant(m, found, arguments, home)
    return Term("name", (part.word,))


_PRECEDENCE = (Kind.CLASS, Kind.ENUM, Kind.FUNCTION, Kind.ALIAS, Kind.VARIABLE, *Kind)


def _alias_or_constant(
    m: Machine, found: list[Declaration], arguments: tuple[Value, ...] | None, home: Scope
) -> Value:
    if arguments is None and m.program.head(found[0], m.build).template:
        return Type(found[0].name, None, 0, tuple(found), home)
    is_endless = m.deduction.resolving.count(found[0]) > _MOST_RECURSION
    with m.deduction.expanding(found[0]):
        chosen = None if is_endless else specialisations.choose(m, found, arguments or (), home)
        if chosen is None:
            return Term("name", (found[0].name,))
        declaration, scope, _ = chosen
        head = m.program.head(declaration, m.build)
        if declaration.kind is Kind.ALIAS and head.type:
            return m.within(scope, lambda: template_argument(m, head.type))
        if head.type is None or not type_algebra.is_constant(head.type):
            return Term("global", (declaration,))
        if head.value is not None:
            value = head.value
            if isinstance(value, syntax.Braces) and len(value.items) == 1:
                value = value.items[0]
            if head.type.word in dtypes.CPP_NAMES and not head.type.pointers:
                value = syntax.Cast(head.type, value)
            return m.within(scope, lambda: m.evaluator.evaluate(m, value))
    return Term("name", (declaration.name,))


def member(m: Machine, owner: Value, part: Part) -> Value:
    """`owner::part`."""
    owner = definite(m, owner)
    if type(owner) is Term and owner.op == "name":
        return Term("name", (owner.args[-1], part.word))
    if type(owner) is not Type:
        return terms.opaque()
    if (found := builtins.member(m, owner, part)) is not None:
        return found
    if owner.declarations and owner.declarations[0].kind is Kind.ENUM and owner.outer:
        return enums.enumerator(m, list(owner.declarations), part.word, owner.outer)
    scope = classes.scope_of(m, owner)
    if scope and (found := classes.member(m, scope, part)) is not None:
        return found
    if terms.is_op(next(iter(owner.arguments or ()), None), "lost") and not owner.declarations:
        return owner
    if not owner.declarations and owner.arguments is None:
        return Term("name", (owner.name, part.word))
    return without_member(m, owner, part.word)


def without_member(m: Machine, owner: Type, word: str) -> Type:
    """The type of a member that wasn't found. It is ill-formed if there surely is none."""
    name = "this number" if owner.dtype else owner.name
    lost = terms.lost(m.evidence(f"`{name}::{word}` can't be resolved"), owner.deps)
    is_sure = classes.surely_lacks(m, owner, word)
    return Type(UNKNOWN, (lost, type_algebra.ILL_FORMED) if is_sure else (lost,))


def definite(m: Machine, value: Value) -> Value:
    """One alternative of a choice among types."""
    while type(value) is Term and value.op == "?":
        verdict = m.settle(value.args[0])
        if verdict is None:
            return unknown_type(
                "this type depends on a condition that is unknown", m.place, value.deps
            )
        value = value.args[1 if verdict else 2]
    return value


def template_argument(m: Machine, node: TypeName | syntax.Expression | None) -> Value:
    """A type or a constant."""
    if node is None:
        return unknown_type("this type can't be read", m.place)
    if not isinstance(node, TypeName):
        return m.evaluator.evaluate(m, node)
    if isinstance(node.base, Name):
        value = _entity(m, node.base)
        value = m.read(value) if type(value) is Cell else value
    else:
        value = _decltype(m, node.base)
    if type(value) is Term and value.op == "name" and node.pointers:
        value = Type(value.args[-1])
    if type(value) is not Type:
        return value
    return (
        type_algebra.declared(value, node)
        if node.const or node.pointers or node.reference
        else value
    )


def _decltype(m: Machine, operand: TypeName | syntax.Expression) -> Value:
    assert isinstance(operand, syntax.Spelled)
    found = partial(static_types.decltype, m, operand)
    return found() if m.deduction.active else type_algebra.factored(m.by_cases(found))


def template_arguments(m: Machine, part: Part) -> tuple[Value, ...]:
    found: list[Value] = []
    for node in part.arguments or ():
        if isinstance(node, TypeName) and node.pack:
            found += _expansion(m, node)
        elif isinstance(node, TypeName) and not type_algebra.is_exact(node):
            found.append(unknown_type(f"the type `{node.text}` isn't modelled", m.place))
        else:
            found.append(template_argument(m, node))
    return tuple(found)


def _expansion(m: Machine, pattern: TypeName) -> list[Value]:
    """`Trait<Us>...` is `Trait<U>` for each of the pack."""
    bound = {word: m.scope.names.get(word) for word in templates.words_of(pattern)}
    packs = {word: each.items for word, each in bound.items() if type(each) is Pack}
    if not packs:
        return [unknown_type("this pack isn't known", m.place)]
    found = []
    for items in zip(*packs.values(), strict=False):
        scope = m.scope.child()
        scope.names.update(zip(packs, items, strict=True))
        found.append(m.within(scope, partial(template_argument, m, pattern)))
    return found


def as_type(m: Machine, value: Value) -> Type:
    value = definite(m, value) if m.deduction.active else m.state.narrow(value)
    if type(value) is Term and value.op == "name":
        return Type(value.args[-1])
    if type(value) is Type:
        return value
    return unknown_type("this type can't be evaluated", m.place, terms.deps_of([value]))


def type_of(m: Machine, node: TypeName) -> Type:
    return as_type(m, template_argument(m, node))
