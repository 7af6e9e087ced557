"""The statements that might give an output the kernel's dtype, as a maintainer would rank them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from autoreg.infer.declared.reruns import depends_on, following
from autoreg.infer.domain import terms
from autoreg.infer.domain.values import Held
from autoreg.infer.kernels.entry import Formal
from autoreg.model import phrases, rules
from autoreg.model.answers import Answer, Table
from autoreg.model.dtypes import DType
from autoreg.plan.edits.expressions import Choice, arms
from autoreg.plan.edits.speller import Rules, UnwritableError, rules_of
from autoreg.plan.repair.binding import Binding
from autoreg.plan.repair.setters import DtypeSetter
from autoreg.plan.repair.spelling import InferMetaSpeller, gist, presence_first
from autoreg.plan.repair.uses import Standing, Use

_MOST_ARMS = 5  # nobody could review a longer choice
_MOST_GUESSES = 3


@dataclass(frozen=True, slots=True)
class Served:
    """One output of one use, as it stands."""

    use: Use
    binding: Binding
    index: int
    output: Formal
    standing: Standing

    @property
    def table(self) -> Table:
        return self.use.checked.findings[self.index].inferred

    @property
    def label(self) -> str:
        return self.binding.labels[self.binding.kernel.entry.having("output")[self.index].name]

    @property
    def shared_input(self) -> str | None:
        """The operator's name for the input that this output may be, in place."""
        operator = self.use.shaper.operator
        return operator.inplace.get(self.label) if operator else None

    @property
    def rests_on_infer_meta(self) -> bool:
        kernel = self.binding.kernel
        name = kernel.entry.having("output")[self.index].name
        return name in kernel.given.contents or ("initial", name) in kernel.deps

    def speaks_like(self, other: "Served") -> bool:
        """Whether both kernels have the same names for their arguments."""
        return self.binding.passed.keys() == other.binding.passed.keys()


@dataclass(frozen=True, slots=True)
class Candidate:
    """`addition` is right after the InferMeta as it is. `whole`, if short, is right on its own."""

    addition: DtypeSetter
    whole: DtypeSetter | None


class Candidates:
    """Those for one output, which all of `served` share. `obstacles` says why there are no more.

    `spares_input` says that `is_same_tensor` may keep a statement off an input.
    """

    def __init__(self, served: Sequence[Served], spares_input: bool) -> None:
        self._served = served
        self._spares_input = spares_input
        self.obstacles: list[str] = []

    def __iter__(self) -> Iterator[Candidate]:
        seen = set()
        leads = {
            repr(rules_of(each.table)): each for each in self._served if each.standing.is_faulty
        }
        for lead in leads.values():
            for candidate in self._after(lead):
                if candidate not in seen:
                    seen.add(candidate)
                    yield candidate

    def _after(self, lead: Served) -> Iterator[Candidate]:
        """The rule is spelled with the names of the kernel of `lead`."""
        answers = self._merged(lead)
        optional = [
            each.name for each in lead.binding.kernel.entry.having("input") if each.optional
        ]
        table = {d: presence_first(rule, optional) for d, rule in rules_of(answers).items()}
        selector = lead.binding.labelled(lead.standing.judgement.selector)
        is_own = all(rule == rules.Fixed(dtype) for dtype, rule in table.items())
        for name in _models(lead):
            if name != selector or is_own:
                copied = dict.fromkeys(table, rules.OfInput(name))
                yield from self._spelled(lead, copied, name, is_guess=True)
        for own in _selectors(lead, selector):
            for simple in _generalised(table):
                yield from self._spelled(lead, simple, own, _meaning(answers), is_guess=True)
            yield from self._spelled(lead, table, own, _meaning(answers))

    def _merged(self, lead: Served) -> dict[DType, Answer]:
        answers: dict[DType, Answer] = {}
        for each in (lead, *self._served):
            for dtype, answer in each.table.items():
                if answer.is_known and (answer.rule is None or each.speaks_like(lead)):
                    answers.setdefault(dtype, answer)
        return answers

    def _spelled(
        self,
        lead: Served,
        table: Rules,
        selector: str | None,
        meaning: str = "",
        is_guess: bool = False,
    ) -> Iterator[Candidate]:
        if not table:
            return
        speller, output = InferMetaSpeller(lead.binding, selector), lead.output
        try:
            expression = speller.whole(table)
            spared = self._spared(lead, table)
        except UnwritableError as error:
            self.obstacles += [] if is_guess else [str(error)]
            return
        guards = (*speller.needs(expression), *spared)
        meaning = f"`{expression}`" if isinstance(expression, str) else meaning
        whole = DtypeSetter(output.name, output.many, expression, guards, gist(table), meaning)
        faulty = {d for each in self._served for d in each.standing.judgement.faulty_dtypes}
        is_set = not any(each.standing.is_unset for each in self._served)
        setters = [whole]
        if isinstance(expression, Choice) and is_set and set() < faulty < table.keys():
            with suppress(UnwritableError):
                only = speller.only(table, faulty)
                own = (*speller.needs(only), *spared)
                setters.insert(
                    0, replace(whole, expression=only, guards=own, gist=gist(table, faulty))
                )
        for setter in setters:
            if arms(setter.expression) <= _MOST_ARMS:
                yield Candidate(setter, whole if arms(expression) <= _MOST_ARMS else None)
            elif not is_guess:
                self.obstacles.append("the kernel's rule has too many cases")

    def _spared(self, lead: Served, table: Rules) -> list[str]:
        """InferMeta runs first, and would retype an input before the kernel reads it."""
        label = lead.shared_input
        name = lead.binding.labelled(label)
        if label is None or (name and set(table.values()) == {rules.OfInput(name)}):
            return []
        passed = lead.binding.passed.get(name or "")
        if name and passed and passed.source and not depends_on(lead.binding.kernel, name):
            return []
        output = lead.output
        needs_it = any(each.standing.supply for each in self._served)
        if passed is None or output.many or needs_it or not self._spares_input:
            raise UnwritableError(f"the output may be input `{label}` in place")
        return [f"!{output.name}->is_same_tensor({passed.parameter.name})"]


