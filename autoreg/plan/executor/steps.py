"""Makes the dtypes of `UNDEFINED` outputs reach the executor, as far as that is safe."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from autoreg.check.runner import Runner
from autoreg.infer.declared.verdicts import Output
from autoreg.model.edits import Edit
from autoreg.model.findings import Checked, Status
from autoreg.model.plans import Target
from autoreg.model.verdicts import Verdict
from autoreg.paddle.executor.branches import executor_file
from autoreg.plan.cases import Case
from autoreg.plan.executor.branch import branch_to_join, joining
from autoreg.plan.executor.needs import Need
from autoreg.plan.executor.todo import todos


@dataclass(slots=True)
class Repair:
    """`supplied` has the (kernel, output index) pairs that reach the executor after `edits`."""

    edits: list[Edit] = field(default_factory=list)
    supplied: set[tuple[str, int]] = field(default_factory=set)
    todo: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def repair(runner: Runner, case: Case, checked: Sequence[Checked], delisting: bool) -> Repair:
    needs = list(_needs(runner, checked))
    lacking = [(need, need.supply) for need in needs if need.supply.verdict != Verdict.AGREES]
    joined = _join_branches(runner, case.target) if delisting and not lacking else []
    return Repair(
        edits=[edit for edit, _ in joined],
        supplied={need.key for need in needs} - {need.key for need, _ in lacking},
        todo=todos(lacking, case.obstacles),
        notes=[note for _, note in joined],
    )


def _needs(runner: Runner, checked: Iterable[Checked]) -> Iterator[Need]:
    for each in checked:
        for finding in each.findings:
            if finding.supply:
                output = Output(
                    runner.analyzer, each.registration, finding.index, finding.undefined_for
                )
                yield Need(output, finding.name, finding.inferred, finding.supply)


def _join_branches(runner: Runner, target: Target) -> list[tuple[Edit, str]]:
    """Only where the blacklist is in the executor's own file, as it was when branches came in."""
    checkout, operators = runner.checkout, runner.checkout.operators
    if not checkout.blacklist or checkout.blacklist.file != executor_file(checkout.tree):
        return []
    joined = []
    for op_type in dict.fromkeys(t for k in target.kernels for t in operators.op_types(k)):
        own = [kernel for kernel in target.kernels if op_type in operators.op_types(kernel)]
        kernels = [*own, *operators.kernels_of(operators.name_of(op_type))]
        checked = runner.check(checkout.registrations(kernels))
        if any(finding.status is Status.UNKNOWN for each in checked for finding in each.findings):
            continue
        if branch := branch_to_join(runner.analyzer.world, op_type, list(_needs(runner, checked))):
            note = f"`{op_type}` joins the branch that reads the attribute `{branch.strings[0]}`"
            joined.append((joining(branch, op_type), f"{branch.location}: {note}"))
    return joined
