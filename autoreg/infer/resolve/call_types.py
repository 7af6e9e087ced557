"""The type of a call's result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from autoreg.cxx import syntax
from autoreg.cxx.outline import Kind
from autoreg.cxx.syntax import Expression, Name, Parameter, Part, Statement, TypeName
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.scopes import LocalAlias, Scope
from autoreg.infer.domain.values import UNKNOWN, Argument, Cell, Closure, Functions, Pack, Type
from autoreg.infer.resolve import (
    adl,
    arithmetic,
    basic_types,
    classes,
    declared_types,
    library_types,
    names,
    overloads,
    static_types,
    type_algebra,
)
from autoreg.infer.runtime.machine import Machine

_CASTS = frozenset(["static_cast", "const_cast", "reinterpret_cast", "dynamic_cast"])
_CALL_OPERATOR = Part("operator()")
_AUTO = TypeName(Name((Part("auto"),), "auto"), text="auto")


def result(kind: Type) -> Type:
    """A result that is no reference is a temporary."""
    return kind if kind.reference else type_algebra.decayed(kind)


def of_call(m: Machine, node: syntax.Call) -> Type | None:
    callee = node.callee
    if isinstance(callee, syntax.Member):
        owner = static_types.object_of(m, callee)
        return owner and of_method(m, owner, callee.part, node.arguments)
    if not isinstance(callee, Name):
        owner = static_types.known(m, callee)
        return owner and of_method(m, owner, _CALL_OPERATOR, node.arguments)
    *qualifiers, last = callee.parts
    if callee.word in _CASTS and last.arguments:
        return result(names.as_type(m, names.template_argument(m, last.arguments[0])))
    if len(qualifiers) == 1 and qualifiers[0].word == "std" and not _names_a_type(m, callee):
        given = [static_types.known(m, each) for each in node.arguments]
        if callee.word == "abs" and given and given[0] and given[0].dtype:
            is_built_in = m.settle(arithmetic.is_one_of(given[0].dtype, arithmetic.BUILT_IN))
            return arithmetic.promoted(m, given[0]) if is_built_in else None
        return library_types.function(callee.word, names.template_arguments(m, last), given)
    if qualifiers and qualifiers[-1].arguments:
        prefix = Name(tuple(qualifiers), qualifiers[-1].word, callee.rooted)
        if not (owner := names.type_of(m, TypeName(prefix))).declarations:
            return library_types.method(owner, callee.word, ())
    return _of_named(m, callee, node.arguments)


def _names_a_type(m: Machine, name: Name) -> bool:
    found = names.template_argument(m, TypeName(name))
    return basic_types.is_resolved(names.as_type(m, found))


def _of_named(m: Machine, callee: Name, listed: Sequence[Expression]) -> Type | None:
    target = names.template_argument(m, TypeName(callee))
    if type(target) is Closure:
        return _of_closure(m, target, _arguments(m, listed))
    if type(m.scope.names.get(callee.word)) is Cell and len(callee.parts) == 1:
        owner = static_types.known(m, callee)
        return owner and of_method(m, owner, _CALL_OPERATOR, listed)
    if isinstance(target, (Type, terms.Term)) and basic_types.is_resolved(
        made := names.as_type(m, target)
    ):
        made = overloads.deduced_class(m, made, _arguments(m, listed) or [])
        return None if declared_types.awaits_deduction(m, made) else result(made)
    arguments = _arguments(m, listed)
    found = target if type(target) is Functions else None
    if len(callee.parts) == 1 and not callee.rooted and arguments:
        found = adl.extended(m, found, callee, arguments)
    this = static_types.this(m)
    return found and _of_functions(m, found, arguments, this and this.const)


def of_method(m: Machine, owner: Type, part: Part, listed: Sequence[Expression]) -> Type | None:
    if not owner.declarations and not owner.dtype:
        return library_types.method(owner, part.word, names.template_arguments(m, part))
    scope = classes.scope_of(m, owner)
    found = classes.member(m, scope, part) if scope else None
    if type(found) is Functions:
        return _of_functions(m, found, _arguments(m, listed), owner.const)
    return names.without_member(m, owner, part.word) if found is None else None


def _arguments(m: Machine, listed: Sequence[Expression]) -> list[Argument] | None:
    """None where a pack is expanded, so that their count isn't known."""
    if any(isinstance(each, syntax.Unary) and each.operator == "..." for each in listed):
        return None
    return [Argument(terms.opaque(), None, each, m.scope) for each in listed]


