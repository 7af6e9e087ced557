"""Assignment to variables, tensors, fields and the items of vectors."""

from functools import partial

from autoreg.cxx import syntax
from autoreg.cxx.syntax import Expression
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Cell, Pointer, Tensor, Vector
from autoreg.infer.evaluate import expressions, havoc, objects, variables
from autoreg.infer.runtime import forgetting, tensor_dtypes, vectors
from autoreg.infer.runtime.machine import Machine
from autoreg.model.places import Location


def assign(m: Machine, node: syntax.Assign) -> Value:
    value = expressions.evaluate(m, node.value)
    if isinstance(node.target, syntax.Call) and getattr(node.target.callee, "word", "") == "tie":
        for at, target in enumerate(node.target.arguments):
            item = logic.mapped(value, partial(vectors.item_of, index=at))
            _store(m, target, item, node.place)
        return value
    if isinstance(node.target, syntax.Index):
        owner, variable = expressions.argument(m, node.target.owner)[:2]
        if variable and variable.settable and type(owner) is Term and owner.op != "?":
            kind = owner.args[1] if owner.op == "opaque" else None
            m.write(variable, terms.opaque(terms.deps_of((owner, value)), kind))
        if type(owner) is Pointer and type(owner.target) is Cell:
            forgetting.forget_pointees(m, [owner], terms.deps_of([value]))
        if type(owner) is Vector and not vectors.holds_tensors(owner):
            owner.exact = False
            vectors.append(m, owner, value)
            return value
    _rule_out_null(m, node.target)
    return _store(m, node.target, value, node.place)


def _rule_out_null(m: Machine, target: Expression) -> None:
    """After `*out = ...`, a test of `out` can only pass."""
    if isinstance(target, syntax.Unary) and isinstance(target.operand, syntax.Name):
        pointer = expressions.evaluate(m, target.operand)
        present = pointer.present if type(pointer) is Pointer else None
        if type(present) is Term and present.op == "given" and m.state.decide(present) is None:
            m.state.assume(present)


def _store(m: Machine, target: Expression, value: Value, place: Location) -> Value:
    current, cell = expressions.argument(m, target)[:2]
    m.move_to(place)
    if m.tracer and (cell is None or type(current) is Tensor):
        m.tracer.used(m, [value], "stored")
    if all(type(leaf) is Tensor for leaf in terms.leaves(current)):
        if type(current) is Tensor and current.kind == "MetaTensor" and cell:
            m.write(cell, objects.meta_view(value))
        else:
            tensor_dtypes.copy_into(m, current, value, "assigned from another tensor")
        return current
    if type(current) is Vector:
        current.exact, current.doubtful = False, True
        vectors.extend(m, current, value)
    elif cell is not None:
        kind = cell.declared[0] if cell.declared else None
        is_optional = kind is not None and kind.word == "optional"
        m.write(cell, variables.converted(m, kind, value) if kind and is_optional else value)
    elif type(value) is not Tensor:
        why = m.evidence("stored where it can't be followed")
        havoc.escape(m, [value], "the code that takes it from here", why, terms.deps_of([current]))
    return value
