"""Assignment to variables, fields, items, tensors and whole objects."""

from functools import partial

from autoreg.cxx import syntax
from autoreg.cxx.syntax import Expression
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Reach, Term, Value
from autoreg.infer.domain.values import (
    BRACES,
    Argument,
    Cell,
    Instance,
    Pointer,
    Tensor,
    Type,
    Vector,
    is_object,
)
from autoreg.infer.evaluate import (
    constructors,
    conversions,
    havoc,
    lifetimes,
    method_calls,
    operators,
)
from autoreg.infer.resolve import static_types, type_algebra
from autoreg.infer.runtime import forgetting, places, tensor_dtypes, vectors
from autoreg.infer.runtime.call_sites import implicit_site
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import DECLINED, METHODS


def assign(m: Machine, node: syntax.Assign) -> Value:
    if node.operator:
        return _update(m, node)
    source = m.evaluator.argument(m, node.value)
    _rule_out_null(m, node.target)
    target = m.evaluator.argument(m, node.target)
    m.move_to(node.place)
    _renew_whole(m, node.target, target, source.value)
    return store(m, target, source)


def _update(m: Machine, node: syntax.Assign) -> Value:
    """`a += b` and `++a`."""
    assert isinstance(node.value, syntax.Binary)
    right = m.evaluator.argument(m, node.value.right)
    target = m.evaluator.argument(m, node.target)
    m.move_to(node.place)
    if any(type(each) is Instance for each in terms.leaves(target.value)):
        is_prefix = node.operator in ("++", "--") and not node.postfix
        operands = [target] if is_prefix else [target, right]
        result = operators.overloaded(m, node.operator, operands)
        return (
            havoc.unresolved(m, f"operator{node.operator}", operands, False)
            if result is DECLINED
            else result
        )
    value = places.loaded(m, operators.combined(m, node.value, target, right))
    _renew_whole(m, node.target, target, value)
    place = store(m, target, Argument(value))
    return target.value if node.postfix else place


def _rule_out_null(m: Machine, target: Expression) -> None:
    """After `*out = ...`, a test of `out` can only pass."""
    if isinstance(target, syntax.Unary) and isinstance(target.operand, syntax.Name):
        pointer = m.evaluator.evaluate(m, target.operand)
        present = pointer.present if type(pointer) is Pointer else None
        if type(present) is Term and present.op == "given" and m.state.decide(present) is None:
            m.state.assume(present)


def _renew_whole(m: Machine, node: Expression, target: Argument, value: Value) -> None:
    """After `dims[i] = n`, an unknown `dims` is another unknown."""
    while target.cell is None and isinstance(node, (syntax.Index, syntax.Member)):
        node = node.owner
    whole = (
        m.scope.names.get(node.word)
        if target.cell is None and isinstance(node, syntax.Name)
        else None
    )
    if type(whole) is Cell and type(old := m.read(whole)) is Term and old.op == "opaque":
        m.write(whole, forgetting.unknown_content(m, whole, terms.deps_of([value]), None))


def store(m: Machine, target: Argument, source: Argument) -> Value:
    """`target = source`. Gives the target's place."""
    current, cell = target[:2]
    if m.tracer and (cell is None or cell.via or type(current) is Tensor):
        m.tracer.used(m, [source.value], "stored")
    if type(current) is Tensor and current.kind == "MetaTensor" and cell:
        m.write(cell, tensor_dtypes.meta_view(source.value))
    elif is_object(current):
        m.each(current, lambda each: _into_object(m, target._replace(value=each), source))
    elif cell is None:
        forgetting.store_out_of_sight(m, current, conversions.copied(m, source))
    else:
        value = _converted(m, cell, current, source)
        lifetimes.destroy_replaced(m, cell, current)
        m.write(cell, value)
    return places.of(target)


def _converted(m: Machine, cell: Cell, current: Value, source: Argument) -> Value:
    """An `auto` keeps the type of what it holds."""
    declared = cell.referent.declared or cell.declared
    if declared and declared[0].word != "auto":
        kind, scope = declared
        return m.within(scope, partial(conversions.converted, m, kind, source))
    old = next((each for each in terms.leaves(current) if each is not None), None)
    kind_of_auto = (
        static_types.of(m, Argument(current, cell)) if _may_convert(old, source.value) else None
    )
    if kind_of_auto:
        return conversions.to_type(m, type_algebra.decayed(kind_of_auto), source)
    return conversions.copied(m, source)


def _may_convert(old: Value, new: Value) -> bool:
    if type(old) is Pointer:
        return old.optional
    return any(isinstance(each, (int, float)) for each in terms.leaves(new)) and (
        type(old) is not int or type(new) is not int or not 0 <= new < 128
    )


def _into_object(m: Machine, target: Argument, source: Argument) -> None:
    whole = target.value
    if type(whole) is Tensor:
        is_empty = type(source.value) is Vector and source.value.kind == BRACES
        given = (
            conversions.to_type(m, Type(whole.kind), source)
            if is_empty or type(source.value) is Instance
            else source.value
        )
        tensor_dtypes.copy_into(m, whole, given, "assigned from another tensor")
    elif type(whole) is Vector:
        kind = Type(
            whole.kind,
            tuple(whole.element.arguments or ())
            if whole.kind in vectors.MAPS and whole.element
            else (whole.element,),
        )
        is_list = type(source.value) is Vector and source.value.kind == BRACES
        made = (
            conversions.to_type(m, kind, source)
            if is_list
            else conversions.copied(m, source, decays=False)
        )
        m.write(whole.cell, logic.mapped(made, partial(vectors.items_in, m)))
    else:
        assert type(whole) is Instance
        m.each(
            source.value, lambda each: _into_instance(m, target, whole, source._replace(value=each))
        )


def _into_instance(m: Machine, target: Argument, whole: Instance, source: Argument) -> None:
    site = implicit_site(m, "operator=", [source], target)
    if not whole.type.declarations and f"{whole.type.name}::operator=" in METHODS:
        method_calls.call(m, site, target)
        return
    if whole.type.declarations and constructors.has_own_assignment(m, whole, source):
        method_calls.of_instance(m, site, whole)
        return
    given = source.value
    if type(given) is not Instance or not conversions.is_a(m, given, whole.type):
        given = conversions.to_type(m, whole.type, source)
    if type(given) is not Instance or not (given.is_built and whole.is_built):
        deps = terms.deps_of(
            [
                given,
                *(
                    m.read(each.rest)
                    for each in (whole, given)
                    if type(each) is Instance and each.rest
                ),
            ]
        )
        own = [each for each in (*whole.fields.values(), whole.rest) if each]
        reach = terms.opaque(deps, None, Reach([given]))
        for cell in own:
            store(m, places.as_argument(m, cell), Argument(terms.derived(reach)))
        return
    for name, cell in whole.fields.items():
        if name in given.fields:
            store(m, places.as_argument(m, cell), places.as_argument(m, given.fields[name]))
