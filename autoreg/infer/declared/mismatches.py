"""The cases in which a kernel and a declaration give one output different dtypes.

A fault needs a case that a program can bring about. One that isn't shown to be such has a doubt.
"""

from collections import ChainMap
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from autoreg.infer.declared import case_words
from autoreg.infer.declared.cases import ARGUMENTS, TOO_MANY, ArgumentCase, Cases, Ends, subterms
from autoreg.infer.declared.doubts import Example, Sceptic
from autoreg.infer.declared.operator_facts import OperatorFacts
from autoreg.infer.declared.possible_inputs import PossibleInputs
from autoreg.infer.declared.reruns import in_case, pinned, without_outputs
from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import KERNEL, Term, Value
from autoreg.infer.kernels.entry import Given
from autoreg.infer.kernels.outcomes import Outcome
from autoreg.model.dtypes import DType

# Whether the kernel's ends and the declaration's may be at fault, in a case that may be incomplete.
FaultTest = Callable[[ArgumentCase, Ends, Ends], bool]

_MOST_TRIED = 100
_RERUN_STEPS = 15_000  # for one output; a large kernel gets only as many reruns as take this many


@dataclass(frozen=True, slots=True)
class Announcement:
    """What a declaration gives the output: its `content` in general, and by `rerun` in one case.

    A rerun gives None if it throws. `run` is the one that the content comes from, if it is at hand.
    """

    content: Value
    rerun: Callable[[Given], Value]
    run: Outcome | None = None


def is_wrong(_: ArgumentCase, made: Ends, declared: Ends) -> bool:
    return bool(made.dtypes and declared.dtypes) and len({*made.dtypes, *declared.dtypes}) > 1


