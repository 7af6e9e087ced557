"""A wheel, or no Paddle at all, gives no finding that Paddle's source wouldn't."""

import pytest

from tests.helpers import autoreg, kernel_source, write_tree

PARAMETERS = "const DenseTensor& x, const DenseTensor& y, bool wide, DenseTensor* out"
YAML = """
    - op : add
      args : (Tensor x, Tensor y, bool wide)
      output : Tensor(out)
      kernel :
        func : add
        data_type : x
"""
PADDLES = {
    "source": {"paddle/phi/ops/yaml/ops.yaml": YAML},
    "wheel": {"include/paddle/phi/extension.h": ""},
    "none": None,
}


def output(root, paddle, test):
    body = f"if ({test}) dev_ctx.template Alloc<float>(out); else dev_ctx.template Alloc<T>(out);"
    source = kernel_source("add", body, parameters=PARAMETERS, backend="acme", dtypes="int64_t")
    write_tree(root / "plugin", {"backends/acme/kernels/add.cc": source})
    files = PADDLES[paddle]
    options = ["--paddle", write_tree(root / paddle, files)] if files else []
    run = autoreg("check", "--format", "json", *options, repo=root / "plugin")
    return run.json["registrations"][0]["outputs"][0]


@pytest.mark.parametrize("paddle", PADDLES)
def test_a_test_of_the_first_input(tmp_path, paddle):
    found = output(tmp_path, paddle, "x.dtype() == DataType::FLOAT32")
    assert (found["status"], found["inferred"]) == ("ok", {"int64": "int64"})
    assert ("assumed" in found) == (paddle != "source")


@pytest.mark.parametrize(
    ("paddle", "status", "cause"),
    [
        ("source", "missing", None),
        ("wheel", "unknown", "headers-only"),
        ("none", "unknown", "no-paddle"),
    ],
)
def test_a_test_of_another_input(tmp_path, paddle, status, cause):
    found = output(tmp_path, paddle, "y.dtype() == DataType::FLOAT32")
    assert (found["status"], found.get("cause")) == (status, cause)


@pytest.mark.parametrize("paddle", PADDLES)
@pytest.mark.parametrize("test", ["wide", "wide || x.dtype() == DataType::FLOAT32"])
def test_what_is_dynamic_whatever_selects_the_kernel_is_found(tmp_path, paddle, test):
    found = output(tmp_path, paddle, test)
    assert (found["status"], found["inferred"]) == ("missing", {"int64": "dynamic"})
