"""From names to verified patches."""

from collections.abc import Sequence

from autoreg.check.runner import Runner, Tick
from autoreg.model.errors import UserError
from autoreg.model.faults import Code
from autoreg.model.plans import Patch, Target
from autoreg.paddle.executor import blacklist as blacklists
from autoreg.paddle.kernels.suppressions import ignoring
from autoreg.plan.cases import Case
from autoreg.plan.delisting import delist
from autoreg.plan.edits.draft import Draft
from autoreg.plan.grouping import entangled, sharing_kernels
from autoreg.plan.patching import Work, work_on
from autoreg.plan.request import Request
from autoreg.plan.verify import UnverifiedError

_BEYOND_EDITS = (Code.IMPRECISE, Code.UNKNOWN)
DELISTING = "blacklist"  # the name of the patch that does nothing else


def plan(
    runner: Runner,
    targets: Sequence[Target],
    *,
    tighten: bool = False,
    blacklist: str = "each",
    together: bool = False,
    paths: Sequence[str] = (),
    progress: Tick | None = None,
) -> list[Patch]:
    """Patches that don't conflict outside the blacklist, or one for all if `together`.

    Every target is an entry of exactly one patch. With `blacklist="separate"`, the last patch does
    all the delisting, and has the entries that need nothing else. With `paths`, which are files
    or folders from the root, nothing outside them is edited.
    """
    request = Request(runner.settings, tighten, paths)
    if together:
        kernels = {kernel for target in targets for kernel in target.kernels}
        runner.check(filter(request.covers, runner.checkout.registrations(kernels)), progress)
        works = [_jointly(runner, targets, request)]
    else:
        works = _apart(runner, targets, request, progress)
    if blacklist == "each" or together:
        return [_patch(work, delisted=work.cases) for work in works]
    cases = [case for work in works for case in work.cases]
    apart = [w for w in works if w.draft.changes or not any(case.delists for case in w.cases)]
    patches = [_patch(work, delisted=()) for work in apart]
    if any(case.delists for case in cases):
        rest = [case for work in works if work not in apart for case in work.cases]
        patches.append(_patch(Work(rest, Draft(runner.checkout)), cases, DELISTING))
    return patches


def default_targets(
    runner: Runner, progress: Tick | None = None, paths: Sequence[str] = ()
) -> list[Target]:
    """Every kernel, of `paths` if there are any, with a fault that an edit might cure."""
    checkout, request = runner.checkout, Request(runner.settings, paths=paths)
    asked = filter(request.covers, checkout.registrations()) if paths else None
    kernels = {
        checked.registration.kernel
        for checked in runner.check(asked, progress)
        for finding in checked.findings
        for fault in finding.faults
        if fault.code not in _BEYOND_EDITS
        and not ignoring(checkout.tree, checked.registration, fault)
    }
    operators = checkout.operators.for_kernel
    return [
        Target(kernel, (kernel,), tuple(dict.fromkeys(each.name for each in operators(kernel))))
        for kernel in sorted(kernels)
    ]


def _apart(
    runner: Runner, targets: Sequence[Target], request: Request, progress: Tick | None
) -> list[Work]:
    works = _first_plans(runner, targets, request, progress)
    while len(groups := entangled(works)) < len(works):
        joint = [[c.target for at in g for c in works[at].cases] for g in groups if len(g) > 1]
        redone = iter(_each_group(runner, joint, request))
        works = [next(redone) if len(group) > 1 else works[group[0]] for group in groups]
    return works


def _first_plans(
    runner: Runner, targets: Sequence[Target], request: Request, progress: Tick | None
) -> list[Work]:
    """Names that share a kernel share a branch if each needs an edit, so they start out as one."""
    groups = [[targets[at] for at in group] for group in sharing_kernels(targets)]
    works = _each_group(runner, groups, request, progress)
    idle = [w for w in works if w.cases[1:] and not all(case.alterations for case in w.cases)]
    alone = _each_group(runner, [[case.target] for work in idle for case in work.cases], request)
    works = [*(work for work in works if work not in idle), *alone]
    return sorted(works, key=lambda work: targets.index(work.cases[0].target))


def _each_group(
    runner: Runner,
    groups: Sequence[Sequence[Target]],
    request: Request,
    progress: Tick | None = None,
) -> list[Work]:
    """A worker sends back the edited files, as a draft holds the whole checkout."""

    def planned(targets: Sequence[Target]) -> tuple[Sequence[Case], dict[str, bytes]]:
        runner.collector.before_planning()
        work = _guarded(runner, targets, request)
        return work.cases, work.draft.save()

    works = []
    for cases, contents in runner.each(planned, groups, progress):
        works.append(Work(cases, Draft(runner.checkout)))
        if contents:
            works[-1].draft.restore(contents)
    return works


def _jointly(runner: Runner, targets: Sequence[Target], request: Request) -> Work:
    """One name whose edits can't be verified doesn't hold up the others."""
    try:
        return work_on(runner, targets, request)
    except (UnverifiedError, UserError) as error:
        if len(targets) == 1:
            return _blocked(runner, targets, str(error))
    alone = [_jointly(runner, [target], request) for target in targets]
    sound = [work.cases[0].target for work in alone if work.draft.changes]
    work = _guarded(runner, sound, request)
    cases = {case.target: case for each in [*alone, work] for case in each.cases}
    return Work([cases[target] for target in targets], work.draft)


def _guarded(runner: Runner, targets: Sequence[Target], request: Request) -> Work:
    try:
        return work_on(runner, targets, request)
    except (UnverifiedError, UserError) as error:
        return _blocked(runner, targets, str(error))
    except Exception as error:
        return _blocked(runner, targets, f"autoreg failed with {type(error).__name__}: {error}")


def _blocked(runner: Runner, targets: Sequence[Target], reason: str) -> Work:
    cases = [Case(target, (), todo=[f"no edit is made, because {reason}"]) for target in targets]
    return Work(cases, Draft(runner.checkout))


def _patch(work: Work, delisted: Sequence[Case], name: str | None = None) -> Patch:
    names = [entry for case in delisted if case.delists for entry in case.target.listed]
    delist(work.draft, names)
    left = work.draft.checkout.blacklist if names else None
    if left and not left.entries:
        for case in work.cases:
            case.notes.append(
                f"{left.location}: {blacklists.NAME} is empty; delete it and its uses"
            )
    entries = tuple(case.entry() for case in work.cases)
    name = name or next((entry.target.name for entry in entries), DELISTING)
    return Patch(name, entries, work.draft.changes, tuple(dict.fromkeys(names)))
