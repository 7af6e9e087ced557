"""Whether the executor gets the right dtype for an output that is registered as `UNDEFINED`."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial

from autoreg.infer.declared import shape_functions
from autoreg.infer.declared.cases import inside_loops
from autoreg.infer.declared.compare import Supplier, compare
from autoreg.infer.declared.executor_branch import BranchUse, run_branch
from autoreg.infer.declared.program_arguments import (
    Lookup,
    ProgramArguments,
    by_old_name,
    likely_parameter,
)
from autoreg.infer.dimensions import placeholders
from autoreg.infer.dimensions.flow import Effects
from autoreg.infer.dimensions.reading import UnreadableError
from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import Held
from autoreg.infer.kernels import infer_meta_lookup, infer_meta_runs
from autoreg.infer.kernels.analyzer import Analyzer
from autoreg.infer.kernels.entry import Formal, Given
from autoreg.infer.kernels.inputs import in_place
from autoreg.infer.kernels.outcomes import Outcome
from autoreg.infer.runtime.signals import GiveUp
from autoreg.infer.runtime.world import World
from autoreg.model.dtypes import DType
from autoreg.model.operators import Mode, Shaper
from autoreg.model.places import Evidence
from autoreg.model.registrations import Registration
from autoreg.model.verdicts import Supply, Verdict
from autoreg.paddle.checkout import Checkout
from autoreg.paddle.executor.branches import ExecutorBranch, branches
from autoreg.paddle.executor.placeholders import Placeholder, placeholder_of

_WITHOUT_SUPPLIER = (Verdict.BYPASSED, Verdict.ABSENT)
_WORST_FIRST = (
    Verdict.BYPASSED,
    Verdict.DISAGREES,
    Verdict.ABSENT,
    Verdict.UNSET,
    Verdict.CANT_TELL,
    Verdict.AGREES,
)


class UndefinedOutput:
    """One output of a registration, for some kernel dtypes.

    The kernel is run by `analyzer`. Suppliers are read from a World, which may be an edited one.
    """

    def __init__(
        self, analyzer: Analyzer, registration: Registration, index: int, dtypes: Collection[DType]
    ) -> None:
        self.analyzer = analyzer
        self.registration = registration
        self.index = index
        self.dtypes = dtypes

    @property
    def runs(self) -> list[Outcome]:
        """The kernel's run in each of its builds."""
        return self.analyzer.outcomes(self.registration)

    @property
    def parameter(self) -> Formal:
        return self.runs[0].entry.having("output")[self.index]

    @property
    def in_place_input(self) -> str | None:
        """The kernel's input that this output may be."""
        operators = self.analyzer.checkout.operators.for_kernel(self.registration.kernel)
        shared = (in_place(self.runs[0].entry, each).get(self.parameter.name) for each in operators)
        return next(filter(None, shared), None)

    def judge(self, world: World) -> Supply:
        """The worst verdict among the op types that run the kernel."""
        op_types = world.checkout.operators.op_types(self.registration.kernel)
        found = [supply for each in op_types if (supply := self.for_op_type(world, each))]
        return _worst(found) if found else self._without_operator(world)

    def for_op_type(self, world: World, op_type: str) -> Supply | None:
        """The verdict on what the executor would ask. None if no such operator is defined."""
        shaper = shaper_for(world, op_type, self.registration.kernel)
        if branch := branch_for(world, op_type):
            return self.by_branch(world, BranchUse(branch, op_type))
        return self._on_placeholders(world, shaper) if shaper else None

    def by_branch(self, world: World, use: BranchUse) -> Supply:
        """A new use finds an argument only by its exact name."""
        branch, op_type = use.branch, use.op_type
        name = f"the executor's branch for `{op_type}`"
        if not branch.plain and use.code is None:
            note = "its condition tests more than the op type"
            return Supply(Verdict.CANT_TELL, name, (Evidence(branch.location, note),))

        definition = world.checkout.operators.static_definition(op_type, self.registration.kernel)

        def suppliers() -> Iterator[tuple[Outcome, Supplier]]:
            for kernel in self.runs:
                operator = world.checkout.operators, op_type, self.registration.kernel, kernel.entry
                lookup: Lookup = partial(likely_parameter, *operator)
                lookup = by_old_name(*operator).get if use.is_new else lookup
                target = kernel.machine.target
                run = partial(run_branch, world, target, use, lookup)
                yield kernel, Supplier(name, branch.location, run, definition)

        return self._compare(name, suppliers())

    def by_shaper(self, world: World, shaper: Shaper) -> Supply:
        """The verdict on the dtypes that the shaper sets, given real dimensions."""
        if shaper.method:
            return self._by_method(world, shaper, shaper.method)
        if not shaper.infer_meta:
            note = f"the operator `{shaper.op_type}` names no InferMeta"
            return Supply(Verdict.ABSENT, "", (Evidence(shaper.location, note),))
        return self._compare(shaper.infer_meta, self.infer_metas(world, shaper))

    def infer_metas(self, world: World, shaper: Shaper) -> Iterator[tuple[Outcome, Supplier]]:
        """The shaper's InferMeta beside each run of the kernel. May raise GiveUp."""
        for kernel in self.runs:
            target = kernel.machine.target
            bound = infer_meta_runs.bind(
                world, target, self.registration.kernel, kernel.entry, shaper
            )
            run = partial(_run_infer_meta, bound, kernel.entry.having("output")[self.index])
            yield kernel, Supplier(shaper.infer_meta or "", bound.entry.place, run, shaper.operator)

    def old_names(self, world: World, op_type: str) -> dict[str, Formal]:
        operators, kernel = world.checkout.operators, self.registration.kernel
        return by_old_name(operators, op_type, kernel, self.runs[0].entry)

    def _by_method(self, world: World, shaper: Shaper, method: str) -> Supply:
        """A hand-written method is a supplier only if it sets this dtype by itself."""
        note = f"the executor runs this method of `{shaper.op_type}`, and no InferMeta"
        bypassed = Supply(Verdict.BYPASSED, method, (Evidence(shaper.location, note),))
        if b"set_dtype" not in world.read(shaper.location.file):
            return bypassed
        names = self.old_names(world, shaper.op_type)
        name = next((name for name, formal in names.items() if formal == self.parameter), "")
        try:
            effects = shape_functions.of_method(world, shaper)
        except UnreadableError:
            return bypassed

        def run(given: Given) -> Value:
            return shape_functions.dtype_set(effects, name, ProgramArguments(names.get, given))

        if not any(isinstance(each, Held) and each.written for each in terms.leaves(run(Given()))):
            return bypassed
        supplier = Supplier(method, shaper.location, run, shaper.operator)
        return self._compare(method, ((kernel, supplier) for kernel in self.runs))

    def _on_placeholders(self, world: World, shaper: Shaper) -> Supply:
        """The verdict, lowered if the shaper needs dimensions that static build doesn't give it."""
        supply, placeholder = self.by_shaper(world, shaper), _placeholder(world)
        if not placeholder or is_pir_only(shaper) or supply.verdict in _WITHOUT_SUPPLIER:
            return supply
        try:
            effects = self._effects(world, shaper)
            hazard = effects and placeholders.hazard(effects, placeholder.dims)
        except (UnreadableError, GiveUp) as error:
            hazard = placeholders.Hazard(error.evidence, is_certain=False)
        if not (hazard := hazard or _tensor_attribute(world, shaper)):
            return supply
        if not hazard.is_certain:
            doubt = Supply(Verdict.CANT_TELL, supply.supplier, (hazard.evidence,))
            return _worst([supply, doubt])
        if supply.verdict is Verdict.DISAGREES:
            evidence = (*supply.evidence, hazard.evidence)
            return replace(supply, evidence=evidence, throws=hazard.evidence)
        return Supply(Verdict.UNSET, supply.supplier, (hazard.evidence,), hazard.evidence)

    def _effects(self, world: World, shaper: Shaper) -> Effects | None:
        if shaper.method:
            return shape_functions.of_method(world, shaper)
        entry = infer_meta_lookup.find(world, self.runs[0].machine.target, shaper.infer_meta or "")
        return shape_functions.of_infer_meta(world, entry) if entry else None

    def _compare(self, name: str, pairs: Iterable[tuple[Outcome, Supplier]]) -> Supply:
        try:
            return _worst([compare(kernel, self.index, self.dtypes, by) for kernel, by in pairs])
        except GiveUp as error:
            return Supply(Verdict.CANT_TELL, name, (error.evidence,))

    def _without_operator(self, world: World) -> Supply:
        checkout, kernel = world.checkout, self.registration.kernel
        verdict, note = Verdict.ABSENT, f"no operator with an InferMeta runs the kernel `{kernel}`"
        if checkout.is_plugin and not checkout.operators.names():
            verdict = Verdict.CANT_TELL
            note = "InferMeta is in Paddle's source; give a checkout of it with --paddle DIR"
        return Supply(verdict, "", (Evidence(self.registration.location, note),))


