"""Calls: what is called, and whether it is worth entering."""

from functools import partial

from autoreg.cxx import syntax
from autoreg.cxx.outline import Kind
from autoreg.infer import (
    builtins,
    constructors,
    contents,
    expressions,
    functions,
    linking,
    names,
    objects,
    reach,
    skipping,
    terms,
    vectors,
)
from autoreg.infer.machine import Machine
from autoreg.infer.primitives import free, macros, methods
from autoreg.infer.scopes import METHOD
from autoreg.infer.sites import Site
from autoreg.infer.terms import NO_DEPS, Deps, Term, Value
from autoreg.infer.values import (
    Argument,
    Cell,
    Closure,
    Functions,
    Instance,
    Pointer,
    Tensor,
    Type,
    Vector,
    is_context,
)
from autoreg.model.places import Evidence

_CALL_OPERATOR = syntax.Part("operator()")
_HARMLESS_NAMESPACES = ("std", "thrust", "errors", "Eigen", "cub", "string")
_PADDLE_NAMESPACES = ("phi", "paddle", "funcs", "common")


def call(m: Machine, node: syntax.Call, needed: bool = False) -> Value:
    m.step()
    callee = node.callee
    if isinstance(callee, syntax.Member):
        owner = expressions.argument(m, callee.owner)
        site = _site(m, node, callee.part, needed)
        if site.values and terms.is_op(owner.value, "opaque"):
            owner = _caught_up(m, site, owner)
        if not terms.is_op(owner.value, "?"):
            return methods.call(m, site, owner.value, owner.cell, callee.arrow)
        return m.each(
            owner.value, lambda each: methods.call(m, site, each, owner.cell, callee.arrow)
        )
    if not isinstance(callee, syntax.Name):
        if isinstance(callee, syntax.Call):
            target = call(m, callee, needed=True)
        else:
            target = expressions.evaluate(m, callee)
        return call_value(m, _site(m, node, _CALL_OPERATOR, needed), target)
    is_local = names.is_local(m, callee)
    if not is_local and (macro := macros.find(callee.word)):
        m.place = node.place
        return macro(m, node)
    site = _site(m, node, callee.parts[-1], needed)
    if not is_local and (result := free.call(m, site, callee)) is not NotImplemented:
        if m.tracer and not m.tracer.follows(result) and not site.word.startswith("Visit"):
            m.tracer.used(m, site.values, f"passed to `{site.word}`")
        return result
    cheap = (is_local and len(callee.parts) == 1) or builtins.is_type(callee.word)
    this = m.scope.this if len(callee.parts) == 1 or m.scope.owner else None
    if not cheap and not is_worth_entering(m, site, this):
        if this and m.scope.names.get(callee.word) is METHOD:
            constructors.forget_fields(m, this, node, callee.word)
        return defer(m, site)
    target = expressions.evaluate(m, callee)
    if not cheap and len(callee.parts) == 1 and not callee.rooted:
        target = _with_namesakes(m, site, callee, target)
    m.place = node.place
    return call_value(m, site, target)


def _caught_up(m: Machine, site: Site, owner: Argument) -> Argument:
    """Make the skipped call that gave an object, now that one of its methods is given a tensor."""
    if type(owner.value) is not Term or owner.value not in m.deferred:
        return owner
    earlier, scope, build = m.deferred[owner.value]
    is_fresh = getattr(site.node.callee, "owner", None) is earlier.node
    is_timeless = (
        isinstance(earlier.node.callee, syntax.Name)
        and scope.names.get(earlier.word) is None
        and all(map(is_context, earlier.values))
    )
    if not (is_fresh and not earlier.values) and not is_timeless:
        return owner
    if not any(map(m.tracks, reach.tensors(m, site.values))):
        return owner
    outer, m.build = m.build, build
    try:
        value = names.within(m, scope, lambda: call(m, earlier.node, needed=True))
    finally:
        m.build, m.place = outer, site.node.place
    if owner.cell:
        m.write(owner.cell, value)
    return Argument(value, owner.cell)


def _is_declared(target: Term | Type) -> bool:
    return (
        bool(target.declarations or target.dtype) if type(target) is Type else target.op != "name"
    )


def _with_namesakes(m: Machine, site: Site, name: syntax.Name, target: Value) -> Value:
    """Argument-dependent look-up: objects bring their namespace along, and tensors `phi`."""
    objects = filter(None, map(_instance_in, site.values))
    spaces = dict.fromkeys([("phi",), *(each.type.declarations[0].namespace for each in objects)])
    found = [each for space in spaces for each in names.find(m, (*space, name.word), rooted=True)]
    found = [each for each in found if each.kind is Kind.FUNCTION]
    if type(target) is Functions and not target.declarations[0].member:
        declarations = list(dict.fromkeys(target.declarations + found))
        return Functions(declarations, target.scope, target.explicit)
    if found and isinstance(target, (Term, Type)) and not _is_declared(target):
        return names.meaning(m, found, name.parts[0], m.scope)
    return target


