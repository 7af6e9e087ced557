"""Repeating a loop's turn until further turns can bring nothing new.

The first turns are run exactly. Then each cell that keeps changing holds any of its values so far,
whatever the others hold, or is unknown if it is a number.
"""

from collections.abc import Callable, Hashable, Iterable
from itertools import product

from autoreg.infer.domain import terms
from autoreg.infer.domain.choices import alike, flattened
from autoreg.infer.domain.state import PathState
from autoreg.infer.domain.terms import Deps, Term, Value
from autoreg.infer.domain.values import (
    Cell,
    Closure,
    Cursor,
    Held,
    Instance,
    Items,
    Pointer,
    Tensor,
    Vector,
    is_scalar,
    serials,
)
from autoreg.infer.runtime import forgetting, vectors
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.signals import GiveUp, PathEnds

_EXACT_TURNS = 2
_PATIENCE = 6  # after so many turns, what still changes is given up
_MOST_TURNS = 12
_UNSETTLED = "what this loop does to its variables doesn't settle"


def repeat(
    m: Machine,
    turn: Callable[[], object],
    may_leave: Callable[[], object],
    counters: Iterable[Cell] = (),
    deps: Deps = terms.NO_DEPS,
) -> None:
    """Run `turn` and then `may_leave`, until the path is in a state that it has been in before.

    `counters` are made unknown from the start, which saves turns. `deps` decide how many there are.
    """
    start, vague, loose = next(serials), set(counters), set[Cell]()
    _blur(m, vague, deps)
    for count in range(1, _MOST_TURNS):
        before, new = m.state.copy(), next(serials)
        turn()
        changed = {
            cell: (old, now)
            for cell, now in m.state.store.items()
            if now is not (old := before.store.get(cell, cell.initial))
            and (0 <= cell.serial < new or cell in before.store)
        }
        blurred = {
            cell
            for cell, pair in changed.items()
            if _stays_unknown(cell, *pair, start, cell in vague)
        }
        _blur(m, blurred & vague, deps)
        moved = {
            cell: pair
            for cell, pair in changed.items()
            if cell not in blurred and not _is_same(*pair)
        }
        vague.difference_update(moved)
        unknowns = [cell for cell, (_, now) in moved.items() if terms.is_op(now, "opaque")]
        vague.update(unknowns)
        may_leave()
        unsettled = [
            cell
            for cell, (old, now) in moved.items()
            if cell not in loose or not _kinds(m, now, start) <= _kinds(m, old, start)
        ]
        if not unsettled or (count > _PATIENCE and all(cell.serial > start for cell in unsettled)):
            return
        _blur(m, unknowns, deps)
        if count >= _PATIENCE:
            _abandon(m, unsettled, deps)
            moved = {cell: pair for cell, pair in moved.items() if not cell.via}
            loose.difference_update(unsettled)
        if count >= _EXACT_TURNS:
            loose.update(moved)
            for cell in loose:
                m.write(cell, _widened(m, before.read(cell), m.read(cell), start, deps))
            vague.update(cell for cell in loose if terms.is_op(m.read(cell), "opaque"))
    raise GiveUp(m.evidence(_UNSETTLED))


def _abandon(m: Machine, cells: Iterable[Cell], deps: Deps) -> None:
    for cell in cells:
        is_dtype = type(terms.leaves(m.read(cell))[0]) is Held
        forgetting.abandon(
            m,
            [Tensor(cell) if is_dtype else cell],
            m.evidence(_UNSETTLED),
            terms.without_names(deps),
        )


def _blur(m: Machine, cells: Iterable[Cell], deps: Deps) -> None:
    for cell in cells:
        old = m.read(cell)
        kind = old.args[1] if type(old) is Term and old.op == "opaque" else None
        m.write(cell, terms.opaque(deps | terms.deps_of([old]), kind, terms.reach_of(old)))


def _stays_unknown(cell: Cell, old: Value, now: Value, start: int, is_vague: bool) -> bool:
    """Whether it was unknown all through the turn, and leads to nothing older than it did.

    What an earlier turn has made, and this one forgets, the next will make and forget as well.
    """
    if cell.serial > start:
        inner = now.values if type(now) is Items else [now.dtype if type(now) is Held else now]
        return all(type(each) is Term and each.op in ("opaque", "lost") for each in inner) and bool(
            inner
        )
    if not is_vague or not (is_scalar(now) or terms.is_op(now, "opaque")):
        return False
    before, after = terms.reach_of(old), terms.reach_of(now)
    gained = (
        set(after.values).difference(before.values if before else ())
        if after and after is not before
        else ()
    )
    return all(getattr(getattr(each, "cell", each), "serial", start) >= start for each in gained)


