"""Running loops: turn by turn while they can be counted, and then to a fixed point."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial

from autoreg.cxx import syntax
from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import NO_DEPS, Deps, Predicate, Reach, Term, Value
from autoreg.infer.domain.values import (
    Cell,
    Cursor,
    Instance,
    Items,
    Pointer,
    Tensor,
    Vector,
    is_object,
    is_scalar,
)
from autoreg.infer.evaluate import branching, lifetimes, method_calls, variables
from autoreg.infer.runtime import (
    fixed_point,
    places,
    reachability,
    vectors,
)
from autoreg.infer.runtime.call_sites import implicit_site
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.signals import GiveUp, PathEnds
from autoreg.model.places import Evidence

_MOST_COUNTED = 16
_MOST_UNCERTAIN = 3  # turns that only some paths take
_SHORT = 4
_COUNTED_STEPS = 600
_BUSY_RUN = 3000  # steps, after which no loop is counted


def run(m: Machine, form: syntax.Loop) -> None:
    def whole() -> None:
        m.evaluator.execute(m, form.setup)
        if form.element:
            _over_range(m, form, form.element)
        else:
            m.catching("break", partial(_turns, m, form))

    m.within(m.scope.child(), partial(lifetimes.scoped, m, whole))


def _turns(m: Machine, form: syntax.Loop) -> None:
    condition = True if form.runs_first else _test(m, form)
    deps, start, uncertain = NO_DEPS, m.steps, 0
    is_once = form.runs_first and form.test is not None and form.test.text in ("0", "false")
    for count in itertools.count():
        path, is_exact = m.state.path, _is_exact(m, form, condition)
        if type(condition) is Term and _rests_on_attributes(m, form, condition):
            deps |= frozenset(terms.names_in(condition.deps))
        if m.focus.unrolls and form.update and m.state.decide(condition) is None:
            raise GiveUp(Evidence(form.place, "the turns of this loop can't be counted"))
        _leave_unless(m, form, condition, deps)
        is_counted = is_exact and uncertain < _MOST_UNCERTAIN and _can_count(m, form, count, start)
        if not (is_once or is_counted or (m.focus.unrolls and form.update)):
            break
        _turn(m, form)
        uncertain += m.state.path != path
        condition = _test(m, form)
    turn = partial(_turn, m, form)
    fixed_point.repeat(
        m, turn, lambda: _leave_unless(m, form, _test(m, form), deps), _counters(m, form), deps
    )
    raise PathEnds


def _can_count(m: Machine, form: syntax.Loop, count: int, start: int) -> bool:
    """Outside the kernel's own file, only a loop up to a small literal is worth it."""
    if not m.focus.thorough or m.tracer or m.steps > min(start + _COUNTED_STEPS, _BUSY_RUN):
        return False
    if form.place.file == m.inputs.home:
        return count < _MOST_COUNTED
    bound = getattr(getattr(form.test and form.test.value, "right", None), "value", None)
    return isinstance(bound, int) and max(bound, count) <= _SHORT


def _is_exact(m: Machine, form: syntax.Loop, condition: Predicate) -> bool:
    if type(condition) is not Term:
        return True
    return terms.UNSTABLE not in condition.deps and (
        not condition.deps or _rests_on_attributes(m, form, condition)
    )


def _rests_on_attributes(m: Machine, form: syntax.Loop, condition: Term) -> bool:
    """Else no argument is shown to decide: a tensor has items, and each output gets its turn."""
    named = terms.names_in(condition.deps)
    if not named or not m.inputs.attributes.issuperset(named):
        return False
    mentioned = (places.loaded(m, m.scope.value(word)) for word in form.body.among(m.scope.names))
    lists = [each for each in mentioned if type(each) is Vector and each.deps]
    return not any(each.role == "output" for each in reachability.tensors(m, lists))


def _leave_unless(m: Machine, form: syntax.Loop, condition: Predicate, deps: Deps) -> None:
    if type(condition) is Term and m.state.decide(condition) is None:
        if not _is_exact(m, form, condition):
            rests_on = terms.without_names(condition.deps)
            if form.place.file != m.inputs.home:  # where no closer look would count its turns
                rests_on -= m.focus.unfollowed(rests_on)
            condition = terms.opaque(deps | rests_on)
            m.conditions.turns.add(condition)
        assert form.test is not None
        m.conditions.note(condition, form.test)
    m.branch(condition, lambda: None, lambda: m.leave("break"))


