"""Running a kernel again, to learn what its first run had no reason to look at."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from autoreg.infer.declared.cases import ArgumentCase
from autoreg.infer.domain import terms
from autoreg.infer.domain.state import PathState
from autoreg.infer.domain.terms import KERNEL, Value
from autoreg.infer.domain.values import Held
from autoreg.infer.kernels import inputs, runs
from autoreg.infer.kernels.entry import Given
from autoreg.infer.kernels.outcomes import Outcome
from autoreg.infer.runtime.focus import THOROUGH
from autoreg.infer.runtime.signals import OutOfSteps
from autoreg.model.dtypes import DType

_READING_STEPS = 3_000


def without_outputs(kernel: Outcome) -> Given:
    """What is known before the supplier runs."""
    outputs = {formal.name for formal in kernel.entry.having("output")}
    contents = {name: held for name, held in kernel.given.contents.items() if name not in outputs}
    return Given(contents, kernel.given.values)


def following(kernel: Outcome, names: Collection[str]) -> Outcome:
    """The kernel's run, with what its typed reads say of the inputs `names`."""
    if (key := frozenset(names)) not in kernel.reruns:
        kernel.reruns[key] = _following(kernel, names)
    return kernel.reruns[key]


def _following(kernel: Outcome, names: Collection[str]) -> Outcome:
    wanted = kernel.given.wanted | {("input", name) for name in names}
    if wanted != kernel.given.wanted:
        kernel = _rerun(kernel, replace(kernel.given, wanted=wanted))
    known = inputs.known_from_reads(kernel, sorted({*names} - kernel.given.contents.keys()))
    return starting_from(kernel, known) if known else kernel


def with_reads_of(kernel: Outcome, names: Collection[str]) -> Outcome:
    """As `following`, but in one short run. If that doesn't suffice, nothing is learned."""
    if (key := (with_reads_of, frozenset(names))) not in kernel.reruns:
        m, wanted = kernel.machine, kernel.given.wanted | {("input", name) for name in names}
        given, target = replace(kernel.given, wanted=wanted), replace(m.target, forks=False)
        try:
            read = runs.run_once(
                m.world, target, kernel.entry, given, None, m.steps + _READING_STEPS
            )
        except OutOfSteps:
            read = kernel
        read = replace(read, contents=kernel.contents, state=kernel.state, reruns={})
        kernel.reruns[key] = knowing(read, inputs.known_from_reads(read, names))
    return kernel.reruns[key]


def refused_for(kernel: Outcome, selector: str | None) -> set[DType]:
    """The kernel dtypes with which it throws, as it reads the input that selects it as another.

    Some kernels are registered for dtypes that the operator's `data_type` can never pick.
    """
    if selector is None or selector not in kernel.given.contents:
        return set()
    others = {name: held for name, held in kernel.given.contents.items() if name != selector}
    unsure = replace(kernel, given=replace(kernel.given, contents=others), reruns={})
    if (key := (refused_for, selector)) not in kernel.reruns:
        kernel.reruns[key] = with_reads_of(unsure, [selector])
    read = kernel.reruns[key]
    return {
        dtype
        for dtype in kernel.machine.target.dtypes
        if known_dtype(read, selector, dtype) not in (None, terms.dtype(dtype))
    }


def known_dtype(kernel: Outcome, name: str, dtype: DType) -> Value:
    """The dtype that an input is known to have in the kernel of `dtype`, or else None."""
    state = PathState(frozenset([dtype]), {}, {})
    held = state.narrow(kernel.given.contents.get(name))
    value = state.constant(held.dtype) if isinstance(held, Held) else None
    return value if terms.is_constant(value) else None


def knowing(kernel: Outcome, contents: Mapping[str, Value]) -> Outcome:
    """The same run, with more known of its inputs. Its contents still name them."""
    return replace(
        kernel, given=replace(kernel.given, contents={**kernel.given.contents, **contents})
    )


def starting_from(kernel: Outcome, contents: Mapping[str, Value]) -> Outcome:
    """A new run, in which these inputs or outputs hold `contents` from the start."""
    return _rerun(kernel, knowing(kernel, contents).given)


def depends_on(kernel: Outcome, name: str) -> bool:
    """Whether the kernel tests, reads by type or passes on the dtype of an input."""
    kernel = following(kernel, [name])
    m = kernel.machine
    is_read = (
        name in kernel.given.contents
        or name in m.inputs.inspected
        or bool(m.inputs.typed_reads[name])
    )
    return is_read or ("input", name) in kernel.deps


def pinned(given: Given, case: ArgumentCase, with_inputs: bool = True) -> Given:
    """`given`, with the case's attributes, presences and input dtypes as constants."""
    held = {name: Held(dtype, True) for name, dtype in _of(case, "input").items() if with_inputs}
    present = {name: bool(value) for name, value in _of(case, "given").items()}
    wanted = given.wanted | {THOROUGH}  # a lean run would pass over the checks that throw
    return Given({**given.contents, **held}, {**given.values, **_of(case, "attr")}, present, wanted)


def in_case(kernel: Outcome, index: int, case: ArgumentCase) -> tuple[Value, int]:
    """What an output holds in just this case, or None if the kernel throws; and the steps taken.

    The inputs keep their names, and their dtypes are facts, so that typed reads are recorded.
    """
    present = terms.argument("given", kernel.entry.having("output")[index].name)
    case = {term: value for term, value in case.items() if term != present}  # serves all outputs
    facts: dict[object, Value] = {(term,): case[term] for term in case if term.op == "input"}
    given = replace(pinned(kernel.given, case, with_inputs=False), facts=facts)
    world, target = kernel.machine.world, kernel.machine.target
    dtypes = tuple(dtype for dtype in target.dtypes if terms.dtype(dtype) == case[KERNEL])
    key = frozenset(each for each in case.items() if each[0].op != ".")
    if key not in kernel.reruns:
        kernel.reruns[key] = runs.run_once(
            world, replace(target, dtypes=dtypes, forks=False), kernel.entry, given
        )
    if (outcome := kernel.reruns[key]).state is None:
        return None, outcome.machine.steps
    m, start = outcome.machine, PathState(frozenset(dtypes), {}, facts)
    for name, dtype in _of(case, "input").items():
        reads = [leaf for _, read, _ in m.inputs.typed_reads[name] for leaf in terms.leaves(read)]
        known = [start.constant(each) for each in reads]
        if known and dtype not in known and all(map(terms.is_constant, known)):
            return None, m.steps
    return outcome.contents[index], m.steps


def _of(case: ArgumentCase, op: str) -> dict[str, Value]:
    return {term.args[0]: value for term, value in case.items() if term.op == op}


def _rerun(kernel: Outcome, given: Given) -> Outcome:
    """It stays in the kernel's build, so an `#if` that is met only now doesn't fork it."""
    target = replace(kernel.machine.target, forks=False)
    return runs.run(kernel.machine.world, target, kernel.entry, given)
