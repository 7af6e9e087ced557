"""The type that a compiler gives an expression. It is read from declarations; nothing is run.

The Type of an expression has a `reference` if that is an lvalue or a moved object.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from autoreg.cxx import syntax
from autoreg.cxx.lexer import WORD
from autoreg.cxx.outline import Kind
from autoreg.cxx.statements import read_spelled
from autoreg.cxx.syntax import Expression, Name
from autoreg.infer.domain import terms
from autoreg.infer.domain.values import UNKNOWN, Argument, Cell, Type, unknown_type
from autoreg.infer.resolve import (
    arithmetic,
    basic_types,
    call_types,
    classes,
    declared_types,
    enums,
    library_types,
    names,
    type_algebra,
)
from autoreg.infer.resolve.type_algebra import LVALUE, decayed, qualified, referring
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.signals import SubstitutionFailure, Undetermined

_LOGICAL = frozenset(["==", "!=", "<", ">", "<=", ">=", "&&", "||"])
_STRING_LITERAL = Type("char", pointers=1, const=True)


def of(m: Machine, argument: Argument) -> Type | None:
    """An argument's type, as far as its spelling or else its value shows it."""
    if m.deduction.active:
        return declared_types.completed(m, written(m, argument), argument.value)
    try:
        return m.deduction.run(partial(of, m, argument))
    except (Undetermined, SubstitutionFailure):
        return declared_types.completed(m, None, argument.value)


def written(m: Machine, argument: Argument) -> Type | None:
    """The type that its spelling shows, which is exact. May raise Undetermined."""
    if argument.node is not None and argument.scope is not None:
        return m.within(argument.scope, partial(of_expression, m, argument.node))
    found = declared_types.of_cell(m, argument.cell) if argument.cell else None
    return found and referring(found, LVALUE)


def decltype(m: Machine, operand: syntax.Spelled) -> Type:
    def find() -> Type | None:
        node = read_spelled(f"({operand.text})")
        if not operand.text.lstrip().startswith("(") and isinstance(node, (Name, syntax.Member)):
            cell = m.scope.names.get(node.word) if isinstance(node, Name) else None
            if type(cell) is Cell and cell.declared and not type_algebra.is_exact(cell.declared[0]):
                return None
            return declared_types.of_entity(m, node)
        return of_expression(m, node)

    try:
        found = m.deduction.run(find)
    except SubstitutionFailure:
        if m.deduction.active:
            raise
        found = None
    named = (m.scope.names.get(word) for word in WORD.findall(operand.text))
    deps = terms.deps_of(m.read(each) for each in named if type(each) is Cell)
    return found or unknown_type("this `decltype` can't be evaluated", m.place, deps)


def of_expression(m: Machine, node: Expression) -> Type | None:
    """None if it isn't known, and an ill-formed type if it names a member that doesn't exist."""
    m.step()
    rule = _RULES.get(type(node))
    return rule(m, node) if rule else None


def known(m: Machine, node: Expression | None) -> Type | None:
    found = of_expression(m, node) if node else None
    return None if found is None or found.name == UNKNOWN else found


def this(m: Machine) -> Type | None:
    owner, function = m.scope.owner, m.scope.function
    if owner is None or function is None:
        return None
    return qualified(owner, m.program.head(function, m.build).const, 0, 1)


def object_of(m: Machine, node: syntax.Member) -> Type | None:
    """The class of the object in `a.b`, `a->b` or `a.Base::b`."""
    owner = known(m, node.owner)
    owner = _pointee(m, owner) if owner and node.arrow else owner
    if owner and node.qualifier:
        found = classes.ancestors(m, owner)[0]
        base = next((each for each in found if each.name == node.qualifier.word), None)
        return base and qualified(base, owner.const, owner.reference)
    return owner


def _name(m: Machine, node: Name) -> Type | None:
    found = declared_types.of_entity(m, node)
    if found and not found.pointers and not found.reference and _is_const_field(m, node):
        found = qualified(found, True)
    is_constant = node.word == "this" or (
        found and enums.is_enum(found) and not names.is_local(m, node)
    )
    return found if found is None or is_constant else referring(found, LVALUE)


def _is_const_field(m: Machine, node: Name) -> bool:
    """Whether a name is that of a field, inside a const method."""
    owner = this(m)
    found = (
        owner and owner.const and len(node.parts) == 1 and classes.declaring(m, m.scope, node.word)
    )
    if not found or found[0][0].kind is not Kind.VARIABLE:
        return False
    head, cell = m.program.head(found[0][0], m.build), m.scope.names.get(node.word)
    is_hidden = type(cell) is Cell and cell.declared and cell.declared[0] is not head.type
    return not (is_hidden or head.static or "mutable" in found[0][0].mentions.words)


