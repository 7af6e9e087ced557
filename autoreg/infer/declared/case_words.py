"""A case, in words for people: "`flag` is true and `weights` is absent"."""

from collections.abc import Iterable, Mapping

from autoreg.cxx.syntax import Test
from autoreg.infer.declared.cases import ANOTHER, ARGUMENTS, ArgumentCase, Cases, subterms
from autoreg.infer.declared.operator_facts import OperatorFacts
from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.model import phrases

_PLAIN = Cases()


def when(case: ArgumentCase, facts: OperatorFacts, tests: Mapping[Term, Test]) -> str:
    """A value that is no argument shows in how the source's `tests` of it come out.

    It goes without saying that another output is wanted, or that an input with a dtype is given.
    """
    labels = facts.labels
    implied = {*facts.outputs, *(each.args[0] for each in case if each.op == "input")}
    parts = [
        _argument(variable, value, labels, tests)
        if variable.op in ARGUMENTS
        else _outcome(variable, case, labels, tests)
        for variable, value in case.items()
        if not (variable.op == "given" and value and variable.args[0] in implied)
    ]
    return phrases.listing(dict.fromkeys(parts)) if parts else ""


def word(value: Value) -> str:
    if isinstance(value, str):
        return f'"{value}"'
    if value == terms.UNDEFINED:
        return "UNDEFINED"
    return str(value.args[-1] if isinstance(value, Term) else value).lower()


def _argument(
    variable: Term, value: Value, labels: Mapping[str, str], tests: Iterable[Term]
) -> str:
    name, dot, part = variable.args[0].partition(".")
    label = labels.get(name, name)
    if dot:
        return f"the {part} of `{label}` are {word(value)}"
    if value == ANOTHER:
        compared = (each.args[1] for each in tests if each.op == "==" and each.args[0] == variable)
        return f"`{label}` is not {' or '.join(map(word, compared)) or 'one that is tested'}"
    state = ("absent", "given")[bool(value)] if variable.op == "given" else word(value)
    return f"`{label}` is {state}"


def _outcome(
    variable: Term, case: ArgumentCase, labels: Mapping[str, str], tests: Mapping[Term, Test]
) -> str:
    """A whole test is noted before its operands, so the first that has the value is a whole."""
    for condition, test in tests.items():
        if variable in subterms(condition) and (holds := _PLAIN.truth(condition, case)) is not None:
            return f"`{' '.join(test.text.split())}` is {word(holds)}"
    names = [f"`{labels.get(each, each)}`" for each in terms.names_in(variable.deps)]
    return f"a test of {phrases.listing(names) if names else 'a run-time value'} goes one way"
