"""Running loops: turn by turn if they are short and counted, and else for a typical turn."""

import re
from functools import lru_cache, partial

from autoreg.cxx import syntax
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Predicate, Term, Value
from autoreg.infer.domain.values import Held, Pointer, Tensor, Vector
from autoreg.infer.evaluate import expressions, statements, variables
from autoreg.infer.runtime import vectors
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.signals import GiveUp
from autoreg.infer.shortcuts import statement_skipping
from autoreg.model.places import Evidence

_MOST_UNROLLED = 4
_MOST_REPEATS = 2
_REPLACED = re.compile(r"(?<![\w.>])(\w++)\s*+=(?!=)|\bswap\((\w+),\s*(\w+)")


def run(m: Machine, form: syntax.Loop) -> None:
    m.within(m.scope.child(), partial(_run, m, form))


def _run(m: Machine, form: syntax.Loop) -> None:
    statements.execute(m, form.setup)
    if form.update and (m.focus.unrolls or _is_short(m, form)):
        m.catching("break", partial(_unroll, m, form))
    elif form.runs_first and form.test and form.test.text in ("0", "false"):
        m.catching("break", partial(_turn, m, form))
    else:
        entered, items = _start(m, form)
        m.branch(entered, lambda: m.catching("break", partial(_turns, m, form, items)), _nothing)


def _nothing() -> None:
    return None


def _is_short(m: Machine, form: syntax.Loop) -> bool:
    """`for (int i = 0; i < 2; ++i)`, in a run that takes a close look."""
    test = form.test.value if form.test else None
    if (
        not m.focus.thorough
        or m.tracer
        or not isinstance(test, syntax.Binary)
        or test.operator != "<"
    ):
        return False
    if not isinstance(test.left, syntax.Name) or not isinstance(test.right, syntax.Literal):
        return False
    counter = test.left.word
    if not form.update or form.update.text.strip("+") != counter or counter in form.body.assigned:
        return False
    first, last = expressions.evaluate(m, test.left), test.right.value
    return isinstance(first, int) and isinstance(last, int) and last - first <= _MOST_UNROLLED


def _unroll(m: Machine, form: syntax.Loop) -> None:
    while (goes_on := m.state.decide(_test(m, form))) is not False:
        if goes_on is None:
            raise GiveUp(Evidence(form.place, "the turns of this loop can't be counted"))
        m.step()
        _turn(m, form)
        if form.update:
            statements.run(m, form.update)


def _test(m: Machine, form: syntax.Loop) -> Predicate:
    if form.test is None:
        return True
    m.move_to(form.test.place)
    value = expressions.evaluate(m, form.test.value)
    if m.tracer:
        m.tracer.used(m, [value], "tested")
    return logic.truth(value)


def _start(m: Machine, form: syntax.Loop) -> tuple[Predicate, list[Value]]:
    """Whether the body runs at all, and the items of a range loop."""
    if form.element and form.element.value:
        sequence = expressions.evaluate(m, form.element.value)
        if m.tracer:
            m.move_to(form.place)
            m.tracer.used(m, [sequence], "looped over")
        has_items = isinstance(sequence, Vector) and bool(sequence.items) and not sequence.doubtful
        return has_items or _maybe(m, form), _items(m, sequence)
    test = form.runs_first or _test(m, form)
    verdict = m.state.decide(test)
    return _maybe(m, form, test) if verdict is None else verdict, [None]


def _maybe(m: Machine, form: syntax.Loop, test: Predicate = True) -> Term:
    """The condition of a turn that may not happen. It shows no dependence on any argument."""
    condition = terms.opaque(terms.without_names(terms.deps_of([test])))
    text, place = (form.test.text, form.test.place) if form.test else ("for (...)", form.place)
    return m.conditions.describe(condition, text, place)


def _turn(m: Machine, form: syntax.Loop) -> None:
    m.catching("continue", partial(statements.enclosed, m, form.body))


def _turns(m: Machine, form: syntax.Loop, items: list[Value], more: int = _MOST_REPEATS) -> None:
    """Run the body with every scalar that it assigns to unknown, and again if tensors moved."""
    before = _carried(m, form)
    for item in items:
        statement_skipping.forget_assigned(m, form.body)
        if form.update:
            statement_skipping.forget_assigned(m, form.update)
        if form.element:
            variables.declare_as(m, form.element, item)
        _turn(m, form)
        statements.execute(m, form.update)
    statement_skipping.forget_assigned(m, form.body)
    if more and before and _carried(m, form) != before:
        m.branch(_maybe(m, form), partial(_turns, m, form, items, more - 1), _nothing)


def _carried(m: Machine, form: syntax.Loop) -> set[tuple[str, object]]:
    """The tensors that `p = q` and `a = b` in the body hand on to the next turn."""
    found: set[tuple[str, object]] = set()
    if m.scope.names.keys().isdisjoint(form.body.assigned):
        return found
    for word in m.scope.names.keys() & _replaced(form.body):
        for value in terms.leaves(expressions.loaded(m, m.scope.value(word))):
            if isinstance(value, Tensor):
                held = terms.leaves(m.read(value.cell))
                found |= {(word, _dtype(each)) for each in held}
            elif isinstance(value, Pointer) and isinstance(value.target, Tensor):
                found.add((word, value.target.role == "output" and value.target.name))
            elif value is None:
                found.add((word, False))
    return found


@lru_cache(maxsize=4096)
def _replaced(body: syntax.Statement) -> set[str]:
    return {word for words in _REPLACED.findall(body.text) for word in words}


def _dtype(content: Value) -> Value:
    """All lost dtypes are alike."""
    assert isinstance(content, Held)
    return None if terms.is_op(content.dtype, "lost") else content.dtype


def _items(m: Machine, sequence: Value) -> list[Value]:
    target = sequence.target if isinstance(sequence, Pointer) else sequence
    if isinstance(target, Vector) and target.items:
        return [
            Vector([terms.opaque(), each], exact=True) if target.keyed else each
            for each in target.items
        ]
    return [m.each(sequence, lambda each: vectors.item_of(each))]
