"""Compares the dtype that a kernel gives an output with the one that a supplier announces."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from autoreg.infer.declared.cases import (
    ArgumentCase,
    Cases,
    Ends,
    TooManyCasesError,
    lacks_an_input,
    subterms,
)
from autoreg.infer.declared.reruns import following, in_case, pinned, without_outputs
from autoreg.infer.domain import terms
from autoreg.infer.domain.phrasing import spelled
from autoreg.infer.domain.terms import KERNEL, Term, Value
from autoreg.infer.kernels.entry import Given
from autoreg.infer.kernels.outcomes import Outcome
from autoreg.model.dtypes import DType
from autoreg.model.places import Evidence, Location
from autoreg.model.verdicts import Supply, Verdict

_MOST_RERUNS = 100
_RERUN_STEPS = 30_000  # a large kernel gets only as many reruns as take this many steps
_MOST_VARIABLES_SHOWN = 3


@dataclass(frozen=True, slots=True)
class Supplier:
    """`run` gives what one output holds afterwards, in the kernel's terms; None if it throws."""

    name: str
    location: Location
    run: Callable[[Given], Value]


def compare(kernel: Outcome, index: int, dtypes: Collection[DType], supplier: Supplier) -> Supply:
    """The verdict for these kernel dtypes. Raises GiveUp if the supplier can't be run."""
    supplied = supplier.run(without_outputs(kernel))
    kernel = following(kernel, {term.args[0] for term in subterms(supplied) if term.op == "input"})
    try:
        verdict, evidence = _Comparison(kernel, index, dtypes, supplier).verdict()
    except TooManyCasesError:
        note = "there are too many cases to compare"
        verdict, evidence = Verdict.CANT_TELL, [Evidence(supplier.location, note)]
    return Supply(verdict, supplier.name, tuple(dict.fromkeys(evidence)))


