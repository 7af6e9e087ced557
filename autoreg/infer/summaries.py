"""Remembering what a call did, so that a like call needn't be run again.

Within a kernel, a call is remembered if it leaves outputs as they are and gives locals a plain
dtype. Across kernels, only if it changes nothing at all, so that no answer or evidence depends on
which kernel came first.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from autoreg.cxx.outline import Declaration, Kind
from autoreg.infer import logic, reach, terms
from autoreg.infer.machine import Machine
from autoreg.infer.terms import Term, Value
from autoreg.infer.values import (
    Cell,
    Functions,
    Held,
    Instance,
    Pack,
    Pointer,
    Tensor,
    Type,
    Vector,
)
from autoreg.model.dtypes import DType

_DEEPEST = 8


class _UnsuitableError(Exception):
    """A value's effect on a call can't be told from its shape."""


@dataclass(slots=True)
class Idle:
    """The kernel dtypes for which a call changes nothing, and what showing that took."""

    dtypes: frozenset[DType]
    consulted: set[str]
    classes: list[str]


class _Shape:
    """All about a call that can matter to the callee, apart from what its tensors hold.

    `key` leaves out which classes are involved: those are in `classes`.
    """

    def __init__(self, m: Machine, values: list[Value]) -> None:
        self._m = m
        self.tensors: list[Tensor] = []
        self.classes: list[Type] = []
        self.unknowns: list[Term] = []
        self.has_named_dtype = False  # whether a dtype among the values rests on an argument
        self.can_change = False  # whether a callee could change `key`
        self._positions: dict[Cell, int] = {}
        self._inputs: list[Value] = []
        self.key = self._all(values, _DEEPEST)

    def _of(self, value: Value, depth: int) -> Hashable:
        m = self._m
        if not depth:
            raise _UnsuitableError
        if type(value) is Term:
            if value.op == "opaque":
                kind = value.args[1]
                return m.state.facts.get(value), kind and self._of(kind, depth - 1)
            self.has_named_dtype |= value.op in ("input", "initial") or value in m.dtype_attributes
            if value.op == "?":
                test = value.args[0]
                known = m.state.decide(test) if terms.UNSTABLE in test.deps else test
                return known, self._all(value.args[1:], depth)
            if value.op in ("attr", ".") and value not in m.dtype_attributes:
                self.unknowns.append(value)
                return None, None
            return value
        if type(value) is Type:
            if value.declarations and value.declarations[0].kind is Kind.CLASS:
                self.classes.append(value)
                return value.pointers
            return value.name, value.pointers, value.arguments and self._all(value.arguments, depth)
        if type(value) is Tensor:
            if reach.is_followed(m, value):
                raise _UnsuitableError
            twin = self._positions.setdefault(value.cell, len(self.tensors))
            self.tensors.append(value)
            return value.kind, value.role, value.readonly, m.tracks(value), twin
        if type(value) is Pointer:
            return self._of(value.target, depth - 1), m.state.decide(value.present)
        if value is None or isinstance(value, (int, str)):
            return repr(value)
        if type(value) is Instance and value.type.is_context:
            return self._of(value.type, depth)
        self.can_change = True
        if type(value) is Instance:
            return bool(value.pending), self._all([value.type, *reach.inside(m, value)], depth)
        if isinstance(value, (Cell, Vector, Pack, tuple)):
            return type(value).__name__, self._all(reach.inside(m, value), depth)
        if type(value) is Functions:
            return value.declarations[0], value.explicit
        raise _UnsuitableError

    def anonymous(self, content: Value) -> Hashable:
        """A tensor's content with inputs numbered, not named. None if it rests on anything else."""
        if type(content) is Term:
            arms = tuple(map(self.anonymous, content.args[1:]))
            return None if content.args[0].op != "in" or None in arms else (content.args[0], arms)
        assert isinstance(content, Held) and type(content.dtype) is Term
        if content.dtype.op == "input":
            self._inputs.append(content.dtype)
            return content.written, self._inputs.index(content.dtype)
        if content.dtype.op not in ("dtype", "kernel", "lost"):
            return None
        return _dtypes(content), bool(content.source or content.caveat)  # evidence may move

    def _all(self, values: Iterable[Value], depth: int) -> Hashable:
        return tuple([self._of(each, depth - 1) for each in values])


