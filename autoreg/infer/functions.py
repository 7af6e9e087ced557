"""Entering functions, constructors and lambdas."""

from collections.abc import Callable, Iterator
from functools import partial

from autoreg.cxx import limits, syntax
from autoreg.cxx.outline import Kind
from autoreg.cxx.syntax import Parameter, Statement
from autoreg.infer import (
    calls,
    classes,
    constructors,
    linking,
    names,
    overloads,
    reach,
    statements,
    summaries,
    templates,
    terms,
    variables,
)
from autoreg.infer.machine import Frame, GiveUp, Machine, PathEnds
from autoreg.infer.overloads import Bound
from autoreg.infer.scopes import METHOD, Scope
from autoreg.infer.sites import Site
from autoreg.infer.terms import Value
from autoreg.infer.values import (
    TENSOR_TYPES,
    Argument,
    Cell,
    Closure,
    Functions,
    Instance,
    Pack,
    Pointer,
    Tensor,
    Trail,
    serials,
)

_TELLING_RESULTS = TENSOR_TYPES | {"DataType", "auto", "bool", "Tensor"}
_MOST_RECURSION = 2


def call(
    m: Machine, site: Site, target: Functions, this: Instance | None, note: str | None = None
) -> Value:
    note = f"through `{target.declarations[0].name}`" if note is None else note

    def enter(bound: Bound) -> Value:
        if not _is_telling(m, site, bound, this):
            return (
                calls.defer(m, site)
                if _sets_any(bound)
                else (terms.opaque(terms.deps_of(site.values) | {site.node}))
            )
        return _with_definition(
            m,
            bound,
            site.arguments,
            lambda found, given: run(m, found, given, this, note, site),
        )

    def choose() -> Value:
        m.place = site.node.place
        for candidates in _with_inherited(m, target):
            if found := overloads.select(m, candidates, site.arguments):
                return _any_of(m, found, enter, terms.without_names(terms.deps_of(site.values)))
        name = target.declarations[0].name
        return calls.unresolved(m, name, [*site.arguments, Argument(this)], vendor=False)

    return m.by_cases(choose)


def _with_inherited(m: Machine, target: Functions) -> Iterator[Functions]:
    """Some overloads, then those of their class's bases, which `using Base::f;` brings in."""
    yield target
    first = target.declarations[0]
    for scope in classes.lineage(m, target.scope) if first.member else ():
        if isinstance(scope, Scope) and scope is not target.scope:
            yield Functions(classes.own_members(m, scope, first.name), scope, target.explicit)


def _any_of(
    m: Machine,
    found: list[Bound],
    action: Callable[[Bound], Value],
    deps: terms.Deps = terms.NO_DEPS,
) -> Value:
    """Where the overload isn't certain, the answer holds only if all of them give it."""
    if len(found) == 1:
        return action(found[0])
    doubt = terms.opaque(deps)
    m.tests[doubt] = syntax.Test(
        syntax.Literal(0), f"which `{found[0].declaration.name}` is meant", m.place
    )
    return m.branch(doubt, lambda: action(found[0]), lambda: _any_of(m, found[1:], action))


def _sets_any(bound: Bound) -> bool:
    """Whether a function can change what it is given."""
    return any(
        each.type and not each.type.const and (each.type.pointers or each.type.reference)
        for each in bound.head.parameters
    )


def _needs_result(m: Machine, site: Site, bound: Bound) -> bool:
    result = bound.head.type
    if result is not None and result.word == "void" and not result.pointers:
        return False
    return (
        site.needed
        or site.passes_code
        or (m.eager and (not result or result.word in _TELLING_RESULTS))
    )


