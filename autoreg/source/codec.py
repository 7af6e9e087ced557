"""Values of `autoreg.model` as bytes. Reading builds nothing else, and runs no code of the file's.

The bytes are a marshalled table. Its rows are pairs of a class's name and the rows of its parts,
and then the atoms, which are counted from the end. Equal parts share a row.
"""

import dataclasses
import marshal
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from importlib import import_module
from itertools import chain
from operator import attrgetter
from typing import Any

from autoreg import model

_BUILT_IN: dict[str, Callable[..., Any]] = {
    "tuple": lambda *parts: parts,
    "dict": lambda *parts: dict(zip(parts[::2], parts[1::2], strict=True)),
}
_ATOMS = (str, int, bool, type(None))
_PLAIN_FORMAT = 2  # later ones give equal tables different bytes, by which objects are shared


def encode(value: object) -> bytes:
    """Raises TypeError for anything but model values, tuples, mappings and atoms."""
    atoms: dict[tuple[type, object], int] = {}
    rows: dict[tuple[str, tuple[int, ...]], int] = {}
    seen: dict[int, int] = {}  # by identity; `value` keeps all its parts alive

    def row_of(part: object) -> int:
        kind = type(part)
        if kind in _ATOMS:
            found = atoms.setdefault((kind, part), -1 - len(atoms))
        else:
            name, parts = _reader(kind)  # type: ignore[arg-type]
            inner = [seen.get(id(each)) or row_of(each) for each in parts(part)]
            found = rows.setdefault((name, tuple(inner)), len(rows))
        seen[id(part)] = found
        return found

    top = row_of(value)
    table = [*rows, *(atom for _, atom in reversed(atoms))]
    return marshal.dumps((table, len(rows), top), _PLAIN_FORMAT)


def decode(data: bytes) -> Any:
    table, count, top = marshal.loads(data)
    part = table.__getitem__
    for position, (name, parts) in enumerate(table[:count]):
        table[position] = _maker(name)(*map(part, parts))
    return table[top]


@cache
def _maker(name: str) -> Callable[..., Any]:
    if name in _BUILT_IN:
        return _BUILT_IN[name]
    module, _, kind = name.partition(".")
    maker = getattr(import_module(f"{model.__name__}.{module}"), kind)
    if not isinstance(maker, type) or not maker.__module__.startswith(model.__name__):
        raise TypeError(f"{name} is no class of the model")
    return maker


@cache
def _reader(kind: type[Any]) -> tuple[str, Callable[[Any], Iterable[object]]]:
    """A class's name in the table, and how to take its values apart."""
    if kind is tuple:
        return "tuple", iter
    if issubclass(kind, Mapping):
        return "dict", lambda value: chain.from_iterable(value.items())
    package, _, module = kind.__module__.rpartition(".")
    if package != model.__name__:
        raise TypeError(f"{kind.__name__} is no class of the model")
    is_enum = not dataclasses.is_dataclass(kind)
    names = ["value"] if is_enum else [field.name for field in dataclasses.fields(kind)]
    get = attrgetter(*names)
    return f"{module}.{kind.__name__}", get if len(names) > 1 else lambda value: (get(value),)
