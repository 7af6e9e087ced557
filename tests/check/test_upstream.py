"""Faults that are Paddle's aren't laid on a plugin."""

import pytest

from tests.paddle.plugins.trees import ACME, BODY, INT64, REGISTER, body, plugin, register, sites

OPERATOR = {
    "paddle/phi/ops/yaml/ops.yaml": """
        - op : pick
          args : (Tensor x)
          output : Tensor(index)
          infer_meta :
            func : PickInferMeta
          kernel :
            func : pick
    """,
    "paddle/phi/infermeta/unary.cc": """
        namespace phi {
        void PickInferMeta(const MetaTensor& x, MetaTensor* index) { index->set_dtype(x.dtype()); }
        }
    """,
}
OWN = f"{ACME}/kernels/pick.cu"


def codes(root):
    (site,) = sites(root)
    return [fault["code"] for fault in site["outputs"][0]["faults"]]


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        ({}, ["missing"]),
        ({OWN: body("int64_t")}, ["missing"]),
        ({OWN: body("int16_t")}, ["missing", "infermeta-wrong"]),
    ],
    ids=["paddle's body", "a copy of it", "another dtype"],
)
def test_an_infer_meta_that_paddles_own_kernel_contradicts(tmp_path, own, expected):
    assert codes(plugin(tmp_path, own, OPERATOR)) == expected


@pytest.mark.parametrize(("is_own", "expected"), [(False, []), (True, ["empty-input"])])
def test_a_path_for_empty_tensors(tmp_path, is_own, expected):
    early = "  if (x.numel() == 0) { dev_ctx.template Alloc<T>(index); return; }\n  dev_ctx."
    source = body("int64_t").replace("  dev_ctx.", early)
    own = {REGISTER: register(block=INT64), **({OWN: source} if is_own else {})}
    assert codes(plugin(tmp_path, own, {BODY: source})) == expected