def _site(m: Machine, node: syntax.Call, part: syntax.Part, needed: bool) -> Site:
    arguments = expressions.arguments(m, node.arguments) if node.arguments else []
    m.place = node.place
    is_on_types = m.thorough and not arguments and bool(part.arguments)  # `is_int8<T>()`
    return Site(node, part, arguments, needed or is_on_types or node in m.wanted)


def is_worth_entering(m: Machine, site: Site, this: Value = None) -> bool:
    if (
        site.needed
        or site.passes_code
        or m.eager
        or (m.tracer and m.tracer.follows_any(m, [*site.values, this]))
    ):
        return True
    found = reach.tensors(m, [*site.values, this])
    return any(map(m.tracks, found)) or any(reach.is_followed(m, each) for each in found)


def call_value(m: Machine, site: Site, target: Value) -> Value:
    return m.each(target, lambda each: _call_value(m, site, each))


def _call_value(m: Machine, site: Site, target: Value) -> Value:
    if type(target) is Pointer:
        return call_value(m, site, expressions.loaded(m, target.target))
    if not site.arguments and (isinstance(target, bool) or terms.is_op(target, "in")):
        return target  # std::is_same<T, float>()
    if type(target) is Closure:
        return functions.run_closure(m, target, site.arguments)
    if type(target) is Functions:
        return _call_functions(m, site, target)
    if type(target) is Instance:
        return call_method(m, site.renamed(_CALL_OPERATOR), target)
    if type(target) is Type and (
        _is_declared(target) or builtins.is_type(target.name) or not site.arguments
    ):
        return objects.construct(m, target, site.arguments)
    if not is_worth_entering(m, site):
        return defer(m, site, terms.deps_of([target]))
    callee = site.node.callee
    first = callee.parts[0].word if isinstance(callee, syntax.Name) else ""
    if first in _HARMLESS_NAMESPACES and not _any_pointer(site):
        if m.tracer:
            m.tracer.used(m, site.values, f"passed to `{site.word}`")
        return without_source(m, site.arguments)
    word = callee.word if isinstance(callee, syntax.Name) else site.word
    is_undeclared = type(target) is Type or terms.is_op(target, "name")
    is_sought = is_undeclared and bool(reach.tensors(m, site.values))
    if isinstance(callee, syntax.Name) and is_sought:
        found = linking.declared_elsewhere(m, callee)
        if found:
            return functions.call(m, site, found, None)
    vendor = first not in _PADDLE_NAMESPACES
    return unresolved(m, word, site.arguments, vendor, terms.deps_of([target]))


def _any_pointer(site: Site) -> bool:
    return any(isinstance(value, (Pointer, Tensor)) for value in site.values)


def _call_functions(m: Machine, site: Site, target: Functions) -> Value:
    this = m.scope.this if target.declarations[0].member else None
    if not is_worth_entering(m, site, this):
        return defer(m, site)
    if this and target.scope.owner != this.type and _is_virtual(target):
        return call_method(m, site, this)
    return functions.call(m, site, target, this)


def _is_virtual(target: Functions) -> bool:
    first = target.declarations[0]
    return first.buffer.text.startswith("virtual", first.start)


def call_method(m: Machine, site: Site, instance: Instance, note: str | None = None) -> Value:
    if not is_worth_entering(m, site, instance):
        instance.skipped.append((site.node, site.word))
        return defer(m, site, instance.deps, [instance])
    place = m.place
    constructors.finish(m, instance)
    m.place = place
    if site.word in instance.fields:
        return call_value(m, site, m.read(instance.fields[site.word]))

    def dispatch() -> Value:
        found = m.deduced(
            lambda: (
                constructors.methods(m, instance, site.part)
                or functions.linked_methods(m, site, instance)
            )
        )
        if type(found) is Functions:
            found.explicit = site.explicit if site.explicit is not None else found.explicit
            return functions.call(m, site, found, instance, note)
        name = f"{instance.type.name}::{site.word}"
        given = [*site.arguments, Argument(instance)]
        return unresolved(m, name, given, True, instance.type.deps)

    return m.by_cases(dispatch)


