"""Remembering what a call did, so that a like call in any run of the kernel needn't be made.

A call is remembered if it changes nothing, but for giving local tensors a plain dtype.
"""

from collections.abc import Callable

from autoreg.cxx.outline import Declaration
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Held, is_scalar
from autoreg.infer.runtime.call_summaries import Summary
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
    held = tuple(frozenset(map(call_keys.bare, terms.leaves(each))) for each in before)
    dtypes, known_before = m.state.dtypes, m.state.facts.copy()
    key = (
        callee,
        shape.key,
        held,
        tuple(shape.unknowns),
        dtypes,
        m.focus.thorough,
        m.frame.eager,
        m.build,
    )
    for summary in m.summaries.get(key, ()):
        if not summary.facts or (
            summary.subjects == shape.subjects and summary.facts.items() <= known_before.items()
        ):
            for at, content in summary.changes:
                m.write(shape.tensors[at].cell, content)
            return result

    seen = len(m.inputs.inspected), len(m.mortals)
    returned = run()
    if not _says_nothing(returned):
        return returned
    if (
        m.state.dtypes != dtypes
        or seen != (len(m.inputs.inspected), len(m.mortals))
        or (shape.can_change and shape.has_changed())
    ):
        return result
    after = [m.read(each.cell) for each in shape.tensors]
    changes = [(at, now) for at, now in enumerate(after) if now is not before[at]]
    if all(shape.tensors[at].role == "local" and _is_unconditional(now) for at, now in changes):
        facts = shape.deciding(known_before)
        m.summaries.setdefault(key, []).append(Summary(changes, facts, facts and shape.subjects))
    return result


def _is_unconditional(content: Value) -> bool:
    if type(content) is Term:
        return content.args[0].op == "in" and all(map(_is_unconditional, content.args[1:]))
    return (
        type(content) is Held
        and logic.is_dtype(content.dtype)
        and not terms.deps_of([content.dtype])
    )


def _says_nothing(returned: Value) -> bool:
    """A getter that hands out a tensor has to run each time, or what is done to that is missed."""
    if type(returned) is Term:
        return returned.op == "opaque" and returned.args[1] is None and is_scalar(returned)
    return returned is None
