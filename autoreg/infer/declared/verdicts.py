"""Whether the executor gets the right dtype for an output that is registered as `UNDEFINED`."""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache, partial

from autoreg.infer.declared.compare import Supplier, compare
from autoreg.infer.declared.executor_branch import run_branch
from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Held
from autoreg.infer.kernels import infer_meta_runs
from autoreg.infer.kernels.analyzer import Analyzer
from autoreg.infer.kernels.entry import EntryPoint, Formal, Given
from autoreg.infer.kernels.inputs import by_operator_name
from autoreg.infer.kernels.outcomes import Outcome
from autoreg.infer.runtime.signals import GiveUp
from autoreg.infer.runtime.world import World
from autoreg.model.dtypes import DType
from autoreg.model.operators import Shaper
from autoreg.model.places import Evidence
from autoreg.model.registrations import Registration
from autoreg.model.verdicts import Supply, Verdict
from autoreg.paddle.executor.branches import Branch, branches
from autoreg.paddle.operators.spelling import squeezed

_WORST_FIRST = (
    Verdict.BYPASSED,
    Verdict.DISAGREES,
    Verdict.ABSENT,
    Verdict.UNSET,
    Verdict.CANT_TELL,
    Verdict.AGREES,
)


class Output:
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

    def judge(self, world: World) -> Supply:
        """The worst verdict among the op types that run the kernel."""
        operators, kernel = world.checkout.operators, self.registration.kernel
        shapers = {shaper.op_type: shaper for shaper in operators.shapers(kernel)}
        found = []
        for op_type in operators.op_types(kernel):
            if branch := branch_for(world, op_type):
                found.append(self.by_branch(world, branch, op_type))
            elif op_type in shapers:
                found.append(self.by_shaper(world, shapers[op_type]))
        return _worst(found) if found else self._without_operator(world)

    def by_branch(self, world: World, branch: Branch, op_type: str) -> Supply:
        name = f"the executor's branch for `{op_type}`"
        if not branch.plain:
            note = "its condition tests more than the op type"
            return Supply(Verdict.CANT_TELL, name, (Evidence(branch.location, note),))

        def suppliers() -> Iterator[tuple[Outcome, Supplier]]:
            for kernel in self.runs:
                lookup = partial(self._parameter, world, kernel.entry, op_type)
                run = partial(run_branch, world, kernel.machine.target, branch, op_type, lookup)
                yield kernel, Supplier(name, branch.location, run)

        return self._compare(name, suppliers())

    def by_shaper(self, world: World, shaper: Shaper) -> Supply:
        if shaper.method:
            note = f"the executor runs this method of `{shaper.op_type}`, and no InferMeta"
            return Supply(Verdict.BYPASSED, shaper.method, (Evidence(shaper.location, note),))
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
            yield kernel, Supplier(shaper.infer_meta or "", bound.entry.place, run)

    def _compare(self, name: str, pairs: Iterable[tuple[Outcome, Supplier]]) -> Supply:
        try:
            return _worst([compare(kernel, self.index, self.dtypes, by) for kernel, by in pairs])
        except GiveUp as error:
            return Supply(Verdict.CANT_TELL, name, (error.evidence,))

    def _parameter(
        self, world: World, kernel: EntryPoint, op_type: str, legacy: str
    ) -> Formal | None:
        operators = world.checkout.operators
        if operator := operators.static_definition(op_type, self.registration.kernel):
            name = operators.argument(operator, legacy)
            if found := by_operator_name(kernel, operator).get(name):
                return found
        alike = (each for each in kernel.formals if squeezed(each.name) == squeezed(legacy))
        return next(alike, None)

    def _without_operator(self, world: World) -> Supply:
        checkout, kernel = world.checkout, self.registration.kernel
        verdict, note = Verdict.ABSENT, f"no operator with an InferMeta runs the kernel `{kernel}`"
        if checkout.is_plugin and not checkout.operators.names():
            verdict = Verdict.CANT_TELL
            note = "InferMeta is in Paddle's source; give a checkout of it with --paddle DIR"
        return Supply(verdict, "", (Evidence(self.registration.location, note),))


def branch_for(world: World, op_type: str) -> Branch | None:
    return next((branch for branch in _branches(world) if op_type in branch.tests), None)


@lru_cache(maxsize=2)
def _branches(world: World) -> tuple[Branch, ...]:
    return branches(world.checkout.paddle or world.checkout.tree)


def _run_infer_meta(bound: infer_meta_runs.Bound, output: Formal, given: Given) -> Value:
    contents = bound.run(given)
    if contents is None:
        return None
    content = contents.get(output.name, Held(terms.UNDEFINED, written=False))
    return _inside_loops(content) if output.many else content


def _inside_loops(content: Value) -> Value:
    """A loop over a vector of outputs that isn't entered leaves no output without its dtype."""
    if not isinstance(content, Term):
        return content
    condition, then, otherwise = content.args
    if condition.op == "opaque" and not terms.names_in(condition.deps):
        return _inside_loops(then)
    return terms.compound("?", condition, _inside_loops(then), _inside_loops(otherwise))


def _worst(found: Iterable[Supply]) -> Supply:
    return min(found, key=lambda supply: _WORST_FIRST.index(supply.verdict))