def _is_telling(m: Machine, site: Site, bound: Bound, this: Instance | None) -> bool:
    """Whether entering can show anything, now that the parameters' const is known."""
    result = bound.head.type
    if site.needed or site.passes_code or (m.eager and result and result.word in _TELLING_RESULTS):
        return True
    if m.tracer and m.tracer.follows_any(m, [*site.values, this]):
        return True
    parameters = bound.head.parameters
    for at, value in enumerate([*site.values, this]):
        kind = parameters[at].type if at < min(len(parameters), len(site.arguments)) else None
        const = kind is not None and kind.const and kind.word in TENSOR_TYPES
        for tensor in reach.tensors(m, [value]):
            if reach.is_followed(m, tensor):
                return True
            if m.tracks(tensor) and (not const or _casts_const_away(bound, tensor)):
                return True
    return False


def _casts_const_away(bound: Bound, tensor: Tensor) -> bool:
    return tensor.role == "output" and "const_cast" in bound.declaration.mentions.words


def _with_definition(
    m: Machine,
    bound: Bound,
    arguments: list[Argument],
    action: Callable[[Bound, list[Argument]], Value],
) -> Value:
    missing = [each.default for each in bound.head.parameters[len(arguments) :] if not each.pack]
    defaults = names.within(
        m, bound.scope, lambda: [names.template_argument(m, d) for d in missing]
    )
    given = [*arguments, *map(Argument, defaults)]
    if bound.declaration.body >= 0:
        found = linking.specialisations(m, bound, given) or [bound]
        return _any_of(m, found, lambda each: action(each, given))
    if found := linking.definitions(m, bound, given):
        return _any_of(m, found, lambda each: action(each, given))
    text = bound.declaration.buffer.text[bound.declaration.start : bound.declaration.end]
    if text.rstrip().endswith("default"):
        return None
    inside = bound.scope.child()
    names.within(m, inside, lambda: _bind_parameters(m, bound.head.parameters, given))
    bound_values = [inside.names[each.name] for each in bound.head.parameters if each.name]
    visible = [Argument(m.read(each)) for each in bound_values if type(each) is Cell]
    is_paddles = bound.declaration.file.startswith("paddle/")
    named = len(visible) == len(given)
    return calls.unresolved(m, bound.declaration.name, visible if named else given, not is_paddles)


def _bind_parameters(m: Machine, parameters: tuple[Parameter, ...], given: list[Argument]) -> None:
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


def run(
    m: Machine,
    bound: Bound,
    arguments: list[Argument],
    this: Instance | None,
    note: str | None,
    site: Site | None = None,
) -> Value:
    """Run a definition. A constructor's initialisers run first."""
    declaration, head, scope = bound.declaration, bound.head, bound.scope.child()
    scope.this = None if head.static else this
    key = declaration, names.within(m, scope, lambda: templates.bound_values(m, head.template))
    if sum(frame.key == key for frame in m.frames) >= _MOST_RECURSION:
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
    frame.unneeded = terms.opaque(terms.deps_of(site.values) | {site.node})
    if m.tracer or site.needed:
        return activate()
    owner = bound.scope.owner
    values = [
        *(each.value for each in arguments),
        this,
        *key[1],
        *((owner and owner.arguments) or ()),
    ]
    return summaries.remembered(m, declaration, values, frame.unneeded, activate)


def _method_names(m: Machine, bound: Bound) -> dict[str, Value]:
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
        _bind_parameters(m, parameters, arguments)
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


def run_constructor(
    m: Machine, candidates: Functions, instance: Instance, arguments: list[Argument]
) -> bool:
    """False if the class has no constructor for these arguments."""
    found = overloads.select(m, candidates, arguments)
    if not found:
        return False
    bound = found[0]
    note = f"through the constructor of `{bound.declaration.name}`"
    if bound.declaration.body < 0:
        instance.kept += arguments
    _with_definition(m, bound, arguments, lambda each, given: run(m, each, given, instance, note))
    return True


def linked_methods(m: Machine, site: Site, instance: Instance) -> Value:
    """Methods of a class that this unit only declares, and another one defines."""
    kind = instance.type
    if not kind.declarations:
        return None
    like = kind.declarations[0]
    context = linking.context_among([*(kind.arguments or ()), *site.values])
    for unit in linking.units(m, m.scope.unit, kind.name, context, like.file):
        if scope := linking.class_in(m, unit, kind, like):
            return classes.member(m, scope, site.part)
    return None
