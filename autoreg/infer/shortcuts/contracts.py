"""What a function from another file does to its tensors' dtypes, whatever else it is given.

Most such functions allocate one tensor, and then compute for thousands of steps. Each is analysed
once, on stand-ins and in every build. If that shows a plain result, all like calls take it over.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.choices import alike
from autoreg.infer.domain.terms import Deps, Term, Value
from autoreg.infer.domain.values import Cell, Held, Items, Tensor, Trail
from autoreg.infer.runtime import forgetting, reachability, tensor_dtypes
from autoreg.infer.runtime.build_target import BuildTarget, in_each_build
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.call_summaries import Contract, Reads
from autoreg.infer.runtime.focus import THOROUGH, Focus
from autoreg.infer.runtime.input_observations import one_is_taken
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.signals import GiveUp, PathEnds, SubstitutionFailure, Undetermined
from autoreg.infer.shortcuts import call_keys, stand_ins, summaries
from autoreg.infer.shortcuts.stand_ins import Form, Generalised, StandIns

Body = Callable[[Machine, list[Value]], Value]  # runs the callee on stand-ins


class _Effort(NamedTuple):
    rounds: int
    steps: int  # for all rounds together


_FOR_A_HELPER = _Effort(5, 6_000)
_FOR_A_RUNNER = _Effort(16, 600_000)  # it takes maps of tensors, and serves a whole backend


def taken_over(
    m: Machine,
    site: CallSite,
    callee: Hashable,
    types: Iterable[Value],
    received: list[Value],
    body: Body,
    trail: Trail | None,
    is_at_home: bool,
) -> bool:
    """Do to what a callee has `received` as its contract says. False if there is none.

    A callee `is_at_home` in the kernel's own file, whose tests of an input's dtype must be seen.
    """
    try:
        given = Generalised(m, received)
        type_keys = tuple(map(call_keys.key_of, types))
    except call_keys.UnsuitableError:
        return False
    target, effort = m.target.widened, _FOR_A_RUNNER if given.in_maps else _FOR_A_HELPER
    derive = partial(_derived, m, given.forms, body, set(), effort)
    key = callee, type_keys, given.forms, target
    contract = _remembered(m, key, partial(_in_all_builds, target, derive))
    if contract is None or any(
        stand_ins.is_in_doubt(m, given.tensors[at]) for at in contract.reads
    ):
        return False
    others = [*given.data, *(given.objects if contract.changes_objects else ())]
    found = [*reachability.changeable(m, others), *(given.tensors[at] for at in contract.untracked)]
    followed = [each for each in given.in_maps if reachability.is_followed(m, each)]
    if (contract.tests_inputs and (found or is_at_home)) or (followed and not contract.is_long):
        return False
    for each in followed:  # the callee may read it as any dtype, so none is assumed
        m.inputs.inspect(tensor_dtypes.dtype_of(m, each))
    m.assume(m.state.dtypes <= contract.dtypes or terms.among(contract.dtypes))
    _observe(m, contract, given.tensors)
    if found:
        why = m.evidence(f"passed to `{site.word}`")
        forgetting.forget_each(m, found, why, site.deps, frozenset([site.node]))
    for at, content in contract.changes.items():
        here = logic.mapped(m.state.narrow(content), partial(_called_from, trail))
        tensor_dtypes.store(m, given.tensors[at], here)
    if contract.caveat_for_maps:
        noted = partial(forgetting.with_caveat, contract.caveat_for_maps)
        for each in given.in_maps:
            m.write(each.cell, logic.mapped(m.read(each.cell), noted))
    return True


def _remembered(
    m: Machine, key: Hashable, derive: Callable[[], Contract | None]
) -> Contract | None:
    known = m.world.contracts
    if key not in known:
        consulted: set[str] = set()
        known[key] = None, consulted  # which ends a recursion
        try:
            with m.world.recording(consulted):
                known[key] = derive(), consulted
        except BaseException:
            del known[key]
            raise
    m.world.consult(known[key][1])
    return known[key][0]


def _observe(m: Machine, contract: Contract, tensors: list[Tensor]) -> None:
    for at, reads in contract.reads.items():
        for each in terms.leaves(m.read(tensors[at].cell)):
            if type(each) is Held and type(each.dtype) is Term and each.dtype.op == "input":
                for dtypes, dtype, why in reads:
                    if both := dtypes & m.state.dtypes:
                        m.inputs.learn(replace(m.state, dtypes=both), each.dtype, dtype, why)
    for at in contract.inspected:
        m.inputs.inspect(tensor_dtypes.dtype_of(m, tensors[at]))


def _called_from(call: Trail | None, content: Value) -> Held:
    def joined(trail: Trail | None) -> Trail | None:
        return trail._replace(caller=joined(trail.caller)) if trail else call

    assert type(content) is Held
    source = content.source and _called_from(call, content.source)
    return replace(content, trail=joined(content.trail), source=source)


def _in_all_builds(
    target: BuildTarget, derive: Callable[[BuildTarget], Contract]
) -> Contract | None:
    """An `#if` that only the callee meets needn't fork the kernel, if it makes no difference."""
    try:
        builds = in_each_build(target, derive)
    except _UnclearError:
        return None
    first, *others = (contract for _, contract in builds)
    return first if all(_gist(each) == _gist(first) for each in others) else None


