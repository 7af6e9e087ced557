"""Reading and setting the dtype that a tensor holds."""

from collections.abc import Callable

from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.choices import is_stored, merge
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import (
    Cell,
    Cursor,
    Held,
    Pointer,
    Tensor,
    Type,
    Vector,
    is_scalar,
    new_tensor,
)
from autoreg.infer.runtime import forgetting, places
from autoreg.infer.runtime.machine import Machine

Note = str | Callable[[Value], str]  # for the evidence: fixed, or by the dtype


def each_tensor(m: Machine, value: Value, action: Callable[[Tensor], Value]) -> Value:
    """Act on the tensor that a value is or points at. Other values give an opaque result."""

    def act(alternative: Value) -> Value:
        if type(alternative) is Pointer:
            return each_tensor(m, alternative.target, action)
        if type(alternative) is Cell:
            held = m.read(alternative)
            is_opaque = (
                terms.is_op(held, "opaque") and is_scalar(held) and not alternative.referent.via
            )
            return each_tensor(m, materialized(m, alternative) if is_opaque else held, action)
        if type(alternative) is Tensor:
            return action(alternative)
        if type(alternative) in (Cursor, Vector):
            return each_tensor(m, places.dereferenced(m, alternative), action)
        why = m.evidence("used as a tensor, in a way that can't be followed")
        return forgetting.forget(m, [alternative], why, terms.deps_of([alternative]))

    return m.each(places.not_null(value), act)


def materialized(m: Machine, variable: Cell) -> Tensor:
    """A variable of unknown value turns out to be a tensor."""
    value = m.read(variable)
    tensor = new_tensor(content_of(m, value), deps=terms.deps_of([value]))
    m.write(variable, tensor)
    return tensor


def content_of(m: Machine, value: Value) -> Value:
    """What the tensor behind a value holds: a Held, or a choice of them."""

    def read(alternative: Value) -> Value:
        if type(alternative) is Pointer:
            return content_of(m, alternative.target)
        if type(alternative) is Cell:
            return content_of(m, m.read(alternative))
        if type(alternative) is Tensor:
            return m.read(alternative.cell)
        if type(alternative) is Cursor:
            return content_of(m, places.dereferenced(m, alternative))
        if alternative is None:
            return Held(terms.UNDEFINED, written=False)
        why = m.evidence("takes the dtype of a tensor whose origin can't be followed")
        deps = terms.deps_of([alternative])
        if type(alternative) is Term and (deferred := m.deferred.get(alternative)):
            deps = frozenset([deferred[0].node])  # most functions allocate what they return
        return Held(terms.lost(why, deps), True, why, m.frame.trail)

    return logic.mapped(m.state.narrow(value), read)


def dtype_of(m: Machine, value: Value) -> Value:
    """The dtype of a tensor. Paths on which a local has none yet don't count."""
    return _dtype(m.state.simplified(content_of(m, value))) or terms.UNDEFINED


def _dtype(content: Value) -> Value:
    if type(content) is Held:
        return None if content.dtype is terms.UNDEFINED else content.dtype
    assert isinstance(content, Term)
    then, otherwise = _dtype(content.args[1]), _dtype(content.args[2])
    if then is None or otherwise is None:
        return then or otherwise
    return merge(content.args[0], then, otherwise)


def as_dtype(m: Machine, value: Value) -> Value:
    """The dtype that a type or a `DataType` value stands for; lost if it is anything else."""

    def convert(each: Value) -> Value:
        if type(each) is Type:
            inner = each.dtype or next(iter(each.arguments or ()), None)
            if each.dtype or terms.is_op(inner, "lost"):
                return inner
            return terms.lost(m.world.missing(m.scope.unit, m.place, f"uses type `{each.name}`"))
        if type(each) is Term and each.op == "name":
            return terms.lost(m.world.missing(m.scope.unit, m.place, f"uses `{each.args[-1]}`"))
        if type(each) is Term and each.op not in ("opaque", "enum"):
            return each
        note = "the dtype used here can't be evaluated"
        return terms.lost(m.evidence(note), terms.deps_of([each]))

    return logic.mapped(value, convert)


def is_written(content: Value) -> bool:
    """Whether a tensor has storage on some path."""
    return any(type(each) is Held and each.written for each in terms.leaves(content))


def held(m: Machine, dtype: Value, note: Note) -> Value:
    """The content of a tensor that is given a dtype here: a Held for each alternative."""

    def hold(each: Value) -> Held:
        return Held(
            each, True, m.evidence(note if isinstance(note, str) else note(each)), m.frame.trail
        )

    return logic.mapped(m.state.simplified(dtype), hold)


def set_dtype(m: Machine, target: Value, dtype: Value, note: Note) -> None:
    content = held(m, dtype, note)

    def update(tensor: Tensor) -> None:
        now = m.state.simplified(m.read(tensor.cell))
        if type(now) is Held or not is_stored(now) or _dtype(now) != m.state.simplified(dtype):
            store(m, tensor, content)

    each_tensor(m, target, update)