def _of_functions(
    m: Machine, functions: Functions, arguments: list[Argument] | None, on_const: bool | None
) -> Type | None:
    """Known if all the overloads that may be meant agree on it."""
    first = functions.declarations[0]
    if arguments is None or m.deduction.resolving.count(first) > 1:
        return None
    with m.deduction.expanding(first):
        chosen = overloads.select(m, functions, arguments, on_const)
        found = [_returned(m, each, arguments) for each in chosen]
    agree = all(each and type_algebra.identical(each, found[0]) is True for each in found[1:])
    return found[0] if found and agree else None


def _returned(m: Machine, overload: overloads.Overload, arguments: list[Argument]) -> Type | None:
    head, declaration = overload.head, overload.declaration
    if head.type is None or declaration.kind is not Kind.FUNCTION:
        return None
    is_deduced = "auto" in head.type.text and declaration.body >= 0
    body = m.program.body(declaration, m.build) if is_deduced else None
    scope = with_parameters(overload.scope, head.parameters, arguments)
    return m.within(scope, partial(_result_of, m, head.type, body))


def _of_closure(m: Machine, closure: Closure, arguments: list[Argument] | None) -> Type | None:
    code = closure.code
    if arguments is None or code.template or any(map(_is_generic, arguments)):
        return None
    scope = with_parameters(closure.scope, code.parameters, arguments)
    return m.within(scope, partial(_result_of, m, code.result or _AUTO, code.body))


def _is_generic(argument: Argument) -> bool:
    """Whether it may be the lambda itself, which would be typed without end."""
    node, scope = argument.node, argument.scope
    bound = scope.names.get(node.word) if scope and isinstance(node, Name) else None
    return type(bound) is Cell and type(bound.initial) is Closure


def with_parameters(
    outer: Scope, parameters: tuple[Parameter, ...], given: list[Argument]
) -> Scope:
    """A scope in which the parameters have types, but no values."""
    scope = outer.child()
    for at, parameter in enumerate(parameters):
        if parameter.pack:
            scope.names[parameter.name] = Pack(tuple(given[at:]))
        elif parameter.type and parameter.name:
            _declare(scope, parameter.name, parameter.type, given[at] if at < len(given) else None)
    return scope


def _declare(scope: Scope, name: str, kind: TypeName, initializer: Argument | None) -> None:
    cell = scope.names[name] = Cell(terms.opaque(), (kind, scope))
    cell.initializer = initializer


def _result_of(m: Machine, kind: TypeName, body: Statement | None) -> Type | None:
    found = declared_types.spelled(m, kind, partial(_first_returned, m, body))
    return result(found) if found and found.name != UNKNOWN else found


def _first_returned(m: Machine, statement: Statement | None) -> Type | None:
    """Every `return` of an `auto` function has one type, unless `if constexpr` drops it."""
    return next(_returns(m, statement), None)


def _returns(m: Machine, statement: Statement | None) -> Iterator[Type | None]:
    """The type of each `return`. Declarations on the way are added to the current scope."""
    if statement is None or (not statement.declares and "return" not in statement.words):
        return
    form = statement.form
    if isinstance(form, syntax.Return):
        yield static_types.known(m, form.value)
    elif isinstance(form, syntax.Compound):
        inside = (each for statement in form.statements for each in _returns(m, statement))
        yield from m.within(m.scope.child(), lambda: list(islice(inside, 1)))
    elif isinstance(form, syntax.If) and form.setup is None:
        verdict = None
        if statement.text.startswith("if constexpr"):
            verdict = m.settle(logic.truth(m.evaluator.evaluate(m, form.test.value)))
            yield from [None] if verdict is None else []
        yield from _returns(m, form.otherwise if verdict is False else form.then)
    elif isinstance(form, syntax.Alias):
        m.scope.names[form.name] = LocalAlias(form.type, m.scope.child())
    elif isinstance(form, syntax.Declare):
        for variable in form.variables:
            value = Argument(terms.opaque(), None, variable.value, m.scope)
            _declare(m.scope, variable.name, variable.type, value)
    elif statement.declares or "constexpr" in statement.words:
        yield None
