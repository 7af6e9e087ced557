"""C++'s operators, on built-in values and as a class overloads them."""

from collections.abc import Callable
from functools import partial

from autoreg.cxx import syntax
from autoreg.cxx.outline import Kind
from autoreg.cxx.syntax import Expression
from autoreg.infer.domain import logic, numbers, terms
from autoreg.infer.domain.choices import merge
from autoreg.infer.domain.terms import Predicate, Reach, Term, Value
from autoreg.infer.domain.values import (
    ARRAY,
    NUMBER_TYPES,
    Argument,
    Cursor,
    Functions,
    Instance,
    Pack,
    Pointer,
    Tensor,
    Type,
    Vector,
    is_context,
    is_scalar,
)
from autoreg.infer.evaluate import (
    calls,
    conversions,
    exceptions,
    havoc,
    lifetimes,
    method_calls,
    objects,
    packs,
)
from autoreg.infer.resolve import adl, classes, names, overloads, static_types
from autoreg.infer.runtime import forgetting, places, tensor_dtypes, vectors
from autoreg.infer.runtime.call_sites import implicit_site
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import DECLINED, Modelled
from autoreg.infer.runtime.signals import PathEnds
from autoreg.model import dtypes

_COMPARISONS = frozenset(["==", "!=", "<", ">", "<=", ">="])


def overloaded(m: Machine, symbol: str, operands: list[Argument]) -> Modelled:
    """`operator+` as a method or a free function. DECLINED if the operands' classes have none."""
    for at, operand in enumerate(operands):
        if terms.is_op(operand.value, "?") and any(
            type(each) is Instance for each in terms.leaves(operand.value)
        ):
            return m.each(operand.value, partial(_with_operand, m, symbol, operands, at))
    if not any(type(each.value) is Instance and each.value.type.declarations for each in operands):
        return DECLINED
    word, (first, *rest) = f"operator{symbol}", operands
    if type(first.value) is Instance and method_calls.has_method(m, first.value, word):
        return places.joined(
            m, method_calls.of_instance(m, implicit_site(m, word, rest, first), first.value)
        )
    site = implicit_site(m, word, operands)
    assert isinstance(site.node.callee, syntax.Name)
    visible = names.resolve(m, site.node.callee) if names.find(m, (word,)) else None
    found = adl.extended(
        m, visible if type(visible) is Functions else None, site.node.callee, operands
    )
    if found and m.by_cases(lambda: bool(overloads.select(m, found, operands))) is not False:
        return places.joined(m, calls.call_functions(m, site, found, None))
    return DECLINED


def _with_operand(
    m: Machine, symbol: str, operands: list[Argument], at: int, value: Value
) -> Value:
    given = [*operands[:at], operands[at]._replace(value=value), *operands[at + 1 :]]
    result = overloaded(m, symbol, given)
    return _unknown(m, symbol, given) if result is DECLINED else result


def _unknown(m: Machine, symbol: str, operands: list[Argument]) -> Value:
    """An operator of a class, which hasn't been found."""
    if symbol in _COMPARISONS:
        return terms.opaque(terms.deps_of(each.value for each in operands))
    return havoc.unresolved(m, f"operator{symbol}", operands, vendor=False)


def _of_classes(m: Machine, symbol: str, operands: list[Argument]) -> Modelled:
    """The class's own operator, or else the built-in one on the number that it converts to."""
    if all(map(is_scalar, (each.value for each in operands))):
        return DECLINED
    if (result := overloaded(m, symbol, operands)) is not DECLINED:
        return result
    for at, each in enumerate(operands):
        if type(each.value) is Instance:
            if (value := conversions.by_operator(m, each, None)) is DECLINED:
                return _unknown(m, symbol, operands)
            operands[at] = Argument(value)
    return DECLINED


def index(m: Machine, node: syntax.Index) -> Value:
    operands = [m.evaluator.argument(m, node.owner), m.evaluator.argument(m, node.index)]
    if m.tracer:
        m.tracer.used(m, [each.value for each in operands], "read")
    if (
        type(operands[0].value) is not Vector
        and (result := _of_classes(m, "[]", operands)) is not DECLINED
    ):
        return result
    owner, at = operands

    def item(each: Value) -> Value:
        if type(each) is Vector and each.kind in vectors.MAPS:
            site = implicit_site(m, "operator[]", [at], owner)
            return method_calls.call(m, site, owner._replace(value=each))
        if type(each) is Vector or type(each) is Cursor:
            return places.dereferenced(
                m,
                vectors.moved(m, each, at.value)
                if type(each) is Cursor
                else Cursor(each, at.value),
            )
        if type(each) is Pointer:
            return each.target
        if type(each) is Tensor and each.kind == "TensorArray":
            return each.view("DenseTensor")
        found = terms.derived(each, at.value)
        return objects.part_of_unknown(
            m, owner, m.inputs.extent(found) if tensor_dtypes.is_shape(each) else found
        )

    return places.joined(
        m,
        m.each(places.not_null(owner.value), item)
        if not is_scalar(owner.value)
        else item(owner.value),
    )


