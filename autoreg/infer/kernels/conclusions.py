"""From what an output holds at the end of a run to an Answer per kernel dtype."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from autoreg.cxx.conditions import UndecidedError
from autoreg.infer.domain import terms
from autoreg.infer.domain.phrasing import condition_of, joined
from autoreg.infer.domain.state import PathState
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Held
from autoreg.infer.kernels.entry import Formal, is_unused
from autoreg.infer.kernels.outcomes import Outcome
from autoreg.infer.kernels.output_paths import Fork, Leaf, endings, leaves
from autoreg.model import rules
from autoreg.model.answers import DYNAMIC, UNKNOWN, UNWRITTEN, Answer, EmptyPath, Table
from autoreg.model.causes import Cause
from autoreg.model.dtypes import DType
from autoreg.model.places import Evidence, Location

_MOST_WRITES_SHOWN = 4
_TOO_MANY = "chosen by more conditions than the limit: about 50 branches, or 20 tests in one"
_STATED = ("dtype", "attr", "from_proto")  # dtypes that the code or the caller names


class _UnknownError(Exception):
    def __init__(self, *evidence: Evidence) -> None:
        super().__init__()
        self.evidence = evidence


def table(outcome: Outcome, index: int) -> Table:
    """Most outputs have one write, and so the same evidence for every kernel dtype."""
    content, dtypes = outcome.contents[index], outcome.machine.target.dtypes
    is_reached = outcome.state is not None and outcome.state.dtypes.issuperset(dtypes)
    is_plain = is_reached and dtypes and index not in outcome.whole
    if is_plain and isinstance(content, Held) and content.written:
        first = answer(outcome, index, dtypes[0])
        if content.dtype is terms.KERNEL:
            return {dtype: Answer(dtype, first.evidence) for dtype in dtypes}
        if terms.is_op(content.dtype, "dtype"):
            return dict.fromkeys(dtypes, first)
    return {dtype: answer(outcome, index, dtype) for dtype in dtypes}


def answer(outcome: Outcome, index: int, dtype: DType) -> Answer:
    formal = outcome.entry.having("output")[index]
    if outcome.state is None and is_unused(outcome.machine, outcome.entry, formal):
        return _never_written(formal)
    if outcome.state is None:
        return Answer(UNKNOWN, (Evidence(outcome.entry.place, "every path seems to throw"),))
    if dtype not in outcome.state.dtypes:
        return _where_it_throws(outcome, outcome.contents[index], dtype)
    present = terms.argument("given", formal.name)
    state = PathState(frozenset([dtype]), {}, {**outcome.state.facts, present: True})
    usual = _usual_answer(outcome, index, dtype, state)
    if not usual.is_known:
        return usual
    if outcome.emptiness.alone_writes(outcome.contents[index], dtype):
        note = "assumed to hold for other tensors too, though only empty ones lead to a write"
        evidence = (*usual.evidence, Evidence(outcome.entry.place, note))
        return replace(usual, evidence=evidence, assumed=True)
    if index in outcome.whole:
        return replace(usual, if_empty=_empty_path(outcome, index, state))
    return usual


def _never_written(output: Formal) -> Answer:
    return Answer(UNWRITTEN, (Evidence(output.place, f"`{output.name}` is never written"),))


def _where_it_throws(outcome: Outcome, content: Value, dtype: DType) -> Answer:
    """What one write gives the other kernel dtypes, so it doesn't matter if the throw is seen."""
    note = f"assumed that the kernel can't be used for {dtype}, for which every path throws"
    evidence, value = [Evidence(outcome.entry.place, note)], UNWRITTEN
    written = [each for each in terms.leaves(content) if isinstance(each, Held) and each.written]
    if len({each.dtype for each in written}) == 1:
        own = PathState(frozenset([dtype]), {}, {}).constant(written[0].dtype)
        if isinstance(own, Term) and own.op == "dtype":
            evidence, value = [*_story(written[0]), *evidence], own.args[0]
    return Answer(value, tuple(evidence), assumed=True, always_throws=True)