def store(m: Machine, tensor: Tensor, content: Value) -> None:
    """A write that changes nothing leaves the evidence with the line that first named the dtype."""
    now = m.read(tensor.cell)
    if tensor.slot is not None and m.inputs.wrote_slot(tensor.cell, tensor.slot) > 1:
        text = f"which of `{tensor.name or 'the vector'}` it is"  # the others keep what they hold
        content = merge(m.conditions.describe(terms.opaque(), text, m.place), content, now)
    if tensor.role != "output" or not _names_the_same_dtype(now, content):
        m.write(tensor.cell, content)


def _names_the_same_dtype(now: Value, content: Value) -> bool:
    if type(now) is not Held or type(content) is not Held:
        return False
    return now.written and now.dtype == content.dtype and not now.source and not now.caveat


def copied(m: Machine, source: Value, note: str) -> Value:
    """The content of a tensor that takes its dtype from `source`."""

    def copy(content: Value) -> Value:
        assert isinstance(content, Held)
        written = content.dtype is not terms.UNDEFINED
        return Held(
            content.dtype, written, m.evidence(note), m.frame.trail, content, content.caveat
        )

    return logic.mapped(m.state.simplified(content_of(m, source)), copy)


def copy_into(m: Machine, target: Value, source: Value, note: str) -> None:
    content = copied(m, source, note)

    def fill(tensor: Tensor) -> None:
        learn_from_refill(m, tensor, _dtype(content))
        store(m, tensor, content)
        store(m, tensor.header, content)
        if type(source) is Tensor:
            for name, part in source.parts.items():
                tensor.parts.setdefault(name, new_tensor(m.read(part.cell)))

    each_tensor(m, target, fill)


def duplicate(m: Machine, tensor: Tensor) -> Tensor:
    """A new tensor, as made by the copy constructor."""
    copy = new_tensor(m.read(tensor.cell), tensor.kind, tensor.deps)
    copy.role = "copy" if tensor.role == "copy" else "local"
    copy.parts = {name: duplicate(m, part) for name, part in tensor.parts.items()}
    return copy


def read_as(m: Machine, tensor: Tensor, dtype: Value, note: str) -> None:
    """A typed read throws on a mismatch, so it tells what a tensor of doubtful dtype holds."""
    if any(terms.is_op(leaf, "lost") for leaf in terms.leaves(dtype)):
        return

    def refine(content: Value) -> Value:
        assert isinstance(content, Held) and type(content.dtype) is Term
        if content.dtype.op == "input":
            m.inputs.learn(m.state, content.dtype, dtype, m.evidence(note))
        unset = tensor.role == "output" and not content.written
        return held(m, dtype, note) if unset or content.dtype.op in ("lost", "initial") else content

    before = m.read(tensor.cell)
    if tensor.role == "local" and type(before) is Term:
        return  # refining each alternative on each path would only grow the choice
    if (after := logic.mapped(before, refine)) is not before:
        m.write(tensor.cell, after)


def learn_from_refill(m: Machine, tensor: Tensor, dtype: Value) -> None:
    """`Alloc<X>(out); Copy(in, out);` shows that `in` is X, where `out` is `in` changed in place.

    An allocation as `T` only counts where the operator doesn't say which input is of that dtype.
    """
    source = m.inputs.in_place.get(tensor.name) if tensor.role == "output" else None
    if source is None or (of_input := terms.argument("input", source)) not in terms.leaves(dtype):
        return
    content = m.state.simplified(m.read(tensor.cell))
    if is_stored(content):
        own = _dtype(content)
        if own and not terms.deps_of([own]) and not (own is terms.KERNEL and m.inputs.has_selector):
            m.inputs.learn(
                m.state, of_input, own, m.evidence(f"allocated in place, as `{tensor.name}`")
            )


def is_own_dtype(m: Machine, dtype: Value) -> bool:
    """A kernel that has no `T` gets one by dispatching, to fill an output that it has allocated."""
    for output in m.inputs.untyped_outputs:
        own = dtype_of(m, output)
        if is_written(m.read(output.cell)) and (own == dtype or terms.is_op(own, "initial")):
            return True
    return False


def part_of(tensor: Tensor, name: str) -> Tensor:
    """One of a sparse tensor's index tensors."""
    if name not in tensor.parts:
        tensor.parts[name] = new_tensor(deps=tensor.deps)
    return tensor.parts[name].view(readonly=tensor.readonly)


def meta_view(value: Value) -> Value:
    """`MetaTensor(tensor)` shares the tensor's dtype."""

    def view(each: Value) -> Value:
        target = each.target if type(each) is Pointer else each
        if type(target) is not Tensor:
            return Tensor(new_tensor().cell, "MetaTensor", present=False) if each is None else each
        made = target.header.view("MetaTensor")
        made.present = each.present if type(each) is Pointer else target.present
        return made

    return logic.mapped(value, view)


SHAPE = Type("DDim")


def is_shape(value: Value) -> bool:
    """Whether a value is what a tensor's `dims()` gave."""
    return (
        type(value) is Term
        and value.op in (".", "opaque")
        and (value.args[1] is SHAPE or value.args[1] == "dims()")
    )