def _generalised(table: Rules) -> Iterator[Rules]:
    """Rules differ by kernel dtype where some cases can't arise, so one may do for all."""
    found = sorted(
        {each for each in table.values() if not isinstance(each, rules.Fixed)}, key=_size
    )
    for rule in found[:_MOST_GUESSES] if len(set(table.values())) > 1 else ():
        yield dict.fromkeys(table, rule)


def _size(rule: rules.Rule) -> tuple[int, str]:
    return len(str(rule)), str(rule)


def _meaning(table: Table) -> str:
    if any(answer.rule for answer in table.values()):
        return "the dtype that the kernel chooses"
    return phrases.inferred(table)


def _models(served: Served) -> Iterator[str]:
    """The inputs that an output takes after: the one that it is, copies, or is the gradient of."""
    binding = served.binding
    copied = terms.inputs_in(terms.deps_of(_dtypes_in(binding.kernel.contents[served.index])))
    is_assumed = any(answer.assumed for answer in served.table.values())
    names = (
        binding.labelled(served.shared_input),
        *(sorted(copied) if is_assumed else ()),
        binding.labelled(served.label.removesuffix("_grad")),
    )
    return (
        n
        for n in names
        if n and n in binding.passed and binding.passed[n].parameter.role == "input"
    )


def _selectors(served: Served, named: str | None) -> Iterator[str | None]:
    """The arguments that may have the kernel's dtype. None stands for doing without one."""
    binding, operator = served.binding, served.use.shaper.operator
    if named:
        yield named
        return
    inputs = [name for name, each in binding.passed.items() if each.parameter.role == "input"]
    inputs.sort(key=lambda name: binding.passed[name].may_be_absent)
    own = [name for name in inputs if binding.passed[name].source]
    known = following(binding.kernel, own).given.contents
    read = [name for name in own if terms.KERNEL in _dtypes_in(known.get(name))]
    if not read and operator and operator.forward:  # what has a gradient, or is one, is no index
        both = {each.removesuffix("_grad") for each in operator.outputs} | {
            each for each in operator.inputs if each.endswith("_grad")
        }
        read = [name for name in inputs if binding.labels[name] in both]
    yield from read[:2] if read else (None,)


def _dtypes_in(content: terms.Value) -> list[terms.Value]:
    return [each.dtype for each in terms.leaves(content) if isinstance(each, Held)]
