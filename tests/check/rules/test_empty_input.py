"""A path for empty tensors that gives another dtype is the fault, and no declaration is."""

import pytest

from tests.helpers import KERNELS, autoreg, kernel_file, write_tree

WRONG = "dev_ctx.template Alloc<T>(out);  // to blame"
USUAL = "dev_ctx.template Alloc<bool>(out);"
BOOL = "kernel->OutputAt(0).SetDataType(phi::DataType::BOOL);"
PARAMETERS = "const DenseTensor& x, const DenseTensor& y, bool flag, DenseTensor* out"
HELPER = {
    f"{KERNELS}/funcs/zeros.h": """
    template <typename T, typename Context>
    void Zeros(const Context& dev_ctx, DenseTensor* t) { dev_ctx.template Alloc<T>(t); }
    """
}


def checked(root, body, block=BOOL, parameters=PARAMETERS):
    prelude = f'#include "{KERNELS}/funcs/zeros.h"'
    files = kernel_file("demo", body, parameters=parameters, block=block, prelude=prelude)
    write_tree(root, files | HELPER)
    (site,) = autoreg("check", "--format", "json", repo=root).json["registrations"]
    (output,) = site["outputs"]
    return output


def blamed(root, output):
    """The text of the line that the only fault points at."""
    (fault,) = output["faults"]
    assert (fault["code"], fault["impact"]) == ("empty-input", "default")
    return (root / fault["file"]).read_text().splitlines()[fault["line"] - 1]


@pytest.mark.parametrize(
    "test",
    [
        "x.numel() == 0",
        "0 == x.numel()",
        "!x.numel()",
        "x.numel() <= 0",
        "x.numel() < 1",
        "x.numel() == 0 || y.numel() == 0",
        "flag && x.numel() == 0",
        "out->numel() == 0",
        "x.dims()[0] == 0",
        "common::product(x.dims()) == 0",
        "static_cast<int>(x.numel()) == 0",
        "x.data<T>() == nullptr",
        "!x.initialized()",
    ],
)
def test_spellings_of_emptiness(tmp_path, test):
    output = checked(tmp_path, f"if ({test}) {{\n{WRONG}\nreturn;\n}}\n{USUAL}")
    assert (output["status"], set(output["inferred"].values())) == ("ok", {"bool"})
    assert "to blame" in blamed(tmp_path, output)
    assert "float32 for empty tensors, but else bool" in output["faults"][0]["note"]


@pytest.mark.parametrize(
    "body",
    [
        f"if (x.numel() > 0) {{\n{USUAL}\n}} else {{\n{WRONG}\n}}",
        f"{WRONG}\nif (x.numel() == 0) return;\n{USUAL}",
        f"int64_t n = x.numel();\nbool none = n == 0;\nif (none) {{\n{WRONG}\nreturn;\n}}\n{USUAL}",
        f"if (x.numel() == 0) {{\nZeros<T>(dev_ctx, out);  // to blame\nreturn;\n}}\n{USUAL}",
        f"if (x.numel() == 0) {{\n*out = x;  // to blame\nreturn;\n}}\nUse(x.data<T>());\n{USUAL}",
    ],
    ids=["else", "allocated first", "variable", "helper", "copy"],
)
def test_forms_of_the_path(tmp_path, body):
    output = checked(tmp_path, body)
    assert output["status"] == "ok"
    assert "to blame" in blamed(tmp_path, output)


def test_the_other_paths_decide_the_registration(tmp_path):
    output = checked(tmp_path, f"if (x.numel() == 0) {{ {WRONG}\nreturn; }}\n{USUAL}", block="")
    assert [fault["code"] for fault in output["faults"]] == ["missing", "empty-input"]
    assert set(output["inferred"].values()) == {"bool"}


def test_a_dynamic_output_with_a_fixed_empty_path(tmp_path):
    body = f"if (x.numel() == 0) {{\n{WRONG}\nreturn;\n}}\ndev_ctx.Alloc(out, dtype);"
    output = checked(tmp_path, body, "", "const DenseTensor& x, DataType dtype, DenseTensor* out")
    assert set(output["rules"].values()) == {"attribute `dtype`"}
    assert "empty-input" in [fault["code"] for fault in output["faults"]]


BY_FLAG = "if (flag) dev_ctx.template Alloc<int>(out); else dev_ctx.template Alloc<bool>(out);"


@pytest.mark.parametrize(
    ("body", "inferred"),
    [
        (f"if (x.numel() == 0) {{ {USUAL} return; }} {USUAL}", "bool"),
        (f"if (x.numel() == 0) return; {USUAL}", "bool"),
        (f"if (x.numel() == 0) {{ {USUAL} }}", "bool"),
        (f"if (x.numel() == 0) {{ {BY_FLAG} return; }} {BY_FLAG}", "dynamic"),
        (f"if (x.numel() == 0) {{ *out = y; return; }} {USUAL}", "bool"),
        (f"if (x.numel() == 1) {{ {WRONG}\nreturn; }} {USUAL}", "dynamic"),
        (f"if (x.numel() < 2) {{ {WRONG}\nreturn; }} {USUAL}", "dynamic"),
        (f"if (x.dims().size() == 0) {{ {WRONG}\nreturn; }} {USUAL}", "dynamic"),
        (f"if (flag || x.numel() == 0) {{ {USUAL} return; }} {USUAL}", "bool"),
    ],
    ids=["same", "untouched", "only", "same rule", "assumed", "one", "few", "scalar", "either"],
)
def test_no_fault(tmp_path, body, inferred):
    output = checked(tmp_path, body)
    assert set(output["inferred"].values()) == {inferred}
    assert "empty-input" not in [fault["code"] for fault in output["faults"]]


def test_what_only_the_empty_path_writes_overrides_no_line(tmp_path):
    output = checked(tmp_path, f"if (x.numel() == 0) {{ {WRONG}\n}}")
    assert (output["status"], output["faults"]) == ("ok", [])
    assert "assumed" in output["evidence"][-1]["note"]
