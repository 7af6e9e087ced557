"""Running the body of a function, a constructor or a lambda, once it is chosen."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from autoreg.cxx.conditions import Build
from autoreg.cxx.outline import Kind
from autoreg.cxx.syntax import Parameter, Statement
from autoreg.infer.domain import terms
from autoreg.infer.domain.scopes import METHOD, Binding, Scope
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import (
    TENSOR_TYPES,
    Argument,
    Cell,
    Closure,
    Instance,
    Pack,
    Pointer,
    Tensor,
    serials,
)
from autoreg.infer.evaluate import constructors, statements, variables
from autoreg.infer.resolve import classes, names, overloads, templates
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.frames import Frame
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.shortcuts import summaries

TELLING_RESULTS = TENSOR_TYPES | {"DataType", "auto", "bool", "Tensor"}
_MOST_RECURSION = 2


def run(
    m: Machine,
    bound: overloads.Overload,
    arguments: list[Argument],
    this: Instance | None,
    note: str | None,
    site: CallSite | None = None,
) -> Value:
    """Run a definition. A constructor's initialisers run first."""
    declaration, head, scope = bound.declaration, bound.head, bound.scope.child()
    scope.this = None if head.static else this
    key = declaration, m.within(scope, lambda: templates.bound_values(m, head.template))
    if [frame.key for frame in m.frames].count(key) >= _MOST_RECURSION:
        m.cut_recursion(f"`{declaration.name}`")
    build = m.build if scope.unit is m.scope.unit else m.target.build_in(scope.unit.file)
    body = m.program.body(declaration, build)

    def start(frame: Frame) -> None:
        if site is not None and (frame.eager or site.needed):
            frame.track_the_callers_tensors()
        if scope.this and scope.owner and declaration.name.rpartition(":")[2] == scope.owner.name:
            constructors.run_initializers(m, scope.this, bound.scope, head.initializers)
        if scope.this:
            members = {**_method_names(m, bound), **scope.this.fields}
            scope.names = {**members, **scope.names, "this": Cell(Pointer(scope.this))}

    unneeded = None if site is None or _needs_result(m, site, bound) else terms.opaque(site.deps)
    frame = Frame(key, body, head.type, unneeded)

    def activate() -> Value:
        enter = partial(_run_body, m, body, head.parameters, arguments, build, start)
        return m.activate(frame, scope, note, enter)

    if site is None or unneeded is None or m.tracer or site.needed or not m.world.shortcuts:
        return activate()
    owner = bound.scope.owner
    values = [
        *_as_passed(head.parameters, arguments),
        this,
        *key[1],
        *((owner and owner.arguments) or ()),
    ]
    return summaries.remembered(m, declaration, values, frame.unneeded, activate)


def _as_passed(parameters: tuple[Parameter, ...], arguments: list[Argument]) -> list[Value]:
    """The arguments' values, or their cells where the callee can assign to a plain variable."""
    passed = [each.value for each in arguments]
    for at, parameter in enumerate(parameters):
        if parameter.is_writable:
            for each in range(at, len(passed) if parameter.pack else min(at + 1, len(passed))):
                value, cell = arguments[each][:2]
                if cell and type(value) not in (Tensor, Instance):
                    passed[each] = cell
    return passed


def _needs_result(m: Machine, site: CallSite, bound: overloads.Overload) -> bool:
    result = bound.head.type
    if result is not None and result.word == "void" and not result.pointers:
        return False
    return (
        site.needed
        or site.passes_code
        or (m.frame.eager and (not result or result.word in TELLING_RESULTS))
    )


def _method_names(m: Machine, bound: overloads.Overload) -> dict[str, Binding]:
    """A statement that names a method may act on the object, though it names no variable."""
    return {
        name: METHOD
        for each in classes.lineage(m, bound.scope)
        if isinstance(each, Scope) and each.definition
        for name, found in m.program.members(each.definition, m.build).items()
        if found[0].kind is Kind.FUNCTION
    }


def run_closure(
    m: Machine, closure: Closure, arguments: list[Argument], note: str | None = None
) -> Value:
    code = closure.code
    if sum(frame.key is code for frame in m.frames) >= _MOST_RECURSION:
        m.cut_recursion("a lambda")
    enter = partial(_run_body, m, code.body, code.parameters, arguments, m.build, lambda _: None)
    return m.activate(Frame(code, code.body), closure.scope.child(), note, enter)


def _run_body(
    m: Machine,
    body: Statement,
    parameters: tuple[Parameter, ...],
    arguments: list[Argument],
    build: Build,
    start: Callable[[Frame], None],
) -> Value:
    frame, own = m.frame, next(serials)
    bind_parameters(m, parameters, arguments)

    def execute() -> Value:
        if frame.unneeded is None:
            statements.execute(m, body)
            return None
        return None if statements.execute_for_effects(m, body, own) else frame.unneeded

    def run_it() -> Value:
        start(frame)
        return m.catching("return", execute)

    return m.built_as(build, run_it)


def bind_parameters(m: Machine, parameters: tuple[Parameter, ...], given: list[Argument]) -> None:
    cells: dict[str, Value] = {}
    for at, parameter in enumerate(parameters):
        if parameter.pack:
            cells[parameter.name] = Pack(tuple(given[at:]))
        elif parameter.type and parameter.name:
            default = None if at < len(given) else names.template_argument(m, parameter.default)
            argument = given[at] if at < len(given) else Argument(default)
            settable = parameter.type.word == "DataType" and not parameter.type.const
            cells[parameter.name] = variables.bind(m, parameter.type, argument, settable)
    m.scope.names.update(cells)
