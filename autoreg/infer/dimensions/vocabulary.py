"""What the calls mean that shape functions are made of.

A hand-written method says `ctx->SetOutputDim("Out", ctx->GetInputDim("X"))`, and an InferMeta
`out->set_dims(x.dims())`. Both come to the same formulas. Each function here gives None for a call
that it doesn't know.
"""

import re
from collections.abc import Sequence

from autoreg.infer.dimensions import formulas
from autoreg.infer.dimensions.flow import UNSET, Flow, Mishap
from autoreg.infer.dimensions.formulas import Formula, Symbolic, make, negated, parts, truth

Values = Sequence[Symbolic]

DENSE = "DENSE_TENSOR"
CONSTANTS: dict[str, Symbolic] = {
    "LOD_TENSOR": DENSE,
    **dict.fromkeys(("INT_MAX", "INT32_MAX"), 2**31 - 1),
    "INT64_MAX": 2**63 - 1,
}
_ENFORCE = re.compile(r"(?:PADDLE_ENFORCE|PD_CHECK|CHECK|OP_INOUT_CHECK)(?:_(\w+))?")
_COMPARISONS = {"EQ": "==", "NE": "!=", "GT": ">", "GE": ">=", "LT": "<", "LE": "<="}
_THROW = re.compile(r"(?:PADDLE|PD)_THROW|PADDLE_FATAL")
_CONVERSIONS = re.compile(
    r"\w+_cast|move|(?:UN)?LIKELY|u?int(?:\d+_t)?|size_t|float|double|bool|string|DDim|IntArray"
    r"|Scalar|(?:unique|shared)_ptr|make_(?:unique|shared)|CompatMetaTensor"
)
_NEVER_FAIL = frozenset(["max", "min", "abs", "ceil", "floor", "sqrt", "pow", "accumulate"])
_SAME_OBJECT = frozenset(["get", "get_ptr", "value", "to", "GetData", "Attrs"])
_READERS = frozenset(["begin", "end", "cbegin", "cend", "data", "Get", "FromTensor", "to_str"])
_PROPERTIES = {"set_dims": "dims", "set_dtype": "dtype"}
_SHARED = {
    "share_dims": ("dims",),
    "share_lod": ("lod",),
    "share_meta": ("dims", "lod", "dtype"),
}
_KINDS = {"is_dense": DENSE, "is_selected_rows": "SELECTED_ROWS"}


def tested_arguments(word: str) -> int | None:
    """How many arguments of an enforce or a throw are evaluated before it fails."""
    if enforce := _ENFORCE.fullmatch(word):
        return 2 if enforce[1] in _COMPARISONS else 1
    return 0 if _THROW.fullmatch(word) else None


def enforce(flow: Flow, word: str, values: Values) -> None:
    symbol = _COMPARISONS.get(word.rpartition("_")[2])
    if symbol and len(values) == 2:
        flow.fail(Mishap.CHECK, negated(formulas.binary(symbol, *values)))
    else:
        flow.fail(Mishap.CHECK, negated(truth(values[0])) if values else 1)


def function(flow: Flow, word: str, values: Values) -> Symbolic | None:
    if word == "vector":
        return _vector(flow, values)
    if word in _NEVER_FAIL or not values:
        return make("call", word, *values) if word in _NEVER_FAIL else None
    first = values[0]
    if word == "DDim" and len(values) == 2:  # so many dimensions from an array
        as_size(flow, values[1])
        return make("call", word, *values)
    if word == "make_ddim":
        return (parts(first, "vectorize") or values)[0]
    if word in ("vectorize", "product"):
        return make(word, first)
    if word == "TransToPhiDataType":
        return make("from_proto", first)
    if word == "GradVarName" and isinstance(first, str):
        return f"{first}@GRAD"
    is_conversion = _CONVERSIONS.fullmatch(word) and (len(values) == 1 or parts(first, "tensor"))
    return first if is_conversion else None


def _vector(flow: Flow, values: Values) -> Symbolic:
    """`std::vector<int>(other)`, or `(count)`, or `(count, item)`."""
    if not values:
        return make("list")
    first = values[0]
    if isinstance(first, Formula) and first.op in ("list", "vectorize", "attr") and not values[1:]:
        return first
    if not parts(first, "call"):  # an iterator is no count
        as_size(flow, first)
    return make("call", "vector", *values)


def as_size(flow: Flow, value: Symbolic) -> None:
    flow.fail(Mishap.NEGATIVE_SIZE, make("<", value, 0))


