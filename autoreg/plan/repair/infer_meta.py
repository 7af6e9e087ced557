"""Makes the InferMeta functions of some kernels declare what those kernels produce.

A function is edited where that suits everyone who runs it. Otherwise the operators that it fails
get a function of their own.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from autoreg.check.runner import Runner
from autoreg.infer.runtime.world import World
from autoreg.model import phrases
from autoreg.model.faults import INFERMETA_CODES
from autoreg.model.findings import Checked
from autoreg.model.plans import Alteration, Subject
from autoreg.model.registrations import Registration
from autoreg.plan.cases import Case, ends_undefined, is_editable
from autoreg.plan.edits import includes
from autoreg.plan.edits.draft import Draft, successors
from autoreg.plan.edits.speller import UnwritableError, rules_of
from autoreg.plan.repair import references, sharing, users
from autoreg.plan.repair.binding import binding_of
from autoreg.plan.repair.candidates import Served
from autoreg.plan.repair.search import Search, Solution
from autoreg.plan.repair.uses import Use, standings, uses_of

_Asked = Mapping[int, bool]  # by output: True for a fault, False if it only needs a supplier


@dataclass(slots=True)
class Repairs:
    """`obstacles` says, by kernel and output, why an InferMeta is not edited.

    `functions` stand for the code that was edited or written, and `bystanders` run it too.
    With `changes_answers`, some kernel keeps a dtype that a repaired InferMeta gives it.
    """

    alterations: list[Alteration] = field(default_factory=list)
    obstacles: dict[tuple[str, int], str] = field(default_factory=dict)
    functions: set[str] = field(default_factory=set)
    bystanders: list[Registration] = field(default_factory=list)
    changes_answers: bool = False

    def add(self, other: "Repairs") -> None:
        self.alterations += other.alterations
        self.obstacles |= other.obstacles
        self.functions |= other.functions
        self.bystanders += other.bystanders
        self.changes_answers |= other.changes_answers

    def record(self, case: Case) -> None:
        case.alterations += self.alterations
        case.obstacles |= self.obstacles
        case.functions |= self.functions
        case.bystanders += self.bystanders


def repair_infer_metas(
    runner: Runner, draft: Draft, asked: Sequence[Checked], tighten: bool = False
) -> Repairs:
    """Cure the InferMeta faults of `asked`, and supply their `UNDEFINED` outputs, in `draft`.

    `runner` is that of the unedited checkout. The YAML and the functors are the draft's.
    """
    result = Repairs()
    outputs = {each.registration: _asked_outputs(runner, each, tighten) for each in asked}
    wanted = {registration: own for registration, own in outputs.items() if own}
    if not wanted:
        return result
    kernels = _with_siblings(draft.world(runner), [each.kernel for each in wanted])
    functions = [
        use.function
        for use in uses_of(runner, draft.world(runner), kernels, tighten)
        if use.checked.registration in wanted
    ]
    for function in _callees_first(runner, list(dict.fromkeys(functions))):
        world = draft.world(runner)
        uses = [use for use in uses_of(runner, world, kernels, tighten) if use.function == function]
        if faulty := _faulty_outputs(runner, world, uses, wanted):
            result.add(_repair(runner, draft, uses, faulty))
    return result


def _asked_outputs(runner: Runner, checked: Checked, tighten: bool) -> _Asked:
    may_edit = is_editable(runner.checkout.tree, checked)
    asked = {f.index: False for f in checked.findings if may_edit and ends_undefined(f, tighten)}
    for finding in checked.findings:
        if any(fault.code in INFERMETA_CODES for fault in finding.faults):
            asked[finding.index] = True
    return asked


def _with_siblings(world: World, kernels: Iterable[str]) -> list[str]:
    """An operator has one InferMeta for all its kernels: dense and sparse, say."""
    operators = world.checkout.operators
    found = list(kernels)
    found += [k for kernel in found for each in operators.for_kernel(kernel) for k in each.kernels]
    return list(dict.fromkeys(found))


def _callees_first(runner: Runner, functions: list[str]) -> list[str]:
    """The repair of one function may be that of another which calls it."""

    def callers(function: str) -> int:
        name = function.rpartition(":")[2]
        return len(list(users.with_infer_meta_callers(runner.analyzer.world, name)))

    return sorted(functions, key=callers, reverse=True) if functions[1:] else functions


def _faulty_outputs(
    runner: Runner, world: World, uses: Sequence[Use], wanted: Mapping[Registration, _Asked]
) -> dict[str, list[Served]]:
    """All that each output serves, for the outputs whose repair was asked for."""
    found = [(use, standings(runner.analyzer, world, use)) for use in uses]
    if not any(each.is_faulty for _, by_index in found for each in by_index.values()):
        return {}
    outputs: dict[str, list[Served]] = {}
    for use, by_index in found:
        if by_index and (binding := binding_of(runner.analyzer, world, use)):
            outputs = {formal.name: outputs.get(formal.name, []) for formal in binding.outputs}
            for index, standing in by_index.items():
                if output := binding.output(index):
                    outputs[output.name].append(Served(use, binding, index, output, standing))

    def is_asked_for(served: Served) -> bool:
        has_fault = wanted.get(served.use.checked.registration, {}).get(served.index)
        if has_fault is None:
            return False
        return served.standing.is_faulty if has_fault else served.standing.lacks_supply

    return {name: served for name, served in outputs.items() if any(map(is_asked_for, served))}


def _repair(
    runner: Runner,
    draft: Draft,
    uses: Collection[Use],
    outputs: Mapping[str, Sequence[Served]],
) -> Repairs:
    """Outputs whose repair would change what a kernel produces are left out of a second try."""
    search, result, saved = Search(runner, draft, outputs), Repairs(), draft.save()
    try:
        if runner.checkout.is_plugin:
            raise UnwritableError("it belongs to Paddle, and not to this plugin")
        if not draft.admits(search.definition.file):
            raise UnwritableError("it is outside the given paths")
        solutions = search.solutions()
        while solutions:
            result = _edit_body(runner, draft, search, solutions, uses) or _add_function(
                draft, search, solutions
            )
            following = {n: [s for s in outputs[n] if s.rests_on_infer_meta] for n in solutions}
            result.changes_answers = any(following.values())
            changed = [n for n, each in following.items() if _changes_results(runner, draft, each)]
            if not changed:
                break
            draft.restore(saved)
            result = Repairs()
            search.obstacles |= dict.fromkeys(changed, "the kernel's result would change with it")
            solutions = {name: each for name, each in solutions.items() if name not in changed}
        obstacles = search.obstacles
    except UnwritableError as error:
        obstacles = dict.fromkeys(outputs, str(error))
    for name, obstacle in obstacles.items():
        result.obstacles |= {(each.use.kernel, each.index): obstacle for each in outputs[name]}
    return result


def _changes_results(runner: Runner, draft: Draft, following: Iterable[Served]) -> bool:
    """Whether a kernel that keeps InferMeta's dtype would compute in another one than it did."""
    for served in following:
        edited = successors(draft.checkout, served.use.checked.registration)
        for checked in draft.runner(runner).check(edited):
            before, after = map(rules_of, (served.table, checked.findings[served.index].inferred))
            if any(str(rule) != str(after.get(dtype)) for dtype, rule in before.items()):
                return True
    return False


