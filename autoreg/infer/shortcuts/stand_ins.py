"""The most general arguments that are like a call's: its types and dtypes, and no other detail.

A form describes one argument. Stand-ins are made from forms alone, so what is found out with them
holds for every call of the same forms.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import partial, reduce
from typing import NamedTuple, TypeAlias

from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.choices import is_stored, merge
from autoreg.infer.domain.terms import Deps, Term, Value
from autoreg.infer.domain.values import (
    Cell,
    Closure,
    Functions,
    Held,
    Instance,
    Items,
    Native,
    Pointer,
    Tensor,
    Type,
    Vector,
    is_scalar,
)
from autoreg.infer.runtime import reachability, vectors
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.shortcuts import tensor_maps
from autoreg.infer.shortcuts.call_keys import UnsuitableError, key_of
from autoreg.infer.shortcuts.tensor_maps import ContainerForm, StandInMaps

_MOST_ITEMS = 8
_LEFT_OPEN = frozenset([object()])  # the `deps` of what a caller may know, and a stand-in doesn't
_DATA = "numbers, text or tensors that nobody follows, in any container"


class TensorForm(NamedTuple):
    """`dtype` is plain, or a name that stands for any. Typed reads matter if it `is_watched`."""

    position: int
    role: str
    readonly: bool
    dtype: Term
    written: bool
    is_watched: bool = False


class PointerForm(NamedTuple):
    target: Form
    present: bool | None
    optional: bool


class ListForm(NamedTuple):
    items: tuple[Form, ...]
    exact: bool
    filled: bool
    kind: str
    element: Type | None
    element_key: Hashable


class ObjectForm(NamedTuple):
    type: Type
    type_key: Hashable
    is_exact: bool


class ChoiceForm(NamedTuple):
    alternatives: tuple[Form, ...]
    is_by_dtype: bool  # whether an input's dtype may choose among them


Compound: TypeAlias = PointerForm | ListForm | ContainerForm | ObjectForm | ChoiceForm
Form: TypeAlias = TensorForm | Compound | Term | str | None


class Generalised:
    """The `forms` of a call's arguments, and the `tensors` that those stand for, by position.

    `data` is what a callee could change unseen, and `objects` what it would be seen to change.
    The tensors `in_maps` have no position.
    """

    def __init__(self, m: Machine, values: list[Value]) -> None:
        self._m = m
        self._in_data: set[Cell] = set()  # a callee could change these tensors unseen
        self._describe(values)
        self._in_data = {each.cell for each in reachability.tensors(m, self.data)}
        if not self._in_data.isdisjoint(self._positions):
            self._describe(values)
        if any(each.cell in self._positions for each in self.in_maps):
            raise UnsuitableError

    def _describe(self, values: list[Value]) -> None:
        self.tensors: list[Tensor] = []
        self.in_maps: list[Tensor] = []
        self.data: list[Value] = []
        self.objects: list[Value] = []
        self._positions: dict[Cell, int] = {}
        self._names: dict[Value, Term] = {}  # for the tensors' dtypes that aren't plain
        self.forms = tuple(map(self._form, values))

    def _form(self, value: Value) -> Form:
        m = self._m
        value = m.state.narrow(value)
        if type(value) is Tensor and value.cell in self._in_data:
            self.data.append(value)
            return _DATA
        if type(value) is Tensor:
            return self._of_tensor(value)
        if value is None or is_plain_dtype(value):
            return value  # type: ignore[return-value]
        if is_scalar(value):
            return self._of_scalar(value)
        if type(value) is Instance:
            return self._of_object(value)
        if type(value) is Pointer and not value.owner and type(value.target) is not Cell:
            target = self._form(value.target)
            present = m.state.decide(value.present)
            return _DATA if target is _DATA else PointerForm(target, present, value.optional)
        content = m.read(value) if type(value) is Cell else value
        if type(value) is Cell and (value.const or type(content) in (Tensor, Instance)):
            size = len(self.data)
            form = self._form(content)
            self.data[size:] = [value] if self.data[size:] else []
            return form
        if _is_data(m, [value]):
            self.data.append(value)
            return _DATA
        if terms.is_op(value, "?"):
            alternatives = tuple(dict.fromkeys(map(self._form, m.state.alternatives(value))))
            return ChoiceForm(alternatives, bool(terms.inputs_in(terms.deps_of([value]))))
        items = m.read(content.cell) if type(content) is Vector else None
        if type(content) is Vector and content.kind in vectors.MAPS:
            with suppress(UnsuitableError):
                form = tensor_maps.form_of(m, content, found := list[Tensor]())
                self.in_maps += found
                return form
        elif type(content) is Vector and type(items) is Items and len(items.values) <= _MOST_ITEMS:
            forms, element = tuple(map(self._form, items.values)), content.element
            return ListForm(
                forms, items.exact, items.filled, content.kind, element, key_of(element)
            )
        if _is_data(m, [value], partial(_is_of_no_interest, m)):
            self.data.append(value)
            return _DATA
        raise UnsuitableError

    def _of_scalar(self, value: Value) -> Form:
        """An attribute that names a dtype may be checked by the callee, which the path must see."""
        if type(value) is not Term:
            return _DATA
        if value in self._m.inputs.dtype_attributes or logic.is_dtype(value):
            if value not in self._names:
                raise UnsuitableError
            return self._names[value]
        return _DATA

    def _of_object(self, instance: Instance) -> ObjectForm:
        if not instance.type.is_context:
            inside = reachability.inside(self._m, instance)
            if instance.alive or not instance.type.declarations or not _is_data(self._m, inside):
                raise UnsuitableError
            self.objects.append(instance)
        return ObjectForm(instance.type, key_of(instance.type), instance.is_exact)

    def _of_tensor(self, tensor: Tensor) -> TensorForm:
        m = self._m
        if tensor.kind != "DenseTensor" or tensor.parts:
            raise UnsuitableError
        position = self._positions.setdefault(tensor.cell, len(self.tensors))
        if position == len(self.tensors):
            self.tensors.append(tensor)
        role = "output" if m.tracks(tensor) and not tensor.readonly else tensor.role
        content = m.read(tensor.cell)
        if type(content) is Held and type(dtype := content.dtype) is Term and is_plain_dtype(dtype):
            return TensorForm(position, role, tensor.readonly, dtype, content.written)
        written = is_stored(content)
        name = terms.argument("input" if written else "initial", f"#{position}")
        if written:
            self._names[logic.mapped(content, _dtype_in)] = name
        is_watched = written and (reachability.is_followed(m, tensor) or is_in_doubt(m, tensor))
        return TensorForm(position, role, tensor.readonly, name, written, is_watched)


def _dtype_in(content: Value) -> Value:
    assert type(content) is Held
    return content.dtype


def _is_of_no_interest(m: Machine, tensor: Tensor) -> bool:
    return not (m.tracks(tensor) or reachability.is_followed(m, tensor))


def _is_data(
    m: Machine, values: Iterable[Value], is_idle: Callable[[Tensor], bool] = lambda _: False
) -> bool:
    """Whether values lead to no code, no destructor to run and no tensor but idle ones."""
    pending, seen = [*values], dict[int, object]()
    while pending:
        if id(value := pending.pop()) in seen:
            continue
        seen[id(value)] = value
        if isinstance(value, (Closure, Functions, Native)):
            return False
        if type(value) is Tensor and not is_idle(value):
            return False
        if type(value) is Instance and value.alive:
            return False
        if type(value) is Term:
            reach = terms.reach_of(value)
            pending += reach.values if reach else terms.arms(value) if value.op == "?" else ()
        elif type(value) is Cell and value.via is not None:
            pending += [value.via] if isinstance(value.via, Cell) else value.via.behind
        else:
            pending += reachability.inside(m, value)
    return True


def is_plain_dtype(value: Value) -> bool:
    return type(value) is Term and value.op in ("dtype", "kernel")


def is_in_doubt(m: Machine, tensor: Tensor) -> bool:
    """Whether a typed read would tell of a tensor what no later run can find out otherwise."""
    return any(
        type(dtype) is Term
        and dtype.op in ("lost", "initial")
        and not m.focus.unfollowed(dtype.deps)
        for dtype in map(_dtype_in, terms.leaves(m.read(tensor.cell)))
    )


def caller_may_decide(condition: Term) -> bool:
    """Whether a test on stand-ins is open only because they leave something out."""
    deps = condition.deps
    return deps >= _LEFT_OPEN or any(type(each) is tuple for each in deps)


def _either(deps: Deps, one: Value, other: Value) -> Value:
    return merge(terms.opaque(deps), one, other)


class StandIns:
    """New `values` for some forms. `cells` are those of their `tensors`, by position."""

    def __init__(self, forms: tuple[Form, ...]) -> None:
        self.tensors: list[TensorForm] = []
        self.cells: dict[int, Cell] = {}
        self.lists: list[Vector] = []
        self.objects: list[Instance] = []
        self.maps = StandInMaps()
        self.values = list(map(self._value, forms))

    def _value(self, form: Form) -> Value:
        if type(form) is TensorForm:
            self.tensors.append(form)
            cell = self.cells.setdefault(form.position, Cell(Held(form.dtype, form.written)))
            return Tensor(cell, role=form.role, readonly=form.readonly)
        if type(form) is PointerForm:
            present = terms.opaque(_LEFT_OPEN) if form.present is None else form.present
            return Pointer(self._value(form.target), present, form.optional)
        if type(form) is ListForm:
            self.lists.append(vector := Vector((), form.element, kind=form.kind))
            items = tuple(map(self._value, form.items))
            vector.cell.initial = Items(items, form.exact, form.filled)
            return vector
        if type(form) is ContainerForm:
            return self.maps.container(form)
        if type(form) is ChoiceForm:
            deps = _LEFT_OPEN if form.is_by_dtype else terms.NO_DEPS
            return reduce(partial(_either, deps), map(self._value, form.alternatives))
        if type(form) is ObjectForm:
            made = Instance(form.type, is_exact=form.is_exact)
            if not form.type.is_context:
                made.is_built, made.rest = False, Cell(terms.opaque(_LEFT_OPEN), serial=made.serial)
                self.objects.append(made)
            return made
        return form if form is None or type(form) is Term else terms.opaque(_LEFT_OPEN)
