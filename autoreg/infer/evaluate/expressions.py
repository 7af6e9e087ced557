"""Evaluating expressions."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from autoreg.cxx import syntax
from autoreg.cxx.statements import read_spelled
from autoreg.cxx.syntax import Expression
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import (
    Argument,
    Cell,
    Closure,
    Instance,
    Pack,
    Pointer,
    Tensor,
    Type,
    Vector,
)
from autoreg.infer.evaluate import assignments, branching, calls, objects
from autoreg.infer.resolve import names
from autoreg.infer.runtime import tensor_dtypes, vectors
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.signals import PathEnds
from autoreg.infer.shortcuts import statement_skipping
from autoreg.model.dtypes import byte_size
from autoreg.model.places import Evidence
from autoreg.model.reads import Read

_argument = partial(tuple.__new__, Argument)  # from a pair, in half the time


def evaluate(m: Machine, expression: Expression) -> Value:
    value = _EVALUATE[type(expression)](m, expression)
    return m.read(value) if type(value) is Cell else value


def argument(m: Machine, expression: Expression) -> Argument:
    """A value, with the variable or field that holds it if there is one."""
    value = None
    if type(expression) is syntax.Name and len(expression.parts) == 1:
        value = m.scope.names.get(expression.word)
    if type(value) is not Cell:  # not a mere variable
        value = _EVALUATE[type(expression)](m, expression)
    if type(value) is Cell:
        return _argument((m.read(value), value, expression, m.scope))
    if isinstance(value, int) and (kind := _spelled_type(expression)):
        return Argument(value, Cell(value, (kind, m.scope)), expression, m.scope)
    return Argument(value, None, expression, m.scope)


def needed_call(m: Machine, node: syntax.Call) -> Value:
    return calls.call(m, node, needed=True)


def _spelled_type(expression: Expression) -> syntax.TypeName | None:
    """The X of `(X)1`, `static_cast<X>(1)` or `X(1)`: a constant doesn't remember its type."""
    if isinstance(expression, syntax.Cast):
        return expression.type
    if not isinstance(expression, syntax.Call) or not isinstance(expression.callee, syntax.Name):
        return None
    last = expression.callee.parts[-1]
    if last.word == "static_cast" and last.arguments:
        return last.arguments[0] if isinstance(last.arguments[0], syntax.TypeName) else None
    return syntax.TypeName(expression.callee)


def _spelled(m: Machine, node: syntax.Spelled) -> Value:
    """Only calls and tests have a place of their own."""
    has_place = "(" in node.text or "?" in node.text
    inner = read_spelled(node.text, m.place) if has_place else read_spelled(node.text)
    return _EVALUATE[type(inner)](m, inner)


def arguments(m: Machine, listed: Iterable[Expression]) -> list[Argument]:
    found: list[Argument] = []
    for expression in listed:
        each = argument(m, expression)
        if type(each.value) is Pack:
            found += [item for item in each.value.items if type(item) is Argument]
        else:
            found.append(each)
    return found


def _index(m: Machine, node: syntax.Index) -> Value:
    owner, index = evaluate(m, node.owner), evaluate(m, node.index)
    if m.tracer:
        m.tracer.used(m, [owner, index], "read")
    if type(owner) is Instance and owner.type.declarations:
        tensor_dtypes.lose_to_operator(m, owner)
    return logic.mapped(owner, lambda each: loaded(m, vectors.item_of(each, index)))


def dereferenced(m: Machine, value: Value) -> Value:
    if type(value) is Pointer:
        return value.target
    if type(value) is Vector:
        return vectors.item_of(value)
    if type(value) is Term and value.op == "?":
        return logic.mapped(value, lambda each: loaded(m, dereferenced(m, each)))
    if type(value) is Term and value.op == "attr":  # an optional attribute
        return value
    is_object = value is None or isinstance(value, (Instance, Closure))
    return value if is_object else terms.opaque(terms.deps_of([value]))


def loaded(m: Machine, value: Value) -> Value:
    return m.read(value) if type(value) is Cell else value


def address(operand: Argument) -> Value:
    value, cell = operand[:2]
    if all(isinstance(leaf, (Tensor, Vector, Instance)) for leaf in terms.leaves(value)):
        return logic.mapped(value, Pointer)
    return Pointer(cell) if cell else value


def _expansion(m: Machine, pattern: Expression) -> Value:
    """`f(args)...` is `f` of each argument in the pack."""
    packs = {
        name: pack
        for name, pack in m.scope.names.items()
        if type(pack) is Pack and any(type(each) is Argument for each in pack.items)
    }
    if isinstance(pattern, syntax.Name) or len(packs) != 1:
        return evaluate(m, pattern)
    ((name, pack),) = packs.items()
    results = []
    for item in pack.items:
        assert isinstance(item, Argument)
        scope = m.scope.child()
        scope.names[name] = item.cell or Cell(item.value)
        results.append(m.within(scope, partial(argument, m, pattern)))
    return Pack(tuple(results))