def unary(m: Machine, node: syntax.Unary) -> Value:
    symbol = node.operator
    if symbol == "...":
        return packs.expansion(m, node)
    if symbol == "throw" and not m.frame.is_trying:
        raise PathEnds
    if symbol == "&" and (word := _field_named(m, node.operand)):
        return Term("member", (word,))
    if symbol == "new" and isinstance(node.operand, syntax.Call) and not node.operand.arguments:
        return objects.on_heap(m.evaluator.needed_call(m, node.operand))  # which costs little
    if symbol == "new":
        return objects.on_heap(m.evaluator.evaluate(m, node.operand))
    operand = m.evaluator.argument(m, node.operand)
    if symbol == "&":
        return places.address(operand)
    if symbol in _SPECIAL:
        return _SPECIAL[symbol](m, operand)
    if m.tracer and symbol != "*":
        m.tracer.used(m, [operand.value], "read")
    if symbol == "!":
        result = DECLINED if is_scalar(operand.value) else overloaded(m, symbol, [operand])
        return terms.negation(conversions.truth(m, operand)) if result is DECLINED else result
    operands = [operand]
    if (
        not is_context(operand.value)
        and (result := _of_classes(m, symbol, operands)) is not DECLINED
    ):
        return result
    value = operands[0].value
    if symbol == "*":
        return places.dereferenced(m, value)
    if symbol == "+":
        return value
    start = 0 if symbol == "-" else -1  # ~x is -1 - x
    return _in_type(m, node, logic.binary("-", start, value))


def _field_named(m: Machine, node: Expression) -> str:
    """The `field` of `&Class::field`."""
    if not isinstance(node, syntax.Name) or len(node.parts) < 2 or node.parts[0].word == "std":
        return ""
    owner = names.resolve(m, syntax.Name(node.parts[:-1], node.parts[-2].word, node.rooted))
    inside = classes.scope_of(m, owner) if type(owner) is Type else None
    found = classes.declaring(m, inside, node.word) if inside else None
    is_field = (
        found
        and found[0][0].kind is Kind.VARIABLE
        and not m.program.head(found[0][0], m.build).static
    )
    return node.word if is_field else ""


def _size_of(m: Machine, operand: Argument) -> Value:
    kind = operand.value if type(operand.value) is Type else static_types.of(m, operand)
    if kind and kind.dtype:
        return logic.by_dtype(kind.dtype, dtypes.byte_size)
    return terms.opaque(terms.deps_of([operand.value]))


def _delete(m: Machine, operand: Argument) -> None:
    lifetimes.destroy(m, places.loaded(m, places.dereferenced(m, operand.value)))


_SPECIAL: dict[str, Callable[[Machine, Argument], Value]] = {
    "throw": lambda m, operand: exceptions.throw(m, operand),
    "delete": _delete,
    "new[]": lambda _, operand: terms.derived(operand.value),
    "sizeof": _size_of,
    "sizeof...": lambda _, given: (
        len(given.value.items) if type(given.value) is Pack else terms.opaque()
    ),
}


def binary(m: Machine, node: syntax.Binary) -> Value:
    if node.operator in ("&&", "||"):
        return _logical(m, node)
    left = m.evaluator.argument(m, node.left)
    return combined(m, node, left, m.evaluator.argument(m, node.right))


def combined(m: Machine, node: syntax.Binary, *given: Argument) -> Value:
    symbol, operands = node.operator, list(given)
    if m.tracer:
        m.tracer.used(m, [each.value for each in operands], "read")
    if symbol in (">", ">>", ","):
        _distrust(m, node, *(each.value for each in operands))
    if symbol == ",":
        return places.of(operands[1])
    if symbol in ("<<", ">>") and _is_stream(m, operands[0]):
        return _streamed(m, symbol, *operands)
    if (result := _of_classes(m, symbol, operands)) is not DECLINED:
        return result
    left, right = (each.value for each in operands)
    if not (is_scalar(left) and is_scalar(right)):
        return m.each(
            left, lambda one: m.each(right, lambda other: _on_pointers(m, symbol, one, other))
        )
    if symbol in ("==", "!=") and logic.is_dtype(left):
        m.inputs.inspect(logic.equal(left, right), m.place.file)
    if symbol not in _COMPARISONS:
        left, right = (
            merge(each, 1, 0)
            if type(each) is Term and each.op == "attr" and each in m.inputs.flags
            else each
            for each in (left, right)
        )
    if _is_unusual(left) or _is_unusual(right):  # it may be converted to an unsigned type first
        common = syntax.Binary("+", node.left, node.right)
        if None not in map(numbers.number_in, terms.leaves(left) + terms.leaves(right)):
            left, right = _in_type(m, common, left), _in_type(m, common, right)
    value = logic.binary(symbol, left, right)
    if symbol == "*" and type(value) is Term and m.inputs.extents.issuperset((left, right)):
        return m.inputs.extent(value)
    return _in_type(m, node, value)


