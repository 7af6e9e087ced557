"""Finds what to write for the outputs of one InferMeta, by trying it on an edited checkout."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from autoreg.check.runner import Runner
from autoreg.model import phrases
from autoreg.model.dtypes import DType
from autoreg.model.edits import Edit
from autoreg.model.places import Span
from autoreg.model.rules import OfAttribute
from autoreg.plan.edits.draft import Draft
from autoreg.plan.edits.speller import UnwritableError
from autoreg.plan.repair import users
from autoreg.plan.repair.bodies import Body, is_never_null
from autoreg.plan.repair.candidates import Candidate, Candidates, Served
from autoreg.plan.repair.own_function import OwnFunction, own_function
from autoreg.plan.repair.placements import placements
from autoreg.plan.repair.uses import Standing, Use, standings

_META_TENSOR = "paddle/phi/core/meta_tensor.h"
_MOST_TRIALS = 6  # for one output; each judges the InferMeta on every backend
_SAME_TENSOR = "is_same_tensor"


@dataclass(frozen=True, slots=True)
class Solution:
    """A statement for one output, and the uses that it cures."""

    candidate: Candidate
    cured: Sequence[Served]


class Search:
    """`outputs` holds all that each faulty output serves, by InferMeta's names and in its order.

    One trial has a guess for every output that is still open. `obstacles` says why an output
    has no solution, or one that leaves some of its faults.
    """

    def __init__(self, runner: Runner, draft: Draft, outputs: Mapping[str, Sequence[Served]]):
        self._runner, self._draft, self._outputs = runner, draft, outputs
        self._world = draft.world(runner)
        self._lead = next(s for served in outputs.values() for s in served if s.standing.is_faulty)
        self.definition = self._lead.binding.definition
        self.obstacles: dict[str, str] = {}

    def solutions(self) -> dict[str, Solution]:
        """Each is tried after a call of the InferMeta, where nothing can undo it."""
        if self._body.mentions(_SAME_TENSOR):
            raise UnwritableError("it treats an output that is an input in place specially")
        pending, solved = {name: self._guesses(name) for name in self._outputs}, {}
        while tried := {n: guess for n, each in pending.items() if (guess := next(each, None))}:
            function = self.own_function(tried)
            for name in self._right(self._trial(function.edits), tried, function.name):
                solved[name] = tried[name]
                del pending[name]
        return {name: solved[name] for name in self._outputs if name in solved}

    def own_function(self, solutions: Mapping[str, Solution]) -> OwnFunction:
        setters = [each.candidate.addition for each in solutions.values()]
        code = "".join(each.code(self._may_be_null(each.output)) for each in setters)
        gist = setters[0].gist if len(self._lead.binding.outputs) == 1 else ""
        return own_function(self._world, self._lead.use, self._lead.binding, code, gist)

    def in_body(self, solutions: Mapping[str, Solution]) -> tuple[list[Edit], Runner] | None:
        """The edits of the function itself that do the same, and what checks the result."""
        options = {name: self._placements(name, each) for name, each in solutions.items()}
        chosen: dict[str, list[Edit]] = {}
        failing = list(solutions)
        while True:
            for name in failing:
                if (placement := next(options[name], None)) is None:
                    return None
                chosen[name] = placement
            edits = _joined(edit for name in solutions for edit in chosen[name])
            trial = self._trial(edits)
            right = self._right(trial, solutions, self._lead.use.function)
            if not (failing := [name for name in solutions if name not in right]):
                return edits, trial

    def _guesses(self, name: str) -> Iterator[Solution]:
        """Failing a cure for all, one for the `UNDEFINED` lines alone will do."""
        served = self._outputs[name]
        faulty = [each for each in served if each.standing.is_faulty]
        needy = [each for each in faulty if each.standing.lacks_supply]
        if method := self._hand_written_caller(served):
            self.obstacles[name] = f"the hand-written `{method}` may pass it a proto code"
            return
        if dispute := _dispute(served):
            self.obstacles[name] = dispute
        else:
            candidates = Candidates(served, self._spares_input)
            yield from (Solution(each, faulty) for each in islice(candidates, _MOST_TRIALS))
            self.obstacles[name] = next(iter(candidates.obstacles), None) or _failure(served)
        if needy and len(needy) < len(faulty):
            candidates = Candidates(needy, spares_input=False)
            yield from (Solution(each, needy) for each in islice(candidates, _MOST_TRIALS))

    def _hand_written_caller(self, served: Sequence[Served]) -> str | None:
        """It may cast a code to `DataType`, which is harmless only while that is ignored."""
        rules = (answer.rule for each in served for answer in each.table.values())
        if not any(isinstance(rule, OfAttribute) for rule in rules):
            return None
        shapers = self._world.checkout.operators.shapers(self._lead.use.kernel)
        callers = (each for each in shapers if each.method and each.called)
        names = list(users.with_infer_meta_callers(self._world, self.definition.name))
        return next((each.method for each in callers if set(each.called) & set(names)), None)

    def _placements(self, name: str, solution: Solution) -> Iterator[list[Edit]]:
        rows = [row for each in solution.cured for row in each.standing.judgement.faults]
        places = [row.declared_at for row in rows if row.declared and row.declared_at]
        places += [each.standing.blamed for each in solution.cured if each.standing.blamed]
        blamed = {place.line if place.file == self.definition.file else 0 for place in places}
        is_unset = any(each.standing.is_unset for each in solution.cured)
        return placements(self._body, solution.candidate, blamed, is_unset, self._may_be_null(name))

    def _right(self, trial: Runner, tried: Mapping[str, Solution], function: str) -> list[str]:
        """The outputs whose guess cures what it should, and spoils nothing."""
        found: dict[Use, dict[int, Standing]] = {}

        def holds(served: Served, solution: Solution) -> bool:
            if served.use not in found:
                use = served.use.running(function)
                found[served.use] = standings(self._runner.analyzer, trial.analyzer.world, use)
            after = found[served.use].get(served.index)
            if after and any(each is served for each in solution.cured):
                return after.cures(served.standing)
            return after is not None and not after.is_worse_than(served.standing)

        def likeliest_to_fail(name: str) -> list[Served]:
            return sorted(self._outputs[name], key=lambda each: not each.standing.is_faulty)

        return [
            n for n, guess in tried.items() if all(holds(s, guess) for s in likeliest_to_fail(n))
        ]

    def _trial(self, edits: Sequence[Edit]) -> Runner:
        now = self._draft.runner(self._runner)
        return now.edited(self._draft.trial(*edits)) if edits else now

    def _may_be_null(self, output: str) -> bool:
        return not is_never_null(self._world, self.definition, output)

    @cached_property
    def _body(self) -> Body:
        if self.definition.buffer.rows is not None:
            raise UnwritableError("a macro defines it")
        return Body(self.definition, self._world.read(self.definition.file))

    @cached_property
    def _spares_input(self) -> bool:
        tree = self._world.checkout.tree
        return not tree.exists(_META_TENSOR) or _SAME_TENSOR.encode() in tree.read(_META_TENSOR)


def _dispute(served: Sequence[Served]) -> str | None:
    """Two backends that give one kernel dtype different, fixed dtypes."""
    seen: dict[tuple[str, DType], tuple[str, str]] = {}
    for each in served:
        own = each.use.checked.registration.backend
        for dtype, answer in each.table.items():
            if answer.is_known and not (answer.rule or answer.assumed):
                other, value = seen.setdefault((each.use.kernel, dtype), (own, answer.value))
                if value != answer.value:
                    return f"{other} produces {value} and {own} {answer.value}, and it serves both"
    return None


def _failure(served: Sequence[Served]) -> str:
    backends = dict.fromkeys(each.use.checked.registration.backend for each in served)
    return f"no statement is shown to suit {phrases.listing(backends)} in every case"


def _joined(edits: Iterable[Edit]) -> list[Edit]:
    """Insertions at one place become one, in their order."""
    joined: dict[Span, Edit] = {}
    for edit in edits:
        earlier = joined.get(edit.span)
        text = earlier.text + edit.text.lstrip(b"\n") if earlier else edit.text
        joined[edit.span] = Edit(edit.span, text)
    return list(joined.values())
