"""Running statements."""

from collections.abc import Callable, Sequence
from typing import Any

from autoreg.cxx import syntax
from autoreg.cxx.conditions import build_of
from autoreg.cxx.syntax import Statement
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.scopes import Binding, LocalAlias, PerBuild
from autoreg.infer.domain.terms import Term
from autoreg.infer.domain.values import Cell
from autoreg.infer.evaluate import branching, expressions, loops, variables
from autoreg.infer.resolve import classes
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.signals import GiveUp
from autoreg.infer.shortcuts import statement_skipping
from autoreg.model.places import Evidence, Guard


def execute(m: Machine, statement: Statement | None) -> None:
    if statement is not None and not statement_skipping.skipped(m, statement):
        run(m, statement)


def run(m: Machine, statement: Statement) -> None:
    m.step()
    form = statement.form
    _EXECUTE[type(form)](m, form)


def execute_for_effects(m: Machine, body: Statement, own: int) -> bool:
    """Run a function whose result nobody needs, for as long as it can affect its caller.

    Returns whether it ran to its end. Cells whose serial is `own` or above are its own.
    """
    if statement_skipping.is_idle(m, body, own):
        return False
    rest = list(body.form.statements) if isinstance(body.form, syntax.Compound) else [body]
    busy = None  # a later statement that wasn't idle when last asked, and so is asked first
    while rest:
        if statement_skipping.skipped(m, statement := rest.pop(0)):
            if busy and busy is not statement:
                continue
        else:
            run(m, statement)
        if rest and (busy is None or busy not in rest or statement_skipping.is_idle(m, busy, own)):
            busy = next(
                (s for s in reversed(rest) if not statement_skipping.is_idle(m, s, own)), None
            )
            if busy is None:
                return False
    return True


def scoped(m: Machine, statements: Sequence[Statement | None]) -> None:
    def execute_all() -> None:
        for statement in statements:
            execute(m, statement)

    m.within(m.scope.child(), execute_all)


def enclosed(m: Machine, statement: Statement | None) -> None:
    """The arm of an `if` or the body of a loop, whose declarations end with it."""
    if statement is not None and statement.declares:
        scoped(m, [statement])
    else:
        execute(m, statement)


def _declare(m: Machine, form: syntax.Declare) -> None:
    for each in form.variables:
        variables.declare(m, each)


def _alias(m: Machine, form: syntax.Alias) -> None:
    m.scope.names[form.name] = LocalAlias(form.type, m.scope.child())


def _import(m: Machine, form: syntax.Import) -> None:
    if form.whole_namespace:
        m.scope.opened += (tuple(part.word for part in form.name.parts),)
    else:
        m.scope.names[form.name.word] = LocalAlias(syntax.TypeName(form.name), m.scope.child())


def _namespace_alias(m: Machine, form: syntax.NamespaceAlias) -> None:
    m.scope.names[form.name] = form.target


def _if(m: Machine, form: syntax.If) -> None:
    def branch() -> None:
        execute(m, form.setup)
        branching.on_test(
            m, form.test, lambda: enclosed(m, form.then), lambda: enclosed(m, form.otherwise)
        )

    m.within(m.scope.child() if form.setup else m.scope, branch)


def _build_if(m: Machine, form: syntax.BuildIf) -> None:
    """Both arms of an `#if` run where the build doesn't say which is compiled."""
    build, outer = m.build, m.scope
    declared: list[dict[str, Binding]] = []

    def execute_all(statement: Statement | None) -> None:
        inner = statement.form if statement else None
        for each in inner.statements if isinstance(inner, syntax.Compound) else [statement]:
            execute(m, each)
        declared.append(m.scope.names)

    def arm(statement: Statement | None, holds: bool) -> None:
        guards = (*build.guards, Guard(form.guard.condition, holds))
        own = build_of(guards, build.forks) if verdict is None else build
        m.built_as(own, lambda: m.within(outer.child(), lambda: execute_all(statement)))

    verdict = build.allows((form.guard,))
    condition = Term("build", (form.guard,)) if verdict is None else verdict
    if isinstance(condition, Term):
        m.conditions.describe(condition, f"#if {form.guard}", form.place)
    m.branch(condition, lambda: arm(form.then, True), lambda: arm(form.otherwise, False))
    first, last = declared[0], declared[-1]
    outer.names |= last | first
    for name, one in first.items() if first is not last else ():
        if (other := last.get(name, one)) is not one and not all(
            isinstance(cell, Cell) and terms.is_op(m.read(cell), "opaque") for cell in (one, other)
        ):
            outer.names[name] = PerBuild(form.guard)


def _switch(m: Machine, form: syntax.Switch) -> None:
    subject = expressions.evaluate(m, form.subject.value)
    m.inputs.inspect(subject, m.place.file)
    if m.tracer:
        m.move_to(form.subject.place)
        m.tracer.used(m, [subject], "tested")
    labelled = [(at, case.label) for at, case in enumerate(form.cases) if case.label]
    default = next((at for at, case in enumerate(form.cases) if not case.label), len(form.cases))

    def run_from(start: int) -> None:
        scoped(m, [each for case in form.cases[start:] for each in case.statements])

    def try_cases() -> None:
        for at, label in labelled:
            condition = logic.equal(subject, expressions.evaluate(m, label.value))
            test = syntax.Test(label.value, f"{form.subject.text} == {label.text}", label.place)

            def taken(start: int = at) -> None:
                run_from(start)
                m.leave("break")

            branching.on_condition(m, condition, test, taken, lambda: None)
        run_from(default)

    m.catching("break", try_cases)


def _return(m: Machine, form: syntax.Return) -> None:
    m.move_to(form.place)
    value = expressions.evaluate(m, form.value) if form.value else None
    kind = m.frame.result
    m.leave("return", variables.converted(m, kind, value) if kind and form.value else value)


def _jump(m: Machine, form: syntax.Jump) -> None:
    if form.keyword not in m.frame.exits:
        raise GiveUp(Evidence(form.place, f"this `{form.keyword}` can't be followed"))
    m.leave(form.keyword)


_EXECUTE: dict[type, Callable[[Machine, Any], object]] = {
    syntax.Compound: lambda m, form: scoped(m, form.statements),
    syntax.Declare: _declare,
    syntax.Evaluate: lambda m, form: expressions.evaluate(m, form.value),
    syntax.Alias: _alias,
    syntax.Import: _import,
    syntax.NamespaceAlias: _namespace_alias,
    syntax.LocalType: lambda m, form: classes.declare_local(m, form),
    syntax.If: _if,
    syntax.BuildIf: _build_if,
    syntax.Loop: lambda m, form: loops.run(m, form),
    syntax.Switch: _switch,
    syntax.Return: _return,
    syntax.Jump: _jump,
}
