"""Run by the wheel's Python: writes how each program fares under `to_static`, as JSON.

A program uses an operator's result in a second one, whose kernel PIR picks by the declared dtype.
"""

import ctypes
import json
import sys
from pathlib import Path

import numpy as np
import paddle
from paddle import _C_ops as ops

INTS = np.array([4, 1, 1, 2], "int32")
PROGRAMS = {
    "accuracy": (
        lambda *given: ops.accuracy(*given)[1],
        [np.ones((2, 1), "float32"), np.zeros((2, 1), "int64"), np.zeros((2, 1), "int64")],
    ),
    "all": (paddle.all, [INTS]),
    "angle": (ops.angle, [np.array([1j], "complex64")]),
    "bincount": (lambda x: ops.bincount(x, None, 0), [INTS]),
    "bincount with weights": (lambda x, weights: ops.bincount(x, weights, 0), [INTS, INTS]),
    "eigh": (lambda x: ops.eigh(x, "L")[0], [np.zeros((0, 0), "complex64")]),
    "equal_all": (paddle.equal_all, [INTS, INTS]),
    "log2": (paddle.log2, [INTS]),
    "log2 in place": (lambda x: ops.log2_(x + x), [INTS.astype("float64")]),
    "overlap_add": (lambda x: ops.overlap_add(x, 1, -1), [np.ones((2, 3), "float64")]),
    "unique": (lambda x: paddle.unique(x, return_counts=True)[1], [INTS.astype("float32")]),
    "unique values": (paddle.unique, [INTS.astype("float64")]),
}


def fate(operator, arrays):
    """The dtypes that the result is declared with and has, or why the program throws."""
    declared = []

    def program(given):
        result = operator(*given)
        declared.append(result.dtype.name.lower())
        return result, paddle.stack([result, result])

    static = paddle.jit.to_static(program, full_graph=True, backend=None)
    try:
        result, used = static([paddle.to_tensor(each) for each in arrays])
    except Exception as error:
        return "throws on a dtype" if "The type of data" in str(error) else str(error)
    dtypes = {declared[-1], result.dtype.name.lower(), used.dtype.name.lower()}
    return " or ".join(sorted(dtypes))


if __name__ == "__main__":
    kernels, report = sys.argv[1:]
    paddle.ones([1])  # sets up the device contexts
    ctypes.CDLL(kernels)
    Path(report).write_text(json.dumps({name: fate(*each) for name, each in PROGRAMS.items()}))