def defer(m: Machine, site: Site, deps: Deps = NO_DEPS, also: list[Value] | None = None) -> Value:
    """Skip a call. Whatever it might change or return is marked as resting on it."""
    deps = deps | terms.deps_of(site.values) | {site.node}
    for at, (value, cell) in enumerate(site.arguments):
        if type(value) is Closure:
            names.within(m, value.scope, partial(skipping.forget_assigned, m, value.code.body))
        elif cell and cell.settable and _is_named(value) and _sets_argument(m, site, at):
            m.write(cell, terms.opaque(deps))
        elif (instance := _instance_in(value)) and _sets_argument(m, site, at):
            instance.skipped.append((site.node, constructors.ANY_METHOD))
    _forget_pointees(m, site.values, deps)
    given = [*site.values, *(also or ())]
    if changed := [t for t in reach.tensors(m, given) if not t.readonly and t.role != "output"]:
        contents.lose(m, changed, m.evidence(f"passed to `{site.word}`"), frozenset([site.node]))
    result = terms.opaque(deps)
    m.deferred[result] = site, m.scope, m.build
    return result


def _is_named(value: Value) -> bool:
    return terms.is_constant(value) or terms.is_op(value, "attr")


def _instance_in(value: Value) -> Instance | None:
    """The object of a class with source that a value is or points at."""
    target = value.target if type(value) is Pointer else value
    return target if type(target) is Instance and target.type.declarations else None


def _sets_argument(m: Machine, site: Site, at: int) -> bool:
    """Whether that argument is a pointer, or some function of this name takes it by reference."""
    if type(site.arguments[at].value) is Pointer:
        return True
    for declaration in m.scope.unit.named(site.word):
        end = declaration.body if declaration.body >= 0 else declaration.end
        if "&" in declaration.buffer.text[declaration.start : end]:
            parameters = m.program.head(declaration, m.build).parameters[at : at + 1]
            if any(
                each.type and each.type.reference and not each.type.const for each in parameters
            ):
                return True
    return False


def _forget_pointees(m: Machine, values: list[Value], deps: Deps) -> None:
    for value in values:
        target = value.target if type(value) is Pointer else None
        if type(target) is Cell:
            m.write(target, terms.opaque(deps | terms.deps_of([m.read(target)])))
        elif type(target) is Instance and not target.type.is_context:
            for cell in target.fields.values():
                if terms.is_constant(m.read(cell)):
                    m.write(cell, terms.opaque(deps))
        elif type(target) is Vector:
            target.deps |= deps
            vectors.item_of(target)


def without_source(m: Machine, arguments: list[Argument], deps: Deps = NO_DEPS) -> Value:
    """Code out of sight may run the lambdas that it is given, and set what is pointed at."""
    values = [each.value for each in arguments]
    deps |= terms.deps_of(values)
    for value in values:
        if type(value) is Closure:
            m.branch(terms.opaque(), partial(_call_back, m, value, values, deps), lambda: None)
    _forget_pointees(m, values, deps)
    return terms.opaque(deps)


def _call_back(m: Machine, closure: Closure, values: list[Value], deps: Deps) -> None:
    """As `std::for_each` and `std::transform` do, with the items of the range that comes first."""
    ranges = [each for each in values if type(each) is Vector]
    given = [
        Argument(vectors.item_of(ranges[0]) if ranges else terms.opaque(deps))
        for _ in closure.code.parameters
    ]
    result = functions.run_closure(m, closure, given)
    if ranges and isinstance(result, (Pointer, Tensor)):
        ranges[-1].exact = False
        vectors.append(m, ranges[-1], result)


def unresolved(
    m: Machine, callee: str, arguments: list[Argument], vendor: bool, deps: Deps = NO_DEPS
) -> Value:
    """A call into code that can't be read. `vendor` if it isn't named as Paddle's own."""
    why = m.evidence(f"passed to `{callee}`, {m.world.why_missing(m.scope.unit)}")
    values = [each.value for each in arguments if type(each.value) is not Closure]
    if m.tracer:
        m.tracer.used(m, values, f"passed to `{callee}`")
    if free.stands_in(m, callee, values):
        return None
    result = without_source(m, arguments, deps)
    if vendor:
        escape(m, values, f"`{callee}`", why, deps)
    else:
        contents.lose(m, values, why, deps)
    return result


def escape(m: Machine, values: list[Value], taker: str, why: Evidence, deps: Deps) -> None:
    """Tensors leave for code out of sight, which in a plugin is taken to be the vendor's."""
    if m.world.trusts_vendors(m.scope.unit) and not m.unfollowed(deps):
        contents.trust_to_fill(m, values, taker, why)
    else:
        contents.lose(m, values, why, deps)