def _is_same(old: Value, now: Value) -> bool:
    if type(old) is Held and type(now) is Held and terms.is_op(old.dtype, "lost"):
        return terms.is_op(now.dtype, "lost")
    return alike(old, now)


def _widened(m: Machine, old: Value, now: Value, start: int, deps: Deps) -> Value:
    found = terms.leaves(old) + terms.leaves(now)
    if type(found[0]) is Items:
        items = vectors.pooled(found)
        kept = _two_of_each(m, [_vague(each) for each in items.values], start)
        return Items(vectors.distinct(kept), False, items.filled)
    both = terms.compound("?", terms.opaque(), old, now)
    deps = deps | terms.without_names(both.deps)
    if all(is_scalar(each) or terms.is_op(each, "opaque") for each in found) and any(
        terms.is_op(_vague(each), "opaque") for each in found
    ):
        return terms.derived(*found, terms.opaque(deps | both.deps))
    return flattened(_mapped(both, _vague), deps)


def _mapped(choice: Term, change: Callable[[Value], Value]) -> Term:
    arms = (
        _mapped(each, change) if type(each) is Term and each.op == "?" else change(each)
        for each in terms.arms(choice)
    )
    return terms.compound("?", choice.args[0], *arms)


def _vague(value: Value) -> Value:
    """A value that may be another in every turn becomes an unknown one."""
    if type(value) is Cursor:
        return Cursor(value.vector, terms.derived(value.index), value.step)
    if type(value) in (int, float, str):
        return terms.opaque()
    is_unstable = type(value) is Term and terms.UNSTABLE in value.deps and value.op != "lost"
    return terms.derived(value) if is_unstable else value


def _two_of_each(m: Machine, values: list[Value], start: int) -> list[Value]:
    kinds = [_kind(m, each, start) for each in values]
    return [each for at, each in enumerate(values) if kinds[:at].count(kinds[at]) < 2]


def _kinds(m: Machine, value: Value, start: int) -> set[Hashable]:
    """What a value may be for each kernel dtype."""
    found: set[Hashable] = set()
    dtypes = m.state.dtypes
    for alike_dtypes in [frozenset([d]) for d in dtypes] if terms.is_op(value, "?") else [dtypes]:
        for each in PathState(alike_dtypes, {}, {}).alternatives(value):
            inner = each.values if type(each) is Items else [each]
            kinds = [_kind(m, leaf, start) for item in inner for leaf in terms.leaves(item)]
            if type(each) is Items and not vectors.is_filled(each):
                kinds.append(Items)
            found.update(product(alike_dtypes, kinds))
    return found


def _kind(m: Machine, value: Value, start: int) -> Hashable:
    """Unknowns are alike, and so are the objects that the loop makes, if they hold the same."""
    value = _vague(value)
    if type(value) is Term:
        return value.op if value.op in ("opaque", "lost") else value
    if type(value) is Held:
        return value.written, _kind(m, value.dtype, start)
    if type(value) is Pointer:
        return Pointer, _kind(m, value.target, start)
    if type(value) is Cursor:
        return Cursor, _kind(m, value.vector, start)
    if type(value) is Closure:
        return value.code
    if isinstance(value, (Tensor, Vector)):
        return _kind(m, value.cell, start)
    if type(value) is Cell and value.serial > start:
        return Cell, frozenset(_kinds(m, m.read(value), start)) if type(
            value.initial
        ) is not Pointer else None
    if type(value) is Instance and value.serial > start:
        return value.type.name
    return value


def any_number_of_times(
    m: Machine,
    turn: Callable[[], object],
    at_least_once: bool = False,
    counters: Iterable[Cell] = (),
) -> None:
    def may_leave() -> None:
        goes_on = m.conditions.describe(terms.opaque(), "how often this is run", m.place)
        m.branch(goes_on, lambda: None, lambda: m.leave("break"))

    def turns() -> None:
        if not at_least_once:
            may_leave()
        repeat(m, turn, may_leave, counters)
        raise PathEnds

    m.catching("break", turns)
