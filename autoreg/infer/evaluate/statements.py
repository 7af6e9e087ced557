"""Running statements."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from autoreg.cxx import syntax
from autoreg.cxx.conditions import build_of
from autoreg.cxx.spelling import UNKNOWN_TYPE
from autoreg.cxx.syntax import Statement
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.scopes import Binding, LocalAlias, PerBuild
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Cell
from autoreg.infer.evaluate import branching, conversions, exceptions, lifetimes, loops, variables
from autoreg.infer.resolve import classes
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.signals import GiveUp, PathEnds
from autoreg.infer.shortcuts import statement_skipping
from autoreg.model.places import Evidence, Guard


def execute(m: Machine, statement: Statement | None) -> None:
    if statement is not None and not statement_skipping.skipped(m, statement):
        _run(m, statement)


def _run(m: Machine, statement: Statement) -> None:
    m.step()
    form = statement.form
    _EXECUTE[type(form)](m, form)
    if m.frame.temporaries:
        lifetimes.end_temporaries(m)


def execute_body(m: Machine, body: Statement, own: int) -> Value:
    """A function whose result nobody needs is run for as long as it can affect its caller."""
    unneeded = m.frame.unneeded
    if unneeded is None or not m.skips_statements or "goto" in body.words:
        execute(m, body)
        return None
    if statement_skipping.is_idle(m, body, own):
        return unneeded
    rest = list(body.form.statements) if isinstance(body.form, syntax.Compound) else [body]
    return lifetimes.scoped(m, lambda: None if _for_effects(m, rest, own) else unneeded)


def _for_effects(m: Machine, rest: list[Statement], own: int) -> bool:
    """Returns whether it ran to the end."""
    busy = None  # a later statement that wasn't idle when last asked, and so is asked first
    while rest:
        if statement_skipping.skipped(m, statement := rest.pop(0)):
            if busy and busy is not statement:
                continue
        else:
            _run(m, statement)
        if rest and (busy is None or busy not in rest or statement_skipping.is_idle(m, busy, own)):
            busy = next(
                (s for s in reversed(rest) if not statement_skipping.is_idle(m, s, own)), None
            )
            if busy is None:
                return False
    return True


def _in_block(m: Machine, action: Callable[[], Value]) -> None:
    m.within(m.scope.child(), partial(lifetimes.scoped, m, action))


def _block(m: Machine, statements: Sequence[Statement]) -> None:
    _in_block(m, partial(_sequence, m, statements))


def _sequence(m: Machine, statements: Sequence[Statement], labels: tuple[str, ...] = ()) -> None:
    """A `goto` to one of the later `labels` leaves the statements before that."""
    if last := max((at for at, each in enumerate(statements) if each.label), default=0):
        label = f"goto {statements[last].label}"
        m.catching(label, partial(_sequence, m, statements[:last], (*labels, label)))
    for statement in statements[last:]:
        for label in labels:
            m.frame.exits[label].depth = len(m.frame.owned)
        execute(m, statement)


def _enclosed(m: Machine, statement: Statement | None) -> None:
    """The arm of an `if`, whose declarations end with it."""
    if statement is not None and statement.declares:
        _block(m, [statement])
    else:
        execute(m, statement)


def _declare(m: Machine, form: syntax.Declare) -> None:
    if form.local_type:
        classes.declare_local(m, form.local_type)
    for each in form.variables:
        variables.declare(m, each)


def _alias(m: Machine, form: syntax.Alias) -> None:
    m.scope.names[form.name] = LocalAlias(form.type, m.scope.child())


def _import(m: Machine, form: syntax.Import) -> None:
    if form.whole_namespace:
        m.scope.opened += (tuple(part.word for part in form.name.parts),)
    else:
        m.scope.names[form.name.word] = LocalAlias(
            syntax.TypeName(form.name), m.scope.child(), block=m.scope
        )


def _namespace_alias(m: Machine, form: syntax.NamespaceAlias) -> None:
    m.scope.names[form.name] = form.target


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


def _with_setup(m: Machine, setup: Statement | None, action: Callable[[], Value]) -> None:
    def both() -> None:
        execute(m, setup)
        action()

    if setup:
        _in_block(m, both)
    else:
        action()


def _if(m: Machine, form: syntax.If) -> None:
    def branch() -> None:
        condition = branching.tested(m, form.test)
        lifetimes.end_temporaries(m)
        arms = partial(_enclosed, m, form.then), partial(_enclosed, m, form.otherwise)
        branching.on_condition(m, condition, form.test, *arms)

    _with_setup(m, form.setup, branch)


def _switch(m: Machine, form: syntax.Switch) -> None:
    subject = m.evaluator.evaluate(m, form.subject.value)
    m.move_to(form.subject.place)
    m.inputs.inspect(subject, m.place.file)
    if m.tracer:
        m.tracer.used(m, [subject], "tested")
    labelled = [(at, case.label) for at, case in enumerate(form.cases) if case.label]
    default = next((at for at, case in enumerate(form.cases) if not case.label), len(form.cases))

    def run_from(start: int) -> None:
        _block(m, [each for case in form.cases[start:] for each in case.statements])
        m.leave("break")

    def try_cases() -> None:
        for at, label in labelled:
            condition = logic.equal(subject, m.evaluator.evaluate(m, label.value))
            test = syntax.Test(label.value, f"{form.subject.text} == {label.text}", label.place)
            branching.on_condition(m, condition, test, partial(run_from, at), lambda: None)
        run_from(default)

    m.catching("break", try_cases)


def _return(m: Machine, form: syntax.Return) -> None:
    m.move_to(form.place)
    if "return" not in m.frame.exits:
        raise PathEnds
    if form.value is None:
        lifetimes.leave(m, "return")
    given, kind = m.evaluator.argument(m, form.value), m.frame.result or UNKNOWN_TYPE
    if kind.reference or (
        not isinstance(kind.base, syntax.Name) and variables.is_reference(m, kind, given)
    ):
        lifetimes.leave(m, "return", variables.referring(m, kind, given))
    local = given.cell if given.cell in m.frame.owned[m.frame.exits["return"].depth :] else None
    value = (
        None
        if kind.word == "void" and not kind.pointers
        else conversions.converted(m, kind, given, copies=local is None)
    )
    lifetimes.leave(m, "return", lifetimes.adopted(value), local if value is given.value else None)


def _jump(m: Machine, form: syntax.Jump) -> None:
    keyword = f"goto {form.label}" if form.label else form.keyword
    if keyword not in m.frame.exits:
        raise GiveUp(Evidence(form.place, f"this `{form.keyword}` can't be followed"))
    lifetimes.leave(m, keyword)


_EXECUTE: dict[type, Callable[[Machine, Any], object]] = {
    syntax.Compound: lambda m, form: _block(m, form.statements),
    syntax.Declare: _declare,
    syntax.Evaluate: lambda m, form: m.evaluator.evaluate(m, form.value),
    syntax.Alias: _alias,
    syntax.Import: _import,
    syntax.NamespaceAlias: _namespace_alias,
    syntax.LocalType: classes.declare_local,
    syntax.If: _if,
    syntax.BuildIf: _build_if,
    syntax.Loop: loops.run,
    syntax.Switch: lambda m, form: _with_setup(m, form.setup, partial(_switch, m, form)),
    syntax.Try: exceptions.run_try,
    syntax.Return: _return,
    syntax.Jump: _jump,
}
