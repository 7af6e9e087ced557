"""The types that are known by their names alone: C++'s own, and Paddle's basic ones."""

from functools import cache

from autoreg.cxx.syntax import Name
from autoreg.infer.domain import terms
from autoreg.infer.domain.values import ELEMENT, TENSOR_TYPES, Type, element
from autoreg.model import dtypes

VOID = Type("void")
CONSTANT = "integral_constant"  # the name of a Type whose one argument is its value
NULL = Type("nullptr_t")
CALLABLE = Type("<callable>")  # of a lambda, or of a function's name
CONTEXTS = frozenset(
    f"{device}Context"
    for device in ("CPU", "GPU", "XPU", "OneDNN", "Custom", "Device", "GPUPinned")
)
OPAQUE_TYPES = frozenset(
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
ELEMENTS = {spelling: element(terms.dtype(dtype)) for spelling, dtype in dtypes.CPP_NAMES.items()}
ELEMENTS |= {  # another type than `long`, of the same dtype
    spelling: Type(ELEMENT, (kind.dtype, "long long"))
    for spelling, kind in ELEMENTS.items()
    if spelling.endswith("long long")
}
_HOMES = frozenset(["std", "phi", "dtype"])
# Known by name to be types of their own, though they are looked up like any other.
_DISTINCT = frozenset(["string", "pair", "tuple", "function", "deque", "set", CONSTANT])


def is_type(word: str) -> bool:
    return word in ELEMENTS or word in TENSOR_TYPES or word in OPAQUE_TYPES


def is_resolved(kind: Type) -> bool:
    """False for a mere name, which may be an alias of any type."""
    name = kind.name
    is_own = name in (ELEMENT, NULL.name, CALLABLE.name) or name in _DISTINCT or name in CONTEXTS
    return is_own or bool(kind.declarations) or is_type(name)


@cache
def basic_type(name: Name) -> Type | None:
    """`int64_t` or `phi::DenseTensor`: a type that means the same wherever it stands."""
    *qualifiers, last = name.parts
    if last.arguments is not None or any(each.word not in _HOMES for each in qualifiers):
        return None
    if last.word in ELEMENTS:
        return ELEMENTS[last.word]
    return Type(last.word) if is_type(last.word) or last.word in CONTEXTS else None
