"""Whether an edit of an InferMeta suits every operator that runs it, however indirectly."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from autoreg.check.runner import Runner
from autoreg.cxx.outline import Declaration, Kind
from autoreg.infer.declared.compare import Supplier, compare
from autoreg.infer.declared.reruns import without_outputs
from autoreg.infer.declared.verdicts import Output
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import Held
from autoreg.infer.kernels import infer_meta_runs
from autoreg.infer.kernels.entry import Given
from autoreg.infer.runtime.signals import GiveUp
from autoreg.infer.runtime.world import World
from autoreg.model import phrases
from autoreg.model.answers import UNKNOWN, UNWRITTEN
from autoreg.model.findings import Checked, Finding
from autoreg.model.operators import Shaper
from autoreg.model.places import Location
from autoreg.model.verdicts import Verdict

_UNCHANGED = Held(terms.UNDEFINED, written=False)
_HARMLESS = (Verdict.AGREES, Verdict.UNSET)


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
        path
        for path in world.checkout.tree.files(infer_meta_runs.FOLDER)
        if path.endswith((".cc", ".h"))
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
    """Only the cases in which the new lines change the dtype count."""

    def harms(finding: Finding) -> bool:
        dtypes = [dtype for dtype, answer in finding.inferred.items() if answer.value != UNWRITTEN]
        is_known = all(answer.value != UNKNOWN for answer in finding.inferred.values())
        output = Output(runner.analyzer, checked.registration, finding.index, dtypes)
        before = output.infer_metas(runner.analyzer.world, shaper) if dtypes else ()
        for (kernel, old), (_, now) in zip(
            before, output.infer_metas(edited, shaper), strict=False
        ):
            new = replace(now, run=partial(_changes, added, old, now))
            if any(map(_is_written, terms.leaves(new.run(without_outputs(kernel))))) and not (
                is_known and compare(kernel, finding.index, dtypes, new).verdict in _HARMLESS
            ):
                return True
        return False

    try:
        return bool(checked.problem) or any(map(harms, checked.findings))
    except GiveUp:
        return True


def _changes(lines: set[Location], old: Supplier, now: Supplier, given: Given) -> Value:
    """What `lines` give an output, where it had another dtype or none. None if the run throws."""

    def change(before: Value, after: Value) -> Value:
        if not (isinstance(after, Held) and after.why and after.why.location in lines):
            return _UNCHANGED
        same = (
            isinstance(before, Held) and before.written and logic.equal(before.dtype, after.dtype)
        )
        if isinstance(same, bool):
            return _UNCHANGED if same else after
        return terms.compound("?", same, _UNCHANGED, after)

    earlier, later = old.run(given), now.run(given)
    return later and logic.mapped(earlier, lambda each: logic.mapped(later, partial(change, each)))


def _is_written(held: Value) -> bool:
    return isinstance(held, Held) and held.written
