"""Remembering what a call did, so that a like call in the same kernel needn't be run again."""

from collections.abc import Callable, Hashable, Iterable

from autoreg.infer import logic, reach, terms
from autoreg.infer.machine import Machine
from autoreg.infer.terms import Term, Value
from autoreg.infer.values import Cell, Functions, Held, Instance, Pack, Pointer, Tensor, Vector

_DEEPEST = 8


class _UnsuitableError(Exception):
    """A value's effect on a call can't be told from its shape."""


class _Shape:
    """All about some arguments that can matter to a callee, apart from what their tensors hold."""

    def __init__(self, m: Machine, values: list[Value]) -> None:
        self._m = m
        self.tensors: list[Tensor] = []
        self.key = tuple(self._of(value, _DEEPEST) for value in values)

    def _of(self, value: Value, depth: int) -> Hashable:
        m = self._m
        if not depth:
            raise _UnsuitableError
        if isinstance(value, Term):
            if value.op == "?":
                return (
                    value.args[0],
                    self._of(value.args[1], depth - 1),
                    self._of(value.args[2], depth - 1),
                )
            if value.op == "opaque":
                return m.state.decide(value), value.args[1]
            return value
        if isinstance(value, Tensor):
            if reach.is_followed(m, value):
                raise _UnsuitableError
            twin = next(
                (at for at, seen in enumerate(self.tensors) if seen.cell is value.cell), None
            )
            self.tensors.append(value)
            return value.kind, value.role, value.readonly, m.tracks(value), twin
        if isinstance(value, Pointer):
            return self._of(value.target, depth - 1), m.state.decide(value.present)
        if isinstance(value, Instance):
            return value.type, bool(value.pending), *self._all(reach.inside(m, value), depth)
        if isinstance(value, Cell | Vector | Pack | tuple):
            return type(value), *self._all(reach.inside(m, value), depth)
        if isinstance(value, Functions):
            return value.declarations[0], value.explicit
        if value is None or isinstance(value, int | str):
            return type(value), value
        raise _UnsuitableError

    def _all(self, values: Iterable[Value], depth: int) -> list[Hashable]:
        return [self._of(each, depth - 1) for each in values]


def _dtypes(content: Value) -> Hashable:
    """A tensor's content without its evidence. All lost dtypes are alike."""
    if isinstance(content, Term):
        return content.args[0], _dtypes(content.args[1]), _dtypes(content.args[2])
    assert isinstance(content, Held)
    return content.written, None if terms.is_op(content.dtype, "lost") else content.dtype


def _is_unconditional(content: Value) -> bool:
    if isinstance(content, Term):
        return content.args[0].op == "in" and all(map(_is_unconditional, content.args[1:]))
    return (
        isinstance(content, Held)
        and logic.is_dtype(content.dtype)
        and not terms.deps_of([content.dtype])
    )


def remembered(
    m: Machine, callee: Hashable, values: list[Value], result: Value, run: Callable[[], Value]
) -> Value:
    """Run a call whose result nobody needs, or repeat what it did before and give `result`.

    Only a call that leaves outputs as they are, and gives locals a plain dtype, is remembered.
    """
    try:
        shape = _Shape(m, values)
    except _UnsuitableError:
        return run()
    before = [m.read(each.cell) for each in shape.tensors]
    deps = terms.deps_of(values) - {terms.UNSTABLE}
    facts = frozenset(
        fact
        for fact in m.state.facts.items()
        if isinstance(fact[0], Term) and terms.UNSTABLE not in fact[0].deps and fact[0].deps & deps
    )
    mode = m.thorough, m.eager, m.build, m.state.dtypes
    key = callee, shape.key, tuple(map(_dtypes, before)), facts, mode
    if (changes := m.summaries.get(key)) is not None:
        for at, content in changes:
            m.write(shape.tensors[at].cell, content)
        return result
    result = run()
    after = [m.read(each.cell) for each in shape.tensors]
    changes = [(at, now) for at, now in enumerate(after) if now is not before[at]]
    plain = all(shape.tensors[at].role == "local" and _is_unconditional(now) for at, now in changes)
    if plain and m.state.dtypes == mode[-1] and _has_shape(m, values, shape):
        m.summaries[key] = changes
    return result


def _has_shape(m: Machine, values: list[Value], shape: _Shape) -> bool:
    try:
        return _Shape(m, values).key == shape.key
    except _UnsuitableError:
        return False
