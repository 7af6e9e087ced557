"""One run of the interpreter: where it stands, and how its paths part and join."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import TYPE_CHECKING, NoReturn, TypeVar

from autoreg.cxx import limits
from autoreg.cxx.conditions import Build
from autoreg.infer.domain import terms
from autoreg.infer.domain.choices import merge
from autoreg.infer.domain.conditions_seen import ConditionsSeen
from autoreg.infer.domain.scopes import Scope
from autoreg.infer.domain.state import PathState, join, separating
from autoreg.infer.domain.terms import Predicate, Term, Value
from autoreg.infer.domain.values import Cell, Instance, Tensor, Trail, serials
from autoreg.infer.runtime.build_target import BuildTarget
from autoreg.infer.runtime.call_summaries import Summaries
from autoreg.infer.runtime.deduction import Deduction
from autoreg.infer.runtime.evaluator import Evaluator
from autoreg.infer.runtime.focus import Focus
from autoreg.infer.runtime.frames import Frame
from autoreg.infer.runtime.input_observations import Observations
from autoreg.infer.runtime.signals import (
    GiveUp,
    OutOfSteps,
    PathEnds,
    SubstitutionFailure,
    Undetermined,
)
from autoreg.infer.runtime.world import World
from autoreg.model.causes import Cause
from autoreg.model.places import Evidence, Location

if TYPE_CHECKING:
    from autoreg.infer.runtime.call_sites import CallSite
    from autoreg.infer.runtime.tracing import Tracer

_Result = TypeVar("_Result")


class Machine:
    """The World outlives a run, and a Frame lasts for one call. Only these methods write fields."""

    def __init__(
        self,
        world: World,
        target: BuildTarget,
        scope: Scope,
        evaluator: Evaluator,
        focus: Focus,
        tracer: Tracer | None = None,
        most_steps: int = 0,
    ) -> None:
        # Fixed for the run.
        self.world, self.program, self.target = world, world.program, target
        self.evaluator, self.focus, self.tracer = evaluator, focus, tracer
        self._most_steps = most_steps or limits.STEPS
        self._most_frames = limits.CALL_DEPTH

        # Where it stands.
        self.scope, self.build = scope, target.build_in(scope.unit.file)
        self.place = Location(scope.unit.file, 1)
        self.state = PathState(frozenset(target.dtypes), {}, {})
        self.frame = Frame(eager=focus.eager or focus.exhaustive)
        self.frames = [self.frame]
        self.steps = 0
        self._jumps = 0  # the paths that wait to be joined in again, other than by a `return`
        self.deduction = Deduction()

        # What it has seen.
        self.inputs = Observations()
        self.conditions = ConditionsSeen()
        self.recursion: Evidence | None = None
        self.summaries: Summaries = {}
        self.mortals: list[Instance] = []  # the objects that have a destructor to run
        self.deferred: dict[Term, tuple[CallSite, Scope, Build]] = {}  # by their results

    def for_callee(self, target: BuildTarget, focus: Focus, most_steps: int) -> Machine:
        """A Machine to run one call apart. The calls under way here count toward its depth."""
        apart = Machine(self.world, target, self.scope, self.evaluator, focus, None, most_steps)
        apart._most_frames = self._most_frames - len(self.frames) + 1
        apart.inputs.dtype_attributes = self.inputs.dtype_attributes  # a type may come from one
        return apart

    def begin(self, inputs: Observations, summaries: Summaries) -> None:
        """Take over what is settled before a kernel runs."""
        self.inputs, self.summaries = inputs, summaries

    def move_to(self, place: Location) -> None:
        self.place = place

    def within(self, scope: Scope, action: Callable[[], _Result]) -> _Result:
        outer, self.scope = self.scope, scope
        try:
            return action()
        finally:
            self.scope = outer

    def built_as(self, build: Build, action: Callable[[], _Result]) -> _Result:
        outer, self.build = self.build, build
        try:
            return action()
        finally:
            self.build = outer

    def activate(
        self, frame: Frame, scope: Scope, note: str | None, body: Callable[[], Value]
    ) -> Value:
        """Run a function's body in its own frame. `note` names the call in the evidence."""
        if len(self.frames) > self._most_frames:
            raise GiveUp(self._limit(f"calls nest deeper than the limit of {limits.CALL_DEPTH}"))
        caller, outer, place = self.frame, self.scope, self.place
        frame.inherit(caller, Trail(place, note, caller.trail) if note else None)
        self.frame, self.scope = frame, scope
        self.frames.append(frame)
        try:
            return self.deduction.run(body, active=False)
        finally:
            self.frames.pop()
            self.frame, self.scope, self.place = caller, outer, place

    def cut_recursion(self, callee: str) -> NoReturn:
        self.recursion = self._limit(f"{callee} calls itself without an end in sight")
        raise PathEnds

    def gave_life(self, instance: Instance) -> None:
        self.mortals.append(instance)

    def defer(self, result: Term, site: CallSite) -> None:
        self.deferred[result] = site, self.scope, self.build

    def step(self, count: int = 1) -> None:
        self.steps += count
        if self.steps > self._most_steps:
            raise OutOfSteps(
                self._limit(f"the analysis passed its limit of {limits.STEPS:,} steps")
            )

    def tracks(self, tensor: Tensor) -> bool:
        """Whether calls that may change this tensor are entered."""
        if tensor.role != "local":
            return tensor.role == "output"
        return (
            self.frame.eager
            or tensor.cell.serial < self.frame.horizon
            or tensor.variable in self.focus.wanted
        )

    @property
    def skips_statements(self) -> bool:
        return self.world.shortcuts and not self.focus.every_statement and not self.frame.is_trying

    @property
    def enters_every_call(self) -> bool:
        return self.focus.exhaustive or self.frame.is_trying

    def evidence(self, note: str) -> Evidence:
        return Evidence(self.place, note)

    def _limit(self, note: str) -> Evidence:
        return Evidence(self.place, note, Cause.LIMIT)

    def read(self, cell: Cell) -> Value:
        if (via := cell.via) is not None:
            return self.read(via) if isinstance(via, Cell) else self.state.narrow(via.get())
        value = self.state.store.get(cell, cell.initial)
        return self.state.narrow(value) if type(value) is Term and value.op == "?" else value

    def write(self, cell: Cell, value: Value) -> None:
        if type(value) is Term:
            self.step(value.size)
        if (via := cell.via) is None:
            self.state.store[cell] = value
        elif isinstance(via, Cell):
            self.write(via, value)
        else:
            via.set(value)

    def assume(self, condition: Predicate) -> None:
        """Go on only where the condition holds."""
        verdict = self.state.decide(condition)
        if verdict is False:
            raise PathEnds
        if verdict is None and type(condition) is Term:
            self.state = self.state.turned(condition, True)

    def branch(
        self, condition: Predicate, then: Callable[[], Value], otherwise: Callable[[], Value]
    ) -> Value:
        """Run the arms that the condition allows, and join them."""
        before = self.state
        verdict = before.decide(condition)
        if verdict is not None or type(condition) is not Term:
            return then() if verdict else otherwise()
        self.step(condition.size)
        new, scope, jumps, ends = next(serials), self.scope, self._jumps, []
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
            path = self._joined_path(before.path, [state for state, _ in ends], jumps)
            self.state = join(condition, ends[0][0], ends[1][0], path, new)
            value = merge(condition, value, ends[1][1])
        return value

    def _joined_path(
        self, start: tuple[Term, ...], ends: list[PathState], jumps: int
    ) -> tuple[Term, ...]:
        """Where some paths have jumped away meanwhile, the turns of the others still tell."""
        if self._jumps == jumps:
            return start
        survives = reduce(terms.either, (each.turns_since(start) for each in ends))
        return (*start, survives) if type(survives) is Term else start

    def each(self, value: Value, action: Callable[[Value], Value]) -> Value:
        """Act on every alternative of a value, each on its own path."""
        if type(value) is not Term or value.op != "?":
            return action(value)
        self.step()
        test, then, otherwise = value.args
        return self.branch(
            test, lambda: self.each(then, action), lambda: self.each(otherwise, action)
        )

    def settle(self, condition: Predicate) -> bool | None:
        """The truth of a condition on types; None if no case split could tell."""
        verdict = self.state.decide(condition)
        if verdict is None and type(condition) is Term:
            if terms.UNSTABLE not in condition.deps and not any(
                atom.op == "name" for atom in terms.atoms(condition)
            ):
                open_atoms = (a for a in terms.atoms(condition) if self.state.decide(a) is None)
                raise Undetermined(next(open_atoms))
            self.deduction.doubt()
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

    def leave(self, keyword: str, value: Value = None, frame: Frame | None = None) -> NoReturn:
        """End this path with a jump. Only a throw goes to another `frame` than the current one."""
        (frame or self.frame).exits[keyword].paths.append((self.state, value))
        self._jumps += keyword != "return"
        raise PathEnds

    def catching(self, keyword: str, action: Callable[[], Value]) -> Value:
        """Run `action`, and join its end with the paths that left it by `keyword`."""
        frame, before, scope, new = self.frame, self.state, self.scope, next(serials)
        start, jumps = before.path, self._jumps
        outer = frame.open_exit(keyword)
        exits, end = frame.exits[keyword].paths, []
        try:
            value = action()
            end.append((self.state, value))
        except PathEnds:
            if not exits:
                raise
        finally:
            frame.close_exit(keyword, outer)
            self.scope = scope
            self._jumps -= len(exits) * (keyword != "return")
        exits += end
        path = self._joined_path(start, [state for state, _ in exits], jumps)
        state, value = exits.pop()
        for earlier, its_value in reversed(exits):
            taken = earlier.turns_since(start)
            condition = taken if type(taken) is Term else terms.opaque()
            condition = separating(condition, before, earlier, state)
            state = join(condition, earlier, state, path, new)
            value = merge(condition, its_value, value)
        self.state = state
        return value
