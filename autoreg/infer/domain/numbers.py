"""C++'s arithmetic and conversions, on constants."""

import math
import operator
import struct
from collections.abc import Callable

from autoreg.infer.domain.terms import Term, Value
from autoreg.model.dtypes import DType, byte_size

Number = int | float

_ON_NUMBERS: dict[str, Callable[[Number, Number], Number]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
}
_ON_BITS: dict[str, Callable[[int, int], int]] = {
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": lambda left, right: left << right % 64,
    ">>": lambda left, right: left >> right % 64,
}


def number_in(value: Value) -> Number | None:
    """A constant number, also that of an enumerator."""
    if type(value) is Term:
        first = value.args[0] if value.op == "enum" else None
        return first if isinstance(first, int) else None
    return value if isinstance(value, (int, float)) else None


def folded(symbol: str, left: Number, right: Number) -> Number | None:
    """None where the result is undefined, or doesn't fit in 64 bits."""
    result: Number | None = None
    if symbol in _ON_NUMBERS:
        result = _ON_NUMBERS[symbol](left, right)
    elif isinstance(left, float) or isinstance(right, float):
        result = left / right if symbol == "/" and right else None
    elif symbol in _ON_BITS:
        result = _ON_BITS[symbol](left, right)
    elif symbol in ("/", "%") and right:
        quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
        result = quotient if symbol == "/" else left - quotient * right
    return result if result is not None and abs(result) < 2**64 else None


def converted(number: Number, dtype: DType) -> Number | None:
    """None where the result can't be told."""
    if dtype == "bool":
        return bool(number)
    if not abs(number) < 2**64:
        return None
    if dtype == "float64":
        return float(number)
    if dtype == "float32":
        return float(struct.unpack("f", struct.pack("f", number))[0])
    if "int" not in dtype:
        return float(number) if number in (-1, 0, 1) else None
    size: int = 2 ** (8 * byte_size(dtype))
    lowest = 0 if dtype.startswith("u") else -size // 2
    return (math.trunc(number) - lowest) % size + lowest