def _is_unusual(value: Value) -> bool:
    """Whether it may be an integer that isn't the same in all types of 32 bits or more."""
    if type(value) is Term:
        return value.op == "?" and any(map(_is_unusual, value.args[1:]))
    return type(value) is int and not 0 <= value < 2**31


def _in_type(m: Machine, node: Expression, value: Value) -> Value:
    if not _is_unusual(value):
        return value
    kind = static_types.of(m, Argument(terms.opaque(), None, node, m.scope))
    return conversions.number(m, value, kind) if kind and kind.dtype else value


def _on_pointers(m: Machine, symbol: str, left: Value, right: Value) -> Value:
    if symbol in _COMPARISONS:
        return _compared(m, symbol, left, right)
    if symbol == "-" and type(right) in (Cursor, Vector) and isinstance(left, (Cursor, Vector)):
        assert isinstance(right, (Cursor, Vector))
        one, other = vectors.moved(m, left, 0), vectors.moved(m, right, 0)
        return logic.binary("*", logic.binary("-", one.index, other.index), one.step)
    if symbol in ("+", "-") and isinstance(left, (Cursor, Vector)):
        return vectors.moved(m, left, right if symbol == "+" else logic.binary("-", 0, right))
    if (
        symbol in ("+", "-")
        and type(left) is Pointer
        and (type(left.target) is Tensor or right == 0)
    ):
        return left
    return terms.opaque(terms.deps_of((left, right)), None, Reach((left, right)))


def _compared(m: Machine, symbol: str, left: Value, right: Value) -> Value:
    """An optional is compared by what it holds, and an array as a pointer to its first item."""
    operands = [left, right]
    for at, each in enumerate(operands):
        if type(each) is Pointer and each.optional and None not in operands:
            operands[at] = places.loaded(m, each.target)
        elif type(each) is Vector and each.kind == ARRAY:
            operands[at] = Cursor(each, 0)
    return logic.binary(symbol, *operands)


def _is_stream(m: Machine, left: Argument) -> bool:
    kind = left.cell.declared[0] if left.cell and left.cell.declared else None
    return terms.is_op(left.value, "opaque") and not (kind and kind.word in NUMBER_TYPES)


def _streamed(m: Machine, symbol: str, left: Argument, right: Argument) -> Value:
    """`>>` may set its right side. `<<` only prints it, unless the left side wasn't followed."""
    marks = m.focus.unfollowed(terms.deps_of([left.value]))
    deps = terms.deps_of((left.value, right.value))
    if (
        symbol == ">>"
        or (marks and not is_scalar(right.value) and type(right.value) is not Tensor)
        or terms.reach_of(left.value)
    ):
        given = [left.value, places.of(right) if symbol == ">>" else right.value]
        return forgetting.forget(
            m, given, m.evidence(f"given to an unknown `{symbol}`"), deps, marks
        )
    return terms.opaque(deps)


def _logical(m: Machine, node: syntax.Binary) -> Value:
    left, is_and = m.evaluator.argument(m, node.left), node.operator == "&&"
    first = conversions.truth(m, left)
    if m.state.decide(first) is (not is_and):
        return first
    seconds: list[Predicate] = []

    def evaluate_right() -> None:
        right = m.evaluator.argument(m, node.right)
        if m.tracer:
            m.tracer.used(m, [left.value, right.value], "read")
        seconds.append(conversions.truth(m, right))

    if node.may_act:
        m.branch(first if is_and else terms.negation(first), evaluate_right, lambda: None)
    else:
        evaluate_right()
    return (terms.both if is_and else terms.either)(first, seconds[0]) if seconds else first


def _distrust(m: Machine, node: syntax.Binary, left: Value, right: Value) -> None:
    """Nobody compares or discards a tensor: `F<a>(out, n)` was misread as `F < a > (out, n)`."""
    discards = node.operator == ","
    if discards and isinstance(
        node.left, (syntax.Assign, syntax.Call, syntax.Binary, packs.InScope)
    ):
        return
    operand = left if discards else right
    if type(operand.target if isinstance(operand, Pointer) else operand) is Tensor:
        forgetting.forget(m, [operand], m.evidence("these template arguments can't be parsed"))
