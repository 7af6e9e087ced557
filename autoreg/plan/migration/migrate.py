"""Makes the edits of one migration in a draft."""

from dataclasses import dataclass

from autoreg.check.runner import Runner
from autoreg.cxx import lexer
from autoreg.infer.declared.shape_functions import method_of
from autoreg.infer.dimensions.callees import Callees
from autoreg.infer.dimensions.reading import UnreadableError
from autoreg.model.operators import Shaper
from autoreg.model.places import Span
from autoreg.model.plans import Alteration, Subject
from autoreg.paddle.operators.fluid_ops import FluidOp
from autoreg.paddle.operators.method_users import other_users
from autoreg.plan.edits.draft import Draft
from autoreg.plan.migration import headers, operator_edits
from autoreg.plan.migration.successor import MigrationError, Successor, successor_of


@dataclass(frozen=True, slots=True)
class Migration:
    """`doubts` are the differences between the two functions that aren't shown to be harmless."""

    function: str
    alterations: tuple[Alteration, ...]
    doubts: tuple[str, ...]


def migrate(runner: Runner, draft: Draft, shaper: Shaper) -> Migration:
    """The InferMeta's dtypes are left as they are. Raises MigrationError before any edit."""
    checkout, world = draft.checkout, draft.world(runner)
    fluid = checkout.operators.fluid
    op = fluid.find(shaper.op_type)
    if not op or not op.call or not fluid.code(op.call.file).endswith(")", 0, op.call.end):
        raise MigrationError("the operator's registration can't be edited")
    if not (shaper.method or "").endswith("::InferShape"):
        raise MigrationError("it is a functor that is written by hand")
    if user := next(other_users(checkout.tree, fluid, op, shaper.op_type), None):
        raise MigrationError(f"{user.reason} ({user.location})")
    try:
        method_of(world, shaper)
    except UnreadableError as error:
        raise MigrationError(error.evidence.note) from None
    successor = successor_of(runner.analyzer, world, shaper, op)
    needed = headers.needed_for(world, successor.function)
    if needed is None:
        raise MigrationError(f"no header declares `{successor.function}`")
    _edit(runner, draft, shaper, op, op.call, successor, needed)
    return _described(shaper, successor)


def _edit(
    runner: Runner,
    draft: Draft,
    shaper: Shaper,
    op: FluidOp,
    call: Span,
    successor: Successor,
    needed: list[str],
) -> None:
    world, read = draft.world(runner), draft.checkout.tree.read
    methods = list(Callees(world).methods(op.owner, "InferShape", op.location.file))
    deleted = "".join(lexer.decode(read(each.file))[each.start : each.end] for each in methods)
    mapping = draft.checkout.operators.signatures.mapping_of(shaper.op_type)
    removals = [operator_edits.removal(each, read(each.file)) for each in methods]
    draft.apply(removals, format=False)
    if mapping and successor.pinned:
        draft.apply([operator_edits.pinning(mapping, successor.pinned)])
    shift = sum(
        each.span.end - each.span.start
        for each in removals
        if each.span.file == call.file and each.span.end <= call.start
    )
    call = Span(call.file, call.start - shift, call.end - shift)
    data = draft.checkout.tree.read(call.file)
    draft.apply(operator_edits.functor_edits(call, data, shaper.op_type, successor.function))
    for header in needed:
        draft.apply(headers.inclusion(draft.checkout.tree, call.file, header), format=False)
    draft.apply(headers.left_unused(draft.world(runner), op.location.file, deleted), format=False)


def _described(shaper: Shaper, successor: Successor) -> Migration:
    function = f"`{successor.function}`"
    texts = [f"`{shaper.method}` is deleted, and `{shaper.op_type}` runs {function} in its place"]
    if pinned := successor.pinned:
        texts.append(
            f"InferShape always gets the signature of `{pinned.kernel}`, which fits {function}"
        )
    return Migration(
        successor.function,
        tuple(Alteration(Subject.INFER_SHAPE, text) for text in texts),
        tuple(
            f"{each.location}: unlike `{shaper.method}`, {function} {each.note}"
            for each in successor.differences
        ),
    )