def _edit_body(
    runner: Runner,
    draft: Draft,
    search: Search,
    solutions: Mapping[str, Solution],
    uses: Collection[Use],
) -> Repairs | None:
    others = sharing.Others(runner, draft.world(runner), search.definition.name, uses)
    corrected = [n for n, each in solutions.items() if any(s.standing.is_wrong for s in each.cured)]
    if corrected and others.rely_on(corrected):
        return None
    found = search.in_body(solutions)
    bystanders = found and others.unharmed_in(found[1], solutions.keys())
    if found is None or bystanders is None:
        return None
    draft.apply(includes.with_includes(draft.checkout.tree, found[0]))
    text = f"`{search.definition.name}` now sets {_changes(solutions)}"
    return Repairs([Alteration(Subject.INFER_META, text)], {}, {search.definition.name}, bystanders)


def _add_function(draft: Draft, search: Search, solutions: Mapping[str, Solution]) -> Repairs:
    tree, shared = draft.checkout.tree, search.definition.name
    function = search.own_function(solutions)
    uses = [each.use for solution in solutions.values() for each in solution.cured]
    shapers = {use.shaper.location: use.shaper for use in uses}.values()
    edits = references.repointed(tree, shapers, function.name)
    edits += references.listed_alike(tree, shared, function.name)
    edits += includes.with_includes(tree, function.edits)
    if outside := [edit.span.file for edit in edits if not draft.admits(edit.span.file)]:
        raise UnwritableError(f"{outside[0]} is outside the given paths")
    draft.apply(edits)
    names = (each.operator.name if each.operator else each.op_type for each in shapers)
    text = (
        f"`{function.name}` replaces the shared `{shared}` for "
        f"{phrases.listing(f'`{name}`' for name in dict.fromkeys(names))}: "
        f"it calls that, and then sets {_changes(solutions)}"
    )
    return Repairs([Alteration(Subject.INFER_META, text)], functions={function.body})


def _changes(solutions: Mapping[str, Solution]) -> str:
    """`index` and `counts` to `dtype`; `out` to `x.dtype()`"""
    outputs: dict[str, list[str]] = {}
    for name, solution in solutions.items():
        outputs.setdefault(solution.candidate.addition.meaning, []).append(f"`{name}`")
    return "; ".join(f"{phrases.listing(names)} to {meaning}" for meaning, names in outputs.items())
