"""Argument lists, and the expansion and folding of packs."""

from collections.abc import Iterable
from functools import partial, reduce

from autoreg.cxx import syntax
from autoreg.cxx.syntax import Expression
from autoreg.infer.domain.scopes import Scope
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import Argument, Cell, Pack
from autoreg.infer.runtime import places
from autoreg.infer.runtime.machine import Machine


@syntax.node
class InScope(Expression):
    """One of the copies of a pattern that a fold stands for."""

    pattern: Expression
    scope: Scope


def arguments(m: Machine, listed: Iterable[Expression]) -> list[Argument]:
    found: list[Argument] = []
    argument = m.evaluator.argument
    for expression in listed:
        each = argument(m, expression)
        if type(each.value) is Pack:
            found += [_current(m, item) for item in each.value.items]
        else:
            found.append(each)
    return found


def _current(m: Machine, item: Value) -> Argument:
    if type(item) is not Argument:
        return Argument(item)
    return item._replace(value=m.read(item.cell)) if item.cell else item


def _scopes(m: Machine, words: frozenset[str]) -> list[Scope] | None:
    """One for each position of the packs among `words`. None if their length isn't known."""
    packs = {word: pack for word in words if type(pack := m.scope.names.get(word)) is Pack}
    lengths = {len(pack.items) for pack in packs.values()}
    if not lengths:
        return None
    scopes = [m.scope.child() for _ in range(max(lengths))]
    for word, pack in packs.items():
        for scope, item in zip(scopes, pack.items, strict=False):
            scope.names[word] = (item.cell or Cell(item.value)) if type(item) is Argument else item
    return scopes


def expansion(m: Machine, node: syntax.Unary) -> Value:
    """`f(args)...` is `f` of each argument in the pack."""
    if isinstance(node.operand, syntax.Name):
        return m.evaluator.evaluate(m, node.operand)
    if (scopes := _scopes(m, node.words)) is None:
        return m.evaluator.evaluate(m, syntax.Unparsed(node.words, m.place))
    evaluate = partial(m.evaluator.argument, m, node.operand)
    return Pack(tuple(m.within(scope, evaluate) for scope in scopes))


def fold(m: Machine, node: syntax.Fold) -> Value:
    if (scopes := _scopes(m, node.words)) is None:
        return m.evaluator.evaluate(m, syntax.Unparsed(node.words, m.place))
    pattern, start, from_left = node.pattern, node.start, node.from_left
    if start is not None and not _expands(m, pattern):  # the lowering can't tell the two apart
        pattern, start, from_left = start, pattern, not from_left
    operands: list[Expression] = [InScope(pattern, scope) for scope in scopes]
    if start is not None:
        operands.insert(0 if from_left else len(operands), start)
    if not operands:
        return node.operator == "&&"

    def combine(so_far: Expression, operand: Expression) -> Expression:
        left, right = (so_far, operand) if from_left else (operand, so_far)
        return syntax.Binary(node.operator, left, right, may_act=True)

    return m.evaluator.evaluate(m, reduce(combine, operands if from_left else reversed(operands)))


def _expands(m: Machine, pattern: Expression) -> bool:
    """False for what plainly names no pack."""
    if isinstance(pattern, syntax.Name) and not any(part.arguments for part in pattern.parts):
        return type(m.scope.names.get(pattern.parts[0].word)) is Pack
    return not isinstance(pattern, syntax.Literal) and not (
        isinstance(pattern, syntax.Cast) and isinstance(pattern.operand, syntax.Literal)
    )


def in_scope(m: Machine, node: InScope) -> Value:
    return places.of(m.within(node.scope, partial(m.evaluator.argument, m, node.pattern)))