def item(flow: Flow, owner: Symbolic, index: Symbolic) -> Symbolic:
    if formulas.shapes_in(owner) or formulas.shapes_in(index):
        inside = [negated(make("<", index, 0)), make("<", index, make("size", owner))]
        flow.fail(Mishap.INDEX, negated(formulas.every(inside)))
    return make("item", owner, index)


def method(flow: Flow, owner: Symbolic, word: str, values: Values, kind: str) -> Symbolic | None:
    """A method that leaves its owner as it is. `kind` is its template argument."""
    if owner is formulas.CONTEXT and word != "Attrs":
        return _of_context(flow, word, values, kind)
    if parts(owner, "tensor") and (found := _of_tensor(flow, owner, word, values)) is not None:
        return found
    if word in _SAME_OBJECT:
        return owner
    if word in ("size", "empty"):
        return make("size", owner) if word == "size" else make("==", make("size", owner), 0)
    if word in ("at", "front", "back"):
        last = make("-", make("size", owner), 1)
        return item(flow, owner, values[0] if values else 0 if word == "front" else last)
    return make("call", word, owner, *values) if word in _READERS else None


def changed(flow: Flow, owner: Symbolic, word: str, values: Values) -> Symbolic | None:
    """What a vector is after one of its methods."""
    if word in ("push_back", "emplace_back") and len(values) == 1:
        return make("append", owner, values[0])
    if word in ("resize", "reserve") and values:
        as_size(flow, values[0])
        return owner if word == "reserve" else make("call", word, owner, *values)
    return make("list") if word == "clear" else None


def _of_tensor(flow: Flow, tensor: Symbolic, word: str, values: Values) -> Symbolic | None:
    if word in ("dims", "dtype", "lod"):
        return _read(flow, tensor, word)
    if word == "numel":
        return make("product", _read(flow, tensor, "dims"))
    if word in ("initialized", "is_initialized"):
        return truth(tensor)
    if word in _KINDS:
        return make("==", make("kind", tensor), _KINDS[word])
    if word in ("layout", "set_layout", "is_same_tensor", "is_tensor_array"):
        return make("call", word, tensor)
    if word in _PROPERTIES and values:
        return _write(flow, tensor, _PROPERTIES[word], values[0])
    if word in _SHARED and values:
        for aspect in _SHARED[word]:
            _write(flow, tensor, aspect, _read(flow, values[0], aspect))
        return 0
    return None


def _of_context(flow: Flow, word: str, values: Values, kind: str) -> Symbolic | None:
    if word == "IsRuntime":
        return formulas.RUNTIME
    if word.startswith("IsRun"):
        return make("flag", "is_run_mkldnn_kernel")
    if not values or not isinstance(name := values[0], str):
        return None
    named = formulas.tensor(name)
    if word in ("HasInput", "HasInputs", "HasOutput", "HasOutputs"):
        return truth(named)
    if word == "Get":
        return make("flag" if kind == "bool" else "attr", name)
    if word == "HasAttr":
        return make("flag", f"HasAttr({name})")
    if word in ("GetInputVarPtrs", "GetOutputVarPtrs", "Inputs", "Outputs"):
        return named
    if word in ("GetInputVarType", "GetInputsVarType", "GetOutputsVarType"):
        return make("kind", named)
    if word == "GetInputDim":
        return _read(flow, named, "dims")
    if word in ("GetInputsDim", "GetLoDLevel"):
        return make("call", word, _read(flow, named, "dims" if "Dim" in word else "lod"))
    if word in ("SetOutputDim", "SetOutputsDim", "SetLoDLevel") and values[1:]:
        return _write(flow, named, "dims" if "Dim" in word else "lod", values[1])
    if word in ("ShareDim", "ShareLoD", "ShareAllLoD") and values[1:]:
        aspect = "dims" if "Dim" in word else "lod"
        source, target = (*values[2:], 0, 0)[:2]
        shared = _read(flow, formulas.tensor(name, source), aspect)
        return _write(flow, make("tensor", values[1], target), aspect, shared)
    return None


def _read(flow: Flow, tensor: Symbolic, aspect: str) -> Symbolic:
    flow.fail(Mishap.ABSENT_INPUT, negated(truth(tensor)))
    own = formulas.atom(aspect, tensor)
    return formulas.substituted(flow.store.get(own, UNSET), {UNSET: own})


def _write(flow: Flow, tensor: Symbolic, aspect: str, value: Symbolic) -> Symbolic:
    flow.fail(Mishap.ABSENT_OUTPUT, negated(truth(tensor)))
    flow.store[formulas.atom(aspect, tensor)] = value
    return 0