def _tensor_attribute(world: World, shaper: Shaper) -> placeholders.Hazard | None:
    """The value of such an attribute is read before InferMeta runs, and a placeholder has none."""
    operators = world.checkout.operators
    names = operators.compat.tensor_attributes(operators.name_of(shaper.op_type))
    if not names or shaper.method:
        return None
    note = f"`{names[0]}` may be given as a tensor, and static build's placeholders have no data"
    return placeholders.Hazard(Evidence(shaper.location, note), is_certain=False)


def shaper_for(world: World, op_type: str, kernel: str) -> Shaper | None:
    shapers = world.checkout.operators.shapers(kernel)
    return next((each for each in shapers if each.op_type == op_type), None)


def is_pir_only(shaper: Shaper) -> bool:
    """Whether an operator is unknown to the executor that has static build."""
    is_registered = shaper.method or shaper.by_position
    return not is_registered and shaper.operator is not None and shaper.operator.mode is Mode.PIR


def is_shielded(checkout: Checkout, kernel: str) -> bool:
    """Whether the blacklist keeps a kernel from static build. A misspelt entry doesn't."""
    if checkout.blacklist is None:
        return False
    names = {kernel, *checkout.operators.op_types(kernel)}
    return not names.isdisjoint(checkout.blacklist.entries)


def branch_for(world: World, op_type: str) -> ExecutorBranch | None:
    return next((branch for branch in _branches(world) if op_type in branch.tests), None)


@lru_cache(maxsize=2)
def _branches(world: World) -> tuple[ExecutorBranch, ...]:
    return branches(world.checkout.paddle or world.checkout.tree)


@lru_cache(maxsize=2)
def _placeholder(world: World) -> Placeholder | None:
    return placeholder_of(world.checkout.paddle or world.checkout.tree)


def _run_infer_meta(bound: infer_meta_runs.Bound, output: Formal, given: Given) -> Value:
    contents = bound.run(given)
    if contents is None:
        return None
    content = contents.get(output.name, Held(terms.UNDEFINED, written=False))
    return inside_loops(content) if output.many else content


def _worst(found: Iterable[Supply]) -> Supply:
    return min(found, key=lambda supply: (_WORST_FIRST.index(supply.verdict), not supply.throws))
