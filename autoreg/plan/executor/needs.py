"""The outputs whose dtype the executor has to be given."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from autoreg.check.runner import Runner
from autoreg.infer.declared.verdicts import UndefinedOutput
from autoreg.infer.runtime.world import World
from autoreg.model.answers import Table
from autoreg.model.findings import Checked, Finding
from autoreg.model.verdicts import Verdict


@dataclass(frozen=True, slots=True)
class Need:
    """An output of one registration that is or will be `UNDEFINED`."""

    output: UndefinedOutput
    finding: Finding

    @property
    def kernel(self) -> str:
        return self.output.registration.kernel

    @property
    def key(self) -> tuple[str, int]:
        return self.kernel, self.output.index

    @property
    def table(self) -> Table:
        """What the kernel produces for the dtypes that have `UNDEFINED`."""
        return {dtype: self.finding.inferred[dtype] for dtype in self.output.dtypes}

    def is_met(self, world: World, op_type: str) -> bool:
        supply = self.output.for_op_type(world, op_type)
        return supply is None or supply.verdict is Verdict.AGREES


def needs_of(runner: Runner, checked: Iterable[Checked]) -> Iterator[Need]:
    for each in checked:
        for finding in each.findings:
            if dtypes := finding.undefined_for:
                output = UndefinedOutput(runner.analyzer, each.registration, finding.index, dtypes)
                yield Need(output, finding)
