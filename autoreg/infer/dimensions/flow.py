"""The state of one reading: variables, outputs, the path taken, and the ways to fail so far."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto

from autoreg.infer.dimensions.formulas import (
    Formula,
    Symbolic,
    atom,
    either,
    every,
    make,
    negated,
    parts,
)
from autoreg.model.places import Location

UNSET = atom("unset")
Slot = int | Formula  # a variable's number, or the `dims`, `lod` or `dtype` of an output
Store = dict[Slot, Symbolic]
_unknowns = itertools.count()


class Mishap(Enum):
    CHECK = auto()  # an enforce or a throw
    ABSENT_INPUT = auto()  # Paddle throws on the use of one
    ABSENT_OUTPUT = auto()  # a null pointer is followed
    INDEX = auto()
    DIVISION = auto()
    NEGATIVE_SIZE = auto()
    UNREAD = auto()  # code that can't be read is given the `subject`


@dataclass(frozen=True, slots=True)
class Failure:
    """A function fails at `place` if `test` holds on its `path` there."""

    mishap: Mishap
    place: Location
    path: Symbolic
    test: Symbolic
    subject: Symbolic = 0

    @property
    def condition(self) -> Symbolic:
        return every([self.test, self.path])


@dataclass(frozen=True, slots=True)
class Effects:
    """All that a function does. `outputs` has what it sets, by formulas such as `Out.dims()`."""

    place: Location
    failures: tuple[Failure, ...]
    outputs: Mapping[Formula, Symbolic]


class Flow:
    """A path that fails goes on as if it had not: the failure's condition says when that is."""

    def __init__(self, place: Location) -> None:
        self.place = place
        self.store: Store = {}
        self.path: Symbolic = 1
        self.failures: list[Failure] = []
        self._exits: dict[str, list[tuple[Symbolic, Store, Symbolic]]] = {}
        self._slots = itertools.count()

    def move_to(self, place: Location) -> None:
        """Code that a macro from another file brings in stays at the macro's use."""
        if place.file == self.place.file:
            self.place = place

    def variable(self, value: Symbolic) -> int:
        self.store[slot := next(self._slots)] = value
        return slot

    def fail(self, mishap: Mishap, test: Symbolic, subject: Symbolic = 0) -> None:
        if every([test, self.path]) != 0:
            self.failures.append(Failure(mishap, self.place, self.path, test, subject))

    def branch(
        self, test: Symbolic, then: Callable[[], Symbolic], otherwise: Callable[[], Symbolic]
    ) -> Symbolic:
        if not isinstance(test, Formula):
            return otherwise() if test == 0 else then()
        path, store, ends, has_left = self.path, self.store, [], False
        for taken, arm in ((test, then), (negated(test), otherwise)):
            self.path = start = every([path, taken])
            self.store = dict(store)
            value = arm()
            has_left |= self.path != start
            ends.append((self.path, self.store, value))
        (first, *_), (second, *_) = ends
        self.path = either(first, second) if has_left else path
        return self._join(0 if first == 0 else 1 if second == 0 else test, ends[0], ends[1])

    def each(self, value: Symbolic, action: Callable[[Symbolic], Symbolic]) -> Symbolic:
        """Act on every alternative of a value, each on its own path."""
        if not (choice := parts(value, "?")):
            return action(value)
        test, then, otherwise = choice
        return self.branch(
            test, lambda: self.each(then, action), lambda: self.each(otherwise, action)
        )

    def leave(self, keyword: str, value: Symbolic = 0) -> None:
        """End this path with a `return`, `break` or `continue`."""
        self._exits.setdefault(keyword, []).append((self.path, dict(self.store), value))
        self.path = 0

    def catching(self, keyword: str, action: Callable[[], object]) -> Symbolic:
        """Run `action`, and join its end with the paths that left it by `keyword`."""
        path, outer = self.path, self._exits.get(keyword, [])
        exits = self._exits[keyword] = []
        others = sum(map(len, self._exits.values()))
        action()
        self._exits[keyword] = []
        has_left = sum(map(len, self._exits.values())) > others
        self._exits[keyword] = outer
        value: Symbolic = 0
        for taken in reversed(exits):
            test = 1 if self.path == 0 else _beyond(taken[0], path)
            value = self._join(test, taken, (self.path, self.store, value))
            self.path = either(taken[0], self.path)
        self.path = self.path if has_left else path
        return value

    @contextmanager
    def rehearsal(self) -> Iterator[None]:
        """Nothing that happens inside is kept."""
        before = self.path, self.store, self.failures, self._exits
        self.store, self.failures, self._exits = dict(self.store), [], {}
        yield
        self.path, self.store, self.failures, self._exits = before

    def _join(
        self,
        test: Symbolic,
        then: tuple[Symbolic, Store, Symbolic],
        otherwise: tuple[Symbolic, Store, Symbolic],
    ) -> Symbolic:
        one, other = then[1], otherwise[1]
        self.store = {
            slot: make("?", test, one.get(slot, UNSET), other.get(slot, UNSET))
            for slot in one | other
            if isinstance(slot, Formula) or (slot in one and slot in other)
        }
        return make("?", test, then[2], otherwise[2])


def unknown(*operands: Symbolic) -> Symbolic:
    """A value that rests on `operands`, and is equal to no other."""
    return make("call", "unknown", make("serial", next(_unknowns)), *operands)


def _beyond(path: Symbolic, start: Symbolic) -> Symbolic:
    """What a path has tested since `start`."""
    if path == start:
        return 1
    joined = parts(path, "&&")
    return every([_beyond(joined[0], start), joined[1]]) if joined else path
