"""Adds `set_dtype` to an InferMeta that leaves an output's dtype unset.

if (index) {
  index->set_dtype(dtype);
}

The statement goes last or, if the function can return early, right after its opening checks.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from autoreg.check.runner import Runner
from autoreg.cxx import lexer
from autoreg.cxx.outline import Declaration
from autoreg.infer.declared.reruns import depends_on
from autoreg.infer.declared.verdicts import Output
from autoreg.infer.kernels import infer_meta_runs
from autoreg.infer.kernels.inputs import by_operator_name
from autoreg.infer.runtime.world import World
from autoreg.model import phrases
from autoreg.model.answers import DYNAMIC, Answer, Table
from autoreg.model.edits import Change, Edit, splice
from autoreg.model.operators import Shaper
from autoreg.model.places import Span
from autoreg.model.rules import OfInput
from autoreg.model.verdicts import Supply, Verdict
from autoreg.plan.edits import includes
from autoreg.plan.repair import users
from autoreg.plan.repair.rules import CONVERSION, Setter, UnwritableError, setter

_CONVERSION_HEADER = "paddle/phi/core/utils/data_type.h"
_CHECK = re.compile(r"\s*PADDLE_ENFORCE\w*\s*\(")


@dataclass(frozen=True, slots=True)
class Need:
    """An output of one registration that is or will be `UNDEFINED`, and its present verdict."""

    output: Output
    name: str
    table: Table
    supply: Supply

    @property
    def key(self) -> tuple[str, int]:
        return self.output.registration.kernel, self.output.index


@dataclass(frozen=True, slots=True)
class Addition:
    definition: Declaration
    setter: Setter


def addition_for(runner: Runner, needs: Sequence[tuple[Need, Shaper]]) -> Addition:
    """The statement that serves every one of `needs`, which are all one output of one InferMeta.

    It is tried on an edited checkout first. Raises UnwritableError if there is none.
    """
    if runner.checkout.is_plugin:
        raise UnwritableError("it belongs to Paddle, and not to this plugin")
    candidates, reasons = {}, []
    for need, shaper in needs:
        try:
            found = _candidate(runner.analyzer.world, need, shaper)
            candidates[found.setter] = found
        except UnwritableError as error:
            reasons.append(error)
    for candidate in candidates.values():
        try:
            _verify(runner, candidate, needs)
        except UnwritableError as error:
            reasons.append(error)
        else:
            return candidate
    raise reasons[0]


def edits_for(runner: Runner, additions: Iterable[Addition]) -> list[Edit]:
    """One insertion per function, and the include that a conversion needs."""
    by_function: dict[Declaration, dict[Setter, None]] = {}
    for addition in additions:
        by_function.setdefault(addition.definition, {})[addition.setter] = None
    edits = []
    for definition, setters in by_function.items():
        data = runner.checkout.tree.read(definition.file)
        edit = _insertion(definition, lexer.decode(data), "".join(map(str, setters)))
        edits.append(edit)
        if CONVERSION.encode() in edit.text and not _has_conversion(runner, definition.file):
            edits += includes.include_header(_CONVERSION_HEADER, edit.span, data)
    return list(dict.fromkeys(edits))


def edited_world(runner: Runner, edits: Sequence[Edit]) -> World:
    changes = []
    for file in {edit.span.file for edit in edits}:
        before = runner.checkout.tree.read(file)
        changes.append(
            Change(file, before, splice(before, (e for e in edits if e.span.file == file)))
        )
    return runner.analyzer.edited(runner.checkout.edited(changes)).world


def _candidate(world: World, need: Need, shaper: Shaper) -> Addition:
    output, kernel = need.output, need.output.runs[0]
    bound = infer_meta_runs.bind(
        world, kernel.machine.target, output.registration.kernel, kernel.entry, shaper
    )
    if bound.definition is None or bound.definition.buffer.rows is not None:
        raise UnwritableError("a macro defines it")
    if _minds_in_place_use(world, bound.definition):
        raise UnwritableError("it treats an output that is an input in place specially")
    table = need.table
    if shared := _shared_input(world, need):
        table = dict.fromkeys(table, Answer(DYNAMIC, rule=OfInput(shared)))
    return Addition(bound.definition, setter(bound, kernel, output.index, table))


def _minds_in_place_use(world: World, definition: Declaration) -> bool:
    """`if (!out->is_same_tensor(x)) out->set_dtype(dtype);` leaves a dtype unset on purpose."""
    body = lexer.decode(world.read(definition.file))[definition.body : definition.end]
    return "is_same_tensor" in lexer.blank_comments(body)


def _shared_input(world: World, need: Need) -> str | None:
    """The input that an output may be in place, if the kernel needs that input's dtype.

    Giving the output any other dtype would retype the input before the kernel reads it.
    """
    output, kernel = need.output, need.output.runs[0]
    for operator in world.checkout.operators.for_kernel(output.registration.kernel):
        for name in operator.outputs[output.index : output.index + 1]:
            if source := operator.inplace.get(name):
                formal = by_operator_name(kernel.entry, operator).get(source)
                if formal is None or depends_on(kernel, formal.name):
                    return formal.name if formal else source
    return None


def _verify(runner: Runner, addition: Addition, needs: Sequence[tuple[Need, Shaper]]) -> None:
    definition = addition.definition
    text = lexer.decode(runner.checkout.tree.read(definition.file))
    edit = _insertion(definition, text, str(addition.setter))
    world = edited_world(runner, [edit])
    for need, shaper in needs:
        if need.output.by_shaper(world, shaper).verdict is not Verdict.AGREES:
            shared = _shared_input(world, need)
            raise UnwritableError(
                (f"the output may be input `{shared}` in place, and " if shared else "")
                + f"`{addition.setter.expression}` is not shown to be the dtype that "
                f"{phrases.title(need.output.registration)} produces"
            )
    first = lexer.line_of(text, edit.span.start)
    lines = range(first, first + edit.text.count(b"\n"))
    if other := users.first_harmed(runner, world, definition, lines):
        raise UnwritableError(f"it is shared with {other}, which may need another rule")


def _insertion(definition: Declaration, text: str, code: str) -> Edit:
    source = text[definition.body : definition.end]
    body = lexer.blank_literals(source)
    if re.search(r"\breturn\b", body):
        position = _after_checks(body)
        rest = source[position:].partition("\n")[0]
        own_line = not body[position:].partition("\n")[0].strip() and "/*" not in rest
        position += len(rest) + 1 if own_line else 0
    else:
        position = body.rindex("}")
        line = body.rfind("\n", 0, position) + 1
        own_line = not source[line:position].strip()
        position = line if own_line else position
    offset = definition.body + position
    return Edit(Span(definition.file, offset, offset), (code if own_line else f"\n{code}").encode())


def _after_checks(body: str) -> int:
    """The end of the `PADDLE_ENFORCE` statements that a function starts with, or of its brace."""
    position = 1
    while check := _CHECK.match(body, position):
        close = lexer.closing(body, check.end() - 1)
        if close is None or not body.startswith(";", close + 1):
            break
        position = close + 2
    return position


def _has_conversion(runner: Runner, file: str) -> bool:
    """A file that calls it already gets its declaration somehow."""
    return CONVERSION.rpartition(":")[2] + "(" in lexer.blank_literals(
        lexer.decode(runner.checkout.tree.read(file))
    )
