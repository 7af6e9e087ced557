"""Running a function until nothing that its outputs rest on has been skipped."""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from autoreg.cxx import limits, syntax
from autoreg.cxx.limits import LimitError
from autoreg.cxx.program import DamagedError
from autoreg.infer.domain.scopes import Scope
from autoreg.infer.evaluate import functions, interpreter
from autoreg.infer.kernels.entry import EntryPoint, Given, enter
from autoreg.infer.kernels.outcomes import Outcome
from autoreg.infer.runtime.build_target import BuildTarget
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.focus import EXHAUSTIVE, Focus
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.signals import (
    GiveUp,
    OutOfSteps,
    PathEnds,
    SubstitutionFailure,
    Undetermined,
)
from autoreg.infer.runtime.tracing import Tracer
from autoreg.infer.runtime.world import World
from autoreg.model.causes import Cause
from autoreg.model.places import Evidence

_Result = TypeVar("_Result")
_MOST_ROUNDS = 24
_RERUN_STEPS = 60_000  # a later run may take this many steps,
_RERUN_GROWTH = 3  # and this many for each step of the first
_EXHAUSTIVE_STEPS = 20_000  # without shortcuts, a run that needs more may defer calls after all
_PYTHON_FRAMES = 20_000  # the interpreter takes some dozens of frames per C++ call


def new_machine(
    world: World, target: BuildTarget, scope: Scope, focus: Focus | None = None
) -> Machine:
    return Machine(world, target, scope, interpreter, focus or Focus())


def guarded(m: Machine, action: Callable[[], _Result]) -> _Result:
    """Turn each way in which the analysis can fail into a GiveUp that has a place."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _PYTHON_FRAMES))
    try:
        return action()
    except DamagedError as error:
        raise GiveUp(replace(error.evidence, cause=Cause.DAMAGED)) from None
    except LimitError as error:
        raise GiveUp(Evidence(m.place, str(error), Cause.LIMIT)) from None
    except RecursionError:
        note = "this code nests too deeply to be followed"
        raise GiveUp(Evidence(m.place, note, Cause.LIMIT)) from None
    except (SubstitutionFailure, Undetermined):
        raise GiveUp(m.evidence("these templates can't be resolved")) from None


def run_once(
    world: World,
    target: BuildTarget,
    entry: EntryPoint,
    given: Given,
    tracer: Tracer | None = None,
    most_steps: int = 0,
) -> Outcome:
    home = Scope({}, entry.functions.scope.unit, entry.functions.scope.namespace)
    m = Machine(
        world,
        target,
        home,
        interpreter,
        Focus(given.wanted, bool(tracer), every_statement=given.every_statement),
        tracer,
        most_steps,
    )
    arguments, outputs = enter(m, entry, given)
    node = syntax.Call(syntax.Literal(0), (), entry.place)
    site = CallSite(node, syntax.Part(""), arguments, needed=True)
    try:
        guarded(m, lambda: functions.call(m, site, entry.functions, None, note=""))
    except PathEnds:
        if m.recursion:
            raise GiveUp(m.recursion) from None
        return Outcome(m, entry, given, [each.cell.initial for each in outputs], None)
    m.inputs.drop_switched_reads(m.conditions, m.state)
    contents = [m.read(each.cell) for each in outputs]
    return Outcome(m, entry, given, contents, m.state).without_empty_paths()


def run(
    world: World,
    target: BuildTarget,
    entry: EntryPoint,
    given: Given,
    learn: Callable[[Outcome], Given] = lambda outcome: outcome.given,
    wanted: set[object] | None = None,
) -> Outcome:
    """Run again while what was skipped matters, or `learn` settles something new.

    The first run is lean, and is the only one for most kernels. `wanted` gathers what the others
    follow, so that the kernel's next build can start with that.
    """
    wanted = set() if wanted is None else wanted
    given = replace(given, wanted=given.wanted | wanted)
    outcome = None
    if not world.shortcuts:
        everything = replace(given, wanted=given.wanted | {EXHAUSTIVE})
        with suppress(GiveUp):
            given, outcome = (
                everything,
                run_once(world, target, entry, everything, most_steps=_EXHAUSTIVE_STEPS),
            )
    outcome = outcome or run_once(world, target, entry, given)
    most_steps = min(limits.STEPS, _RERUN_STEPS + _RERUN_GROWTH * outcome.machine.steps)
    for _ in range(_MOST_ROUNDS):
        skipped = outcome.wants_for_dtypes()
        if not skipped and (learned := learn(outcome)) is not given:
            given = learned
        elif skipped := skipped or outcome.wants_for_tests():
            wanted |= skipped
            given = replace(given, wanted=given.wanted | skipped)
        else:
            return outcome
        try:
            outcome = run_once(world, target, entry, given, most_steps=most_steps)
        except OutOfSteps:
            break
    return outcome.cut_short()