def _unary(m: Machine, node: syntax.Unary) -> Value:
    symbol = node.operator
    if symbol == "throw":
        raise PathEnds
    if symbol == "...":
        return _expansion(m, node.operand)
    operand = argument(m, node.operand)
    value = operand.value
    if symbol == "*":
        return dereferenced(m, value)
    if symbol in ("&", "new"):
        return address(operand)
    if m.tracer:
        m.tracer.used(m, [value], "read")
    if symbol == "!":
        return terms.negation(logic.truth(value))
    if symbol == "sizeof" and type(value) is Type and value.dtype:
        return logic.by_dtype(value.dtype, byte_size)
    is_number = symbol == "-" and isinstance(value, int)
    return logic.binary("-", 0, value) if is_number else terms.opaque(terms.deps_of([value]))


def _binary(m: Machine, node: syntax.Binary) -> Value:
    symbol, left = node.operator, evaluate(m, node.left)
    if symbol in ("&&", "||"):
        first = logic.truth(left)
        if m.state.decide(first) == (symbol == "||"):
            return first
    right = evaluate(m, node.right)
    if m.tracer:
        m.tracer.used(m, [left, right], "read")
    if symbol in ("&&", "||"):
        return (terms.both if symbol == "&&" else terms.either)(first, logic.truth(right))
    if symbol in (">", ">>", ","):
        _distrust(m, node, left, right)
    elif symbol in ("==", "!=") and logic.is_dtype(left):
        m.inputs.inspect(logic.equal(left, right), m.place.file)
    elif symbol == "<<" and type(left) is Instance and left.type.declarations:
        tensor_dtypes.lose_to_operator(m, left, right)
    elif (
        symbol == "<<"
        and type(right) is Pointer
        and (marks := m.focus.unfollowed(terms.deps_of([left])))
    ):
        tensor_dtypes.lose(m, [right], m.evidence("given to an object that wasn't followed"), marks)
    if symbol in ("+", "-") and _moves_over_tensors(left):
        return left
    return right if symbol == "," else logic.binary(symbol, left, right)


def _moves_over_tensors(value: Value) -> bool:
    """An iterator, or a pointer into an array of tensors."""
    is_pointer = type(value) is Pointer and type(value.target) is Tensor
    return is_pointer or type(value) is Vector


def _distrust(m: Machine, node: syntax.Binary, left: Value, right: Value) -> None:
    """Nobody compares or discards a tensor: `F<a>(out, n)` was misread as `F < a > (out, n)`."""
    discards = node.operator == ","
    if discards and isinstance(node.left, (syntax.Assign, syntax.Call)):
        return
    operand = left if discards else right
    if type(operand.target if isinstance(operand, Pointer) else operand) is Tensor:
        tensor_dtypes.lose(m, [operand], m.evidence("these template arguments can't be parsed"))


def _conditional(m: Machine, node: syntax.Conditional) -> Value:
    return branching.on_test(
        m, node.test, lambda: evaluate(m, node.then), lambda: evaluate(m, node.otherwise)
    )


def _lambda(m: Machine, node: syntax.Lambda) -> Value:
    scope = m.scope.child()
    fields = scope.this.fields if scope.this else {}
    for name in scope.names.keys() & node.copied:
        if type(cell := scope.names[name]) is Cell and cell is not fields.get(name):
            scope.names[name] = Cell(m.read(cell), cell.declared)
    for name, value in node.captures:
        scope.names[name] = Cell(evaluate(m, value))
    return Closure(node, scope)


def _unparsed(m: Machine, node: syntax.Unparsed) -> Value:
    found = [m.scope.value(word) for word in m.scope.names.keys() & node.words]
    why = Evidence(node.place if node.place.file else m.place, "this code can't be parsed")
    tensor_dtypes.lose(m, found, why)
    if m.tracer and m.tracer.follows_any(m, found):
        m.tracer.reads.append(Read(why.location, why.note, unsure=True))
    deps = statement_skipping.deps_in(m, node.words)
    for cell in found:
        if type(cell) is Cell and cell.settable and terms.is_constant(m.read(cell)):
            m.write(cell, terms.opaque())
    if "return" in node.words and "return" in m.frame.exits:
        m.branch(terms.opaque(), lambda: m.leave("return", terms.opaque()), lambda: None)
    return terms.opaque(deps)


def _braces(m: Machine, node: syntax.Braces) -> Value:
    """An initializer list holds copies of the tensors in it."""

    def item(value: Value) -> Value:
        if type(value) is not Tensor or value.kind == "MetaTensor":
            return value
        return replace(tensor_dtypes.duplicate(m, value), role="copy")

    return Vector([logic.mapped(each.value, item) for each in arguments(m, node.items)], exact=True)


def _literal(_: Machine, node: syntax.Literal) -> Value:
    return terms.opaque() if isinstance(node.value, float) else node.value


_EVALUATE: dict[type, Callable[[Machine, Any], Value]] = {
    syntax.Name: lambda m, node: names.resolve(m, node),
    syntax.Call: lambda m, node: calls.call(m, node),
    syntax.Member: lambda m, node: objects.field(m, evaluate(m, node.owner), node.part.word),
    syntax.Cast: lambda m, node: objects.cast(m, node.type, evaluate(m, node.operand)),
    syntax.Spelled: _spelled,
    syntax.Braces: _braces,
    syntax.Literal: _literal,
    syntax.Index: _index,
    syntax.Unary: _unary,
    syntax.Binary: _binary,
    syntax.Assign: lambda m, node: assignments.assign(m, node),
    syntax.Conditional: _conditional,
    syntax.Lambda: _lambda,
    syntax.Unparsed: _unparsed,
}
