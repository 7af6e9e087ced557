"""Which dtypes a program can give a kernel's inputs, as far as the kernel's code shows."""

from collections.abc import Collection
from functools import cache

from autoreg.infer.declared.cases import ArgumentCase, Ends
from autoreg.infer.declared.reruns import known_dtype
from autoreg.infer.domain import terms
from autoreg.infer.domain.state import PathState
from autoreg.infer.domain.terms import KERNEL, Term, Value
from autoreg.infer.domain.values import Held
from autoreg.infer.kernels.outcomes import Outcome
from autoreg.model.dtypes import DType

_INDEX_DTYPES = tuple(map(terms.dtype, ("int64", "int32")))


class PossibleInputs:
    """The dtypes `variables`, of inputs that an output's content or its declaration names.

    One is settled, or assumed to be the kernel's dtype, or else open. A kernel that passes an open
    dtype on to the output takes any, unless it `is_backward`: the forward one has the say.
    """

    def __init__(
        self, kernel: Outcome, index: int, variables: Collection[Term], is_backward: bool
    ) -> None:
        self._kernel, self._variables = kernel, sorted(variables)
        held = (each for each in terms.leaves(kernel.contents[index]) if isinstance(each, Held))
        self._passed_on = () if is_backward else [each.dtype for each in held]
        self._named = cache(self._find_named)

    def settled(self, dtype: DType) -> ArgumentCase:
        known = ((each, known_dtype(self._kernel, each.args[0], dtype)) for each in self._variables)
        return {variable: value for variable, value in known if value}

    def assumed(self, settled: ArgumentCase) -> list[Term]:
        may_assume = self._kernel.machine.inputs.may_assume
        return [
            each for each in self._variables if each not in settled and may_assume(each.args[0])
        ]

    def to_try(self, variable: Term, case: ArgumentCase, usual: Collection[Value]) -> list[Value]:
        """The dtypes worth trying for an open input, the most telling first."""
        if _is_sparse_index(variable):
            return list(_INDEX_DTYPES)
        others = usual if variable in self._passed_on else ()
        return list(dict.fromkeys([*self._named(variable, case[KERNEL]), case[KERNEL], *others]))

    def is_taken(self, variable: Term, case: ArgumentCase, made: Ends) -> bool:
        """Whether the kernel's code provides for an open input of the dtype that it has here."""
        if _is_sparse_index(variable) or case[variable] in self._named(variable, case[KERNEL]):
            return True
        is_passed_on = any(held.dtype == variable for held in made.dtypes.values())
        return is_passed_on and variable in self._passed_on

    def _find_named(self, variable: Term, own: Value) -> list[Value]:
        """The dtypes that the kernel's own file compares an input's with, or that it is read as.

        Shared helpers have a case for every dtype, which says nothing about this kernel.
        """
        m, home = self._kernel.machine, self._kernel.entry.place.file
        named = [
            test.args[1]
            for test, source in m.conditions.sources.items()
            if test.op == "==" and test.args[0] == variable and source.place.file == home
        ]
        state = PathState(frozenset(own.args if isinstance(own, Term) else ()), {}, {})
        for path, read, _ in m.inputs.typed_reads[variable.args[0]]:
            named += state.alternatives(read) if state.dtypes <= path.dtypes else ()
        found = (state.constant(each) for each in named)
        return [each for each in found if terms.is_op(each, "dtype") and each != terms.UNDEFINED]


def _is_sparse_index(variable: Term) -> bool:
    """Whether this is the dtype of a part such as `x.indices`."""
    return "." in variable.args[0]
