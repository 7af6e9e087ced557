"""The shape of a call: what it has in common with the calls that must do the same."""

from collections.abc import Hashable, Iterable, Mapping
from typing import cast

from autoreg.cxx.outline import Kind
from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import (
    Cell,
    Functions,
    Held,
    Instance,
    Items,
    Pack,
    Pointer,
    Tensor,
    Type,
    Vector,
    is_scalar,
)
from autoreg.infer.runtime import reachability
from autoreg.infer.runtime.machine import Machine

_DEEPEST = 14
_COMPOUNDS = frozenset(["?", "!", "&&", "==", "<"])


class UnsuitableError(Exception):
    """A value's effect on a call can't be told from its shape."""


class CallShape:
    """All about a call that can matter to the callee, apart from what its tensors hold.

    `key` leaves out which classes are involved: those are in `classes`.
    """

    def __init__(self, m: Machine, values: list[Value]) -> None:
        self._m = m
        self._values = values
        self.tensors: list[Tensor] = []
        self.classes: list[Type] = []
        self.has_named_dtype = False  # whether a dtype among the values rests on an argument
        self._inputs: list[Value] = []
        self.unknowns: list[Term] = []
        self.can_change = False  # whether a callee could change `key`
        self._positions: dict[Cell, int] = {}
        self._numbers: dict[Hashable, int] = {}
        self.key = self._all(values, _DEEPEST)

    def _of(self, value: Value, depth: int) -> Hashable:
        m = self._m
        if not depth:
            raise UnsuitableError
        if type(value) is Term:
            return self._of_term(value, depth)
        if type(value) is Type:
            if value.declarations and value.declarations[0].kind is Kind.CLASS:
                self.classes.append(value)
                return value.pointers, value.const, value.reference
            inner = value.arguments and self._all(value.arguments, depth)
            return (
                value.name,
                value.pointers,
                value.const,
                value.reference,
                value.declarations,
                inner,
            )
        if type(value) is Tensor:
            if reachability.is_followed(m, value):
                raise UnsuitableError
            twin = self._positions.setdefault(value.cell, len(self.tensors))
            self.tensors.append(value)
            return value.kind, value.role, value.readonly, m.tracks(value), twin
        if type(value) is Pointer and not value.ownership:
            return self._of(value.target, depth - 1), m.state.decide(value.present), value.optional
        if value is None or isinstance(value, (int, float, str)):
            return repr(value)
        if type(value) is Instance and value.type.is_context:
            return self._of(value.type, depth)
        self.can_change = True
        if type(value) is Instance and not value.alive:
            inside = self._all([value.type, *reachability.inside(m, value)], depth)
            return value.is_built, value.is_exact, self._twin(value), inside
        if type(value) is Items:
            return value.exact, value.filled, self._all(value.values, depth)
        if type(value) is Cell:
            return self._twin(value.referent), self._of(m.read(value), depth - 1)
        if isinstance(value, (Vector, Pack, tuple)):
            return type(value).__name__, self._all(reachability.inside(m, value), depth)
        if type(value) is Functions:
            return tuple(value.declarations), value.explicit
        raise UnsuitableError

    def _of_term(self, term: Term, depth: int) -> Hashable:
        """Unknowns are numbered, not named: a callee can only tell which of them are the same."""
        m, op = self._m, term.op
        if op == "opaque":
            serial, kind, reach = term.args
            if reach:
                raise UnsuitableError
            return m.state.facts.get(term), kind and self._of(kind, depth - 1), self._twin(serial)
        if op in _COMPOUNDS:
            verdict = None if op == "?" else m.state.decide(term)
            return op, verdict, *[self._of(each, depth - (op == "?")) for each in term.args]
        if op == "lost":
            return op, self._twin(term)
        is_dtype = term in m.inputs.dtype_attributes
        self.has_named_dtype |= is_dtype or op in ("input", "initial")
        if op in ("attr", ".") and not is_dtype:
            self.unknowns.append(term)
            return None, None, self._twin(term)
        return term

    def _twin(self, unknown: Hashable) -> int:
        return self._numbers.setdefault(unknown, len(self._numbers))

    @property
    def subjects(self) -> object:
        """The unknowns and the inputs, which `key` only numbers."""
        return self._numbers, [each.deps for each in self.tensors]

    def has_changed(self) -> bool:
        """Whether the values have another shape by now, or hold other unknowns."""
        try:
            now = CallShape(self._m, self._values)
        except UnsuitableError:
            return True
        return now.key != self.key or now.classes != self.classes or now._numbers != self._numbers

    def deciding(self, facts: Mapping[object, Value]) -> dict[object, Value]:
        """Those of a path's facts that may decide a test in the callee."""
        deps, found = terms.deps_of([*self._values, *self.unknowns, *self.tensors]), {}
        for key, fact in facts.items():
            term = key[0] if type(key) is tuple else key
            assert type(term) is Term
            if terms.UNSTABLE not in term.deps:
                bears = term.op != "given" and not deps.isdisjoint(term.deps)
            else:
                is_in_key = term is key and term.op == "opaque"
                bears = (not is_in_key and bool(self._numbers) and self._is_in(term)) or any(
                    each in deps if type(each) is str else self._is_in(each)
                    for atom in terms.atoms(term)
                    for each in self._m.conditions.repeated_operands.get(atom, ())
                )
            if bears:
                found[key] = fact
        return found

    def _is_in(self, value: Value) -> bool:
        """Whether one of the call's opaque values is a part of this one."""
        if type(value) is not Term:
            return False
        if value.op == "opaque":
            return value.args[0] in self._numbers
        return any(map(self._is_in, value.args))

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
        return bare(content), bool(content.source or content.caveat)  # evidence may move

    def _all(self, values: Iterable[Value], depth: int) -> Hashable:
        return tuple([self._of(each, depth - 1) for each in values])


def bare(content: Value) -> Hashable:
    """A tensor's content without its evidence. All lost dtypes are alike."""
    if type(content) is Term:
        return content.args[0], bare(content.args[1]), bare(content.args[2])
    assert isinstance(content, Held)
    return content.written, None if terms.is_op(content.dtype, "lost") else content.dtype


def key_of(value: Value) -> Hashable:
    """Tells a type or a template's constant from all others, in any kernel."""
    if type(value) is Type:
        outer = value.outer
        if outer and outer.function:
            raise UnsuitableError
        inner = None if value.arguments is None else tuple(map(key_of, value.arguments))
        home = outer and (outer.unit, key_of(outer.owner))
        qualifiers = value.pointers, value.const, value.reference
        return value.name, inner, qualifiers, value.declarations, home
    if value is None or (is_scalar(value) and rests_only_on_attributes(value)):
        return cast(Hashable, (type(value), value))
    raise UnsuitableError


def rests_only_on_attributes(value: Value) -> bool:
    """Or on the dtypes from InferMeta. Such a term means the same in a run on stand-ins."""
    return all(
        not each.startswith("#")
        if type(each) is str
        else type(each) is tuple and each[0] == "initial"
        for each in terms.deps_of([value])
    )
