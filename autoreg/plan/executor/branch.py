"""Adds an op type to the executor's branch that reads its dtype attribute.

} else if (op_type == "arg_max" || op_type == "unique") {
  dtype = InferDTypeFromAttr(op, runtime_ctx, "dtype");
"""

from collections.abc import Sequence

from autoreg.infer.runtime.world import World
from autoreg.model.answers import UNWRITTEN
from autoreg.model.edits import Edit
from autoreg.model.places import Span
from autoreg.model.rules import OfAttribute
from autoreg.model.verdicts import Verdict
from autoreg.paddle.executor.branches import Branch, branches
from autoreg.plan.executor.needs import Need


def branch_to_join(world: World, op_type: str, needs: Sequence[Need]) -> Branch | None:
    """A branch replaces InferMeta for all `needs` of the op type, so it has to suit them all."""
    found = branches(world.checkout.tree)
    answers = [need.table[dtype] for need in needs for dtype in need.output.dtypes]
    if not answers or any(op_type in branch.tests for branch in found):
        return None
    if not all(isinstance(a.rule, OfAttribute) for a in answers if a.value != UNWRITTEN):
        return None
    for branch in found:
        if len(branch.strings) == 1 and all(
            need.output.by_branch(world, branch, op_type).verdict is Verdict.AGREES
            for need in needs
        ):
            return branch
    return None


def joining(branch: Branch, op_type: str) -> Edit:
    """The test goes after the last one that sorts before it."""
    test = f'op_type == "{op_type}"'
    earlier = [span for name, span in branch.tests.items() if name < op_type]
    if earlier:
        return Edit(
            Span(earlier[-1].file, earlier[-1].end, earlier[-1].end), f" || {test}".encode()
        )
    first = next(iter(branch.tests.values()))
    return Edit(Span(first.file, first.start, first.start), f"{test} || ".encode())
