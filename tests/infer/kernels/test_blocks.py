"""What a registration's block says, read by the same interpreter."""

import pytest

from tests.infer.cases import Case

SET = "kernel->OutputAt(0).SetDataType"
DTYPES = "float, phi::dtype::float16, phi::dtype::complex<float>"
BLOCKS = {
    "constant": (f"{SET}(phi::DataType::INT64);", "int64 int64 int64"),
    "old_namespace": (f"{SET}(paddle::experimental::DataType::BOOL);", "bool bool bool"),
    "undefined": (f"{SET}(phi::DataType::UNDEFINED);", "dynamic dynamic dynamic"),
    "own_dtype": (f"{SET}(kernel_key.dtype());", "float32 float16 complex64"),
    "to_real": (f"{SET}(phi::dtype::ToReal(kernel_key.dtype()));", "float32 float16 float32"),
    "to_complex": (f"{SET}(dtype::ToComplex(kernel_key.dtype()));", "complex64 float16 complex64"),
    "like_an_input": (f"{SET}(kernel->InputAt(0).dtype);", "float32 float16 complex64"),
    "like_a_set_input": (
        f"kernel->InputAt(0).SetDataType(DataType::BOOL); {SET}(kernel->InputAt(0).dtype);",
        "bool bool bool",
    ),
    "assigned": ("kernel->OutputAt(0).dtype = DataType::BOOL;", "bool bool bool"),
    "from_a_type": (f"{SET}(phi::CppTypeToDataType<int>::Type());", "int32 int32 int32"),
    "last_wins": (f"{SET}(DataType::BOOL); {SET}(DataType::INT8);", "int8 int8 int8"),
    "comment": (f"// {SET}(DataType::BOOL);", "- - -"),
    "only_an_input": ("kernel->InputAt(0).SetDataType(DataType::BOOL);", "- - -"),
    "chained": (
        "kernel->OutputAt(0).SetBackend(Backend::CPU).SetDataType(DataType::BOOL);",
        "bool bool bool",
    ),
    "guard": (
        f"if (kernel_key.dtype() == DataType::FLOAT16) {{ {SET}(DataType::FLOAT32); }}",
        "- float32 -",
    ),
    "early_return": (
        f"if (kernel_key.dtype() != DataType::FLOAT16) return; {SET}(DataType::FLOAT32);",
        "- float32 -",
    ),
    "switch": (
        f"switch (kernel_key.dtype()) {{ case DataType::FLOAT16: break; default: {SET}(DataType::BOOL); }}",  # noqa: E501
        "bool - bool",
    ),
    "locals": (
        "auto d = kernel_key.dtype(); auto& def = kernel->OutputAt(0);"
        "def.SetDataType(d == DataType::FLOAT16 ? DataType::FLOAT32 : d);",
        "float32 float32 complex64",
    ),
    "loop": (
        "for (int i = 0; i < 3; ++i) kernel->OutputAt(i).SetDataType(DataType::BOOL);",
        "bool bool bool",
    ),
    "range_loop": (
        "for (int i : {0, 2}) kernel->OutputAt(i).SetDataType(DataType::BOOL);",
        "bool bool bool",
    ),
    "helper": ("phi::SetBool(kernel);", "bool bool bool"),
    "hook": ("kernel->get_kerneltype_forvar_fn_ = phi::ProbeKernelTypeForVar;", "- - -"),
    "unseen_value": (f"{SET}(Mystery(kernel_key));", "unknown unknown unknown"),
    "unseen_condition": (f"if (FLAGS_x) {SET}(DataType::BOOL);", "unknown unknown unknown"),
}


def read(block):
    before = f"void SetBool(Kernel* kernel) {{ {SET}(DataType::BOOL); }}"
    analyzer, registration = Case("", before=before, dtypes=DTYPES, block=block).open()
    return analyzer.read_block(registration), registration.dtypes


@pytest.mark.parametrize(("block", "expected"), BLOCKS.values(), ids=BLOCKS.keys())
def test_table(block, expected):
    declared, dtypes = read(block)
    assert declared.problem is None
    assert [declared.outputs.get(0, {}).get(dtype, "-") for dtype in dtypes] == expected.split()


@pytest.mark.parametrize(
    "block",
    [
        "kernel->OutputAt(Mystery()).SetDataType(DataType::BOOL);",
        "for (int i = 0; i < Mystery(); ++i) kernel->OutputAt(i).SetDataType(DataType::BOOL);",
        "for (int i = 0; true; ++i) {}  kernel->OutputAt(0) @;",
        "Mystery(kernel);",
        "kernel->OutputAt(0) @ SetDataType(DataType::BOOL);",
    ],
)
def test_a_block_that_cannot_be_read_says_so(block):
    declared, _ = read(block)
    assert declared.problem.note
