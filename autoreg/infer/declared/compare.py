"""Compares the dtype that a kernel gives an `UNDEFINED` output with its supplier's."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from autoreg.infer.declared import case_words
from autoreg.infer.declared.cases import TOO_MANY, ArgumentCase, Ends, TooManyCasesError, subterms
from autoreg.infer.declared.doubts import Example
from autoreg.infer.declared.mismatches import Announcement, Pairing, is_wrong
from autoreg.infer.declared.operator_facts import OperatorFacts
from autoreg.infer.declared.reruns import following, without_outputs
from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.kernels.entry import Given
from autoreg.infer.kernels.outcomes import Outcome
from autoreg.model.dtypes import DType
from autoreg.model.judgements import subject
from autoreg.model.operators import Operator
from autoreg.model.places import Evidence, Location
from autoreg.model.verdicts import Supply, Verdict

_Found = tuple[Verdict, list[Evidence]]


@dataclass(frozen=True, slots=True)
class Supplier:
    """`run` gives what one output holds afterwards, in the kernel's terms; None if it throws."""

    name: str
    location: Location
    run: Callable[[Given], Value]
    operator: Operator | None = None


def compare(kernel: Outcome, index: int, dtypes: Collection[DType], supplier: Supplier) -> Supply:
    """The verdict for these kernel dtypes. Raises GiveUp if the supplier can't be run."""
    supplied = supplier.run(without_outputs(kernel))
    kernel = following(kernel, {term.args[0] for term in subterms(supplied) if term.op == "input"})
    try:
        verdict, evidence = _Comparison(kernel, index, dtypes, supplier).verdict()
    except TooManyCasesError:
        verdict, evidence = Verdict.CANT_TELL, [Evidence(supplier.location, TOO_MANY)]
    return Supply(verdict, supplier.name, tuple(dict.fromkeys(evidence)))


class _Comparison:
    def __init__(
        self, kernel: Outcome, index: int, dtypes: Collection[DType], supplier: Supplier
    ) -> None:
        self._dtypes, self._where = dtypes, supplier.location
        self._output = kernel.entry.having("output")[index].name
        self._inputs = [terms.argument("given", each.name) for each in kernel.entry.having("input")]
        self._facts = OperatorFacts(kernel, None, supplier.operator)
        announced = Announcement(supplier.run(without_outputs(kernel)), supplier.run)
        self._pairing = Pairing(kernel, index, announced, self._facts)

    def verdict(self) -> _Found:
        pairing, doubtful = self._pairing, None
        if pairing.announced.content is None:
            return Verdict.CANT_TELL, [Evidence(self._where, "every path throws")]
        for dtype in self._dtypes:
            found = pairing.example(dtype, is_wrong)
            if found and found.is_likely:
                return self._difference(dtype, found)
            doubtful = doubtful or found
        if doubtful:
            return self._doubt(doubtful)
        for dtype in self._dtypes:
            if found := pairing.example(dtype, self._is_unset):
                return self._omission(dtype, found)
        writes = [write for dtype in self._dtypes for write in self._writes(dtype)]
        return Verdict.AGREES, writes or [Evidence(self._where, "gives the same dtype")]

    def _is_unset(self, case: ArgumentCase, made: Ends, declared: Ends) -> bool:
        """The executor asks for a dtype even if the kernel won't write the output.

        But one that goes with a missing optional input, and isn't written, is missing too.
        """
        lacks_an_input = any(case.get(each) is False for each in self._inputs)
        may_be_unset = declared.unset or not all(map(terms.is_constant, declared.dtypes))
        is_settled = not declared.unset and not declared.deciding and not declared.others
        return may_be_unset and not is_settled and (bool(made.dtypes) or not lacks_an_input)

    def _difference(self, dtype: DType, found: Example) -> _Found:
        (theirs, said), (ours, made) = (
            next(iter(each.dtypes.items())) for each in (found.declared, found.made)
        )
        note = (
            f"`{self._output}` is set to {case_words.word(theirs)}, but the kernel produces "
            f"{case_words.word(ours)} for {subject(dtype, self._facts.selector_label)}"
        )
        where = said.why.location if said.why else self._where
        return Verdict.DISAGREES, [
            Evidence(where, note + self._when(found)),
            *filter(None, [made.why]),
        ]

    def _doubt(self, found: Example) -> _Found:
        dtypes = (*found.declared.dtypes, *found.made.dtypes)
        lost = [each.args[0] for each in dtypes if isinstance(each, Term) and each.op == "lost"]
        return Verdict.CANT_TELL, lost[:1] or [Evidence(self._where, found.doubt or "")]

    def _omission(self, dtype: DType, found: Example) -> _Found:
        writes = self._writes(dtype)
        when = (self._when(found) or " on some path") if writes else " on any path"
        note = f"`{self._output}` gets no dtype{when}"
        return Verdict.UNSET, [Evidence(self._where, note), *writes]

    def _writes(self, dtype: DType) -> list[Evidence]:
        _, declared = self._pairing.in_general(dtype)
        return [held.why for held in declared.dtypes.values() if held.why]

    def _when(self, found: Example) -> str:
        words = self._pairing.words(found)
        return words and f" when {words}"
