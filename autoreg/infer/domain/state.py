"""The contents of all cells on one path, with what is known on it, and how paths join."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, repeat

from autoreg.infer.domain import terms
from autoreg.infer.domain.choices import merge
from autoreg.infer.domain.terms import Predicate, Term, Value
from autoreg.infer.domain.values import Cell
from autoreg.model.dtypes import DType

_DECIDABLE = frozenset(["&&", "==", "<"])  # by their operands
_MOSTLY_OPEN = frozenset(["opaque", "attr", ".", "input"])  # constant only by a fact
_AMONG = "among"


@dataclass(slots=True, eq=False)
class PathState:
    """`dtypes` are the kernel dtypes that can take this path, and `path` the turns that it took.

    `facts` maps a condition to its truth, the 1-tuple of a term to the constant that it equals, and
    `(term, _AMONG)` to the constants that it may equal, where the others have been ruled out.
    """

    dtypes: frozenset[DType]
    store: dict[Cell, Value]
    facts: dict[object, Value]
    path: tuple[Term, ...] = ()

    def copy(self) -> PathState:
        return PathState(self.dtypes, self.store.copy(), self.facts.copy(), self.path)

    def read(self, cell: Cell) -> Value:
        return self.narrow(self.store.get(cell, cell.initial))

    def narrow(self, value: Value) -> Value:
        """Take the turns of a `?` term that this path decides."""
        while type(value) is Term and value.op == "?":
            if (verdict := self.decide(value.args[0])) is None:
                break
            value = value.args[1 if verdict else 2]
        return value

    def alternatives(self, value: Value) -> Iterator[Value]:
        value = self.narrow(value)
        if type(value) is Term and value.op == "?":
            yield from self.alternatives(value.args[1])
            yield from self.alternatives(value.args[2])
        else:
            yield value

    def simplified(self, value: Value) -> Value:
        """A value without the alternatives that this path, or its own outer tests, rule out."""
        value = self.narrow(value)
        if type(value) is not Term or value.op != "?":
            return value
        condition, *arms = value.args
        for at, arm in enumerate(arms):
            if type(arm) is Term and arm.op == "?":
                inside = PathState(self.dtypes, {}, self.facts.copy())
                inside.assume(condition, not at)
                arms[at] = inside.simplified(arm)
        return merge(condition, *arms)

    def decide(self, condition: Predicate) -> bool | None:
        if type(condition) is not Term:
            return bool(condition)
        op, wanted = condition.op, True
        if op == "!":
            condition, wanted = condition.args[0], False
            op = condition.op
        if op == "in":
            listed = condition.args[0]
            if self.dtypes <= listed:
                return wanted
            return not wanted if self.dtypes.isdisjoint(listed) else None
        if (known := self.facts.get(condition)) is None and op in _DECIDABLE:
            known = self._by_operands(condition)
        return None if known is None else bool(known) is wanted

    def _by_operands(self, condition: Term) -> bool | None:
        left, right = condition.args
        if condition.op == "&&":
            if (first := self.decide(left)) is False or (second := self.decide(right)) is False:
                return False
            return first and second
        if type(left) is Term and left.op in _MOSTLY_OPEN and (left,) not in self.facts:
            return None
        if not terms.is_constant(left := self.constant(left)):
            return None
        right = self.constant(right)
        if condition.op == "<":
            return left < right if isinstance(left, int) and isinstance(right, int) else None
        return left == right if type(left) is type(right) and terms.is_constant(right) else None

    def constant(self, value: Value) -> Value:
        """The constant that a term is known to equal, or else the term."""
        if value is terms.KERNEL and len(self.dtypes) == 1:
            return terms.dtype(next(iter(self.dtypes)))
        return self.facts.get((value,), value) if type(value) is Term else value

    def assume(self, condition: Term, holds: bool = True) -> None:
        op, args = condition.op, condition.args
        if op == "in":
            self.dtypes = self.dtypes & args[0] if holds else self.dtypes - args[0]
        elif op == "!":
            self.assume(args[0], not holds)
        elif op == "&&" and holds:
            self.assume(args[0])
            self.assume(args[1])
        else:
            if op == "&&":
                for known, other in (args, args[::-1]):
                    if self.decide(known):
                        self.assume(other, False)
                self._note_options(condition)
            elif op == "==" and holds and terms.is_constant(known := self.constant(args[1])):
                self.facts[args[0],] = known
            elif op == "==" and not holds and args[1] in (options := self.options(args[0])):
                self.limit(args[0], options - {args[1]})
            self.facts[condition] = holds

    def options(self, term: Value) -> frozenset[Value]:
        """The constants of which a term must equal one. Empty if they aren't known."""
        if (term,) in self.facts:
            return frozenset([self.facts[term,]])
        found = self.facts.get((term, _AMONG))
        return found.args[0] if type(found) is Term else frozenset()

    def limit(self, term: Value, options: frozenset[Value]) -> None:
        if len(options) == 1:
            (self.facts[term,],) = options
        elif options:
            self.facts[term, _AMONG] = Term(_AMONG, (options,))

    def _note_options(self, refuted: Term) -> None:
        """If `a != 1 && a != 2` is false, `a` is one of these."""
        tests = [terms.negation(each) for each in terms.conjuncts(refuted)]
        pairs = [each.args for each in tests if type(each) is Term and each.op == "=="]
        subjects = {subject for subject, _ in pairs}
        options = frozenset(value for _, value in pairs)
        if len(pairs) == len(tests) and len(subjects) == 1 and all(map(terms.is_constant, options)):
            self.limit(subjects.pop(), options)

    def is_possible(self) -> bool:
        """False if a fact contradicts what the others say of its operands."""
        return all(
            self._by_operands(fact) in (None, holds)
            for fact, holds in self.facts.items()
            if type(fact) is Term and fact.op in _DECIDABLE
        )

    def turns_since(self, start: tuple[Term, ...]) -> Predicate:
        """The condition under which the path `start` goes on as this one."""
        taken: Predicate = True
        for turn in self.path[len(start) :]:
            taken = terms.both(taken, turn)
        return taken

    def turned(self, condition: Term, holds: bool) -> PathState:
        """A copy that has taken one side of a branch."""
        state = self.copy()
        state.assume(condition, holds)
        turn = condition if holds else terms.negation(condition)
        if type(turn) is Term:
            state.path += (turn,)
        return state


