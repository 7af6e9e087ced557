"""Running a function until nothing that its outputs rest on has been skipped."""

import sys
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

from autoreg.cxx import syntax
from autoreg.cxx.conditions import UndecidedError
from autoreg.cxx.limits import STEPS, LimitError
from autoreg.cxx.program import DamagedError
from autoreg.infer import functions, terms
from autoreg.infer.entry import Entry, Given, arguments_for
from autoreg.infer.machine import (
    GiveUp,
    Machine,
    PathEnds,
    SubstitutionFailure,
    Undetermined,
)
from autoreg.infer.outcomes import Outcome
from autoreg.infer.scopes import Scope
from autoreg.infer.sites import Site
from autoreg.infer.tracing import Tracer
from autoreg.infer.values import Held, element
from autoreg.infer.world import Target, World
from autoreg.model.places import Guard

_Result = TypeVar("_Result")
_MOST_ROUNDS = 24
_MOST_BUILDS = 8
_PYTHON_FRAMES = 20_000  # the interpreter takes some dozens of frames per C++ call


def guarded(m: Machine, action: Callable[[], _Result]) -> _Result:
    """Turn each way in which the analysis can fail into a GiveUp that has a place."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _PYTHON_FRAMES))
    try:
        return action()
    except DamagedError as error:
        raise GiveUp(error.evidence) from None
    except LimitError as error:
        raise GiveUp(m.evidence(str(error))) from None
    except RecursionError:
        raise GiveUp(m.evidence("this code nests too deeply to be followed")) from None
    except (SubstitutionFailure, Undetermined):
        raise GiveUp(m.evidence("these templates can't be resolved")) from None


def run_once(
    world: World, target: Target, entry: Entry, given: Given, tracer: Tracer | None = None
) -> Outcome:
    scope = entry.functions.scope
    m = Machine(world, target, Scope({}, scope.unit, scope.namespace), given.wanted)
    m.tracer, m.place, m.summaries = tracer, entry.place, entry.summaries
    m.thorough |= tracer is not None
    m.home = entry.place.file
    m.state.facts.update(given.facts)
    m.in_place.update(given.in_place)
    arguments, outputs = arguments_for(m, entry, given)
    m.has_selector = any(
        isinstance(each, Held) and each.dtype is terms.KERNEL for each in given.contents.values()
    )
    if element(terms.KERNEL) not in (entry.functions.explicit or ()):
        m.untyped_outputs = outputs
    node = syntax.Call(syntax.Literal(0), (), entry.place)
    site = Site(node, syntax.Part(""), arguments, needed=True)
    try:
        guarded(m, lambda: functions.call(m, site, entry.functions, None, note=""))
    except PathEnds:
        if m.recursion:
            raise GiveUp(m.recursion) from None
        return Outcome(m, entry, given, [each.cell.initial for each in outputs], None)
    return Outcome(m, entry, given, [m.read(each.cell) for each in outputs], m.state)


def run(
    world: World,
    target: Target,
    entry: Entry,
    given: Given,
    learn: Callable[[Outcome], Given] = lambda outcome: outcome.given,
) -> Outcome:
    """Run again while what was skipped matters, or `learn` settles something new.

    The first run is lean, and is the only one for most kernels.
    """
    steps = []
    for _ in range(_MOST_ROUNDS):
        outcome = run_once(world, target, entry, given)
        steps.append(outcome.machine.steps)
        skipped = outcome.wants_for_dtypes()
        following = given if skipped else learn(outcome)
        if following is given and (skipped := skipped or outcome.wants_for_tests()):
            following = replace(given, wanted=given.wanted | skipped)
        if following is given:
            return outcome
        if skipped and _is_runaway(steps):
            break
        given = following
    raise GiveUp(outcome.machine.evidence("its dtypes pass through too many calls to be followed"))


def _is_runaway(steps: list[int]) -> bool:
    """Whether each closer look costs a multiple of the last, so that the limit is near."""
    last = steps[-4:]
    keeps_doubling = len(last) == 4 and all(2 * one < other for one, other in pairwise(last))
    return keeps_doubling and steps[-1] > STEPS // 10


def in_each_build(
    target: Target, action: Callable[[Target], _Result]
) -> list[tuple[Target, _Result]]:
    """Run `action` once, or once per side of each `#if` that it can't do without deciding."""
    results, pending = [], [target]
    for each in pending:
        try:
            results.append((each, action(replace(each, forks=len(pending) < 2 * _MOST_BUILDS))))
        except UndecidedError as error:
            pending += [each.narrowed(Guard(error.guard.condition, side)) for side in (True, False)]
    return results
