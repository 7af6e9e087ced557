"""Running the body of a function, a constructor or a lambda, once it is chosen."""

from collections.abc import Callable
from functools import partial

from autoreg.cxx import syntax
from autoreg.cxx.conditions import Build
from autoreg.cxx.outline import Kind
from autoreg.cxx.syntax import Parameter
from autoreg.infer.domain import terms
from autoreg.infer.domain.scopes import METHOD, Binding, Scope
from autoreg.infer.domain.terms import NO_DEPS, Value
from autoreg.infer.domain.values import (
    TENSOR_TYPES,
    Argument,
    Cell,
    Closure,
    Instance,
    Pointer,
    Tensor,
    Trail,
    instance_in,
    serials,
)
from autoreg.infer.evaluate import constructors, lifetimes, variables
from autoreg.infer.resolve import classes, overloads, templates
from autoreg.infer.runtime import forgetting, places, reachability
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.frames import Frame
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import DECLINED, Modelled
from autoreg.infer.shortcuts import contracts, deferred_calls, summaries
from autoreg.model.causes import Cause
from autoreg.model.places import Evidence

TELLING_RESULTS = TENSOR_TYPES | {"DataType", "auto", "bool", "Tensor"}
_MOST_ALIKE = 2  # calls under way that can only do the same
_MOST_RECURSION = 8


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
    build = m.build if scope.unit is m.scope.unit else m.target.build_in(scope.unit.file)
    body = m.program.body(declaration, build)
    unneeded = None if site is None or _needs_result(m, site, bound) else terms.opaque(site.deps)
    frame = Frame(key, body, head.type, unneeded, arguments)
    if (result := _cut_short(m, frame, f"`{declaration.name}`", this)) is not DECLINED:
        return result

    def start() -> None:
        if site is not None and (frame.eager or site.needed):
            frame.track_the_callers_tensors()
        _enter_object(m, bound)

    activate = partial(
        m.activate, frame, scope, note, partial(_run_body, m, head.parameters, build, start)
    )
    if (
        site is None
        or unneeded is None
        or site.needed
        or m.tracer
        or m.focus.eager
        or m.enters_every_call
    ):
        return activate()
    owner = bound.scope.owner
    given = deferred_calls.as_received(m, arguments, head.parameters)
    if (
        m.skips_statements
        and not declaration.file == m.place.file == m.inputs.home
        and not any(each.pack for each in head.parameters)
        and contracts.taken_over(
            m,
            site,
            (declaration, scope.unit),
            [*key[1], owner],
            [*given, scope.this],
            partial(_on_stand_ins, bound, key),
            Trail(m.place, note, m.frame.trail) if note else m.frame.trail,
            declaration.file == m.inputs.home,
        )
    ):
        return unneeded
    values = [
        *(
            each if type(each) is Cell else own.value
            for each, own in zip(given, arguments, strict=True)
        ),
        this,
        *key[1],
        owner,
    ]
    return summaries.remembered(m, declaration, values, unneeded, activate)


def _on_stand_ins(bound: overloads.Overload, key: object, m: Machine, values: list[Value]) -> Value:
    """Run a definition as all that a Machine does. The last of `values` is its object."""
    scope, build = bound.scope.child(), m.target.build_in(bound.scope.unit.file)
    scope.this = instance_in(values[-1])
    body = m.program.body(bound.declaration, build)
    frame = Frame(key, body, bound.head.type, terms.opaque(), [*map(Argument, values[:-1])])

    def start() -> None:
        if scope.this:
            constructors.reveal_fields(m, scope.this)
        _enter_object(m, bound)

    return m.activate(
        frame, scope, None, partial(_run_body, m, bound.head.parameters, build, start)
    )


def _enter_object(m: Machine, bound: overloads.Overload) -> None:
    scope = m.scope
    if scope.this:
        scope.names = {**_members(m, bound, scope.this), **scope.names}
        if scope.owner and bound.declaration.name.rpartition(":")[2] == scope.owner.name:
            constructors.run_initializers(m, scope.this, bound.scope, bound.head.initializers)


def run_closure(
    m: Machine, code: syntax.Lambda, scope: Scope, arguments: list[Argument], note: str | None
) -> Value:
    frame = Frame(code, code.body, code.result, given=arguments)
    if (result := _cut_short(m, frame, "a lambda", Closure(code, scope))) is not DECLINED:
        return result
    return m.activate(
        frame, scope, note, partial(_run_body, m, code.parameters, m.build, lambda: None)
    )


def _cut_short(m: Machine, frame: Frame, callee: str, this: Value) -> Modelled:
    """A call like two under way leaves in tensors what those leave on their other paths."""
    outer = [each for each in m.frames if each.key == frame.key]
    if not outer:
        return DECLINED
    likeness = _likeness(frame)
    is_alike = sum(_likeness(each) == likeness for each in outer) >= _MOST_ALIKE
    if not is_alike and len(outer) < _MOST_RECURSION:
        return DECLINED
    given: list[Value] = [this, *map(places.of, frame.given)]
    if is_alike and any(type(each) is Tensor for each in reachability.changeable(m, given)):
        m.cut_recursion(callee)
    why = Evidence(m.place, f"{callee} calls itself without an end in sight", Cause.LIMIT)
    return forgetting.forget(
        m, given, why, terms.deps_of(each.value for each in frame.given), NO_DEPS
    )


def _likeness(frame: Frame) -> list[object]:
    """Its constants, and where the outputs are."""

    def of(value: Value) -> object:
        target = value.target if type(value) is Pointer else value
        if type(target) is Tensor:
            return target.cell if target.role == "output" else None
        return value if terms.is_constant(value) else None

    return [of(each.value) for each in frame.given]


def _needs_result(m: Machine, site: CallSite, bound: overloads.Overload) -> bool:
    result = bound.head.type
    if m.enters_every_call:
        return True
    if result is not None and result.word == "void" and not result.pointers:
        return False
    return (
        site.needed
        or site.passes_code
        or (m.frame.eager and (not result or result.word in TELLING_RESULTS))
    )


def _members(m: Machine, bound: overloads.Overload, this: Instance) -> dict[str, Binding]:
    """A statement that names a method may act on the object, though it names no variable."""
    found: dict[str, Binding] = {}
    for each in reversed(list(classes.lineage(m, bound.scope))):
        if isinstance(each, Scope) and each.definition and each.owner:
            for name, declared in m.program.members(each.definition, m.build).items():
                if declared[0].kind is Kind.FUNCTION and name != each.owner.name:
                    found[name] = METHOD
                elif name in this.fields:
                    cell = constructors.field_of(this, each.owner.name, name)
                    found[name] = variables.typed_as_const(cell) if bound.head.const else cell
    return {**found, "this": Cell(Pointer(this), const=True)}


def _run_body(
    m: Machine, parameters: tuple[Parameter, ...], build: Build, start: Callable[[], None]
) -> Value:
    frame, own = m.frame, next(serials)
    cells = variables.bind_parameters(m, parameters, list(frame.given))
    m.scope.names.update(cells)
    for cell in cells.values():
        if type(cell) is Cell and cell.declared and not cell.declared[0].reference and not cell.via:
            lifetimes.own(m, cell)

    def execute() -> Value:
        assert frame.body is not None
        start()
        result = m.catching("return", partial(m.evaluator.execute_body, m, frame.body, own))
        lifetimes.end_temporaries(m)
        lifetimes.unwind(m, frame, 0)
        if m.mortals and len(m.frames) == 2:
            lifetimes.forget_survivors(m)
        return result

    return m.built_as(build, execute)
