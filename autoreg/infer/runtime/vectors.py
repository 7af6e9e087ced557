"""Sequences. A Vector remembers all that it may hold, whatever the path."""

from dataclasses import replace

from autoreg.infer.domain import terms
from autoreg.infer.domain.choices import merge
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import (
    TENSOR_TYPES,
    UNKNOWN,
    Pointer,
    Tensor,
    Type,
    Vector,
    new_tensor,
    readonly,
)
from autoreg.infer.runtime import tensor_dtypes
from autoreg.infer.runtime.machine import Machine

SEQUENCES = frozenset(["vector", "small_vector", "array"])
MAPS = frozenset(["map", "unordered_map"])
_MOST_ITEMS = 64


def construct(m: Machine, kind: Type, given: list[Value], braced: bool) -> Value:
    """A sequence of plain numbers is an opaque value that only remembers its type."""
    if m.tracer:
        m.tracer.used(m, [each for each in given if not _is_structured(each)], "put in a vector")
    first = next(iter(kind.arguments or ()), None)
    element = first if type(first) is Type else Type(UNKNOWN)
    if element.dtype is not None and not any(map(_is_structured, given)):
        return terms.opaque(terms.deps_of(given), Type("vector", (element,)))
    vector = Vector([], element, exact=braced and bool(given))
    for value in given:
        if type(value) is Vector and element.name not in SEQUENCES:
            vector.exact = vector.exact and value.exact
            extend(m, vector, value)
        elif braced or _is_structured(value):
            append(m, vector, value)
        else:
            vector.deps |= terms.deps_of([value])
    return vector


def construct_map(m: Machine, element: Type, given: list[Value]) -> Value:
    """From nothing, from another map, or from `{key, value}` pairs."""
    vector = Vector([], element, keyed=True)
    for each in given:
        if type(each) is Vector:
            for item in each.items if each.keyed else each.items[1:]:
                append(m, vector, item)
    return vector


def _is_structured(value: Value) -> bool:
    return any(isinstance(leaf, (Tensor, Pointer)) for leaf in terms.leaves(value))


def holds_tensors(vector: Vector) -> bool:
    element = vector.element
    return element is not None and element.name in TENSOR_TYPES and not element.pointers


def append(m: Machine, vector: Vector, value: Value) -> None:
    if holds_tensors(vector):
        if type(value) is Tensor and value.kind != "MetaTensor":
            value = tensor_dtypes.duplicate(m, value)
        elif not _is_structured(value) and type(value) is not Tensor:
            value = new_tensor(tensor_dtypes.content_of(m, value))
        elif type(value) is Pointer:  # MetaTensor(&tensor)
            value = value.target
    if vector.element and vector.element.const:
        value = readonly(value)
    if len(vector.items) < _MOST_ITEMS or _is_structured(value):
        vector.items.append(value)
    else:
        vector.exact = False


def extend(m: Machine, vector: Vector, source: Value) -> None:
    if source is vector:
        return
    for leaf in terms.leaves(source):
        for item in list(leaf.items) if type(leaf) is Vector else [leaf]:
            append(m, vector, item)


def copy(m: Machine, source: Vector) -> Vector:
    vector = Vector([], source.element, source.exact, source.deps, source.keyed)
    extend(m, vector, source)
    return vector


def item_of(sequence: Value, index: Value = None) -> Value:
    if type(sequence) is Pointer:
        return sequence.target
    if type(sequence) is Tensor and sequence.kind == "TensorArray":
        return sequence.view("DenseTensor")
    if type(sequence) is not Vector:
        return terms.opaque(terms.deps_of((sequence, index)))
    items = sequence.items
    if not items and sequence.element and holds_tensors(sequence):
        items.append(new_tensor(kind=sequence.element.name))
    if not items and sequence.element and sequence.element.name in SEQUENCES:
        inner = next(iter(sequence.element.arguments or ()), None)
        items.append(Vector([], inner if type(inner) is Type else Type(UNKNOWN)))
    if sequence.exact and isinstance(index, int) and 0 <= index < len(items):
        return items[index]
    result = items[-1] if items else terms.opaque(sequence.deps)
    if type(index) is int and len(items) == 1:
        return _in_slot(result, index)
    for item in items[:-1]:
        result = merge(terms.opaque(), item, result)
    return result


def _in_slot(item: Value, index: int) -> Value:
    """One tensor stands for all in a vector, so a write to it has to know which was meant."""
    if type(item) is Pointer and getattr(item.target, "role", "") == "output":
        return replace(item, target=_in_slot(item.target, index))
    return replace(item, slot=index) if type(item) is Tensor else item


def method(m: Machine, vector: Vector, word: str, given: list[Value]) -> Value:
    """An iterator is the vector itself."""
    if word in ("at", "front", "back"):
        ends = {"front": 0, "back": len(vector.items) - 1}
        return item_of(vector, ends.get(word, next(iter(given), None)))
    if word in ("begin", "end", "cbegin", "cend", "rbegin", "rend", "data", "find"):
        return vector
    if word in (
        "push_back",
        "emplace_back",
        "insert",
        "assign",
        "resize",
        "swap",
        "clear",
        "erase",
    ):
        vector.exact = False
        vector.doubtful |= bool(m.state.path) or word in ("assign", "swap", "clear", "erase")
        if vector.keyed and given and type(given[-1]) is Vector and given[-1].exact:
            append(m, vector, given[-1].items[-1])
        elif word in ("push_back", "emplace_back") and len(given) == 1:
            append(m, vector, given[0])
        else:
            for value in given:
                if type(value) is Vector or _is_structured(value):
                    extend(m, vector, value)
    result = terms.opaque(vector.deps | terms.deps_of(vector.items))
    if word == "size" and any(map(_is_structured, vector.items)):  # so that a loop over it runs
        m.state.facts[terms.compound("<", 0, result)] = True
    return result
