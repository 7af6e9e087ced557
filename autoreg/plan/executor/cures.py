"""The ways to give the executor a dtype that an operator's InferMeta doesn't, best first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from autoreg.check.runner import Runner
from autoreg.infer.declared.verdicts import branch_for, is_pir_only, shaper_for
from autoreg.model import phrases
from autoreg.model.answers import DYNAMIC, UNKNOWN
from autoreg.model.errors import UserError
from autoreg.model.operators import Shaper
from autoreg.model.plans import Alteration, Subject
from autoreg.model.rules import OfAttribute
from autoreg.paddle.executor.branches import ExecutorBranch, branches, executor_file
from autoreg.plan.cases import Case, ends_undefined
from autoreg.plan.edits import includes
from autoreg.plan.edits.draft import Draft
from autoreg.plan.edits.speller import UnwritableError, rules_of
from autoreg.plan.executor import chain
from autoreg.plan.executor.method_setter import set_in_method
from autoreg.plan.executor.needs import Need, needs_of
from autoreg.plan.migration.migrate import migrate
from autoreg.plan.migration.successor import MigrationError
from autoreg.plan.repair.infer_meta import Repairs, repair_infer_metas


@dataclass(slots=True)
class Obstacles:
    """Why each cure failed, where it was tried."""

    migration: str | None = None
    branch: str | None = None
    method: str | None = None


@dataclass(slots=True)
class _Cured:
    alterations: Sequence[Alteration]
    doubts: Sequence[str] = ()
    repairs: Repairs = field(default_factory=Repairs)


@dataclass(frozen=True, slots=True)
class Treatment:
    """`needs` are those of the case that `op_type` runs."""

    runner: Runner
    draft: Draft
    case: Case
    op_type: str
    needs: Sequence[Need]
    tighten: bool

    def cure(self) -> Obstacles:
        """Keep the first cure after which every need is read back as met."""
        world, obstacles = self.draft.world(self.runner), Obstacles()
        shaper = shaper_for(world, self.op_type, self.needs[0].kernel)
        if not shaper or is_pir_only(shaper) or branch_for(world, self.op_type) or self._is_met():
            return obstacles
        if shaper.method:
            obstacles.migration = self._try(lambda: self._migrate(shaper))
            if not obstacles.migration:
                return obstacles
        if branches(world.checkout.tree):
            obstacles.branch = self._try(self._enter_the_chain)
            if not obstacles.branch:
                return obstacles
        if shaper.method:
            obstacles.method = self._try(lambda: self._set_in_method(shaper, obstacles))
        if obstacles.method:
            self.case.notes.append(f"`{shaper.method}` sets no dtype, as {obstacles.method}")
        return obstacles

    def join_on_delisting(self) -> None:
        """While the blacklist stood in the executor's file, Paddle had an operator that left it
        join the branch that reads its dtype attribute."""
        checkout, world = self.draft.checkout, self.draft.world(self.runner)
        rules = (rule for need in self.needs for rule in rules_of(need.table).values())
        is_beside = checkout.blacklist and checkout.blacklist.file == executor_file(checkout.tree)
        by_attribute = all(isinstance(rule, OfAttribute) for rule in rules)
        if is_beside and by_attribute and not branch_for(world, self.op_type):
            self._try(lambda: self._enter_the_chain(may_add=False))

    def _is_met(self) -> bool:
        world = self.draft.world(self.runner)
        return all(need.is_met(world, self.op_type) for need in self.needs)

    def _try(self, cure: Callable[[], _Cured]) -> str | None:
        """None if it worked. Otherwise the draft is as it was, and this is why."""
        saved = self.draft.save()
        try:
            cured = cure()
            if not self._is_met():
                raise UnwritableError(self._why_unmet(cured.repairs))
        except (MigrationError, UnwritableError, UserError) as error:
            self.draft.restore(saved)
            return str(error)
        self.case.alterations += cured.alterations
        self.case.doubts += cured.doubts
        cured.repairs.record(self.case)
        return None

    def _why_unmet(self, repairs: Repairs) -> str:
        world = self.draft.world(self.runner)
        need = next(each for each in self.needs if not each.is_met(world, self.op_type))
        supply = need.output.for_op_type(world, self.op_type)
        assert supply is not None
        if obstacle := repairs.obstacles.get(need.key):
            return f"`{supply.supplier}` can't be repaired: {obstacle}"
        return f"otherwise {phrases.supply(supply)}"

    def _migrate(self, shaper: Shaper) -> _Cured:
        migration = migrate(self.runner, self.draft, shaper)
        repairs = repair_infer_metas(self.runner, self.draft, self.case.checked, self.tighten)
        return _Cured(migration.alterations, migration.doubts, repairs)

    def _enter_the_chain(self, may_add: bool = True) -> _Cured:
        world, op_type, needs = self.draft.world(self.runner), self.op_type, self._all_needs()
        if branch := chain.branch_to_join(world, op_type, needs):
            self.draft.apply([chain.joining(branch, op_type)])
            text = f"`{op_type}` joins the executor's branch for {_some_of(branch)}"
        elif may_add:
            edit = chain.new_branch(world, op_type, needs)
            self.draft.apply(includes.with_includes(self.draft.checkout.tree, [edit]))
            text = f"the executor has a new branch for `{op_type}`"
        else:
            raise UnwritableError("no branch suits it")
        return _Cured([Alteration(Subject.EXECUTOR, f"{text}, which gives {self._outputs()}")])

    def _set_in_method(self, shaper: Shaper, obstacles: Obstacles) -> _Cured:
        set_in_method(self.runner, self.draft, shaper, self.needs)
        text = f"`{shaper.method}` sets {self._outputs()}; it stays, as {obstacles.migration}"
        return _Cured([Alteration(Subject.INFER_SHAPE, text)])

    def _all_needs(self) -> list[Need]:
        """Those of every kernel that the op type runs, whether or not the case has it."""
        checkout = self.runner.checkout
        operators = checkout.operators
        kernels = {*operators.kernels_of(operators.name_of(self.op_type))}
        kernels = {k for k in kernels if self.op_type in operators.op_types(k)}
        checked = self.runner.check(
            checkout.registrations(kernels | {n.kernel for n in self.needs})
        )
        for each in checked:
            for finding in each.findings:
                cells = ((a.value, finding.registered[d]) for d, a in finding.inferred.items())
                if any(value == UNKNOWN and line in (DYNAMIC, UNKNOWN) for value, line in cells):
                    title = phrases.title(each.registration)
                    raise UnwritableError(f"output {finding.index} of {title} is unknown")
        edited = {each.registration for each in self.case.checked}
        return [
            need
            for need in needs_of(self.runner, checked)
            if need.output.registration not in edited or ends_undefined(need.finding, self.tighten)
        ]

    def _outputs(self) -> str:
        names = dict.fromkeys(f"`{need.finding.name}`" for need in self.needs)
        return f"the dtype of {phrases.listing(names)}"


def _some_of(branch: ExecutorBranch) -> str:
    first, *others = branch.tests
    return f"`{first}`" + " and others" * bool(others)
