"""One run of the interpreter: the current path, the call stack, and what was learned."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

from autoreg.cxx import limits, syntax
from autoreg.cxx.conditions import Build
from autoreg.cxx.outline import Declaration
from autoreg.cxx.program import Program
from autoreg.infer.domain import terms
from autoreg.infer.domain.choices import merge
from autoreg.infer.domain.scopes import Scope
from autoreg.infer.domain.state import State, join, separating
from autoreg.infer.domain.terms import Condition, Deps, Term, Value
from autoreg.infer.domain.values import Cell, Tensor, Trail, serials
from autoreg.infer.runtime.input_observations import Observations
from autoreg.model.places import Evidence, Location

if TYPE_CHECKING:
    from autoreg.infer.runtime.call_sites import Site
    from autoreg.infer.runtime.tracing import Tracer
    from autoreg.infer.runtime.world import Target, World

_Result = TypeVar("_Result")
Exit = tuple[State, Value]
MARKS = (syntax.Call, syntax.Statement, syntax.Variable)  # in `deps`: what a run has skipped
THOROUGH = object()  # in `wanted`: follow local tensors, throws and enforces


class PathEnds(Exception):
    """The current path throws, or has left through an exit that is recorded."""


class Undetermined(Exception):
    """A choice among declarations needs `condition` settled. See `Machine.by_cases`."""

    def __init__(self, condition: Term) -> None:
        super().__init__()
        self.condition = condition


class SubstitutionFailure(Exception):
    """An `enable_if` doesn't hold, so the declaration that it stands in doesn't apply."""


class GiveUp(Exception):
    """Nothing can be said about any output."""

    def __init__(self, evidence: Evidence) -> None:
        super().__init__(evidence.note)
        self.evidence = evidence


class OutOfSteps(GiveUp):
    pass


@dataclass(slots=True)
class Frame:
    """A function being run. `key` tells its instantiations apart; `exits` are by keyword."""

    key: object = None
    result: syntax.TypeName | None = None
    body: syntax.Statement | None = None
    unneeded: Value = None  # what stands for the result, if the caller has no use for it yet
    exits: dict[str, list[Exit]] = field(default_factory=dict)


@dataclass(slots=True)
class Summary:
    """What a call left in the tensors that it was given, by position, and what it consulted.

    If `facts` may have steered it, that holds only under them, and for the same `subjects`.
    """

    changes: list[tuple[int, Value]]
    consulted: frozenset[str]
    facts: dict[object, Value]
    subjects: object


Summaries = dict[object, list[Summary]]


@dataclass(slots=True, eq=False)
class Machine:
    """`wanted` holds the calls to enter, and the inputs to follow, though no output is at stake.

    A run enters only the calls that can reach an output. Whatever else it skips is named in the
    `deps` of the values that it affects, so that another run can want it if an answer rests on it.
    """

    world: World
    target: Target
    scope: Scope
    wanted: frozenset[object] = frozenset()
    tracer: Tracer | None = None
    most_steps: int = 0  # by default, the limit

    # Where the run stands.
    program: Program = field(init=False)
    build: Build = field(init=False)
    state: State = field(init=False)
    place: Location = field(init=False)
    frames: list[Frame] = field(default_factory=lambda: [Frame()])
    trail: Trail | None = None
    steps: int = 0

    # How closely it looks.
    thorough: bool = field(init=False)
    followed: list[Term] = field(init=False)  # the dtypes of the inputs in `wanted`
    eager: bool = False  # in a function whose result is wanted, so that all tensors are tracked
    horizon: int = 0  # otherwise, tensors older than this serial are tracked as outputs are
    unrolls: bool = False  # whether counted loops run turn by turn
    summaries: Summaries = field(default_factory=dict)
    deferred: dict[Term, tuple[Site, Scope, Build]] = field(default_factory=dict)  # by result

    # Templates.
    deducing: bool = False
    doubts: int = 0  # counts conditions on types that were let pass undecided
    classes: list[str] = field(default_factory=list)  # looked into, or compared with another
    resolving: list[Declaration] = field(default_factory=list)  # aliases and constants under way

    # What it has seen.
    inputs: Observations = field(default_factory=Observations)
    recursion: Evidence | None = None
    tests: dict[Term, syntax.Test] = field(default_factory=dict)
    operands: set[Term] = field(default_factory=set)  # keys of `tests` that are a part of theirs
    repeated_tests: dict[tuple[Value, ...], Term] = field(default_factory=dict)  # by their text
    repeated_operands: dict[Term, list[Value]] = field(default_factory=dict)  # by their atoms
    slots: dict[Cell, set[int]] = field(default_factory=dict)  # where a vector was written
    dtype_attributes: set[Value] = field(default_factory=set)  # attributes of type DataType

    def __post_init__(self) -> None:
        file = self.scope.unit.file
        self.program, self.build = self.world.program, self.target.build_in(file)
        self.state, self.place = State(frozenset(self.target.dtypes), {}, {}), Location(file, 1)
        self.most_steps = self.most_steps or limits.STEPS
        self.thorough = bool(self.wanted or self.tracer)
        self.followed = [terms.argument("input", name) for name in terms.inputs_in(self.wanted)]

    def step(self, count: int = 1) -> None:
        self.steps += count
        if self.steps > self.most_steps:
            raise OutOfSteps(
                self.evidence(f"the analysis passed its limit of {limits.STEPS:,} steps")
            )

    def deduced(self, action: Callable[[], _Result]) -> _Result:
        """While declarations are being compared, a failed `enable_if` rules one out."""
        before, self.deducing = self.deducing, True
        try:
            return action()
        finally:
            self.deducing = before

    def tracks(self, tensor: Tensor) -> bool:
        """Whether calls that may change this tensor are entered."""
        if tensor.readonly or tensor.role == "copy":
            return False
        is_wanted = (
            self.eager or tensor.cell.serial < self.horizon or tensor.variable in self.wanted
        )
        return is_wanted or tensor.role == "output"

    def unfollowed(self, deps: Deps) -> Deps:
        """The marks among `deps` that another run could follow."""
        return frozenset(each for each in deps - self.wanted if isinstance(each, MARKS))

    def evidence(self, note: str) -> Evidence:
        return Evidence(self.place, note)

    def read(self, cell: Cell) -> Value:
        value = self.state.store.get(cell, cell.initial)
        return self.state.narrow(value) if type(value) is Term and value.op == "?" else value

    def write(self, cell: Cell, value: Value) -> None:
        if type(value) is Term:
            self.step(value.size)
        self.state.store[cell] = value

    def assume(self, condition: Condition) -> None:
        """Go on only where the condition holds."""
        verdict = self.state.decide(condition)
        if verdict is False:
            raise PathEnds
        if verdict is None and type(condition) is Term:
            self.state = self.state.turned(condition, True)

    def branch(
        self, condition: Condition, then: Callable[[], Value], otherwise: Callable[[], Value]
    ) -> Value:
        """Run the arms that the condition allows, and join them."""
        before = self.state
        verdict = before.decide(condition)
        if verdict is not None or type(condition) is not Term:
            return then() if verdict else otherwise()
        self.step(condition.size)
        new, scope, ends = next(serials), self.scope, []
        for holds, arm in ((True, then), (False, otherwise)):
            self.state, self.scope = before.turned(condition, holds), scope
            try:
                value = arm()
                ends.append((self.state, value))
            except PathEnds:
                pass
            except (Undetermined, SubstitutionFailure):
                self.state = before
                raise
        if not ends:
            raise PathEnds
        self.scope = scope
        self.state, value = ends[0]
        if len(ends) == 2:
            self.step(len(before.store) // 16)
            condition = separating(condition, before, ends[0][0], ends[1][0])
            self.state = join(condition, ends[0][0], ends[1][0], before.path, new)
            value = merge(condition, value, ends[1][1])
        return value

    def each(self, value: Value, action: Callable[[Value], Value]) -> Value:
        """Act on every alternative of a value, each on its own path."""
        if type(value) is not Term or value.op != "?":
            return action(value)
        self.step()
        test, then, otherwise = value.args
        return self.branch(
            test, lambda: self.each(then, action), lambda: self.each(otherwise, action)
        )

    def settle(self, condition: Condition) -> bool | None:
        """The truth of a condition on types; None if no case split could tell."""
        verdict = self.state.decide(condition)
        if verdict is None and type(condition) is Term:
            if terms.UNSTABLE not in condition.deps and not any(
                atom.op == "name" for atom in terms.atoms(condition)
            ):
                open_atoms = (a for a in terms.atoms(condition) if self.state.decide(a) is None)
                raise Undetermined(next(open_atoms))
            self.doubts += 1
        return verdict

    def by_cases(self, action: Callable[[], Value]) -> Value:
        """Run `action`, split into the cases that it needs settled before it changes anything."""
        scope, build = self.scope, self.build
        try:
            return action()
        except Undetermined as need:
            self.step()
            self.scope, self.build, condition = scope, build, need.condition
        return self.branch(condition, lambda: self.by_cases(action), lambda: self.by_cases(action))

    def leave(self, keyword: str, value: Value = None) -> None:
        """End this path with a `return`, `break` or `continue`."""
        self.frames[-1].exits.setdefault(keyword, []).append((self.state, value))
        raise PathEnds

    def catching(self, keyword: str, action: Callable[[], Value]) -> Value:
        """Run `action`, and join its end with the paths that left it by `keyword`."""
        frame, before, scope, new = self.frames[-1], self.state, self.scope, next(serials)
        path = before.path
        outer = frame.exits.get(keyword, [])
        exits = frame.exits[keyword] = []
        try:
            value = action()
            exits.append((self.state, value))
        except PathEnds:
            if not exits:
                raise
        finally:
            frame.exits[keyword], self.scope = outer, scope
        state, value = exits.pop()
        for earlier, its_value in reversed(exits):
            taken: Condition = True
            for turn in earlier.path[len(path) :]:
                taken = terms.both(taken, turn)
            condition = taken if type(taken) is Term else terms.opaque()
            condition = separating(condition, before, earlier, state)
            state = join(condition, earlier, state, path, new)
            value = merge(condition, its_value, value)
        self.state = state
        return value
