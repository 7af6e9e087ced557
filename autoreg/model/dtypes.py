"""Dtypes, and how C++ spells them."""

import re

DType = str

# The order is that of `phi::DataType`.
ALL_DTYPES: tuple[DType, ...] = (
    "bool",
    "uint8",
    "int8",
    "uint16",
    "int16",
    "uint32",
    "int32",
    "uint64",
    "int64",
    "float32",
    "float64",
    "complex64",
    "complex128",
    "pstring",
    "float16",
    "bfloat16",
    "float8_e4m3fn",
    "float8_e5m2",
)

CPP_NAMES: dict[str, DType] = {
    **{f"{dtype}_t": dtype for dtype in ALL_DTYPES if "int" in dtype},
    **{dtype: dtype for dtype in ALL_DTYPES[ALL_DTYPES.index("complex64") :]},
    "bool": "bool",
    "unsigned char": "uint8",
    "signed char": "int8",
    "short": "int16",
    "unsigned short": "uint16",
    "int": "int32",
    "unsigned": "uint32",
    "unsigned int": "uint32",
    "long": "int64",
    "long long": "int64",
    "unsigned long": "uint64",
    "unsigned long long": "uint64",
    "size_t": "uint64",
    "float": "float32",
    "double": "float64",
    "complex<float>": "complex64",
    "complex<double>": "complex128",
}
# The codes of `proto::VarType`. Saved models hold them, so a code never changes.
PROTO_CODES: dict[DType, int] = {
    **{"bool": 0, "int16": 1, "int32": 2, "int64": 3, "float16": 4, "float32": 5, "float64": 6},
    **{"uint8": 20, "int8": 21, "bfloat16": 22, "complex64": 23, "complex128": 24, "pstring": 29},
    **{"float8_e4m3fn": 32, "float8_e5m2": 33, "uint16": 36, "uint32": 37, "uint64": 38},
}
_REAL_PART = {"complex64": "float32", "complex128": "float64"}
_COMPLEX = {real: whole for whole, real in _REAL_PART.items()}


def from_cpp(spelling: str) -> DType | None:
    """The dtype of a C++ element type such as `phi::dtype::complex<float>`."""
    bare = re.sub(r"\w*\s*::\s*", "", spelling)
    return CPP_NAMES.get(re.sub(r"\s*([<>])\s*", r"\1", " ".join(bare.split())))


def from_enum(member: str) -> DType | None:
    """The dtype of a `phi::DataType` member such as `INT64`."""
    return member.lower() if member.isupper() and member.lower() in ALL_DTYPES else None


def to_enum(dtype: DType) -> str:
    return f"phi::DataType::{dtype.upper()}"


def to_real(dtype: DType) -> DType:
    """`phi::dtype::ToReal`: other dtypes come back unchanged."""
    return _REAL_PART.get(dtype, dtype)


def to_complex(dtype: DType) -> DType:
    """`phi::dtype::ToComplex`: other dtypes come back unchanged."""
    return _COMPLEX.get(dtype, dtype)


def byte_size(dtype: DType) -> int:
    bits = re.search(r"\d+", dtype)
    return int(bits[0]) // 8 if bits else 1
