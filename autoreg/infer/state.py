"""The contents of all cells on one path, with what is known on it, and how paths join."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from autoreg.infer import terms
from autoreg.infer.terms import Condition, Term, Value
from autoreg.infer.values import Cell, Held, Type, element
from autoreg.model.dtypes import ALL_DTYPES, DType

_LARGEST_CHOICE = 300
_DECIDABLE = frozenset(["&&", "==", "<"])  # by their operands
_AMONG = "among"


@dataclass(slots=True, eq=False)
class State:
    """`dtypes` are the kernel dtypes that can take this path, and `path` the turns that it took.

    `facts` maps a condition to its truth, the 1-tuple of a term to the constant that it equals, and
    `(term, _AMONG)` to the constants that it may equal, where the others have been ruled out.
    """

    dtypes: frozenset[DType]
    store: dict[Cell, Value]
    facts: dict[object, Value]
    path: tuple[Term, ...] = ()

    def copy(self) -> State:
        return State(self.dtypes, self.store.copy(), self.facts.copy(), self.path)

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
                inside = State(self.dtypes, {}, self.facts.copy())
                inside.assume(condition, not at)
                arms[at] = inside.simplified(arm)
        return merge(condition, *arms)

    def decide(self, condition: Condition) -> bool | None:
        if type(condition) is not Term:
            return bool(condition)
        op = condition.op
        if op == "!":
            verdict = self.decide(condition.args[0])
            return None if verdict is None else not verdict
        if op == "in":
            listed = condition.args[0]
            return self.dtypes <= listed or (False if self.dtypes.isdisjoint(listed) else None)
        if (known := self.facts.get(condition)) is not None:
            return bool(known)
        return self._by_operands(condition) if op in _DECIDABLE else None

    def _by_operands(self, condition: Term) -> bool | None:
        left, right = condition.args
        if condition.op == "&&":
            if (first := self.decide(left)) is False or (second := self.decide(right)) is False:
                return False
            return first and second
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
        return found if isinstance(found, frozenset) else frozenset()

    def limit(self, term: Value, options: frozenset[Value]) -> None:
        if len(options) == 1:
            (self.facts[term,],) = options
        elif options:
            self.facts[term, _AMONG] = options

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

    def turned(self, condition: Term, holds: bool) -> State:
        """A copy that has taken one side of a branch."""
        state = self.copy()
        state.assume(condition, holds)
        turn = condition if holds else terms.negation(condition)
        if type(turn) is Term:
            state.path += (turn,)
        return state


def merge(condition: Term, then: Value, otherwise: Value) -> Value:
    """The value that is `then` if the condition holds, and else `otherwise`."""
    then, otherwise = _pruned(then, condition, True), _pruned(otherwise, condition, False)
    if then is otherwise:
        return then
    if _is_blank(then) or _is_blank(otherwise):
        return otherwise if _is_blank(then) else then
    if type(then) is Held and type(otherwise) is Held:
        if _same(then, otherwise):
            return _more_telling(then, otherwise)
        if terms.is_op(then.dtype, "lost") and terms.is_op(otherwise.dtype, "lost"):
            assert isinstance(then.dtype, Term)
            deps = terms.deps_of((then.dtype, otherwise.dtype))
            return replace(then, dtype=then.dtype._replace(deps=deps))
    elif type(then) is Type and type(otherwise) is Type and then.dtype and otherwise.dtype:
        return element(merge(condition, then.dtype, otherwise.dtype))
    elif _alike(then, otherwise):
        return then
    elif type(then) is Term and then.op == "opaque" and terms.is_op(otherwise, "opaque"):
        return terms.opaque(terms.deps_of((condition, then, otherwise)), then.args[1])
    if (doubt := _lost_in(condition)) and is_stored(then) and is_stored(otherwise):
        found = [
            each.dtype
            for side in (then, otherwise)
            for each in terms.leaves(side)
            if type(each) is Held
        ]
        deps = terms.deps_of((condition, then, otherwise, *found))
        return Held(doubt._replace(deps=deps), True, doubt.args[0])
    if (joined := _with_shared_arm(condition, then, otherwise)) is not None:
        return joined
    choice = terms.compound("?", condition, then, otherwise)
    return choice if choice.size <= _LARGEST_CHOICE else _flattened(choice)


def _lost_in(condition: Term) -> Term | None:
    """A lost dtype that a condition compares. Whatever is chosen by that is lost too."""
    if terms.UNSTABLE not in condition.deps:
        return None
    compared = (atom.args for atom in terms.atoms(condition) if atom.op == "==")
    return next((each for pair in compared for each in pair if terms.is_op(each, "lost")), None)


def is_stored(content: Value) -> bool:
    """Whether a tensor has storage on every path."""
    return all(type(each) is Held and each.written for each in terms.leaves(content))


def _is_blank(content: Value) -> bool:
    """A local tensor that has no dtype on some path isn't used there."""
    return type(content) is Held and not content.written and content.dtype is terms.UNDEFINED


