"""Running the body of a function, a constructor or a lambda, once it is chosen."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from autoreg.cxx import limits
from autoreg.cxx.outline import Kind
from autoreg.cxx.syntax import Parameter, Statement
from autoreg.infer.domain import terms
from autoreg.infer.domain.scopes import METHOD, Scope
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
    Trail,
    serials,
)
from autoreg.infer.evaluate import constructors, statements, variables
from autoreg.infer.resolve import classes, names, overloads, templates
from autoreg.infer.runtime.call_sites import Site
from autoreg.infer.runtime.machine import Frame, GiveUp, Machine, PathEnds
from autoreg.infer.shortcuts import summaries

TELLING_RESULTS = TENSOR_TYPES | {"DataType", "auto", "bool", "Tensor"}
_MOST_RECURSION = 2


def run(
    m: Machine,
    bound: overloads.Bound,
    arguments: list[Argument],
    this: Instance | None,
    note: str | None,
    site: Site | None = None,
) -> Value:
    """Run a definition. A constructor's initialisers run first."""
    declaration, head, scope = bound.declaration, bound.head, bound.scope.child()
    scope.this = None if head.static else this
    key = declaration, names.within(m, scope, lambda: templates.bound_values(m, head.template))
    if [frame.key for frame in m.frames].count(key) >= _MOST_RECURSION:
        m.recursion = m.evidence(f"`{declaration.name}` calls itself without an end in sight")
        raise PathEnds
    build = m.build if scope.unit is m.scope.unit else m.target.build_in(scope.unit.file)
    body = m.program.body(declaration, build)

    def start() -> None:
        m.build = build
        if site is not None and (m.eager or site.needed):
            m.eager, m.horizon = frame.unneeded is None, next(serials)
        if scope.this and scope.owner and declaration.name.rpartition(":")[2] == scope.owner.name:
            constructors.run_initializers(m, scope.this, bound.scope, head.initializers)
        if scope.this:
            members = {**_method_names(m, bound), **scope.this.fields}
            scope.names = {**members, **scope.names, "this": Cell(Pointer(scope.this))}

    frame = Frame(key, head.type)
    activate = partial(_activate, m, frame, scope, head.parameters, arguments, body, note, start)
    if site is None or _needs_result(m, site, bound):
        return activate()
    frame.unneeded = terms.opaque(site.deps)
    if m.tracer or site.needed:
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
                value, cell = arguments[each]
                if cell and type(value) not in (Tensor, Instance):
                    passed[each] = cell
    return passed


def _needs_result(m: Machine, site: Site, bound: overloads.Bound) -> bool:
    result = bound.head.type
    if result is not None and result.word == "void" and not result.pointers:
        return False
    return (
        site.needed
        or site.passes_code
        or (m.eager and (not result or result.word in TELLING_RESULTS))
    )


def _method_names(m: Machine, bound: overloads.Bound) -> dict[str, Value]:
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
        m.recursion = m.evidence("a lambda calls itself without an end in sight")
        raise PathEnds
    frame, scope = Frame(code), closure.scope.child()
    return _activate(m, frame, scope, code.parameters, arguments, code.body, note, lambda: None)


def _activate(
    m: Machine,
    frame: Frame,
    scope: Scope,
    parameters: tuple[Parameter, ...],
    arguments: list[Argument],
    body: Statement,
    note: str | None,
    start: Callable[[], None],
) -> Value:
    if len(m.frames) > limits.CALL_DEPTH:
        raise GiveUp(m.evidence(f"calls nest deeper than the limit of {limits.CALL_DEPTH}"))
    saved = m.scope, m.build, m.eager, m.horizon, m.trail, m.place, m.deducing
    m.scope, m.deducing = scope, False
    m.trail = Trail(m.place, note, m.trail) if note else m.trail
    frame.body = body
    m.frames.append(frame)
    try:
        own = next(serials)
        bind_parameters(m, parameters, arguments)
        start()
        if frame.unneeded is None:
            return m.catching("return", lambda: statements.execute(m, body))
        return m.catching(
            "return",
            lambda: None if statements.execute_for_effects(m, body, own) else frame.unneeded,
        )
    finally:
        m.frames.pop()
        m.scope, m.build, m.eager, m.horizon, m.trail, m.place, m.deducing = saved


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
