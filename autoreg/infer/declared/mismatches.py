"""The cases in which an InferMeta and a kernel give one output different dtypes.

A fault needs a case that a program can bring about. One that isn't shown to be such has a doubt.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from autoreg.infer.declared.cases import (
    TOO_MANY,
    ArgumentCase,
    Cases,
    Ends,
    inside_loops,
    is_sparse_index,
    subterms,
)
from autoreg.infer.declared.operator_facts import OperatorFacts
from autoreg.infer.declared.reruns import in_case, pinned
from autoreg.infer.domain import terms
from autoreg.infer.domain.state import PathState
from autoreg.infer.domain.terms import KERNEL, Term, Value
from autoreg.infer.domain.values import Held
from autoreg.infer.kernels.entry import Given
from autoreg.infer.kernels.infer_meta_runs import Bound, held_after
from autoreg.infer.kernels.outcomes import Outcome
from autoreg.model.dtypes import DType
from autoreg.model.judgements import UNSET_MEANS

_Search = Callable[[Ends, Ends], bool]  # whether these ends of kernel and InferMeta may differ
_UNSET = terms.dtype(UNSET_MEANS)
_ARGUMENTS = ("attr", "given", "input")
_MOST_TRIED = 40
_MOST_RERUNS = 12
_RERUN_STEPS = 30_000  # a large kernel gets only as many reruns as take this many steps


@dataclass(frozen=True, slots=True)
class Example:
    """What each side gives in one case. `choices` are what matters of it, beside the dtype."""

    choices: ArgumentCase
    made: Ends
    declared: Ends
    doubt: str | None = None


class Pairing:
    """One output, in a run of the kernel and in the run `meta` of its InferMeta."""

    def __init__(
        self, kernel: Outcome, index: int, bound: Bound, meta: Outcome, facts: OperatorFacts
    ) -> None:
        self.kernel, self.meta = kernel, meta
        self._index, self._bound, self._facts = index, bound, facts
        self._output = kernel.entry.having("output")[index]
        declared = (held_after(meta) or {})[self._output.name]
        self._made = kernel.contents[index]
        self._declared = inside_loops(declared) if self._output.many else declared
        own = list(subterms(self._declared))
        self._cases = Cases(
            (self._made, self._declared),
            kernel.machine.inputs.dtype_attributes | meta.machine.inputs.dtype_attributes,
            unknowns={each for each in own if each.op == "opaque"},
        )
        self.inputs = {each for each in (*own, *subterms(self._made)) if each.op == "input"}
        self._settled = facts.settled(self._output)
        self._confirmed: set[frozenset[tuple[Term, Value]]] = set()
        self._reruns = 0

    def agrees(self, dtype: DType) -> bool:
        """Whether no case at all has a difference, be it a possible one or not."""
        start, _ = self._start(dtype)
        return not any(any(self._search(start, each)) for each in (_may_be_wrong, _may_be_unset))

    def mismatches(self, dtype: DType, settle_doubts: bool) -> Iterator[Example]:
        """At most one case in which the dtype is wrong, and one in which it is unset."""
        for search in (_may_be_wrong, _may_be_unset):
            doubtful = None
            for found in self._possible(dtype, search, settle_doubts):
                if not found.doubt:
                    yield found
                    break
                doubtful = doubtful or found
            else:
                yield from filter(None, [doubtful])

    def every_case(self, dtype: DType) -> Iterator[Example]:
        """The cases that either side tells apart, whether they differ there or not."""
        start, _ = self._start(dtype)

        def open_in(case: ArgumentCase) -> list[Term]:
            made, declared = self._ends(case)
            return _arguments([*made.deciding, *declared.deciding, *declared.others])

        for case in islice(self._cases.search(start, open_in), _MOST_TRIED):
            if self._passes_checks(case) and (self._is_spent or self._comes_about(case, start)):
                yield Example(self._essence(case, list(case)[len(start) :]), *self._ends(case))

    def _start(self, dtype: DType) -> tuple[ArgumentCase, list[Term]]:
        """All that is settled for a kernel dtype, and the inputs that are assumed to have it."""
        own, state = terms.dtype(dtype), PathState(frozenset([dtype]), {}, {})
        case: ArgumentCase = {KERNEL: own, **self._settled}
        case |= dict.fromkeys(self._facts.selectors, own)
        assumed = []
        for term in self.inputs:
            known = state.narrow(self.kernel.given.contents.get(term.args[0]))
            if isinstance(known, Held) and terms.is_constant(value := state.constant(known.dtype)):
                case[term] = value
            elif term not in case and self.kernel.machine.inputs.may_assume(term.args[0]):
                case[term] = own
                assumed.append(term)
        return case, sorted(assumed)

    def _ends(self, case: ArgumentCase) -> tuple[Ends, Ends]:
        return self._cases.ends(self._made, case), self._cases.ends(self._declared, case)

    def _search(self, start: ArgumentCase, search: _Search) -> Iterator[ArgumentCase]:
        """How the kernel measures a tensor is left open: all dtypes that it may give then count."""

        def open_in(case: ArgumentCase) -> list[Term] | None:
            made, declared = self._ends(case)
            if not search(made, declared):
                return None
            return [
                *_arguments(made.deciding),
                *declared.deciding,
                *declared.others,
                *_arguments(made.others),
            ]

        return self._cases.search(start, open_in)

    def _possible(self, dtype: DType, search: _Search, settle_doubts: bool) -> Iterator[Example]:
        start, assumed = self._start(dtype)
        for tried, case in enumerate(self._search(start, search)):
            if tried == _MOST_TRIED:
                yield Example({}, Ends(), Ends(), TOO_MANY)
                return
            if not self._passes_checks(case):
                continue
            choices = self._essence(case, [*assumed, *list(case)[len(start) :]])
            found = Example(choices, *self._ends(case))
            if (doubt := self._doubt(found, assumed)) and not settle_doubts:
                yield replace(found, doubt=doubt)
            elif self._is_spent and _pins(case, start) not in self._confirmed:
                yield replace(found, doubt=doubt or TOO_MANY)
            elif self._comes_about(case, start, search):
                yield replace(found, doubt=doubt)

    def _passes_checks(self, case: ArgumentCase) -> bool:
        """Whether the case meets what each side enforces on all its paths."""
        return all(
            self._cases.truth(fact, case) in (None, holds)
            for state in filter(None, (self.kernel.state, self.meta.state))
            for fact, holds in state.facts.items()
            if isinstance(fact, Term)
        )

    def _essence(self, case: ArgumentCase, variables: list[Term]) -> ArgumentCase:
        """Those of `variables` for which another value would change what either side gives."""
        made, declared = self._ends(case)

        def is_alike(other: ArgumentCase) -> bool:
            ours, theirs = self._ends(other)
            same = theirs.dtypes.keys() == declared.dtypes.keys() and theirs.unset == declared.unset
            return same and ours.dtypes.keys() == made.dtypes.keys()

        case = dict(case)
        for variable in reversed(variables):
            if all(is_alike({**case, variable: v}) for v in self._cases.domain(variable, case)):
                del case[variable]
        return {variable: case[variable] for variable in variables if variable in case}

    def _doubt(self, found: Example, assumed: Collection[Term]) -> str | None:
        made, declared = found.made, found.declared
        if not all(terms.is_op(each, "dtype") for each in (*made.dtypes, *declared.dtypes)):
            return "a dtype can't be evaluated"
        announced = {*declared.dtypes, *([_UNSET] if declared.unset else [])}
        if len(announced) > 1 or announced & made.dtypes.keys():
            return "it and the kernel choose by conditions that can't be compared"
        for variable in found.choices:
            if variable.op == "input" and (variable in assumed or not self._takes(variable, found)):
                label = self._facts.labels.get(variable.args[0], variable.args[0])
                return f"that rests on the dtype of `{label}`, which isn't known"
            if variable.op not in _ARGUMENTS and not self._is_a_programs_choice(variable):
                return "it chooses by a condition that can't be evaluated"
        return None

    def _takes(self, variable: Term, found: Example) -> bool:
        """Whether the kernel's own code provides for an input of the dtype that it has here."""
        if is_sparse_index(variable):
            return True
        test = terms.compound("==", variable, found.choices[variable])
        source = self.kernel.machine.conditions.sources.get(test)
        if source and source.place.file == self.kernel.entry.place.file:
            return True
        is_passed_on = any(held.dtype == variable for held in found.made.dtypes.values())
        return is_passed_on and not self._facts.is_backward

    def _is_a_programs_choice(self, variable: Term) -> bool:
        """Whether InferMeta computes a value from inputs and attributes, as it does a rank."""
        names = set(terms.names_in(variable.deps))
        arguments = {each.name for each in self._bound.arguments if each.is_argument}
        return bool(names) and names <= arguments and not self._output.many

    @property
    def _is_spent(self) -> bool:
        steps = self._reruns * self.kernel.machine.steps
        return self._reruns >= _MOST_RERUNS or steps > _RERUN_STEPS

    def _comes_about(
        self, case: ArgumentCase, start: ArgumentCase, search: _Search | None = None
    ) -> bool:
        """Symbolic contents forget the paths that throw, so both sides run on just this case."""
        pins = _pins(case, start)
        if not pins or pins in self._confirmed:
            return True
        self._reruns += 1
        known = {variable: case[variable] for variable in _arguments(list(case))}
        if self._bound.run(pinned(Given(), known)) is None:
            return False
        made = in_case(self.kernel, self._index, {KERNEL: case[KERNEL], **dict(pins)})
        if not made or (search and not search(self._cases.ends(made, case), self._ends(case)[1])):
            return False
        self._confirmed.add(pins)
        return True


def _may_be_wrong(made: Ends, declared: Ends) -> bool:
    return bool(made.dtypes and declared.dtypes) and len({*made.dtypes, *declared.dtypes}) > 1


def _may_be_unset(made: Ends, declared: Ends) -> bool:
    return declared.unset and bool(made.dtypes.keys() - {_UNSET})


def _pins(case: ArgumentCase, start: ArgumentCase) -> frozenset[tuple[Term, Value]]:
    return frozenset((each, case[each]) for each in _arguments(list(case)) if each not in start)


def _arguments(variables: list[Term]) -> list[Term]:
    return [each for each in variables if each.op in _ARGUMENTS]
