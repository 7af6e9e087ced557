"""The names whose meaning isn't read from source: C++'s own, and Paddle's basic types."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from autoreg.cxx.syntax import Name, Part
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Predicate, Term, Value
from autoreg.infer.domain.values import TENSOR_TYPES, Type, element, unknown_type
from autoreg.infer.resolve import names
from autoreg.infer.runtime import tensor_dtypes
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.signals import SubstitutionFailure
from autoreg.model import dtypes

VOID = Type("void")
CONTEXTS = frozenset(
    f"{device}Context"
    for device in ("CPU", "GPU", "XPU", "OneDNN", "Custom", "Device", "GPUPinned")
)
_OPAQUE_TYPES = frozenset(
    [
        "void",
        "char",
        "DataType",
        "DenseTensorMeta",
        "DDim",
        "Scalar",
        "IntArray",
        "vector",
        "optional",
        "Place",
        "shared_ptr",
        "unique_ptr",
        "small_vector",
        "map",
        "unordered_map",
        "variant",
        "array",
        "EigenVector",
        "EigenMatrix",
        "EigenTensor",
        "EigenScalar",
        "CppTypeToDataType",
        "DataTypeToCppType",
    ]
)
_ELEMENTS = {spelling: element(terms.dtype(dtype)) for spelling, dtype in dtypes.CPP_NAMES.items()}
_HOMES = frozenset(["std", "phi", "dtype"])
_PROTO_NAMES = {"FP16": "float16", "FP32": "float32", "FP64": "float64", "BF16": "bfloat16"}
_INTEGRAL = frozenset(each for each in dtypes.ALL_DTYPES if "int" in each or each == "bool")
_FLOATING = frozenset(["float32", "float64", "float16", "bfloat16"])  # as Paddle specialises it


def is_type(word: str) -> bool:
    return word in _ELEMENTS or word in TENSOR_TYPES or word in _OPAQUE_TYPES


@cache
def basic_type(name: Name) -> Type | None:
    """`int64_t` or `phi::DenseTensor`: a type that means the same wherever it stands."""
    *qualifiers, last = name.parts
    if last.arguments is not None or any(each.word not in _HOMES for each in qualifiers):
        return None
    if last.word in _ELEMENTS:
        return _ELEMENTS[last.word]
    return Type(last.word) if is_type(last.word) or last.word in CONTEXTS else None


def lookup(m: Machine, parts: tuple[Part, ...], used: int) -> tuple[Value, int] | None:
    """The meaning of `parts[:used]`, and how many parts it accounts for."""
    part, word = parts[used - 1], parts[used - 1].word
    if word not in _WORDS:
        return None
    member = parts[used].word if used < len(parts) else ""
    if word in _ELEMENTS and (member or not _is_foreign(parts)):
        return _ELEMENTS[word], used
    if word in ("VarType", "ProtoDataType") and member:
        dtype = _PROTO_NAMES.get(parts[-1].word, parts[-1].word.lower())
        return logic.PROTO_CODES.get(dtype, Type("int_code")), len(parts)
    if word == "complex" and part.arguments and not _is_foreign(parts):
        return _complex(m, names.template_arguments(m, part)[0]), used
    if word in TENSOR_TYPES or word in CONTEXTS or word in _OPAQUE_TYPES:
        arguments = None if part.arguments is None else names.template_arguments(m, part)
        return Type(word, arguments), used
    if word == "none" and used > 1:
        return None, used
    trait = word.removesuffix("_v").removesuffix("_t")
    if trait in _TRAITS and part.arguments is not None and (used == 1 or parts[0].word == "std"):
        result = _TRAITS[trait](m, names.template_arguments(m, part))
        return result, used + (trait == word and member in ("type", "value"))
    if word in ("true_type", "false_type"):
        return Type("bool_constant", (word == "true_type",)), used
    return None


def _is_foreign(parts: tuple[Part, ...]) -> bool:
    return parts[0].word in ("thrust", "Eigen", "dnnl")


def member(m: Machine, owner: Type, part: Part) -> Value:
    """`Owner::part`, for the types above. None if there is no such thing."""
    word, first = part.word, next(iter(owner.arguments or ()), None)
    if owner.name == "DataType":
        return _data_type(word)
    if owner.name == "DataTypeToCppType" or (owner.name, word) == ("CppTypeToDataType", "Type"):
        dtype = tensor_dtypes.as_dtype(m, first)
        return element(dtype) if word == "type" else dtype
    if word == "value_type" and owner.dtype:
        for whole in ("complex64", "complex128"):
            if m.settle(logic.equal(owner.dtype, terms.dtype(whole))):
                return element(terms.dtype(dtypes.to_real(whole)))
    elif (owner.name, word) in (("vector", "value_type"), ("bool_constant", "value")):
        return first
    return None


def _data_type(word: str) -> Term:
    """`DataType::word`. One such as `NUM_DATA_TYPES` is only a name."""
    if found := dtypes.from_enum(word):
        return terms.dtype(found)
    is_undefined = "_" not in word or word == "ALL_DTYPE"
    return terms.UNDEFINED if is_undefined else Term("name", (word,))


def _complex(m: Machine, real: Value) -> Value:
    for name in ("float32", "float64"):
        if isinstance(real, Type) and m.settle(logic.equal(real, element(terms.dtype(name)))):
            return element(terms.dtype(dtypes.to_complex(name)))
    return Type("complex", (real,))


def is_one_of(dtype: Value, wanted: frozenset[str]) -> Predicate:
    found: Predicate = False
    for name in sorted(wanted):
        found = terms.either(found, logic.equal(dtype, terms.dtype(name)))
    return found


def _category(wanted: frozenset[str]) -> Callable[[Machine, tuple[Value, ...]], Value]:
    def test(m: Machine, arguments: tuple[Value, ...]) -> Value:
        kind = names.as_type(m, arguments[0])
        if kind.dtype:
            return is_one_of(kind.dtype, wanted)
        is_other_type = logic.same_type(kind, VOID) is False
        return False if is_other_type else terms.opaque()

    return test


def _is_same(m: Machine, arguments: tuple[Value, ...]) -> Value:
    left, right = (logic.mapped(each, lambda v: names.as_type(m, v)) for each in arguments[:2])
    m.deduction.looked_into([each.name for each in (left, right) if isinstance(each, Type)])
    return logic.equal(left, right)


def _enable_if(m: Machine, arguments: tuple[Value, ...]) -> Value:
    if m.deduction.active and m.settle(logic.truth(arguments[0])) is False:
        raise SubstitutionFailure
    return arguments[1] if len(arguments) > 1 else VOID


def _conditional(m: Machine, arguments: tuple[Value, ...]) -> Value:
    verdict = m.settle(logic.truth(arguments[0]))
    if verdict is None:
        note = "the condition of this `std::conditional` can't be evaluated"
        return unknown_type(note, m.place, terms.deps_of(arguments[:1]))
    return arguments[1 if verdict else 2]


def _checked(
    count: int, trait: Callable[[Machine, tuple[Value, ...]], Value]
) -> Callable[[Machine, tuple[Value, ...]], Value]:
    return lambda m, given: trait(m, given) if len(given) >= count else terms.opaque()


def _remove_pointer(m: Machine, arguments: tuple[Value, ...]) -> Value:
    kind = names.as_type(m, arguments[0])
    return replace(kind, pointers=max(kind.pointers - 1, 0))


_TRAITS = {
    "is_same": _checked(2, _is_same),
    "enable_if": _checked(1, _enable_if),
    "conditional": _checked(3, _conditional),
    "is_integral": _checked(1, _category(_INTEGRAL)),
    "is_floating_point": _checked(1, _category(_FLOATING)),
    "is_arithmetic": _checked(1, _category(_INTEGRAL | {"float32", "float64"})),
    "is_unsigned": _checked(1, _category(frozenset(d for d in _INTEGRAL if d[0] != "i"))),
    "is_signed": _checked(1, _category(frozenset(d for d in _INTEGRAL if d[0] == "i") | _FLOATING)),
    "remove_pointer": _checked(1, _remove_pointer),
    "integral_constant": _checked(2, lambda _, given: Type("bool_constant", given[1:])),
    **dict.fromkeys(
        ("decay", "remove_cv", "remove_const", "remove_reference", "remove_cvref"),
        _checked(1, lambda _, given: given[0]),
    ),
}
_WORDS = frozenset(  # all that `lookup` knows
    [
        *_ELEMENTS,
        *TENSOR_TYPES,
        *CONTEXTS,
        *_OPAQUE_TYPES,
        *(trait + suffix for trait in _TRAITS for suffix in ("", "_t", "_v")),
        *("VarType", "ProtoDataType", "complex", "none", "true_type", "false_type"),
    ]
)
