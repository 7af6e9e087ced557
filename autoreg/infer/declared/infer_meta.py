"""Judges an operator's InferMeta against a kernel that the operator runs, output by output."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial

from autoreg.infer.declared import infer_meta_rows, reruns
from autoreg.infer.declared.cases import (
    TOO_MANY,
    TooManyCasesError,
    inside_loops,
)
from autoreg.infer.declared.infer_meta_rows import Detail
from autoreg.infer.declared.mismatches import Announcement, Pairing
from autoreg.infer.declared.operator_facts import OperatorFacts
from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Value
from autoreg.infer.kernels import infer_meta_runs
from autoreg.infer.kernels.analyzer import Analyzer
from autoreg.infer.kernels.outcomes import Outcome
from autoreg.infer.runtime.signals import GiveUp
from autoreg.infer.runtime.world import World
from autoreg.model.judgements import Judgement
from autoreg.model.operators import Shaper
from autoreg.model.places import Evidence
from autoreg.model.registrations import Registration
from autoreg.model.verdicts import Verdict

_GRAVEST_FIRST = (Verdict.DISAGREES, Verdict.UNSET, Verdict.CANT_TELL, Verdict.AGREES)


def judge_all(
    analyzer: Analyzer, registration: Registration, detail: Detail = Detail.ROWS
) -> tuple[Judgement, ...]:
    """The judgements for every definition that has an InferMeta and runs this kernel."""
    return tuple(
        judgement
        for shaper in analyzer.checkout.operators.infer_metas(registration.kernel)
        for judgement in judge(analyzer, registration, shaper, detail=detail)
    )


def judge(
    analyzer: Analyzer,
    registration: Registration,
    shaper: Shaper,
    world: World | None = None,
    detail: Detail = Detail.ROWS,
) -> tuple[Judgement, ...]:
    """A judgement for each output that the InferMeta gets. It is read from `world`, if given."""
    try:
        builds = analyzer.outcomes(registration)
    except GiveUp:
        return ()
    by_index: dict[int, list[Judgement]] = {}
    for kernel in builds:
        try:
            judged = _Judge(analyzer, registration, kernel, shaper, world or analyzer.world)
            found = list(judged.outputs(detail))
        except GiveUp as error:
            lost = Judgement(0, shaper, shaper.location, Verdict.CANT_TELL, doubt=error.evidence)
            found = [replace(lost, index=index) for index in range(len(kernel.contents))]
        for each in found:
            by_index.setdefault(each.index, []).append(each)
    return tuple(
        min(found, key=lambda each: _GRAVEST_FIRST.index(each.verdict))
        for found in by_index.values()
    )


class _Judge:
    """One InferMeta, beside the kernel's run in one build."""

    def __init__(
        self,
        analyzer: Analyzer,
        registration: Registration,
        kernel: Outcome,
        shaper: Shaper,
        world: World,
    ) -> None:
        self._analyzer, self._registration = analyzer, registration
        self._kernel, self._shaper = kernel, shaper
        target, kernel_name = kernel.machine.target, registration.kernel
        self._bound = infer_meta_runs.bind(world, target, kernel_name, kernel.entry, shaper)
        self._facts = OperatorFacts(kernel, self._bound, shaper.operator)

    def outputs(self, detail: Detail) -> Iterator[Judgement]:
        passed = {each.name for each in self._bound.arguments}
        place, selector = self._bound.entry.place, self._facts.selector_label
        for index, output in enumerate(self._kernel.entry.having("output")):
            if output.name in passed and output.kind != "StringTensor":  # which has no dtype to set
                agreed = Judgement(index, self._shaper, place, Verdict.AGREES, (), selector)
                try:
                    yield self._output(agreed, detail)
                except TooManyCasesError:
                    yield infer_meta_rows.doubted(agreed, Evidence(place, TOO_MANY))
                except GiveUp as error:
                    yield infer_meta_rows.doubted(agreed, error.evidence)

    def _output(self, agreed: Judgement, detail: Detail) -> Judgement:
        """Most outputs agree at a glance. Each further run is made only if they still don't."""
        pair = partial(self._pairing, agreed.index)
        pairing = pair(self._kernel, closely=False)
        if not (agrees := infer_meta_rows.agrees(pairing)):
            pairing = pair(self._kernel)
            if why := infer_meta_rows.lost(pairing):
                return infer_meta_rows.doubted(agreed, why)
            pairing = pair(self._after_this_infer_meta())
        if unread := self._unread(pairing, agrees):
            pairing = pair(reruns.with_reads_of(pairing.kernel, unread), closely=not agrees)
            agrees = infer_meta_rows.agrees(pairing)
        if agrees and detail is not Detail.ROWS:
            return agreed
        pairing = pair(pairing.kernel)
        if not agrees and (inherited := self._inherited(pairing)):
            pairing = pair(reruns.knowing(pairing.kernel, inherited))
        return infer_meta_rows.judged(agreed, pairing, detail)

    def _inherited(self, pairing: Pairing) -> Mapping[str, Value]:
        """What the forward operator says of the open inputs, if a difference rests on one.

        That takes a run of the forward kernel, so it is asked once, about all of InferMeta's.
        """
        names = self._open_inputs(pairing) if self._facts.is_backward else []
        found = infer_meta_rows.differences(pairing, settle_doubts=False) if names else ()
        chosen = terms.deps_of(variable for _, each in found for variable in each.choices)
        if set(names).isdisjoint(terms.inputs_in(chosen)):
            return {}
        return {name: held for name, held in self._from_forward.items() if name in names}

    @cached_property
    def _from_forward(self) -> Mapping[str, Value]:
        names = [each.name for each in self._kernel.entry.having("input")]
        passed = {each.name for each in self._bound.arguments} - self._kernel.given.contents.keys()
        asked = [name for name in names if name in passed]
        return self._analyzer.forward_dtypes(self._registration, self._kernel.entry, asked)

    def _pairing(self, index: int, kernel: Outcome, closely: bool = True) -> Pairing:
        meta = self._bound.in_general(closely)
        if meta.state is None:
            raise GiveUp(Evidence(self._bound.entry.place, "every path throws"))
        output = kernel.entry.having("output")[index]

        def content(held: Mapping[str, Value] | None) -> Value:
            own = held[output.name] if held else None
            return inside_loops(own) if output.many else own

        announced = Announcement(
            content(infer_meta_runs.held_after(meta)),
            lambda given: content(self._bound.run(given)),
            meta,
        )
        return Pairing(kernel, index, announced, self._facts)

    def _after_this_infer_meta(self) -> Outcome:
        """A kernel that keeps the dtypes that it finds has been run after its first InferMeta."""
        kernel, world = self._kernel, self._bound.world
        inputs = reruns.without_outputs(kernel)
        if len(inputs.contents) == len(kernel.given.contents):
            return kernel
        name, target = self._registration.kernel, kernel.machine.target
        first = next(iter(self._analyzer.checkout.operators.infer_metas(name)), self._shaper)
        if world is self._analyzer.world and _call(first) == _call(self._shaper):
            return kernel
        contents = infer_meta_runs.initial_contents(
            world, target, name, kernel.entry, inputs, self._shaper
        )
        return reruns.starting_from(kernel, contents)

    def _unread(self, pairing: Pairing, agrees: bool) -> list[str]:
        """The open inputs whose typed reads the kernel's run didn't follow, if they may matter.

        A gradient that is declared to have its own tensor's dtype, and agrees, is left at that.
        """
        labels, followed = self._facts.labels, terms.inputs_in(pairing.kernel.given.wanted)
        output = labels[pairing.output.name]
        own = output.removesuffix("_grad") if agrees and self._facts.is_backward else None
        names = self._open_inputs(pairing)
        return [name for name in names if name not in followed and labels[name] != own]

    def _open_inputs(self, pairing: Pairing) -> list[str]:
        own = {each.name for each in self._kernel.entry.having("input")}
        names = {each.args[0] for each in pairing.inputs if each not in self._facts.selectors}
        return sorted(names & own - pairing.kernel.given.contents.keys())


def _call(shaper: Shaper) -> object:
    return shaper.infer_meta, shaper.operator and shaper.operator.infer_meta_parameters