def _with_shared_arm(condition: Term, then: Value, otherwise: Value) -> Value:
    """`c ? x : (d ? x : y)` is `c || d ? x : y`, and so for the other arms. Else None.

    This keeps an earlier choice from being copied at every branch that leaves it alone.
    """
    for inner, outer, holds in ((then, otherwise, True), (otherwise, then, False)):
        if type(inner) is Term and inner.op == "?":
            test, *arms = inner.args
            for at, arm in enumerate(arms):
                if _alike(arm, outer):
                    reach = condition if holds else terms.negation(condition)
                    apart = terms.both(reach, test if at else terms.negation(test))
                    if type(apart) is not Term:
                        return arms[1 - at] if apart else outer
                    if apart.op != "opaque":
                        return terms.compound("?", apart, arms[1 - at], outer)
    return None


def _same(one: Held, other: Held) -> bool:
    return one.written == other.written and one.dtype == other.dtype


def _more_telling(one: Held, other: Held) -> Held:
    """Prefer a line that names the dtype to one that copies it."""
    best = other if one.source and not other.source else one
    caveat = one.caveat or other.caveat
    return best if best.caveat is caveat else replace(best, caveat=caveat)


def _flattened(choice: Term) -> Value:
    """A choice that has grown too large keeps its alternatives per kernel dtype, not its tests."""
    groups: dict[tuple[int, ...], set[DType]] = {}
    distinct: list[Value] = []
    for alike in _told_apart(choice):
        found = set()
        for leaf in State(alike, {}, {}).alternatives(choice):
            at = next((at for at, seen in enumerate(distinct) if _alike(leaf, seen)), len(distinct))
            distinct[at : at + 1] = distinct[at : at + 1] or [leaf]
            found.add(at)
        groups.setdefault(tuple(sorted(found)), set()).update(alike)
    deps = terms.without_names(choice.deps)
    result: Value = None
    for count, (positions, dtypes) in enumerate(groups.items()):
        chain = distinct[positions[0]]
        for at in positions[1:]:
            chain = terms.compound("?", terms.opaque(deps), distinct[at], chain)
        among = terms.among(frozenset(dtypes))
        result = terms.compound("?", among, chain, result) if count else chain
    return result


def _told_apart(choice: Term) -> list[frozenset[DType]]:
    """The classes of kernel dtypes that a choice's tests distinguish."""
    classes, pending = [frozenset(ALL_DTYPES)], [choice]
    while pending:
        term = pending.pop()
        if term.op == "in":
            parts = (
                part for each in classes for part in (each & term.args[0], each - term.args[0])
            )
            classes = list(filter(None, parts))
        elif term.op in ("?", "&&", "!"):
            pending += [each for each in term.args if type(each) is Term]
    return classes


def _alike(one: Value, other: Value) -> bool:
    """Equal, but for the evidence."""
    if type(one) is Held and type(other) is Held:
        return _same(one, other)
    if type(one) is Term and type(other) is Term and one.op == other.op == "?":
        return one.size == other.size and all(map(_alike, one.args, other.args))
    return type(one) is type(other) and one == other


def _pruned(value: Value, condition: Term, holds: bool) -> Value:
    """An arm of a choice, without the inner tests that the choice itself decides."""
    if type(value) is not Term or value.op != "?":
        return value
    test, *arms = value.args
    if test == condition:
        return arms[not holds]
    for at, arm in enumerate(arms):
        if type(arm) is Term and arm.op == "?" and arm.args[0] == test:
            return terms.compound("?", test, *arms[:at], arm.args[1 + at], *arms[at + 1 :])
    return value


def join(condition: Term, then: State, otherwise: State, path: tuple[Term, ...], new: int) -> State:
    """Cells whose serial is `new` or above were made after the paths parted."""
    ours, theirs = then.store, otherwise.store
    store = theirs | ours
    differing = [cell for cell, value in store.items() if theirs.get(cell, store) is not value]
    if len(store) > len(ours):
        differing += theirs.keys() - ours.keys()
    for cell in differing:
        if cell.serial < new or (cell in ours and cell in theirs):
            one, other = ours.get(cell, cell.initial), theirs.get(cell, cell.initial)
            store[cell] = one if one is other else merge(condition, one, other)
    facts = {key: fact for key, fact in then.facts.items() if otherwise.facts.get(key) == fact}
    joined = State(then.dtypes | otherwise.dtypes, store, facts, path)
    for key in then.facts:
        if type(key) is tuple and (options := otherwise.options(key[0])):
            joined.limit(key[0], then.options(key[0]) | options)
    return joined
