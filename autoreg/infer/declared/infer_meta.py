"""Judges an operator's InferMeta against a kernel that the operator runs, output by output."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from autoreg.infer.declared import reruns
from autoreg.infer.declared.cases import (
    TOO_MANY,
    ArgumentCase,
    Ends,
    TooManyCasesError,
    inside_loops,
)
from autoreg.infer.declared.mismatches import Announcement, Example, FaultTest, Pairing, is_wrong
from autoreg.infer.declared.operator_facts import OperatorFacts
from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Held
from autoreg.infer.kernels import infer_meta_runs
from autoreg.infer.kernels.analyzer import Analyzer
from autoreg.infer.kernels.outcomes import Outcome
from autoreg.infer.runtime.signals import GiveUp
from autoreg.infer.runtime.world import World
from autoreg.model.answers import UNKNOWN, UNWRITTEN
from autoreg.model.dtypes import DType
from autoreg.model.judgements import UNSET_MEANS, Judgement, Row
from autoreg.model.operators import Shaper
from autoreg.model.places import Evidence
from autoreg.model.registrations import Registration
from autoreg.model.verdicts import Verdict

_UNSET = terms.dtype(UNSET_MEANS)
_GRAVEST_FIRST = (Verdict.DISAGREES, Verdict.UNSET, Verdict.CANT_TELL, Verdict.AGREES)


def judge_all(
    analyzer: Analyzer, registration: Registration, faults_only: bool = False
) -> tuple[Judgement, ...]:
    """The judgements for every definition that has an InferMeta and runs this kernel."""
    return tuple(
        judgement
        for shaper in analyzer.checkout.operators.infer_metas(registration.kernel)
        for judgement in judge(analyzer, registration, shaper, faults_only=faults_only)
    )


def judge(
    analyzer: Analyzer,
    registration: Registration,
    shaper: Shaper,
    world: World | None = None,
    faults_only: bool = False,
) -> tuple[Judgement, ...]:
    """A judgement for each output that the InferMeta gets. It is read from `world`, if given.

    With `faults_only`, no time goes into the other rows, or into settling a doubt.
    """
    try:
        builds = analyzer.outcomes(registration)
    except GiveUp:
        return ()
    by_index: dict[int, list[Judgement]] = {}
    for kernel in builds:
        try:
            judged = _Judge(analyzer, registration, kernel, shaper, world or analyzer.world)
            found = list(judged.outputs(faults_only))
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

    def outputs(self, faults_only: bool) -> Iterator[Judgement]:
        passed = {each.name for each in self._bound.arguments}
        place, selector = self._bound.entry.place, self._facts.selector_label
        for index, output in enumerate(self._kernel.entry.having("output")):
            if output.name in passed and output.kind != "StringTensor":  # which has no dtype to set
                agreed = Judgement(index, self._shaper, place, Verdict.AGREES, (), selector)
                try:
                    yield self._output(agreed, faults_only)
                except TooManyCasesError:
                    yield _doubted(agreed, TOO_MANY)
                except GiveUp as error:
                    yield replace(agreed, verdict=Verdict.CANT_TELL, doubt=error.evidence)

    def _output(self, agreed: Judgement, faults_only: bool) -> Judgement:
        """Most outputs agree at a glance. Each further run is made only if they still don't."""
        index = agreed.index
        pairing = self._pairing(self._kernel, index, closely=False)
        agrees = self._agrees(pairing)
        if not agrees and (why := _all_lost(self._kernel.contents[index])):
            raise GiveUp(why)
        if not agrees and (kernel := self._after_this_infer_meta()):
            pairing = self._pairing(kernel, index, closely=False)
        if unread := self._unread(pairing, agrees):
            pairing = self._pairing(reruns.with_reads_of(pairing.kernel, unread), index, False)
            agrees = self._agrees(pairing)
        if not agrees and self._facts.is_backward and (unread := self._open_inputs(pairing)):
            inherited = self._analyzer.forward_dtypes(
                self._registration, self._kernel.entry, unread
            )
            pairing = self._pairing(reruns.knowing(pairing.kernel, inherited), index, False)
            agrees = self._agrees(pairing)
        if agrees and faults_only:
            return agreed
        return self._compared(agreed, self._pairing(pairing.kernel, index, True), faults_only)

    def _pairing(self, kernel: Outcome, index: int, closely: bool) -> Pairing:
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

    def _tests(self, index: int) -> tuple[FaultTest, FaultTest]:
        output = self._kernel.entry.having("output")[index]
        needed = [terms.argument("given", name) for name in self._facts.companions(output)]

        def is_unset(case: ArgumentCase, made: Ends, declared: Ends) -> bool:
            exists = all(case.get(each) is not False for each in needed)
            return exists and declared.unset and bool(made.dtypes.keys() - {_UNSET})

        return is_wrong, is_unset

    def _agrees(self, pairing: Pairing) -> bool:
        tests = self._tests(pairing.index)
        return not any(
            pairing.may_have(each, test) for each in self._facts.dtypes for test in tests
        )

    def _after_this_infer_meta(self) -> Outcome | None:
        """A kernel that keeps the dtypes that it finds has been run after its first InferMeta."""
        kernel, world = self._kernel, self._bound.world
        inputs = reruns.without_outputs(kernel)
        if len(inputs.contents) == len(kernel.given.contents):
            return None
        first = self._analyzer.checkout.operators.infer_metas(self._registration.kernel)[:1]
        if world is self._analyzer.world and first == (self._shaper,):
            return None
        contents = infer_meta_runs.initial_contents(
            world,
            kernel.machine.target,
            self._registration.kernel,
            kernel.entry,
            inputs,
            self._shaper,
        )
        return reruns.starting_from(kernel, contents)

    def _unread(self, pairing: Pairing, agrees: bool) -> list[str]:
        """The open inputs whose typed reads the kernel's run didn't follow, if they may matter.

        A gradient that is declared to have its own tensor's dtype, and agrees, is left at that.
        """
        labels, followed = self._facts.labels, terms.inputs_in(pairing.kernel.given.wanted)
        output = labels[self._kernel.entry.having("output")[pairing.index].name]
        own = output.removesuffix("_grad") if agrees and self._facts.is_backward else None
        names = self._open_inputs(pairing)
        return [name for name in names if name not in followed and labels[name] != own]

    def _open_inputs(self, pairing: Pairing) -> list[str]:
        own = {each.name for each in self._kernel.entry.having("input")}
        names = {each.args[0] for each in pairing.inputs if each not in self._facts.selectors}
        return sorted(names & own - pairing.kernel.given.contents.keys())

    def _compared(self, agreed: Judgement, pairing: Pairing, faults_only: bool) -> Judgement:
        rows, doubts, tests = [], [], self._tests(agreed.index)
        for dtype in self._facts.dtypes:
            examples = (pairing.example(dtype, test, not faults_only) for test in tests)
            found = list(filter(None, examples))
            doubts += [each.doubt for each in found if each.doubt]
            faults = [self._row(pairing, dtype, each, True) for each in found if not each.doubt]
            rows += faults
            if not faults_only:
                others = (self._row(pairing, dtype, each) for each in pairing.every_case(dtype))
                shown = {(row.produced, row.declared) for row in faults}
                rows += [row for row in others if (row.produced, row.declared) not in shown]
        if any(
            row.is_fault and row.declared and row.produced in self._facts.dtypes for row in rows
        ):
            refused = reruns.refused_for(self._kernel, self._facts.selector)
            rows = [row for row in rows if refused.isdisjoint(row.dtypes)]
        judgement = replace(agreed, rows=_merged(rows))
        if any(row.declared for row in judgement.faults):
            return replace(judgement, verdict=Verdict.DISAGREES)
        if judgement.faults:
            return replace(judgement, verdict=Verdict.UNSET)
        return _doubted(judgement, doubts[0]) if doubts else judgement

    def _row(self, pairing: Pairing, dtype: DType, found: Example, is_fault: bool = False) -> Row:
        made, declared = _first(found.made), _first(found.declared)
        return Row(
            (dtype,),
            pairing.words(found),
            _dtypes(found.made) or UNWRITTEN,
            _dtypes(found.declared),
            is_fault,
            declared.why.location if declared and declared.why else None,
            made.why if made else None,
        )


