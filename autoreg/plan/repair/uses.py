"""The places where an InferMeta precedes a kernel, and how it stands with that kernel."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from autoreg.check.runner import Runner
from autoreg.infer.declared import infer_meta, verdicts
from autoreg.infer.declared.infer_meta_rows import Detail
from autoreg.infer.kernels.analyzer import Analyzer
from autoreg.infer.runtime.world import World
from autoreg.model.findings import Checked
from autoreg.model.judgements import Judgement
from autoreg.model.operators import Shaper
from autoreg.model.places import Location
from autoreg.model.verdicts import Verdict
from autoreg.plan.cases import ends_undefined

_FAULTY = (Verdict.UNSET, Verdict.DISAGREES)


@dataclass(frozen=True, slots=True, eq=False)
class Use:
    """One registration behind one YAML entry or functor.

    The static executor takes the dtypes of the outputs `supplies` from this InferMeta.
    """

    checked: Checked
    shaper: Shaper
    supplies: frozenset[int] = frozenset()

    @property
    def kernel(self) -> str:
        return self.checked.registration.kernel

    @property
    def function(self) -> str:
        return self.shaper.infer_meta or ""

    def running(self, function: str) -> "Use":
        return replace(self, shaper=replace(self.shaper, infer_meta=function))


@dataclass(frozen=True, slots=True)
class Standing:
    """One output of a Use. `supply` is the stricter verdict that an `UNDEFINED` line calls for."""

    judgement: Judgement
    supply: Verdict | None = None
    blamed: Location | None = None  # the line that makes `supply` disagree

    @property
    def is_faulty(self) -> bool:
        return self.judgement.verdict in _FAULTY or self.lacks_supply

    @property
    def is_wrong(self) -> bool:
        return Verdict.DISAGREES in (self.judgement.verdict, self.supply)

    @property
    def is_unset(self) -> bool:
        is_undeclared = any(row.declared is None for row in self.judgement.faults)
        return is_undeclared or self.supply is Verdict.UNSET

    @property
    def lacks_supply(self) -> bool:
        return self.supply in _FAULTY

    def is_worse_than(self, before: "Standing") -> bool:
        pairs = (self.judgement.verdict, before.judgement.verdict), (self.supply, before.supply)
        if any(old is Verdict.AGREES and new is not old for new, old in pairs):
            return True
        return not set(self.judgement.faulty_dtypes) <= set(before.judgement.faulty_dtypes)

    def cures(self, before: "Standing") -> bool:
        is_shown = (
            self.judgement.verdict is Verdict.AGREES or before.judgement.verdict not in _FAULTY
        )
        is_supplied = not before.lacks_supply or self.supply is not Verdict.CANT_TELL
        return is_shown and is_supplied and not self.is_faulty and not self.is_worse_than(before)


def uses_of(
    runner: Runner, world: World, kernels: Iterable[str], tighten: bool = False
) -> Iterator[Use]:
    """On every backend, and as `world` links them. Kernels are checked as they are asked for."""
    operators = world.checkout.operators
    for kernel in dict.fromkeys(kernels):
        static = [each for each in operators.shapers(kernel) if each.infer_meta and not each.method]
        asked = {each.location for each in static if not verdicts.branch_for(world, each.op_type)}
        defined = (each for each in operators.infer_metas(kernel) if not each.method)
        shapers = {each.location: each for each in (*defined, *static)}
        for checked in runner.check(runner.checkout.registrations([kernel])):
            undefined = frozenset(f.index for f in checked.findings if ends_undefined(f, tighten))
            for location, shaper in shapers.items() if checked.findings else ():
                yield Use(checked, shaper, undefined if location in asked else frozenset())


def standings(analyzer: Analyzer, world: World, use: Use) -> dict[int, Standing]:
    """By the kernel's index of each output. The kernel is `analyzer`'s, the InferMeta `world`'s."""
    registration = use.checked.registration
    if use.checked.problem:
        return {}
    found = infer_meta.judge(analyzer, registration, use.shaper, world, Detail.FAULTS)
    if any(each.verdict is Verdict.CANT_TELL for each in found):
        found = infer_meta.judge(analyzer, registration, use.shaper, world, Detail.VERDICT)

    def standing(judgement: Judgement) -> Standing:
        if judgement.index not in use.supplies:
            return Standing(judgement)
        dtypes = use.checked.findings[judgement.index].undefined_for
        output = verdicts.UndefinedOutput(analyzer, registration, judgement.index, dtypes)
        supply = output.by_shaper(world, use.shaper)
        is_wrong = supply.verdict is Verdict.DISAGREES
        return Standing(
            judgement, supply.verdict, supply.evidence[0].location if is_wrong else None
        )

    return {each.index: standing(each) for each in found}
