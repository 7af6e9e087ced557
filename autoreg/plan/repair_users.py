"""Whether an edit of an InferMeta suits every operator that runs it, however indirectly."""

import re
from collections.abc import Iterator

from autoreg.cxx.outline import Declaration, Kind
from autoreg.infer import meta, terms
from autoreg.infer.machine import GiveUp
from autoreg.infer.supply import Output
from autoreg.infer.supply_reruns import without_outputs
from autoreg.infer.values import Held
from autoreg.infer.world import World
from autoreg.model import phrases
from autoreg.model.answers import UNKNOWN, UNWRITTEN
from autoreg.model.findings import Checked, Finding
from autoreg.model.operators import Shaper
from autoreg.model.places import Location
from autoreg.model.supply import Verdict
from autoreg.plan.runner import Runner


def first_harmed(
    runner: Runner, edited: World, definition: Declaration, lines: range
) -> str | None:
    """A user for which the new `lines` of `definition` aren't shown to be right."""
    checkout = runner.checkout
    added = {Location(definition.file, line) for line in lines}
    for function in _with_callers(runner.analyzer.world, definition.name):
        for name in checkout.operators.using(function):
            found = checkout.registrations([name, *checkout.operators.kernels_of(name)])
            registrations = [each for each in found if each.form.has_outputs]
            if not registrations:
                return f"`{name}`"
            for registration in registrations:
                (checked,) = runner.check([registration])
                shapers = _shapers(runner, registration.kernel, function)
                if any(_is_harmed(runner, edited, checked, each, added) for each in shapers):
                    return phrases.title(registration)
    return None


def _with_callers(world: World, function: str) -> Iterator[str]:
    files = [
        path for path in world.checkout.tree.files(meta.FOLDER) if path.endswith((".cc", ".h"))
    ]
    world.checkout.tree.prefetch(files)
    found = [function]
    for name in found:
        yield name
        call = re.compile(rf"\b{name}\b")
        for path in (each for each in files if name.encode() in world.read(each)):
            for each in world.program.file(path).declarations:
                is_new = each.kind is Kind.FUNCTION and each.body >= 0 and each.name not in found
                if is_new and call.search(each.buffer.text, each.body, each.end):
                    found.append(each.name)


def _shapers(runner: Runner, kernel: str, function: str) -> list[Shaper]:
    """Every way, in static or dynamic graphs, in which `function` precedes a kernel."""
    operators = runner.checkout.operators
    found = [*operators.shapers(kernel), *map(Shaper.of, operators.for_kernel(kernel))]
    return [
        each
        for each in {(each.location, each.op_type): each for each in found}.values()
        if not each.method and (each.infer_meta or "").rpartition("::")[2] == function
    ]


def _is_harmed(
    runner: Runner, edited: World, checked: Checked, shaper: Shaper, added: set[Location]
) -> bool:
    def harms(finding: Finding) -> bool:
        dtypes = [dtype for dtype, answer in finding.inferred.items() if answer.value != UNWRITTEN]
        output = Output(runner.analyzer, checked.registration, finding.index, dtypes)
        if not dtypes or not _is_reached(edited, output, shaper, added):
            return False
        if any(answer.value == UNKNOWN for answer in finding.inferred.values()):
            return True
        return output.by_shaper(edited, shaper).verdict not in (Verdict.AGREES, Verdict.UNSET)

    try:
        return bool(checked.problem) or any(map(harms, checked.findings))
    except GiveUp:
        return True


def _is_reached(edited: World, output: Output, shaper: Shaper, added: set[Location]) -> bool:
    """Whether the new lines may have the last word on an output."""
    return any(
        isinstance(held, Held) and held.why and held.why.location in added
        for kernel, supplier in output.infer_metas(edited, shaper)
        for held in terms.leaves(supplier.run(without_outputs(kernel)))
    )