def _doubted(judgement: Judgement, note: str) -> Judgement:
    return replace(judgement, verdict=Verdict.CANT_TELL, doubt=Evidence(judgement.definition, note))


def _all_lost(content: Value) -> Evidence | None:
    """Why nothing is known of what the kernel writes, if that is so."""
    written = [
        each.dtype for each in terms.leaves(content) if isinstance(each, Held) and each.written
    ]
    lost = [each.args[0] for each in written if isinstance(each, Term) and each.op == "lost"]
    return lost[0] if lost and len(lost) == len(written) else None


def _first(ends: Ends) -> Held | None:
    return next(iter(ends.dtypes.values()), None)


def _dtypes(ends: Ends) -> str | None:
    words = (
        each.args[0] if isinstance(each, Term) and each.op == "dtype" else UNKNOWN
        for each in ends.dtypes
    )
    return " or ".join(dict.fromkeys(words)) or None


def _merged(rows: Iterable[Row]) -> tuple[Row, ...]:
    """Rows that differ only in the kernel's dtype become one."""
    merged: dict[Row, list[DType]] = {}
    for row in rows:
        merged.setdefault(replace(row, dtypes=()), []).extend(row.dtypes)
    return tuple(replace(row, dtypes=tuple(dict.fromkeys(own))) for row, own in merged.items())
