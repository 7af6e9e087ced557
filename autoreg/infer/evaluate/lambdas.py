"""Making, copying and running closures."""

from dataclasses import replace
from functools import partial

from autoreg.cxx import syntax
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import Argument, Cell, Closure, Tensor
from autoreg.infer.evaluate import activation, conversions, variables
from autoreg.infer.resolve import overloads
from autoreg.infer.runtime.machine import Machine


def closure(m: Machine, node: syntax.Lambda) -> Value:
    scope, own = m.scope.child(), []
    fields = list(scope.this.fields.values()) if scope.this else []
    for name in scope.names.keys() & node.copied - {"this"}:
        if (
            type(cell := scope.names[name]) is Cell
            and cell not in fields
            and not (cell.via in fields and cell.serial == cell.referent.serial)
        ):
            copy = _captured(m, cell)
            scope.names[name] = copy if node.mutable else variables.typed_as_const(copy)
            own.append(name)
    for each in node.captures:
        assert each.value is not None
        scope.names[each.name] = variables.bind(m, each.type, m.evaluator.argument(m, each.value))
        own += [] if each.type.reference else [each.name]
    return Closure(node, scope, tuple(own))


def _captured(m: Machine, variable: Cell) -> Cell:
    value = m.read(variable)
    if not (type(value) is Tensor and value.role == "input"):
        value = conversions.copied(m, Argument(value, variable), decays=False)
    copy = Cell(value, variable.declared, variable.const)
    copy.initializer = variable.initializer
    return copy


def copied(m: Machine, original: Closure) -> Closure:
    """Only a `mutable` lambda can tell its captures from its copy's."""
    if not original.code.mutable:
        return original
    scope = original.scope.child()
    for name in original.own:
        if type(cell := scope.names[name]) is Cell:
            scope.names[name] = _captured(m, cell)
    return replace(original, scope=scope)


def run(
    m: Machine,
    code: Closure,
    arguments: list[Argument],
    note: str | None = None,
    explicit: tuple[Value, ...] = (),
) -> Value:
    node = code.code
    if not node.template:
        return activation.run_closure(m, node, code.scope.child(), arguments, note)

    def deduce_and_run() -> Value:
        scope = code.scope.child()

        m.within(scope, partial(overloads.bind_lambda, m, node, explicit, arguments))
        return activation.run_closure(m, node, scope, arguments, note)

    return m.by_cases(deduce_and_run)
