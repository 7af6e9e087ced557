"""Evaluating expressions, to a value or to the place that holds one."""

from collections.abc import Callable
from functools import partial
from typing import Any

from autoreg.cxx import syntax
from autoreg.cxx.statements import read_spelled
from autoreg.cxx.syntax import Expression
from autoreg.infer.domain import terms
from autoreg.infer.domain.scopes import METHOD
from autoreg.infer.domain.terms import NO_DEPS, Term, Value
from autoreg.infer.domain.values import Argument, Cell, is_scalar
from autoreg.infer.evaluate import (
    assignments,
    branching,
    calls,
    conversions,
    exceptions,
    lambdas,
    lifetimes,
    method_calls,
    objects,
    operators,
    packs,
)
from autoreg.infer.resolve import names
from autoreg.infer.runtime import forgetting, places
from autoreg.infer.runtime.frames import THROW
from autoreg.infer.runtime.machine import Machine
from autoreg.model.places import Evidence
from autoreg.model.reads import Read

_argument = partial(tuple.__new__, Argument)  # from all its fields, in half the time


def evaluate(m: Machine, expression: Expression) -> Value:
    value = _EVALUATE[type(expression)](m, expression)
    return m.read(value) if type(value) is Cell else value


def argument(m: Machine, expression: Expression) -> Argument:
    """A value, with the place that holds it if there is one."""
    value = None
    if type(expression) is syntax.Name and len(expression.parts) == 1:
        value = m.scope.names.get(expression.word)
    if type(value) is not Cell:  # not a mere variable
        value = _LOCATE[type(expression)](m, expression)
    if type(value) is Cell:
        return _argument((m.read(value), value, expression, m.scope))
    return _argument((value, None, expression, m.scope))


def needed_call(m: Machine, node: syntax.Call) -> Value:
    return places.loaded(m, calls.call(m, node, needed=True))


def _name(m: Machine, node: syntax.Name) -> Value:
    """Any code may change a variable that is outside all functions."""
    value = names.resolve(m, node)
    if type(value) is Term and value.op == "global":
        return Cell(None, via=places.unknown(m, terms.opaque(terms.SETTING)))
    if type(value) is Term and value.op == "name" and node.word.startswith("FLAGS_"):
        return value._replace(deps=terms.SETTING)  # the macro that declares it is out of sight
    return value


def _spelled(m: Machine, node: syntax.Spelled) -> Expression:
    """Only calls and tests have a place of their own."""
    has_place = "(" in node.text or "?" in node.text
    return read_spelled(node.text, m.place) if has_place else read_spelled(node.text)


def _member(m: Machine, node: syntax.Member) -> Value:
    owner, word = argument(m, node.owner), node.part.word
    if node.arrow:
        owner = places.as_argument(m, method_calls.pointee(m, owner))
    if not node.indirect:
        return objects.field(m, owner, word, partial(method_calls.static_class, m, node))

    def pointed_at(member: Value) -> Value:
        if type(member) is Term and member.op == "member":
            return objects.field(m, owner, member.args[0])
        return forgetting.forget(
            m,
            [owner.value],
            m.evidence("it isn't known which member this is"),
            terms.deps_of([member]),
        )

    return places.joined(m, m.each(places.loaded(m, m.scope.value(word)), pointed_at))


def _conditional(m: Machine, node: syntax.Conditional) -> Value:
    arms = (partial(evaluate, m, each) for each in (node.then, node.otherwise))
    return branching.on_test(m, node.test, *arms)


def _conditional_place(m: Machine, node: syntax.Conditional) -> Value:
    arms = (
        (lambda: places.of(argument(m, node.then))),
        (lambda: places.of(argument(m, node.otherwise))),
    )
    found = branching.on_test(m, node.test, *arms)
    is_place = not any(map(is_scalar, terms.leaves(found)))
    return places.joined(m, found) if is_place else places.loaded(m, found)


def _unparsed(m: Machine, node: syntax.Unparsed) -> Value:
    bound = [
        m.scope.this if m.scope.names[word] is METHOD else m.scope.value(word)
        for word in m.scope.names.keys() & node.words
    ]
    why = Evidence(node.place if node.place.file else m.place, "this code can't be parsed")
    if m.tracer and m.tracer.follows_any(m, bound):
        m.tracer.reads.append(Read(why.location, why.note, unsure=True))
    deps = terms.deps_of(places.loaded(m, each) for each in bound)
    result = forgetting.forget(m, bound, why, terms.without_names(deps), NO_DEPS)
    exceptions.may_throw(m)
    for keyword in sorted(node.words.intersection(m.frame.exits) - {THROW}):
        m.branch(terms.opaque(), partial(lifetimes.leave, m, keyword, result), lambda: None)
    return result


def _braces(m: Machine, node: syntax.Braces) -> Value:
    return objects.braces(m, packs.arguments(m, node.items))


def _literal(_: Machine, node: syntax.Literal) -> Value:
    value = node.value
    return terms.opaque() if value != value else value  # NaN stands for any value


_EVALUATE: dict[type, Callable[[Machine, Any], Value]] = {
    syntax.Name: _name,
    syntax.Call: lambda m, node: places.joined(m, calls.call(m, node)),
    syntax.Member: _member,
    syntax.Cast: lambda m, node: conversions.cast(m, node.type, argument(m, node.operand)),
    syntax.Spelled: lambda m, node: places.of(argument(m, _spelled(m, node))),
    syntax.Braces: _braces,
    syntax.Designated: lambda m, node: places.of(argument(m, node.value)),
    syntax.Literal: _literal,
    syntax.Index: operators.index,
    syntax.Unary: operators.unary,
    syntax.Binary: operators.binary,
    syntax.Fold: packs.fold,
    packs.InScope: packs.in_scope,
    syntax.Assign: assignments.assign,
    syntax.Conditional: _conditional,
    syntax.Lambda: lambdas.closure,
    syntax.Unparsed: _unparsed,
}
_LOCATE = {**_EVALUATE, syntax.Conditional: _conditional_place}
