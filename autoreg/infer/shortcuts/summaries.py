"""Remembering what a call did, so that a like call needn't be run again.

Within a kernel, a call is remembered if it changes nothing, but for giving local tensors a plain
dtype. Across kernels, only if it changes nothing at all, so that no answer or evidence depends on
which kernel came first.
"""

from collections.abc import Callable, Hashable

from autoreg.cxx.outline import Declaration
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Held
from autoreg.infer.runtime.call_summaries import Idle, Summary
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.shortcuts import call_keys


def remembered(
    m: Machine, callee: Declaration, values: list[Value], result: Value, run: Callable[[], Value]
) -> Value:
    """Run a call whose result nobody needs, or repeat what it did before and give `result`.

    `values` are its arguments, its object and its template arguments.
    """
    try:
        shape = call_keys.CallShape(m, values)
    except call_keys.UnsuitableError:
        return run()
    before = [m.read(each.cell) for each in shape.tensors]
    anonymous = tuple(map(shape.anonymous, before))
    general = (
        callee,
        shape.key,
        anonymous,
        m.focus.thorough,
        m.skips_statements,
        m.frame.eager,
        m.build,
    )
    classes = tuple((each, each.declarations[0]) for each in shape.classes)
    is_shareable = None not in anonymous and not shape.has_named_dtype
    if is_shareable and (_is_idle(m, (general, ())) or _is_idle(m, (general, classes))):
        return result
    held = tuple(frozenset(map(call_keys.bare, terms.leaves(each))) for each in before)
    exact = general, held, classes, tuple(shape.unknowns), m.state.dtypes
    known_before = m.state.facts.copy()
    for summary in m.summaries.get(exact, ()):
        if not summary.facts or (
            summary.subjects == shape.subjects and summary.facts.items() <= known_before.items()
        ):
            for at, content in summary.changes:
                m.write(shape.tensors[at].cell, content)
            m.deduction.looked_into(each.name for each in shape.classes)
            m.world.consult(summary.consulted)
            return result

    idle, inspections = Idle(m.state.dtypes, set(), []), m.inputs.inspections
    seen, looked_into = (len(m.inputs.inspected), len(m.mortals)), len(m.deduction.classes)
    with m.world.recording(idle.consulted):
        returned = run()
    idle.classes += set(m.deduction.classes[looked_into:])
    if not says_nothing(returned):
        return returned
    if (
        m.state.dtypes != idle.dtypes
        or seen != (len(m.inputs.inspected), len(m.mortals))
        or (shape.can_change and shape.has_changed())
    ):
        return result
    after = [m.read(each.cell) for each in shape.tensors]
    changes = [(at, now) for at, now in enumerate(after) if now is not before[at]]
    if not all(shape.tensors[at].role == "local" and _is_unconditional(now) for at, now in changes):
        return result
    facts = shape.deciding(known_before)
    summary = Summary(changes, frozenset(idle.consulted), facts, facts and shape.subjects)
    m.summaries.setdefault(exact, []).append(summary)
    if is_shareable and not (changes or facts) and m.inputs.inspections == inspections:
        is_special = any(each.name in idle.classes for each in shape.classes)
        known = m.world.idle_calls.setdefault((general, classes if is_special else ()), idle)
        known.dtypes |= idle.dtypes
        known.consulted |= idle.consulted
    return result


def _is_idle(m: Machine, key: Hashable) -> bool:
    known = m.world.idle_calls.get(key)
    if known is None or not m.state.dtypes <= known.dtypes:
        return False
    m.world.consult(known.consulted)
    m.deduction.looked_into(known.classes)
    return True


def _is_unconditional(content: Value) -> bool:
    if type(content) is Term:
        return content.args[0].op == "in" and all(map(_is_unconditional, content.args[1:]))
    return (
        type(content) is Held
        and logic.is_dtype(content.dtype)
        and not terms.deps_of([content.dtype])
    )


def says_nothing(returned: Value) -> bool:
    """A getter that hands out a tensor has to run each time, or what is done to that is missed."""
    return all(
        each is None
        or (type(each) is Term and each.op == "opaque" and each.args[1:] == (None, None))
        for each in terms.leaves(returned)
    )