def _dtypes(content: Value) -> Hashable:
    """A tensor's content without its evidence. All lost dtypes are alike."""
    if type(content) is Term:
        return content.args[0], _dtypes(content.args[1]), _dtypes(content.args[2])
    assert isinstance(content, Held)
    return content.written, None if terms.is_op(content.dtype, "lost") else content.dtype


def _is_unconditional(content: Value) -> bool:
    if type(content) is Term:
        return content.args[0].op == "in" and all(map(_is_unconditional, content.args[1:]))
    return (
        type(content) is Held
        and logic.is_dtype(content.dtype)
        and not terms.deps_of([content.dtype])
    )


def remembered(
    m: Machine, callee: Declaration, values: list[Value], result: Value, run: Callable[[], Value]
) -> Value:
    """Run a call whose result nobody needs, or repeat what it did before and give `result`.

    `values` are its arguments, its object and its template arguments.
    """
    try:
        shape = _Shape(m, values)
    except _UnsuitableError:
        return run()
    before = [m.read(each.cell) for each in shape.tensors]
    facts = _facts_about(m, values)
    held = tuple(frozenset(map(_dtypes, terms.leaves(each))) for each in before)
    anonymous = tuple(map(shape.anonymous, before))
    general = callee, shape.key, anonymous, m.thorough, m.eager, m.build
    classes = tuple((each, each.declarations[0]) for each in shape.classes)
    exact = general, held, classes, tuple(shape.unknowns), facts, m.state.dtypes
    shareable = None not in anonymous and not shape.has_named_dtype
    if shareable and (_is_idle(m, (general, ())) or _is_idle(m, (general, classes))):
        return result
    if (summary := m.summaries.get(exact)) is not None:
        changes, consulted = summary
        for at, content in changes:
            m.write(shape.tensors[at].cell, content)
        m.classes += [each.name for each in shape.classes]
        m.world.consulted |= consulted
        return result

    idle, inspections = Idle(m.state.dtypes, set(), []), m.inputs.inspections
    with _recording(m, idle):
        returned = run()
    if not _says_nothing(returned):
        return returned
    if m.state.dtypes != idle.dtypes or (shape.can_change and not _has_shape(m, values, shape)):
        return result
    after = [m.read(each.cell) for each in shape.tensors]
    changes = [(at, now) for at, now in enumerate(after) if now is not before[at]]
    if all(shape.tensors[at].role == "local" and _is_unconditional(now) for at, now in changes):
        m.summaries[exact] = changes, frozenset(idle.consulted)
    if shareable and not (changes or facts) and m.inputs.inspections == inspections:
        looked_into = any(each.name in idle.classes for each in shape.classes)
        known = m.world.idle_calls.setdefault((general, classes if looked_into else ()), idle)
        known.dtypes |= idle.dtypes
        known.consulted |= idle.consulted
    return result


def _says_nothing(returned: Value) -> bool:
    """A getter that hands out a tensor has to run each time, or what is done to that is missed."""
    if type(returned) is Term:
        return returned.op == "opaque" and returned.args[1] is None
    return returned is None


def _facts_about(m: Machine, values: list[Value]) -> frozenset[object]:
    names = terms.deps_of(values)
    return frozenset(
        (term, fact)
        for term, fact in m.state.facts.items()
        if type(term) is Term
        and term.op != "given"
        and terms.UNSTABLE not in term.deps
        and not names.isdisjoint(term.deps)
    )


def _is_idle(m: Machine, key: Hashable) -> bool:
    known = m.world.idle_calls.get(key)
    if known is None or not m.state.dtypes <= known.dtypes:
        return False
    m.world.consulted |= known.consulted
    m.classes += known.classes
    return True


@contextmanager
def _recording(m: Machine, idle: Idle) -> Iterator[None]:
    consulted, m.world.consulted = m.world.consulted, idle.consulted
    classes, m.classes = m.classes, idle.classes
    try:
        yield
    finally:
        consulted |= idle.consulted
        classes += set(idle.classes)
        m.world.consulted, m.classes = consulted, classes


def _has_shape(m: Machine, values: list[Value], shape: _Shape) -> bool:
    try:
        return _Shape(m, values).key == shape.key
    except _UnsuitableError:
        return False
