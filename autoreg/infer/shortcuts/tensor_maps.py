"""Stand-ins for maps of tensor pointers, which vendors hand to their graph runners.

Such a runner is long, and most kernels of a backend call it with other keys and numbers of tensors.
So the form of a map says only how its containers nest, and two tensors stand for all in any map.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from autoreg.infer.domain import terms
from autoreg.infer.domain.choices import alike
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Cell, Held, Instance, Items, Pointer, Tensor, Type, Vector
from autoreg.infer.runtime import reachability, vectors
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.shortcuts.call_keys import UnsuitableError, key_of
from autoreg.model.places import Evidence


class ContainerForm(NamedTuple):
    """`inner` is the form of its values, or None where those are tensor pointers."""

    kind: str
    element: Type | None
    element_key: Hashable
    inner: ContainerForm | None


def form_of(m: Machine, container: Vector, tensors: list[Tensor]) -> ContainerForm:
    """Adds to `tensors` all that the container points at. Each must have storage."""
    if container.element is None:
        raise UnsuitableError
    forms: set[ContainerForm | None] = set()
    for item in vectors.all_items(m, container):
        for value in _values_in(m, container, item):
            if type(value) is Vector:
                forms.add(form_of(m, value, tensors))
            elif value is not None:
                tensors += _targets(m, value)
                forms.add(None)
    if len(forms) > 1:
        raise UnsuitableError
    inner = next(iter(forms), None)
    return ContainerForm(container.kind, container.element, key_of(container.element), inner)


def _values_in(m: Machine, container: Vector, item: Value) -> list[Value]:
    if container.kind not in vectors.MAPS:
        return terms.leaves(item)
    if type(item) is not Instance or reachability.tensors(m, [item.fields["first"]]):
        raise UnsuitableError
    return terms.leaves(m.read(item.fields["second"]))


def _targets(m: Machine, pointer: Value) -> list[Tensor]:
    if type(pointer) is not Pointer or pointer.owner or pointer.optional:
        raise UnsuitableError
    state, is_there = m.state, pointer.present
    if type(is_there) is Term and state.decide(is_there) is None:
        state = state.turned(is_there, True)
    found = []
    for each in terms.leaves(pointer.target):
        if type(each) is not Tensor or each.kind != "DenseTensor" or each.parts:
            raise UnsuitableError
        if not _is_settled(state.narrow(m.read(each.cell))):
            raise UnsuitableError
        found.append(each)
    return found


def _is_settled(content: Value) -> bool:
    """Whether a tensor has storage, and a dtype about which a typed read would tell nothing."""
    return all(
        type(each) is Held and each.written and not terms.is_op(each.dtype, "initial")
        for each in terms.leaves(content)
    )


class StandInMaps:
    """Makes containers of any length, whose pointers are null or lead to either of two tensors."""

    def __init__(self) -> None:
        dtypes = (terms.argument("input", f"#{name}") for name in "ab")
        self._tensors = [Tensor(Cell(Held(dtype, True)), role="output") for dtype in dtypes]
        self._cells: list[Cell] = []  # of the containers

    def container(self, form: ContainerForm) -> Vector:
        values: list[Value] = (
            [self.container(form.inner) for _ in self._tensors]
            if form.inner
            else [*map(Pointer, self._tensors), None]
        )
        if form.kind in vectors.MAPS:
            assert form.element is not None
            values = [self._entry(form.element, each) for each in values]
        made = Vector((), form.element, kind=form.kind)
        made.cell.initial = Items(tuple(values), exact=False)
        self._cells.append(made.cell)
        return made

    def _entry(self, kind: Type, value: Value) -> Instance:
        self._cells.append(second := Cell(value))
        return Instance(kind, {"first": Cell(terms.opaque(), const=True), "second": second})

    def changed(self, m: Machine) -> list[Value]:
        """What the tensors and containers now hold, where that may not be what they held.

        Any write to a container counts: all items look alike, so one that is moved wouldn't show.
        """
        cells = [each.cell for each in self._tensors]
        retyped = [each for each in cells if not alike(m.read(each), each.initial)]
        written = [each for each in self._cells if each in m.state.store]
        return [m.read(each) for each in (*retyped, *written)]

    def caveat(self, m: Machine) -> Evidence | None:
        """What had to be assumed for the tensors to keep their dtypes."""
        contents = (m.read(each.cell) for each in self._tensors)
        return next((each.caveat for each in contents if type(each) is Held and each.caveat), None)
