"""Makes the dtypes of `UNDEFINED` outputs reach the executor, as far as that is safe."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from autoreg.check.runner import Runner
from autoreg.cxx.outline import Declaration
from autoreg.infer.declared.verdicts import Output, branch_for
from autoreg.infer.runtime.world import World
from autoreg.model import phrases
from autoreg.model.edits import Edit
from autoreg.model.findings import Checked, Status
from autoreg.model.operators import Shaper
from autoreg.model.plans import Target
from autoreg.model.verdicts import Supply, Verdict
from autoreg.paddle.executor.branches import executor_file
from autoreg.plan.executor.branch import branch_to_join, joining
from autoreg.plan.executor.todo import todos
from autoreg.plan.repair.meta import Addition, Need, addition_for, edited_world, edits_for
from autoreg.plan.repair.rules import UnwritableError


@dataclass(slots=True)
class Repair:
    """`supplied` has the (kernel, output index) pairs that reach the executor after `edits`."""

    edits: list[Edit] = field(default_factory=list)
    supplied: set[tuple[str, int]] = field(default_factory=set)
    todo: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def repair(runner: Runner, target: Target, checked: Sequence[Checked], delisting: bool) -> Repair:
    """Every verdict that the result rests on is reached afresh on the edited checkout."""
    needs = list(_needs(runner, checked))
    result = Repair()
    obstacles = _repair_infer_metas(runner, [n for n in needs if _is_unset(n.supply)], result)
    verdicts = _verdicts(runner, needs, result.edits)
    if delisting and all(supply.verdict is Verdict.AGREES for supply in verdicts):
        joined = _join_branches(runner, target)
        edits = [*result.edits, *(edit for edit, _ in joined)]
        if joined and all(v.verdict is Verdict.AGREES for v in _verdicts(runner, needs, edits)):
            result.edits = edits
            result.notes += [note for _, note in joined]
    lacking = [(n, v) for n, v in zip(needs, verdicts, strict=True) if v.verdict != Verdict.AGREES]
    result.supplied = {need.key for need in needs} - {need.key for need, _ in lacking}
    result.todo = todos(lacking, obstacles)
    return result


def _needs(runner: Runner, checked: Iterable[Checked]) -> Iterator[Need]:
    for each in checked:
        for finding in each.findings:
            if finding.supply:
                output = Output(
                    runner.analyzer, each.registration, finding.index, finding.undefined_for
                )
                yield Need(output, finding.name, finding.inferred, finding.supply)


def _is_unset(supply: Supply) -> bool:
    return supply.verdict is Verdict.UNSET


def _verdicts(runner: Runner, needs: Sequence[Need], edits: Sequence[Edit]) -> list[Supply]:
    if not edits:
        return [need.supply for need in needs]
    world = edited_world(runner, edits)
    return [need.output.judge(world) for need in needs]


def _repair_infer_metas(
    runner: Runner, needs: Sequence[Need], result: Repair
) -> dict[tuple[str, int], str]:
    """Add the edits and their notes to `result`. Returns what stood in the way of the others."""
    groups: dict[tuple[str | None, int], list[tuple[Need, Shaper]]] = {}
    for need in needs:
        for shaper in _unset_by(runner.analyzer.world, need):
            groups.setdefault((shaper.infer_meta, need.output.index), []).append((need, shaper))
    additions, obstacles = [], {}
    for group in groups.values():
        try:
            additions.append(addition_for(runner, group))
        except UnwritableError as error:
            obstacles.update({need.key: str(error) for need, _ in group})
    result.edits += edits_for(runner, additions)
    result.notes += _notes(additions)
    return obstacles


def _notes(additions: Iterable[Addition]) -> Iterator[str]:
    outputs: dict[tuple[Declaration, str], list[str]] = {}
    for each in additions:
        key = each.definition, each.setter.expression
        outputs.setdefault(key, []).append(f"`{each.setter.output.name}`")
    for (function, expression), names in outputs.items():
        what = f"{phrases.listing(names)} to `{expression}`"
        yield f"{function.place}: {function.name} now sets the dtype of {what} on every path"


def _unset_by(world: World, need: Need) -> Iterator[Shaper]:
    for shaper in world.checkout.operators.shapers(need.output.registration.kernel):
        if not branch_for(world, shaper.op_type) and _is_unset(
            need.output.by_shaper(world, shaper)
        ):
            yield shaper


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