class _UnclearError(Exception):
    pass


def _gist(contract: Contract) -> object:
    changes = {at: call_keys.bare(each) for at, each in contract.changes.items()}
    reads = {at: {each[:2] for each in found} for at, found in contract.reads.items()}
    return replace(contract, changes={}, reads={}, is_long=False), changes, reads


def _derived(
    caller: Machine,
    forms: tuple[Form, ...],
    body: Body,
    wanted: set[object],
    effort: _Effort,
    target: BuildTarget,
) -> Contract:
    """As for a kernel, a run is repeated while a dtype rests on what it has skipped.

    `wanted` gathers what the runs follow, so that the next build can start with that.
    """
    steps = effort.steps
    for _ in range(effort.rounds):
        given = StandIns(forms)
        wanted |= {("input", each.dtype.args[0]) for each in given.tensors if each.is_watched}
        focus = Focus(frozenset(wanted))
        m = caller.for_callee(target, focus, steps)
        try:
            returned = body(m, given.values)
        except (GiveUp, PathEnds, SubstitutionFailure, Undetermined):
            break
        if m.recursion or not summaries.says_nothing(returned) or _has_escaped(m, given):
            break
        changes = {at: m.read(cell) for at, cell in given.cells.items() if _is_changed(m, cell)}
        tracked = {each.position for each in given.tensors if each.role != "local" or each.readonly}
        unclear = [at for at, content in changes.items() if not _is_plain(content)]
        in_doubt = [*(changes[at] for at in tracked.intersection(unclear)), *given.maps.changed(m)]
        if not in_doubt:
            return Contract(
                m.state.dtypes,
                {at: content for at, content in changes.items() if at not in unclear},
                unclear,
                any(map(partial(_is_written_to, m), reachability.changeable(m, given.objects))),
                _reads(m, given),
                [at for at in given.cells if f"#{at}" in m.inputs.inspected],
                m.inputs.inspections > 0 and any(each.is_watched for each in given.tensors),
                given.maps.caveat(m),
                m.steps > _FOR_A_HELPER.steps,
            )
        if not (marks := _marks(m, in_doubt)):
            break
        wanted |= marks | {THOROUGH}
        steps = max(steps - m.steps, 1)
    raise _UnclearError


def _marks(m: Machine, contents: list[Value]) -> Deps:
    found = (each for content in contents for each in terms.leaves(content))
    return m.focus.unfollowed(terms.deps_of(part for each in found for part in _parts(each)))


def _parts(content: Value) -> tuple[Value, ...]:
    if type(content) is Held:
        return (content.dtype,)
    return content.values if type(content) is Items else (content,)


def _has_escaped(m: Machine, given: StandIns) -> bool:
    """Whether the caller's lists or objects now hold other tensors than they did."""
    return bool(reachability.tensors(m, given.objects)) or any(
        not alike(m.read(each.cell), each.cell.initial) for each in given.lists
    )


def _is_changed(m: Machine, cell: Cell) -> bool:
    now = m.read(cell)
    return not alike(now, cell.initial) or (type(now) is Held and now.caveat is not None)


def _is_written_to(m: Machine, found: Cell | Tensor) -> bool:
    return isinstance(found, Tensor) or found in m.state.store


def _reads(m: Machine, given: StandIns) -> dict[int, Reads]:
    """The arguments that the stand-ins leave open may pick among reads, or rule them all out."""
    m.inputs.drop_switched_reads(m.conditions, m.state)
    reads: dict[int, Reads] = {}
    for form in given.tensors:
        if form.is_watched and (found := m.inputs.typed_reads[form.dtype.args[0]]):
            if len({dtype for _, dtype, _ in found}) > 1 or terms.deps_of([found[0][1]]):
                raise _UnclearError
            if not one_is_taken([_chosen_turns(m, state.path) for state, _, _ in found]):
                raise _UnclearError
            reads[form.position] = [(state.dtypes, dtype, why) for state, dtype, why in found]
    return reads


def _chosen_turns(m: Machine, path: tuple[Term, ...]) -> list[Term]:
    """Those that a caller may decide, but for the ones that every call takes or else throws."""
    open_ = filter(stand_ins.caller_may_decide, path)
    return [turn for turn in open_ if not m.state.decide(turn)]


def _is_plain(content: Value) -> bool:
    """Whether only the template's arguments decide it, and all its evidence is in the callee."""
    if type(content) is Term:
        return _is_by_types(content.args[0]) and all(map(_is_plain, content.args[1:]))
    return (
        type(content) is Held
        and content.written
        and content.why is not None
        and (stand_ins.is_plain_dtype(content.dtype) or _is_by_types(content.dtype))
        and (content.source is None or _is_plain(content.source))
    )


def _is_by_types(value: Value) -> bool:
    """An attribute gets into a run on stand-ins only as a template's argument."""
    if type(value) is not Term or value.op in ("!", "&&"):
        return type(value) is Term and all(map(_is_by_types, value.args))
    return value.op == "in" or (bool(value.deps) and call_keys.rests_only_on_attributes(value))
