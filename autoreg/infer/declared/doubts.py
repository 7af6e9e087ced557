"""Why a case in which two dtypes differ may still be none that a program brings about."""

from collections.abc import Collection
from dataclasses import dataclass

from autoreg.infer.declared.cases import ARGUMENTS, ArgumentCase, Ends, subterms
from autoreg.infer.declared.operator_facts import OperatorFacts
from autoreg.infer.declared.possible_inputs import PossibleInputs
from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Held
from autoreg.infer.kernels.entry import Formal
from autoreg.model.judgements import UNSET_MEANS

UNSET_DTYPE = terms.dtype(UNSET_MEANS)


@dataclass(frozen=True, slots=True)
class Example:
    """What each side gives in `case`. `choices` are what matters of it, beside the dtype."""

    case: ArgumentCase
    choices: ArgumentCase
    made: Ends
    declared: Ends
    doubt: str | None = None
    is_likely: bool = False  # the only doubt is whether an open input can have the kernel's dtype


@dataclass(frozen=True, slots=True)
class Sceptic:
    """For one `output`, with the contents that the kernel and the declaration give it."""

    output: Formal
    made: Value
    declared: Value
    facts: OperatorFacts
    inputs: PossibleInputs

    def doubt(
        self, found: Example, assumed: Collection[Term], granted: Collection[Term] = ()
    ) -> str | None:
        """The open inputs among `granted` are taken to be possible as the case has them."""
        made, declared = found.made, found.declared
        if not all(terms.is_op(each, "dtype") for each in (*made.dtypes, *declared.dtypes)):
            return "a dtype can't be evaluated"
        announced = {*declared.dtypes, *([UNSET_DTYPE] if declared.unset else [])}
        overlap = len(announced) > 1 or announced & made.dtypes.keys()
        if overlap or self._is_steered_unseen(found) or self._may_be_skipped_by_both(found):
            return "it and the kernel choose by conditions that can't be compared"
        # Where an attribute names the dtype, some value of it differs from that of any input.
        is_chosen = any(terms.is_op(each.dtype, "attr") for each in made.dtypes.values())
        for variable in found.choices:
            if variable.op == "input" and not is_chosen:
                is_taken = variable in granted or self.inputs.is_taken(variable, found.case, made)
                if variable in assumed or not is_taken:
                    label = self.facts.labels.get(variable.args[0], variable.args[0])
                    return f"that rests on the dtype of `{label}`, which isn't known"
            elif variable.op not in ARGUMENTS and not self._is_a_programs_choice(variable):
                return "it chooses by a condition that can't be evaluated"
        return None

    def _is_steered_unseen(self, found: Example) -> bool:
        """Whether the kernel picks among dtypes by something computed from a chosen attribute."""
        chosen = terms.deps_of(each for each in found.choices if each.op == "attr")
        unknowns = (each for each in subterms(self.made) if each.op == "opaque")
        return len(found.made.dtypes) > 1 and any(each.deps & chosen for each in unknowns)

    def _may_be_skipped_by_both(self, found: Example) -> bool:
        """Where a declaration leaves an output out for a reason, the kernel likely does too.

        So it must be shown to write the output there, by conditions that can all be evaluated.
        """
        ends = terms.leaves(self.declared)
        is_conditional = any(isinstance(each, Held) and each.written for each in ends)
        return found.declared.unset and found.made.unset and is_conditional

    def _is_a_programs_choice(self, variable: Term) -> bool:
        """Whether a value is computed from the arguments alone, and from no dtype, as a rank is.

        Such a value may also be what leaves a vector of outputs empty.
        """
        names = terms.names_in(variable.deps)
        is_free = bool(names) and self.facts.arguments.issuperset(names)
        return is_free and not terms.inputs_in(variable.deps) and not self.output.many
