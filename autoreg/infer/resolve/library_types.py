"""The types of what the standard library and Paddle's tensors give, as their source isn't read."""

from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import TENSOR_TYPES, Type
from autoreg.infer.resolve import arithmetic, basic_types
from autoreg.infer.resolve.type_algebra import (
    LVALUE,
    RVALUE,
    decayed,
    first_argument,
    identical,
    qualified,
    referring,
)

_SEQUENCES = frozenset(["vector", "small_vector", "array", "deque"])
_MAPS = frozenset(["map", "unordered_map"])
_SMART_POINTERS = {"make_unique": "unique_ptr", "make_shared": "shared_ptr"}
_SIZED = _SEQUENCES | _MAPS | {"string", "set", "IntArray"}
_DATA_TYPE = Type("DataType")
_OF_TENSOR = {
    "numel": arithmetic.INT64,
    "dims": Type("DDim", const=True, reference=LVALUE),
    "meta": Type("DenseTensorMeta", const=True, reference=LVALUE),
    "place": Type("Place", const=True, reference=LVALUE),
    **dict.fromkeys(("dtype", "type"), _DATA_TYPE),
    **dict.fromkeys(("initialized", "IsInitialized"), arithmetic.BOOL),
}
_FIXED = {
    ("DDim", "size"): arithmetic.INT,
    ("DDim", "operator[]"): arithmetic.INT64,
    ("DDim", "at"): arithmetic.INT64,
    ("CppTypeToDataType", "Type"): _DATA_TYPE,
    ("Scalar", "dtype"): _DATA_TYPE,
    ("IntArray", "GetData"): Type("vector", (arithmetic.INT64,), const=True, reference=LVALUE),
}


def field(owner: Type, word: str) -> Type | None:
    given = owner.arguments or ()
    if owner.name == "pair" and word in ("first", "second") and len(given) == 2:
        return _type(given[word == "second"])
    if owner.name == basic_types.CONSTANT and word == "value" and given:
        return None if type(given[0]) is int else arithmetic.BOOL
    return _DATA_TYPE if (owner.name, word) == ("DenseTensorMeta", "dtype") else None


def pointee(owner: Type) -> Type | None:
    inside = first_argument(owner)
    if inside and owner.name in _SMART_POINTERS.values():
        return referring(inside, LVALUE)
    return _part(owner, inside) if owner.name == "optional" else None


def method(owner: Type, word: str, explicit: tuple[Value, ...]) -> Type | None:
    """The result of `owner.word<explicit>(...)`."""
    name, inside = owner.name, first_argument(owner)
    if asked := _type(next(iter(explicit), None)):
        if word in ("data", "mutable_data", "Alloc", "HostAlloc"):
            return qualified(asked, asked.const or (word == "data" and owner.const), 0, 1)
        return asked if (name, word) == ("Scalar", "to") else None
    if name in TENSOR_TYPES:
        return _OF_TENSOR.get(word)
    if name in _SIZED and word in ("size", "empty"):
        return arithmetic.SIZE if word == "size" else arithmetic.BOOL
    if name in _SEQUENCES and word in ("operator[]", "at", "front", "back", "data"):
        item = _part(owner, inside) if name == "array" or inside != arithmetic.BOOL else None
        return qualified(item, item.const, 0, 1) if item and word == "data" else item
    if name in _MAPS and word in ("operator[]", "at"):
        return _part(owner, _type((*(owner.arguments or ()), None, None)[1]))
    if name == "optional" and word in ("get", "value"):
        return pointee(owner)
    if inside and name in _SMART_POINTERS.values() and word == "get":
        return inside.pointer()
    return inside if name == "numeric_limits" else _FIXED.get((name, word))


def function(word: str, explicit: tuple[Value, ...], given: list[Type | None]) -> Type | None:
    """The result of `std::word<explicit>(given)`."""
    asked, first = _type(next(iter(explicit), None)), next(iter(given), None)
    if word in ("declval", "forward") and asked:
        return referring(asked, asked.reference or RVALUE)
    if word == "move" and first and len(given) == 1:
        return referring(first, RVALUE)
    if word in ("min", "max") and len(given) == 2 and (found := asked or first or given[1]):
        return qualified(found, True, LVALUE)
    if word in _SMART_POINTERS and asked:
        return Type(_SMART_POINTERS[word], (asked,))
    if word in ("make_pair", "make_tuple") and all(given):
        return Type(word.removeprefix("make_"), tuple(decayed(each) for each in given if each))
    if word == "get" and first and first.name in ("pair", "tuple") and explicit:
        items = enumerate(first.arguments or ())
        picked = (
            each for at, each in items if identical(explicit[0], (asked and each) or at) is True
        )
        return _part(first, _type(next(picked, None)))
    return None


def _type(value: Value) -> Type | None:
    return value if type(value) is Type else None


def _part(owner: Type, inside: Type | None) -> Type | None:
    """What a const container holds is const."""
    if inside is None:
        return None
    return qualified(inside, inside.const or (owner.const and not inside.pointers), LVALUE)
