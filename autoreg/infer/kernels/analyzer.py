"""The interpreter's front door: questions about one registration."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property, partial

from autoreg.infer import models
from autoreg.infer.domain import terms
from autoreg.infer.domain.scopes import Scope
from autoreg.infer.domain.terms import Value
from autoreg.infer.kernels import blocks, conclusions, infer_meta_runs, inputs, runs
from autoreg.infer.kernels.entry import EntryPoint, Given, kernel_entry
from autoreg.infer.kernels.forward_operator import Inherited, inherited
from autoreg.infer.kernels.outcomes import Outcome
from autoreg.infer.runtime.build_target import BuildTarget, in_each_build
from autoreg.infer.runtime.focus import Focus
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.signals import GiveUp
from autoreg.infer.runtime.tracing import Tracer
from autoreg.infer.runtime.world import World
from autoreg.model.answers import (
    UNKNOWN,
    UNWRITTEN,
    Answer,
    Declared,
    Inference,
    KernelParameter,
    Output,
    Table,
)
from autoreg.model.causes import Cause
from autoreg.model.places import Evidence
from autoreg.model.reads import Read
from autoreg.model.registrations import Registration
from autoreg.paddle.checkout import Checkout

_KEPT_OUTCOMES = 48  # registrations: those of the operators that share an InferMeta


class Analyzer:
    def __init__(
        self, checkout: Checkout, earlier: Analyzer | None = None, shortcuts: bool = True
    ) -> None:
        self.checkout = checkout
        self.shortcuts = shortcuts
        self._earlier = earlier
        self._outcomes: deque[tuple[Registration, list[Outcome]]] = deque(maxlen=_KEPT_OUTCOMES)
        self._block: tuple[Registration, Declared] | None = None  # the last that was read
        self._inheriting: set[Registration] = set()  # those whose forward kernels are being run

    @cached_property
    def world(self) -> World:
        earlier = self._earlier.world if self._earlier else None
        return World(self.checkout, models.DIALECT, earlier, self.shortcuts)

    def edited(self, checkout: Checkout) -> Analyzer:
        """An Analyzer for an edited form of this checkout."""
        return Analyzer(checkout, self, self.shortcuts)

    def infer(self, registration: Registration) -> Inference:
        infer = partial(self._infer, registration, set())
        builds = in_each_build(BuildTarget.of(registration), infer)
        outcomes = [outcome for _, (_, outcome) in builds if outcome]
        if len(outcomes) == len(builds):
            self._outcomes.append((registration, outcomes))
        running = [each for each in builds if (outcome := each[1][1]) is None or outcome.state]
        inferences = [(target, each) for target, (each, _) in running or builds]
        return _across_builds(registration, inferences)

    def outcomes(self, registration: Registration) -> list[Outcome]:
        """The kernel's run in each of its builds. May raise GiveUp."""
        for known, outcomes in self._outcomes:
            if known == registration:
                return outcomes

        outcomes = self._run_builds(registration)
        self._outcomes.append((registration, outcomes))
        return outcomes

    def confirm(self, registration: Registration) -> Inference:
        """As `infer`, but the kernel's last run is repeated with no statement skipped."""

        def again(outcome: Outcome) -> Outcome:
            m, given = outcome.machine, replace(outcome.given, every_statement=True)
            closer = runs.run(m.world, replace(m.target, forks=False), outcome.entry, given)
            for name in m.inputs.inspected:
                closer.machine.inputs.inspect(terms.argument("input", name))
            return closer if closer.state else outcome  # a path that throws contradicts nothing

        outcomes = self.outcomes(registration)
        running = [each for each in outcomes if each.state] or outcomes
        builds = [(each.machine.target, _concluded(again(each))) for each in running]
        return _across_builds(registration, builds)

    def forward_dtypes(
        self, registration: Registration, entry: EntryPoint, names: Collection[str]
    ) -> dict[str, Value]:
        """What those of the inputs `names` hold whose dtype the forward operator fixes."""
        return self._inherited(registration, entry, names).contents

    def forget_runs(self) -> None:
        """Let go of what `outcomes` keeps, which is large."""
        self._outcomes.clear()

    def read_block(self, registration: Registration) -> Declared:
        if not registration.block_text.strip("{} \t\r\n"):
            return Declared({}, {})
        if self._block is None or self._block[0] is not registration:
            target = replace(BuildTarget.of(registration), forks=False)
            m = self.machine(registration, target, Focus(thorough=True, eager=True, unrolls=True))
            self._block = registration, blocks.read_block(m, registration)
        return self._block[1]

    def trace(self, registration: Registration, parameter: str) -> tuple[Read, ...]:
        """Every use of a parameter, in any build. Empty if it is never read."""

        def trace(target: BuildTarget) -> list[Read]:
            tracer = Tracer(parameter)
            try:
                runs.run_once(
                    self.world.of(target.plugin),
                    target,
                    self.entry(registration, target),
                    Given(),
                    tracer,
                )
            except GiveUp as error:
                tracer.reads.append(Read(error.evidence.location, error.evidence.note, unsure=True))
            return tracer.reads

        builds = in_each_build(BuildTarget.of(registration), trace)
        return tuple(dict.fromkeys(read for _, reads in builds for read in reads))

    def machine(
        self, registration: Registration, target: BuildTarget, focus: Focus | None = None
    ) -> Machine:
        """A Machine that stands where the registration does."""
        world = self.world.of(target.plugin)
        unit = world.unit(registration.location.file)
        scope = Scope({}, unit, unit.namespace_at(registration.offset))
        return runs.new_machine(world, target, scope, focus)

    def entry(self, registration: Registration, target: BuildTarget) -> EntryPoint:
        m = self.machine(registration, target)
        return runs.guarded(m, lambda: kernel_entry(m, registration))

    def _run_builds(
        self,
        registration: Registration,
        followed: Callable[[EntryPoint], Collection[str]] = lambda _: (),
    ) -> list[Outcome]:
        """`followed` names the inputs whose typed reads are wanted, whatever the outputs need."""
        wanted: set[object] = set()

        def run(target: BuildTarget) -> Outcome:
            entry = self.entry(registration, target)
            operators = self.checkout.operators.for_kernel(registration.kernel)
            known = {each.name for each in inputs.selector(entry, operators)}
            wanted.update(("input", name) for name in followed(entry) if name not in known)
            return self._run(registration, target, entry, wanted)

        return [outcome for _, outcome in in_each_build(BuildTarget.of(registration), run)]

    def _inherited(
        self, registration: Registration, entry: EntryPoint, names: Collection[str]
    ) -> Inherited:
        if not names or registration in self._inheriting:  # a YAML can be made to go in a circle
            return Inherited()
        self._inheriting.add(registration)
        try:
            return inherited(self.world, self._run_builds, registration, entry, names)
        finally:
            self._inheriting.remove(registration)

    def _run(
        self,
        registration: Registration,
        target: BuildTarget,
        entry: EntryPoint,
        wanted: set[object],
    ) -> Outcome:
        """Run the kernel, with all that can be learned of its inputs and of InferMeta."""
        operators = self.checkout.operators.for_kernel(registration.kernel)
        known = inputs.known_from_the_start(
            registration, entry, operators, self.read_block(registration)
        )
        given = Given(
            known,
            inputs.selecting_attribute(entry, operators),
            in_place=inputs.in_place(entry, operators[0]) if operators else {},
        )
        varying: set[str] = set()
        learn = self._learner(registration, target, varying)
        outcome = runs.run(self.world.of(target.plugin), target, entry, given, learn, wanted)
        for name in varying:
            outcome.machine.inputs.inspect(terms.argument("input", name))
        return outcome

    def _learner(
        self, registration: Registration, target: BuildTarget, varying: set[str]
    ) -> Callable[[Outcome], Given]:
        """Typed reads come first, then the forward operator, then InferMeta.

        `varying` gathers the inputs that may not be assumed to have the kernel's dtype.
        """
        asked_infer_meta = False
        asked_forward: set[str] = set()

        def learn(outcome: Outcome) -> Given:
            nonlocal asked_infer_meta
            given, found = outcome.given, inputs.known_from_reads(outcome)
            if not found:
                names = [name for name in inputs.still_open(outcome) if name not in asked_forward]
                asked_forward.update(names)
                forward = self._inherited(registration, outcome.entry, names)
                found = forward.contents
                varying.update(forward.vary)
            rests_on_meta = any(
                type(each) is tuple and each[0] == "initial" for each in outcome.deps
            )
            # InferMeta is asked once the inputs are settled, and again if more is learned of them.
            is_due = bool(found) if asked_infer_meta else rests_on_meta and not found
            if is_due:
                asked_infer_meta = True
                of_inputs = {**given.contents, **found}
                for output in outcome.entry.having("output"):
                    of_inputs.pop(output.name, None)
                now = replace(given, contents=of_inputs)
                found |= infer_meta_runs.initial_contents(
                    self.world, target, registration.kernel, outcome.entry, now
                )
            return replace(given, contents={**given.contents, **found}) if found else given

        return learn

    def _infer(
        self, registration: Registration, wanted: set[object], target: BuildTarget
    ) -> tuple[Inference, Outcome | None]:
        try:
            entry = self.entry(registration, target)
        except GiveUp as error:
            return Inference(problem=error.evidence), None
        try:
            outcome = self._run(registration, target, entry, wanted)
            return _concluded(outcome), outcome
        except GiveUp as error:
            table = dict.fromkeys(registration.dtypes, Answer(UNKNOWN, (error.evidence,)))
            return _inference(entry, lambda _: table), None