class _Comparison:
    def __init__(
        self, kernel: Outcome, index: int, dtypes: Collection[DType], supplier: Supplier
    ) -> None:
        self._kernel, self._index, self._dtypes, self._supplier = kernel, index, dtypes, supplier
        self._output = kernel.entry.having("output")[index]
        self._inputs = [formal.name for formal in kernel.entry.having("input")]
        self._both = kernel.contents[index], supplier.run(without_outputs(kernel))
        self._reruns: dict[frozenset[tuple[Term, Value]], tuple[Value, Value] | None] = {}
        assumed = {
            terms.argument("input", n) for n in self._inputs if kernel.machine.inputs.may_assume(n)
        }
        self._cases = Cases(self._both, kernel.machine.inputs.dtype_attributes, assumed)

    def verdict(self) -> tuple[Verdict, list[Evidence]]:
        where = self._supplier.location
        if self._both[1] is None:
            return Verdict.CANT_TELL, [Evidence(where, "every path throws")]
        for case, made, given in self._faults(self._differ, [*self._likeliest(), *self._starts()]):
            return self._difference(case, made, given)
        for case, _, given in self._faults(self._is_unset, self._starts()):
            writes = _writes(self._cases.ends(self._both[1], {KERNEL: case[KERNEL]}))
            always = "" if given.dtypes or writes else " on any path"
            note = f"`{self._output.name}` gets no dtype{always or _when(case) or ' on some path'}"
            return Verdict.UNSET, [Evidence(where, note), *writes]
        ends = [self._cases.ends(self._both[1], case) for case in self._starts()]
        writes = [write for each in ends for write in _writes(each)]
        return Verdict.AGREES, writes or [Evidence(where, "gives the same dtype")]

    def _starts(self) -> list[ArgumentCase]:
        present = terms.argument("given", self._output.name)
        return [{KERNEL: terms.dtype(dtype), present: True} for dtype in self._dtypes]

    def _likeliest(self) -> list[ArgumentCase]:
        """The cases in which every input has the kernel's dtype make the most telling examples."""
        found = [term for each in self._both for term in subterms(each) if term.op == "input"]
        whole = [term for term in found if term.args[0] in self._inputs]
        return [case | dict.fromkeys(whole, case[KERNEL]) for case in self._starts() if whole]

    def _faults(
        self,
        test: Callable[[ArgumentCase, Ends, Ends], list[Term] | None],
        starts: list[ArgumentCase],
    ) -> Iterator[tuple[ArgumentCase, Ends, Ends]]:
        """The cases that `test` finds, and finds again when both sides are run on just that case.

        Symbolic contents forget the paths that throw, so a case may be one that can't come about.
        """

        def ends(both: tuple[Value, Value], case: ArgumentCase) -> tuple[Ends, Ends]:
            return self._cases.ends(both[0], case), self._cases.ends(both[1], case)

        for start in starts:
            for case in self._cases.search(start, lambda c: test(c, *ends(self._both, c))):
                again = self._again(case)
                if again and test(case, *(found := ends(again, case))) is not None:
                    yield self._essence(case), *found

    def _differ(self, _: ArgumentCase, made: Ends, given: Ends) -> list[Term] | None:
        """None where no dtypes can differ, and else the variables that may still settle that."""
        dtypes = {*made.dtypes, *given.dtypes}
        if not made.dtypes or not given.dtypes or len(dtypes) == 1:
            return None
        return [*made.deciding, *given.deciding, *given.others, *made.others]

    def _is_unset(self, case: ArgumentCase, made: Ends, given: Ends) -> list[Term] | None:
        """An output that goes with a missing optional input, and isn't written, is missing too."""
        if not given.unset and all(map(terms.is_constant, given.dtypes)):
            return None
        if lacks_an_input(case, self._inputs):
            return [*given.others, *given.deciding, *made.others] if made.dtypes else None
        return [*given.others, *given.deciding] or ([] if given.unset else None)

    def _again(self, case: ArgumentCase) -> tuple[Value, Value] | None:
        """Both contents when run on just this case. None if either side throws."""
        pins = frozenset(each for each in case.items() if each[0].op != ".")
        if len(pins) == len(self._starts()[0]):
            return self._both
        if pins not in self._reruns:
            done = len(self._reruns)
            if done == _MOST_RERUNS or done * self._kernel.machine.steps > _RERUN_STEPS:
                raise TooManyCasesError
            supplied = self._supplier.run(pinned(without_outputs(self._kernel), case))
            made = supplied and in_case(self._kernel, self._index, case)
            self._reruns[pins] = (made, supplied) if made else None
        return self._reruns[pins]

    def _essence(self, case: ArgumentCase) -> ArgumentCase:
        """The case without the variables that change neither side's dtypes."""

        def results(case: ArgumentCase) -> object:
            made, given = (self._cases.ends(each, case) for each in self._both)
            return given.unset, set(given.dtypes), set(made.dtypes if given.dtypes else ())

        for variable in list(case)[:1:-1]:
            fewer = {key: value for key, value in case.items() if key != variable}
            case = fewer if results(fewer) == results(case) else case
        return case

    def _difference(
        self, case: ArgumentCase, made: Ends, given: Ends
    ) -> tuple[Verdict, list[Evidence]]:
        where = self._supplier.location
        for dtype in (*given.dtypes, *made.dtypes):
            if isinstance(dtype, Term) and dtype.op == "lost":
                return Verdict.CANT_TELL, [dtype.args[0]]
            if not terms.is_op(dtype, "dtype"):
                return Verdict.CANT_TELL, [Evidence(where, "a dtype can't be evaluated")]
        if made.dtypes.keys() == given.dtypes.keys():
            note = "it and the kernel choose by conditions that can't be compared"
            return Verdict.CANT_TELL, [Evidence(where, note)]
        theirs, ours = next((a, b) for a in given.dtypes for b in made.dtypes if a != b)
        said, written = given.dtypes[theirs].why, made.dtypes[ours].why
        note = (
            f"`{self._output.name}` is set to {_word(theirs)}, but the kernel produces "
            f"{_word(ours)}{_when(case, with_dtype=True)}"
        )
        return Verdict.DISAGREES, [
            Evidence(said.location if said else where, note),
            *filter(None, [written]),
        ]


def _writes(ends: Ends) -> list[Evidence]:
    return [held.why for held in ends.dtypes.values() if held.why]


def _word(value: Value) -> str:
    return str(value.args[-1] if isinstance(value, Term) else value).lower()


def _when(case: ArgumentCase, with_dtype: bool = False) -> str:
    """` when `flag` is true and `weights` is absent`."""
    dtype, _, *chosen = case.items()
    parts = [f"the kernel's dtype is {_word(dtype[1])}"] if with_dtype else []
    for variable, value in chosen[:_MOST_VARIABLES_SHOWN]:
        state = ("absent", "given")[bool(value)] if variable.op == "given" else _word(value)
        parts.append(f"`{spelled(variable) or 'a value'}` is {state}".replace("`meta_", "`"))
    return " when " + " and ".join(parts) if parts else ""
