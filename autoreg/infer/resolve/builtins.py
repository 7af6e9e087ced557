"""The names whose meaning isn't read from source: C++'s own, and Paddle's basic types."""

from autoreg.cxx.syntax import Part
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import TENSOR_TYPES, Type, element
from autoreg.infer.resolve import names, traits
from autoreg.infer.resolve.arithmetic import is_one_of
from autoreg.infer.resolve.basic_types import CONTEXTS, ELEMENTS, OPAQUE_TYPES, is_type
from autoreg.infer.runtime import tensor_dtypes
from autoreg.infer.runtime.machine import Machine
from autoreg.model import dtypes

_PROTO_NAMES = {"FP16": "float16", "FP32": "float32", "FP64": "float64", "BF16": "bfloat16"}
_WORDS = frozenset(  # those that `lookup` knows, besides traits
    [
        *(*ELEMENTS, *TENSOR_TYPES, *CONTEXTS, *OPAQUE_TYPES),
        *("VarType", "ProtoDataType", "complex", "none", "true_type", "false_type"),
        "numeric_limits",
    ]
)


def lookup(m: Machine, parts: tuple[Part, ...], used: int) -> tuple[Value, int] | None:
    """The meaning of `parts[:used]`, and how many parts it accounts for."""
    part, word = parts[used - 1], parts[used - 1].word
    if word not in _WORDS and word not in traits.WORDS:
        return None
    member = parts[used].word if used < len(parts) else ""
    if word in ELEMENTS and (member or not _is_foreign(parts)):
        return ELEMENTS[word], used
    if word in ("VarType", "ProtoDataType") and member:
        dtype = _PROTO_NAMES.get(parts[-1].word, parts[-1].word.lower())
        return logic.PROTO_CODES.get(dtype, Type("int_code")), len(parts)
    if word == "complex" and part.arguments and not _is_foreign(parts):
        return _complex(m, names.template_arguments(m, part)[0]), used
    if word in TENSOR_TYPES or word in CONTEXTS or word in OPAQUE_TYPES:
        arguments = None if part.arguments is None else names.template_arguments(m, part)
        return Type(word, arguments), used
    if word == "none" and used > 1:
        return None, used
    if word in ("true_type", "false_type"):
        return traits.constant(word == "true_type"), used
    is_standard = parts[0].word == "std" or (used == 1 and not names.find(m, (word,)))
    if part.arguments is None or not is_standard:
        return None
    arguments = names.template_arguments(m, part)
    if word not in traits.WORDS:
        return Type(word, arguments), used
    result, takes_member = traits.evaluate(m, word, arguments, member)
    return result, used + takes_member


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
    elif word == "value_type" and owner.name in ("vector", "array", "optional"):
        return first
    return traits.member(m, owner, word)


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


__all__ = ["is_one_of", "is_type", "lookup", "member"]