def _usual_answer(outcome: Outcome, index: int, dtype: DType, state: PathState) -> Answer:
    formal = outcome.entry.having("output")[index]
    tree = endings(outcome, outcome.contents[index], state)
    if tree is None and outcome.machine.recursion:
        return Answer(UNKNOWN, (outcome.machine.recursion,))
    if tree is None:
        return _never_written(formal)
    found = list(leaves(tree))
    try:
        rule = _rule(outcome, tree, formal)
    except _UnknownError as error:
        return Answer(UNKNOWN, error.evidence)
    if not isinstance(rule, rules.Fixed) and (copies := _mere_copies(outcome, found, dtype)):
        return Answer(dtype, _evidence(outcome, found, rules.Fixed(dtype), copies), assumed=True)
    firm = {leaf.dtype for leaf in found if not leaf.assumed}
    assumed = [leaf for leaf in found if leaf.assumed and leaf.dtype not in firm]
    evidence = _evidence(outcome, found, rule, assumed)
    if isinstance(rule, rules.Fixed):
        return Answer(rule.dtype, evidence, assumed=bool(assumed))
    return Answer(DYNAMIC, evidence, rule, bool(assumed))


def _empty_path(outcome: Outcome, index: int, state: PathState) -> EmptyPath | None:
    """An end for empty tensors whose dtype is sure to differ, other things being equal."""
    whole = outcome.whole[index]
    tree = endings(outcome, whole, state)
    for leaf in leaves(tree) if tree else ():
        if leaf.dtype.op not in _STATED or leaf.assumed or not leaf.held.why:
            continue
        if not (test := outcome.emptiness.test_passed_on(leaf.path, whole)):
            continue
        others = endings(outcome, outcome.contents[index], leaf.path)
        for other in leaves(others) if others else ():
            is_firm = other.dtype.op in (*_STATED, "input") and not other.assumed
            if is_firm and other.equals.isdisjoint(leaf.equals):
                place = condition_of(outcome.machine.conditions, test, outcome.entry.place).location
                story = (*islice(_story(other.held), 1), *_story(leaf.held))
                produced, usual = _plain_rule(leaf.dtype), _plain_rule(other.dtype)
                return EmptyPath(produced, usual, _beside(place, leaf.held), story)
    return None


def _beside(test: Location, held: Held) -> Location:
    """The line in the file of a test that writes a tensor, or calls the code that does."""
    calls = held.trail.evidence() if held.trail else []
    lines = [each.location for each in (held.why, *calls) if each]
    near = [each for each in lines if each.file == test.file]
    return min(near or lines[-1:], key=lambda each: abs(each.line - test.line))


def _mere_copies(outcome: Outcome, found: list[Leaf], dtype: DType) -> list[Leaf]:
    """The ends that copy an input, if all the others allocate the kernel's dtype and some do.

    `Alloc<T>(out); Reduce(in, out);` is T, even if the shared `Reduce` has a special case for a
    float16 `in`, and a shortcut that copies it.
    """
    copies = []
    for leaf in found:
        held = leaf.held.dtype
        if (
            isinstance(held, Term)
            and held.op == "input"
            and outcome.machine.inputs.may_assume(held.args[0])
        ):
            copies.append(replace(leaf, assumed=held.args[0]))
        elif held not in (terms.KERNEL, terms.dtype(dtype)):
            return []
    return copies if len(copies) < len(found) else []


def _rule(outcome: Outcome, tree: Leaf | Fork, output: Formal) -> rules.Rule:
    found = list(leaves(tree))
    for leaf in found:
        _check(leaf, output)
    if common := frozenset.intersection(*(leaf.equals for leaf in found)):
        return _plain_rule(min(common, key=lambda term: (term.op != "dtype", str(term.args))))
    assert isinstance(tree, Fork)
    then, otherwise = _rule(outcome, tree.then, output), _rule(outcome, tree.otherwise, output)
    if then == otherwise:
        return then
    m = outcome.machine
    if tree.condition in m.conditions.turns and isinstance(then, rules.Either):
        return rules.Derived(tuple(sorted(rules.names_in(then) | rules.names_in(otherwise))))
    for atom in terms.atoms(tree.condition):
        if atom.op == "build" and m.build.forks and m.build.allows(atom.args) is None:
            raise UndecidedError(atom.args[0])
        if (
            not terms.names_in(atom.deps)
            or ("initial", output.name) in atom.deps
            or _has_lost(atom)
        ):
            if names := rules.names_in(then) & rules.names_in(otherwise):
                return rules.Derived(tuple(sorted(names)))  # dynamic either way
            condition = condition_of(m.conditions, atom, output.place)
            ends = rules.alternatives(then, otherwise)
            note = f"is {ends} depending on `{condition.text}`, "
            why = Evidence(condition.location, note + "which can't be evaluated")
            if terms.TOO_LARGE in atom.deps:
                why = Evidence(why.location, f"is {ends}, {_TOO_MANY}", Cause.LIMIT)
            writes = [leaf.held.why for leaf in found[:_MOST_WRITES_SHOWN] if leaf.held.why]
            raise _UnknownError(why, *dict.fromkeys(writes))
    return _either(condition_of(m.conditions, tree.condition, output.place), then, otherwise)