def _test(m: Machine, form: syntax.Loop) -> Predicate:
    return True if form.test is None else branching.tested(m, form.test, recalls=False)


def _turn(m: Machine, form: syntax.Loop) -> None:
    m.step()
    m.catching(
        "continue",
        lambda: m.within(
            m.scope.child() if form.body.declares else m.scope,
            partial(m.evaluator.execute, m, form.body),
        ),
    )
    m.evaluator.execute(m, form.update)


def _counters(m: Machine, form: syntax.Loop) -> Iterator[Cell]:
    """The numbers that are likely to change in every turn."""
    for code in filter(None, (form.body, form.update)):
        stepped = None
        for word in code.among(m.scope.names):
            cell = m.scope.names[word]
            if (
                type(cell) is not Cell
                or cell.const
                or word not in code.touched
                or cell.referent.via
            ):
                continue
            value = m.read(cell)
            if type(value) in (int, float):
                is_away = form.place.file != m.inputs.home
                stepped = code.stepped(or_assigned=is_away) if stepped is None else stepped
                if word in stepped:
                    yield cell.referent
            elif terms.is_op(value, "opaque"):
                yield cell.referent


def _over_range(m: Machine, form: syntax.Loop, variable: syntax.Variable) -> None:
    assert variable.value is not None
    whole = m.evaluator.evaluate(m, variable.value)
    m.move_to(form.place)
    if m.tracer:
        m.tracer.used(m, [whole], "looped over")

    def turn(place: Callable[[], Value]) -> None:
        def run_body() -> None:
            item = places.as_argument(m, place())
            cell = variables.bind(
                m,
                variable.type,
                item._replace(
                    cell=item.cell or (Cell(item.value) if is_object(item.value) else None)
                ),
            )
            if cell.via is None:
                lifetimes.own(m, cell)
            variables.name(m, variable, cell)
            _turn(m, form)

        m.within(m.scope.child(), partial(lifetimes.scoped, m, run_body))

    def repeat(place: Callable[[], Value], at_least_once: bool) -> None:
        fixed_point.any_number_of_times(m, partial(turn, place), at_least_once, _counters(m, form))

    def over_items(first: Cursor, last: Value, items: Items) -> None:
        vector = first.vector
        indices = vectors.positions(m, first, last or Cursor(vector, len(items.values)), items)

        def in_order() -> None:
            for at in indices or ():
                turn(partial(vectors.item, m, vector, at))

        if indices is not None and len(indices) <= _MOST_COUNTED:
            m.catching("break", in_order)
        else:
            is_filled = last is None and vectors.is_filled(items)
            repeat(lambda: vectors.item(m, vector, terms.opaque()), is_filled)

    def over(each: Value) -> None:
        each = each.target if type(each) is Pointer else each
        if type(each) is Vector:
            vectors.with_items(m, each, partial(over_items, Cursor(each, 0), None))
        elif type(each) is Instance and method_calls.has_method(m, each, "begin"):
            sites = (implicit_site(m, word, []) for word in ("begin", "end"))
            first, last = (
                places.loaded(m, method_calls.of_instance(m, site, each)) for site in sites
            )
            if type(first) is Cursor:
                vectors.with_items(m, first.vector, partial(over_items, first, last))
            else:
                repeat(
                    partial(terms.opaque, terms.deps_of((first, last)), None, Reach([each, first])),
                    False,
                )
        elif type(each) is Tensor:
            repeat(partial(each.view, "DenseTensor"), False)
        else:
            reach = None if is_scalar(each) else Reach([each])
            repeat(
                partial(
                    terms.opaque,
                    terms.deps_of(
                        [each, *map(partial(places.loaded, m), reachability.inside(m, each))]
                    ),
                    None,
                    reach,
                ),
                False,
            )

    if is_scalar(whole):
        over(whole)
    else:
        m.each(whole, over)
