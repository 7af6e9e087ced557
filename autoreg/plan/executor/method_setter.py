"""Sets a dtype in a hand-written `InferShape` that can't be migrated.

if (ctx->IsRuntime() && ctx->HasOutput("Index")) {
  framework::CompatMetaTensor index(ctx->GetOutputVarPtrs("Index")[0], true);
  index.set_dtype(phi::TransToPhiDataType(ctx->Attrs().Get<int>("dtype")));
}
"""

from collections.abc import Iterator, Sequence
from functools import partial

from autoreg.check.runner import Runner
from autoreg.infer.declared.shape_functions import method_of, of_method
from autoreg.infer.declared.verdicts import shaper_for
from autoreg.infer.dimensions.callees import Callees
from autoreg.infer.dimensions.differences import new_failures
from autoreg.infer.dimensions.flow import Effects
from autoreg.infer.dimensions.reading import UnreadableError
from autoreg.infer.runtime.world import World
from autoreg.model.operators import Shaper
from autoreg.model.verdicts import Verdict
from autoreg.paddle.operators.method_users import other_users
from autoreg.plan.edits import expressions, includes
from autoreg.plan.edits.draft import Draft
from autoreg.plan.edits.expressions import Expression
from autoreg.plan.edits.speller import UnwritableError
from autoreg.plan.executor.needs import Need
from autoreg.plan.executor.old_spellers import OldSpeller, candidates
from autoreg.plan.migration.headers import INFER_SHAPE_UTILS, inclusion
from autoreg.plan.repair.bodies import Body

_WRAPPER = "CompatMetaTensor"


class _MethodSpeller(OldSpeller):
    """`context` is the method's parameter, and `wrapper` the class of its meta tensors."""

    def __init__(self, world: World, need: Need, op_type: str, context: str, wrapper: str) -> None:
        super().__init__(world, need, op_type)
        self._context, self._wrapper = context, wrapper

    def input_dtype(self, old: str) -> str:
        return f'{self._wrapper}({self._context}->GetInputVarPtrs("{old}")[0], true).dtype()'

    def presence(self, old: str) -> str:
        return f'{self._context}->HasInput("{old}")'

    def attribute(self, old: str, stored: str) -> str:
        return f'{self._context}->Attrs().Get<{stored}>("{old}")'

    def setter(self, output: str, expression: Expression, guards: Sequence[str]) -> str:
        """Only at run time, so that the dtypes of a program's variables stay as they are."""
        (old, formal), context = self.named(output), self._context
        if formal.many:
            raise UnwritableError(f"`{old}` is a list of outputs")
        tests = [f"{context}->IsRuntime()", *guards, f'{context}->HasOutput("{old}")']
        code = f'{self._wrapper} meta({context}->GetOutputVarPtrs("{old}")[0], true);\n'
        code += expressions.statement(expression, lambda value: f"meta.set_dtype({value});")
        return f"if ({expressions.all_of(*tests)}) {expressions.braced(code)}\n"


def set_in_method(runner: Runner, draft: Draft, shaper: Shaper, needs: Sequence[Need]) -> None:
    """Edits the draft, even if it then raises UnwritableError."""
    tree, file = draft.checkout.tree, shaper.location.file
    utilities = tree.read(INFER_SHAPE_UTILS) if tree.exists(INFER_SHAPE_UTILS) else b""
    if _WRAPPER.encode() not in utilities:
        raise UnwritableError("its context can't set a dtype")
    guards = _guards(draft, shaper)
    for index in sorted({need.output.index for need in needs}):
        own = [need for need in needs if need.output.index == index]
        _set_one(runner, draft, shaper.op_type, own, guards)
    draft.apply(inclusion(draft.checkout.tree, file, INFER_SHAPE_UTILS), format=False)


def _guards(draft: Draft, shaper: Shaper) -> list[str]:
    """What keeps the new code from other operators. `Type()` won't do: it is empty here."""
    fluid = draft.checkout.operators.fluid
    op = fluid.find(shaper.op_type)
    assert op is not None
    users = list(other_users(draft.checkout.tree, fluid, op, shaper.op_type))
    if other := next((each for each in users if not each.is_subclass), None):
        raise UnwritableError(other.reason)
    return [f"typeid(*this) == typeid({op.owner})"] if users else []


def _set_one(
    runner: Runner, draft: Draft, op_type: str, needs: Sequence[Need], guards: Sequence[str]
) -> None:
    def verdicts() -> Iterator[Verdict]:
        world = draft.world(runner)
        for need in needs:
            if shaper := shaper_for(world, op_type, need.kernel):
                yield need.output.by_shaper(world, shaper).verdict

    world, saved = draft.world(runner), draft.save()
    shaper = shaper_for(world, op_type, needs[0].kernel)
    assert shaper is not None
    if set(verdicts()) == {Verdict.AGREES}:
        return
    try:
        method, before = method_of(world, shaper), of_method(world, shaper)
    except UnreadableError as error:
        raise UnwritableError(error.evidence.note) from None
    (parameter,) = world.program.head(method, Callees(world).build).parameters
    if not parameter.name:
        raise UnwritableError("its context has no name")
    wrapper = f"{'' if method.namespace[:1] == ('paddle',) else 'paddle::'}framework::{_WRAPPER}"
    speller_for = partial(
        _MethodSpeller, world, op_type=op_type, context=parameter.name, wrapper=wrapper
    )
    speller, body = speller_for(needs[0]), Body(method, world.read(method.file))
    output = needs[0].output.parameter.name
    shared = needs[0].output.in_place_input  # any other dtype would retype it before it is read
    for expression in [speller.dtype_of(shared)] if shared else candidates(needs, speller_for):
        code = expressions.indented(speller.setter(output, expression, guards))
        draft.apply(includes.with_includes(draft.checkout.tree, [body.on_every_path(code)]))
        if set(verdicts()) == {Verdict.AGREES} and not _fails_anew(
            before, draft.world(runner), needs[0], op_type
        ):
            return
        draft.restore(saved)
    raise UnwritableError(f"the output may be `{shared}` in place, which has another dtype")


def _fails_anew(before: Effects, world: World, need: Need, op_type: str) -> bool:
    """Whether the edited method may read an input that is absent."""
    shaper = shaper_for(world, op_type, need.kernel)
    assert shaper is not None
    arguments = need.output.old_names(world, op_type)
    given = [old for old, each in arguments.items() if each.role == "input" and not each.optional]
    return bool(new_failures(before, of_method(world, shaper), given))