class Pairing:
    """One output, as a run of the kernel leaves it and as a declaration announces it."""

    def __init__(
        self, kernel: Outcome, index: int, announced: Announcement, facts: OperatorFacts
    ) -> None:
        self.kernel, self.announced = kernel, announced
        self.index, self.facts = index, facts
        self.output = kernel.entry.having("output")[index]
        self._runs = [kernel, *filter(None, [announced.run])]
        self._contents = kernel.contents[index], announced.content
        theirs, ours = (list(subterms(each)) for each in reversed(self._contents))
        self.inputs = {each for each in (*ours, *theirs) if each.op == "input"}
        self._possible_inputs = PossibleInputs(kernel, index, self.inputs, facts.is_backward)
        self._cases = Cases(
            self._contents,
            {each for run in self._runs for each in run.machine.inputs.dtype_attributes},
            {each for each in theirs if each.op == "opaque"},
            self._possible_inputs.to_try,
        )
        self._sceptic = Sceptic(self.output, *self._contents, facts, self._possible_inputs)
        self._confirmed: set[Hashable] = set()
        self._ends: dict[Hashable, tuple[Ends, Ends]] = {}  # each test meets the same cases
        self._steps = 0

    def words(self, found: Example) -> str:
        """An example's case, for people. Empty if only the kernel's dtype matters."""
        tests = ChainMap(*(run.machine.conditions.sources for run in self._runs))
        return case_words.when(found.choices, self.facts, tests)

    def may_have(self, dtype: DType, test: FaultTest) -> bool:
        """Whether any case at all passes the test, be it a possible one or not."""
        return any(self._search(self._start(dtype)[0], test))

    def example(self, dtype: DType, test: FaultTest, settle_doubts: bool = True) -> Example | None:
        """A possible case that passes the test or, failing that, a doubtful one.

        A doubtful case may yet be shown impossible, at the cost of a rerun.
        """
        doubtful = None
        for found in self._examples(dtype, test, settle_doubts):
            if not found.doubt:
                return found
            doubtful = found if not doubtful or found.is_likely > doubtful.is_likely else doubtful
        return doubtful

    def every_case(self, dtype: DType) -> Iterator[Example]:
        """The cases that either side tells apart, whether they differ there or not."""
        start, _ = self._start(dtype)

        def open_in(case: ArgumentCase) -> list[Term]:
            made, declared = self.ends(case)
            return _arguments([*made.deciding, *declared.deciding, *declared.others])

        for case in islice(self._cases.search(start, open_in), _MOST_TRIED):
            if not self._passes_checks(case):
                continue
            needs_rerun = _pins(case, start) and self._can_rerun
            if ends := self._rerun(case, start) if needs_rerun else self.ends(case):
                yield Example(case, self._essence(case, list(case)[len(start) :]), *ends)

    def in_general(self, dtype: DType) -> tuple[Ends, Ends]:
        return self.ends(self._start(dtype)[0])

    def ends(self, case: ArgumentCase) -> tuple[Ends, Ends]:
        if (key := frozenset(case.items())) not in self._ends:
            made, declared = self._contents
            self._ends[key] = self._cases.ends(made, case), self._cases.ends(declared, case)
        return self._ends[key]

    def _start(self, dtype: DType) -> tuple[ArgumentCase, list[Term]]:
        """All that is settled for a kernel dtype, and the inputs that are assumed to have it."""
        case = self.facts.settled(self.output, dtype) | self._possible_inputs.settled(dtype)
        assumed = self._possible_inputs.assumed(case)
        return case | dict.fromkeys(assumed, case[KERNEL]), assumed

    def _search(self, start: ArgumentCase, test: FaultTest) -> Iterator[ArgumentCase]:
        """How the kernel measures a tensor is left open: all dtypes that it may give then count."""

        def open_in(case: ArgumentCase) -> list[Term] | None:
            made, declared = self.ends(case)
            if not test(case, made, declared):
                return None
            theirs = [*declared.deciding, *declared.others]
            return [*_arguments(made.deciding), *theirs, *_arguments(made.others)]

        return self._cases.search(start, open_in)

    def _examples(self, dtype: DType, test: FaultTest, settle_doubts: bool) -> Iterator[Example]:
        start, assumed = self._start(dtype)
        for tried, case in enumerate(self._search(start, test)):
            if tried == _MOST_TRIED:
                yield Example(start, {}, Ends(), Ends(), TOO_MANY)
                return
            if not self._passes_checks(case):
                continue
            choices = self._essence(case, [*assumed, *list(case)[len(start) :]])
            found = Example(case, choices, *self.ends(case))
            doubt = self._sceptic.doubt(found, assumed)
            possible = (doubt and not settle_doubts) or self._comes_about(start, found, test)
            if possible is not False:
                own = [each for each in found.choices if case[each] == case[KERNEL]]
                is_likely = bool(possible) and not self._sceptic.doubt(found, assumed, own)
                doubt = doubt or (None if possible else TOO_MANY)
                yield replace(found, doubt=doubt, is_likely=is_likely)

    def _passes_checks(self, case: ArgumentCase) -> bool:
        """Whether the case meets what each side enforces on all its paths."""
        return all(
            self._cases.truth(fact, case) in (None, holds)
            for state in filter(None, (run.state for run in self._runs))
            for fact, holds in state.facts.items()
            if isinstance(fact, Term)
        )

    def _essence(self, case: ArgumentCase, variables: list[Term]) -> ArgumentCase:
        """Those of `variables` for which another value would change what either side gives."""

        def results(case: ArgumentCase) -> object:
            made, declared = self.ends(case)
            return set(made.dtypes), set(declared.dtypes), declared.unset

        case, wanted = dict(case), results(case)
        for variable in reversed(variables):
            values = (*self._cases.domain(variable, case), *self._cases.dtypes_for(variable))
            if all(results({**case, variable: value}) == wanted for value in values):
                del case[variable]
        return {variable: case[variable] for variable in variables if variable in case}

    def _comes_about(self, start: ArgumentCase, found: Example, test: FaultTest) -> bool | None:
        """Whether some program has the choices of `found`. None if no rerun can be afforded."""
        case = start | found.choices
        key = test, frozenset(_pins(case, start).items())
        if not key[1] or key in self._confirmed:
            return True
        if not self._can_rerun:
            return None
        ends = self._rerun(case, start)
        if ends and test(case, *ends) and not _contradict(ends[0], found.made):
            self._confirmed.add(key)
        return key in self._confirmed

    @property
    def _can_rerun(self) -> bool:
        return self._steps <= _RERUN_STEPS

    def _rerun(self, case: ArgumentCase, start: ArgumentCase) -> tuple[Ends, Ends] | None:
        """Both sides' ends when they run on just this case. None if either throws.

        Symbolic contents forget the paths that throw, so a case may be one that can't come about.
        """
        declared = self.announced.rerun(pinned(without_outputs(self.kernel), _pins(case, {})))
        own = {KERNEL: case[KERNEL], **_pins(case, start)}
        made, steps = in_case(self.kernel, self.index, own) if declared else (None, 0)
        self._steps += max(steps, _RERUN_STEPS // _MOST_TRIED)
        return (self._cases.ends(made, case), self._cases.ends(declared, case)) if made else None


def _contradict(one: Ends, other: Ends) -> bool:
    """Whether two runs give different dtypes, as when one got by only on a path for no elements."""
    are_known = all(map(terms.is_constant, (*one.dtypes, *other.dtypes)))
    return are_known and bool(one.dtypes and other.dtypes) and not one.dtypes.keys() & other.dtypes


def _pins(case: ArgumentCase, start: ArgumentCase) -> ArgumentCase:
    """The arguments that a case settles, and its start doesn't."""
    return {each: case[each] for each in _arguments(list(case)) if each not in start}


def _arguments(variables: list[Term]) -> list[Term]:
    return [each for each in variables if each.op in ARGUMENTS]
