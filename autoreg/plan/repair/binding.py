"""An InferMeta's parameters, beside the kernel's that get the same arguments."""

from dataclasses import dataclass

from autoreg.cxx.outline import Declaration
from autoreg.infer.declared.operator_facts import OperatorFacts
from autoreg.infer.kernels import infer_meta_runs
from autoreg.infer.kernels.analyzer import Analyzer
from autoreg.infer.kernels.entry import Formal
from autoreg.infer.kernels.infer_meta_arguments import Passed
from autoreg.infer.kernels.outcomes import Outcome
from autoreg.infer.runtime.signals import GiveUp
from autoreg.infer.runtime.world import World
from autoreg.plan.repair.uses import Use


@dataclass(frozen=True, slots=True)
class Binding:
    """`passed` and `labels`, the operator's names, go by the names that the kernel's run has.

    `declarations` are all that the function's name has.
    """

    kernel: Outcome
    passed: dict[str, Passed]
    labels: dict[str, str]
    definition: Declaration
    declarations: tuple[Declaration, ...]

    @property
    def outputs(self) -> list[Formal]:
        return [each.parameter for each in self.passed.values() if each.parameter.role == "output"]

    def output(self, index: int) -> Formal | None:
        """InferMeta's parameter for one of the kernel's outputs."""
        passed = self.passed.get(self.kernel.entry.having("output")[index].name)
        return passed.parameter if passed else None

    def labelled(self, label: str | None) -> str | None:
        """The name of an argument that InferMeta gets."""
        return next((name for name in self.passed if self.labels[name] == label), None)


def binding_of(analyzer: Analyzer, world: World, use: Use) -> Binding | None:
    """None if the kernel or its InferMeta can't be read."""
    try:
        kernel = analyzer.outcomes(use.checked.registration)[0]
        target = kernel.machine.target
        bound = infer_meta_runs.bind(world, target, use.kernel, kernel.entry, use.shaper)
    except GiveUp:
        return None
    operator = use.shaper.operator
    labels = OperatorFacts(kernel, bound, operator).labels
    if operator and use.shaper.by_position:
        outputs = (each.name for each in kernel.entry.having("output"))
        labels |= zip(outputs, operator.outputs, strict=False)
    passed = {each.name: each for each in bound.arguments}
    declarations = tuple(bound.entry.functions.declarations)
    definition = bound.definition
    return Binding(kernel, passed, labels, definition, declarations) if definition else None