def separating(condition: Term, before: PathState, then: PathState, otherwise: PathState) -> Term:
    """`condition`, made to hold for the kernel dtypes that only get through `then`, and so on.

    Where an arm throws for some dtypes, the test alone doesn't tell that these took the other.
    """
    if then.dtypes == otherwise.dtypes or condition.op == "in":
        return condition
    refined: Predicate = condition
    for arm, other, holds in ((then, otherwise, True), (otherwise, then, False)):
        dropped = (before.turned(condition, holds).dtypes - arm.dtypes) & other.dtypes
        if dropped and PathState(dropped, {}, {}).decide(condition) is not (not holds):
            among = terms.among(dropped)
            refined = (
                terms.both(terms.negation(among), refined)
                if holds
                else terms.either(among, refined)
            )
    return refined if isinstance(refined, Term) and refined.op != "opaque" else condition


def join(
    condition: Term, then: PathState, otherwise: PathState, path: tuple[Term, ...], new: int
) -> PathState:
    """Cells whose serial is `new` or above were made after the paths parted."""
    ours, theirs = then.store, otherwise.store
    store = theirs | ours
    differing = [cell for cell, value in ours.items() if theirs.get(cell, store) is not value]
    if len(store) > len(ours):
        differing += theirs.keys() - ours.keys()
    for cell in differing:
        if cell.serial < new or (cell in ours and cell in theirs):
            one, other = ours.get(cell, cell.initial), theirs.get(cell, cell.initial)
            store[cell] = one if one is other else merge(condition, one, other)
    joined = PathState(then.dtypes | otherwise.dtypes, store, then.facts.copy(), path)
    pairs = zip(
        then.facts.items(), chain(otherwise.facts.items(), repeat((None, None))), strict=False
    )
    # Most facts are older than the branch, and so stand in the same place. Hashing is slow.
    newer = [key for (key, fact), (twin, other) in pairs if key is not twin or fact is not other]
    for key in newer:
        if otherwise.facts.get(key) != then.facts[key]:
            del joined.facts[key]
    for key in newer:
        if type(key) is tuple and (options := otherwise.options(key[0])):
            joined.limit(key[0], then.options(key[0]) | options)
    return joined