def _either(test: rules.Condition, then: rules.Rule, otherwise: rules.Rule) -> rules.Rule:
    """Nested choices that share an alternative become one, on `a && b` or `a || b`."""
    if isinstance(then, rules.Either) and then.otherwise == otherwise:
        return rules.Either(joined(test, "&&", then.condition), then.then, otherwise)
    if isinstance(otherwise, rules.Either) and otherwise.then == then:
        return rules.Either(joined(test, "||", otherwise.condition), then, otherwise.otherwise)
    return rules.Either(test, then, otherwise)


def _has_lost(term: Value) -> bool:
    return isinstance(term, Term) and (term.op == "lost" or any(map(_has_lost, term.args)))


def _check(leaf: Leaf, output: Formal) -> None:
    dtype, where = leaf.dtype, leaf.held.why or Evidence(output.place, "")
    if dtype.op == "lost":
        raise _UnknownError(*dict.fromkeys([dtype.args[0], *_story(leaf.held)]))
    if dtype.op == "initial":
        note = "keeps the dtype that InferMeta gave it, and no InferMeta is found to set one"
    elif dtype is terms.UNDEFINED or (dtype.op != "dtype" and not terms.names_in(dtype.deps)):
        note = "gets a dtype that can't be evaluated"
    else:
        return
    raise _UnknownError(Evidence(where.location, note), *_story(leaf.held))


def _plain_rule(term: Term) -> rules.Rule:
    if term.op == "dtype":
        return rules.Fixed(term.args[0])
    if term.op == "attr":
        return rules.OfAttribute(term.args[0])
    if term.op == "from_proto":
        return rules.OfAttribute(term.args[0].args[0], proto=True)
    if term.op == "input":
        return rules.OfInput(term.args[0])
    return rules.Derived(terms.names_in(term.deps))


def _story(held: Held) -> Iterator[Evidence]:
    """The line that wrote a tensor, where its dtype came from, and the calls that led there."""
    each: Held | None = held
    while each:
        if each.why:
            yield each.why
        each = each.source
    if held.trail:
        yield from held.trail.evidence()


def _evidence(
    outcome: Outcome, found: list[Leaf], rule: rules.Rule, assumed: list[Leaf]
) -> tuple[Evidence, ...]:
    by_dtype: dict[Term, Leaf] = {}
    for leaf in sorted(found, key=lambda leaf: (bool(leaf.assumed), leaf.held.source is not None)):
        by_dtype.setdefault(leaf.dtype, leaf)
    shown = list(by_dtype.values())[:_MOST_WRITES_SHOWN]
    if not isinstance(rule, rules.Either):
        shown = [leaf for leaf in shown if leaf.dtype.op != "dtype"] or shown
    evidence = [each for leaf in shown for each in _story(leaf.held)]
    formals = {each.name: each for each in outcome.entry.formals}
    for part in rules.parts_of(rule):
        if isinstance(part, rules.Either):
            evidence.append(Evidence(part.condition.location, f"chosen by `{part.condition.text}`"))
        elif isinstance(part, rules.OfAttribute) and part.name in formals:
            evidence.append(Evidence(formals[part.name].place, f"the dtype comes from {part}"))
    for leaf in assumed:
        if leaf.assumed in formals:
            note = f"assumed that input `{leaf.assumed}` has the kernel's dtype"
            evidence.append(Evidence(formals[leaf.assumed].place, note))
    evidence += [leaf.held.caveat for leaf in found if leaf.held.caveat][:1]
    return tuple(dict.fromkeys(evidence))