def _concluded(outcome: Outcome) -> Inference:
    return _inference(outcome.entry, partial(conclusions.table, outcome))


def _inference(entry: EntryPoint, table_of: Callable[[int], Table]) -> Inference:
    outputs = enumerate(entry.having("output"))
    parameters = (each for each in entry.formals if each.role != "context")
    return Inference(
        tuple(Output(at, formal.name, table_of(at)) for at, formal in outputs),
        tuple(KernelParameter(each.name, each.spelling, each.role) for each in parameters),
        entry.place,
    )


def _across_builds(
    registration: Registration, builds: list[tuple[BuildTarget, Inference]]
) -> Inference:
    """One registration serves all its builds, so an answer stands only if they agree on it."""
    usable = [(target, each) for target, each in builds if not each.problem]
    if len(usable) < 2:
        return (usable or builds)[0][1]
    first = usable[0][1]
    outputs = []
    for output in first.outputs:
        table = dict(output.inferred)
        for target, other in usable[1:]:
            if output.index >= len(other.outputs):
                continue
            for dtype, theirs in other.outputs[output.index].inferred.items():
                table[dtype] = _agreed(registration, target, table[dtype], theirs)
        outputs.append(replace(output, inferred=table))
    return replace(first, outputs=tuple(outputs))


def _agreed(registration: Registration, target: BuildTarget, one: Answer, other: Answer) -> Answer:
    if one.always_throws or other.always_throws:
        return other if one.always_throws and other.value != UNWRITTEN else one
    if one.value == other.value and other.if_empty:
        return other
    if one.value in (other.value, UNKNOWN) or other.value == UNWRITTEN:
        return one
    if other.value == UNKNOWN or one.value == UNWRITTEN:
        return other
    where = " && ".join(map(str, target.guards[len(registration.guards) :]))
    note = f"is {other.value} under `#if {where}`, "
    note += f"but {one.value} in other builds of this registration"
    why = Evidence(registration.location, note, Cause.BUILDS_DIFFER)
    return Answer(UNKNOWN, (why, *other.evidence[:1], *one.evidence[:1]))