def _member(m: Machine, node: syntax.Member) -> Type | None:
    owner = object_of(m, node)
    found = owner and declared_types.of_field(m, owner, node.part)
    if owner is None or found is None:
        return None
    const = found.const or (owner.const and not found.pointers and not found.reference)
    is_lvalue = found.reference or owner.reference == LVALUE
    return qualified(found, const, LVALUE if is_lvalue else type_algebra.RVALUE)


def _pointee(m: Machine, kind: Type, operator: str = "operator->") -> Type | None:
    if kind.pointers:
        return type_algebra.pointee(kind)
    if not kind.declarations:
        return library_types.pointee(kind)
    found = call_types.of_method(m, kind, syntax.Part(operator), ())
    return _pointee(m, found) if found and found.pointers and operator == "operator->" else found


def _index(m: Machine, node: syntax.Index) -> Type | None:
    owner = known(m, node.owner)
    if owner is None or owner.pointers:
        return owner and type_algebra.pointee(owner)
    return call_types.of_method(m, owner, syntax.Part("operator[]"), (node.index,))


def _literal(_: Machine, node: syntax.Literal) -> Type | None:
    """Numbers of other types are lowered to casts."""
    by_class = {bool: arithmetic.BOOL, int: arithmetic.INT, str: _STRING_LITERAL}
    return basic_types.NULL if node.value is None else by_class.get(type(node.value))


def _unary(m: Machine, node: syntax.Unary) -> Type | None:
    if node.operator == "sizeof":
        return arithmetic.SIZE
    operand = known(m, node.operand)
    if operand is None:
        return None
    if node.operator in ("&", "new"):
        return qualified(operand, operand.const, 0, 1)
    if node.operator == "*":
        return _pointee(m, operand, "operator*")
    if node.operator == "!":
        return arithmetic.BOOL if _is_scalar(operand) else None
    operand = enums.as_number(operand)
    is_arithmetic = node.operator in ("+", "-", "~") and arithmetic.is_number(operand)
    return arithmetic.promoted(m, operand) if is_arithmetic else None


def _is_scalar(kind: Type) -> bool:
    return kind.pointers > 0 or arithmetic.is_number(kind) or enums.is_enum(kind)


def _binary(m: Machine, node: syntax.Binary) -> Type | None:
    symbol, left = node.operator, of_expression(m, node.left)
    if left is None or left.name == UNKNOWN:
        return left
    if symbol == ",":
        return of_expression(m, node.right)
    if not _is_scalar(left):
        found = call_types.of_method(m, left, syntax.Part(f"operator{symbol}"), (node.right,))
        return None if found and found.name == UNKNOWN else found  # it may be a free function
    if symbol in _LOGICAL:
        return arithmetic.BOOL
    right = known(m, node.right)
    if right is None or right.pointers or left.pointers:
        pointer = right if right and right.pointers else left
        is_difference = right and right.pointers and left.pointers
        return arithmetic.INT64 if is_difference else decayed(pointer) if right else None
    left, right = enums.as_number(left), enums.as_number(right)
    if not arithmetic.is_number(left) or not arithmetic.is_number(right):
        return None
    if symbol in ("<<", ">>"):
        return arithmetic.promoted(m, left)
    return arithmetic.common(m, left, right)


def _conditional(m: Machine, node: syntax.Conditional) -> Type | None:
    one, other = known(m, node.then), known(m, node.otherwise)
    if one is None or other is None:
        return None
    if basic_types.NULL in (one, other):
        return decayed(one if other == basic_types.NULL else other)
    if type_algebra.identical(qualified(one, False), qualified(other, False)) is True:
        reference = one.reference if one.reference == other.reference else 0
        result = qualified(one, one.const or other.const, reference)
        return result if reference else decayed(result)
    are_numbers = arithmetic.is_number(one) and arithmetic.is_number(other)
    return arithmetic.common(m, one, other, promotes=False) if are_numbers else None


_RULES: dict[type, Callable[[Machine, Any], Type | None]] = {
    syntax.Name: _name,
    syntax.Literal: _literal,
    syntax.Spelled: lambda m, node: of_expression(m, read_spelled(node.text)),
    syntax.Member: _member,
    syntax.Call: lambda m, node: call_types.of_call(m, node),
    syntax.Index: _index,
    syntax.Unary: _unary,
    syntax.Binary: _binary,
    syntax.Assign: lambda m, node: of_expression(m, node.target),
    syntax.Conditional: _conditional,
    syntax.Cast: lambda m, node: call_types.result(names.type_of(m, node.type)),
    syntax.Lambda: lambda *_: basic_types.CALLABLE,
}
