"""Gives an operator a place in the executor's `op_type` chain.

} else if (op_type == "arg_max" || op_type == "unique") {
  dtype = InferDTypeFromAttr(op, runtime_ctx, "dtype");

A branch stands in for InferMeta for all `UNDEFINED` outputs of all the operator's kernels, so it
has to suit every one of them.
"""

from collections.abc import Sequence
from functools import partial

from autoreg.infer.declared.executor_branch import BranchUse
from autoreg.infer.runtime.world import World
from autoreg.model.edits import Edit
from autoreg.model.places import Span
from autoreg.model.verdicts import Verdict
from autoreg.paddle.executor.branches import ExecutorBranch, branches, helpers
from autoreg.plan.edits import expressions
from autoreg.plan.executor.needs import Need
from autoreg.plan.executor.old_spellers import BranchSpeller, candidates


def branch_to_join(world: World, op_type: str, needs: Sequence[Need]) -> ExecutorBranch | None:
    """A branch throws on an argument that the operator lacks, even one that decides nothing."""
    names = set.intersection(*(set(need.output.old_names(world, op_type)) for need in needs))
    usable = (b for b in branches(world.checkout.tree) if b.plain and names.issuperset(b.strings))
    return next((each for each in usable if _suits(world, each, op_type, needs)), None)


def joining(branch: ExecutorBranch, op_type: str) -> Edit:
    """The test goes after the last one that sorts before it."""
    test = f'op_type == "{op_type}"'
    earlier = [span for name, span in branch.tests.items() if name < op_type]
    if earlier:
        return _insertion(branch, earlier[-1].end, f" || {test}")
    return _insertion(branch, next(iter(branch.tests.values())).start, f"{test} || ")


def new_branch(world: World, op_type: str, needs: Sequence[Need]) -> Edit:
    """In alphabetical order. The tree must have a chain. Raises UnwritableError."""
    tree = world.checkout.tree
    chain = branches(tree)
    speller_for = partial(BranchSpeller, world, op_type=op_type, helpers=helpers(tree))
    statements = (
        expressions.statement(each, lambda value: f"{chain[0].variable} = {value};")
        for each in candidates(needs, speller_for)
    )
    code = next(each for each in statements if _suits(world, chain[0], op_type, needs, each))
    text = f'if (op_type == "{op_type}") {expressions.braced(code)}'
    if later := next((each for each in chain if min(each.tests, default="") > op_type), None):
        return _insertion(later, later.start, f"{text} else ")
    return _insertion(chain[-1], chain[-1].body.end, f" else {text}")


def _suits(
    world: World,
    branch: ExecutorBranch,
    op_type: str,
    needs: Sequence[Need],
    code: str | None = None,
) -> bool:
    use = BranchUse(branch, op_type, code, is_new=True)
    return all(need.output.by_branch(world, use).verdict is Verdict.AGREES for need in needs)


def _insertion(branch: ExecutorBranch, offset: int, text: str) -> Edit:
    return Edit(Span(branch.body.file, offset, offset), text.encode())
