"""An InferMeta that sets another dtype than the kernel produces, for arguments that can occur."""

import pytest

from tests.check.rules.infermeta_trees import (
    ALLOC_T,
    LIKE_X,
    YAML,
    alloc,
    demo,
    entry,
    faults,
    function,
    infer_meta,
    kernel,
    line_of,
    notes,
    set_to,
)
from tests.helpers import autoreg, write_tree

FLOATS_FOR_INTEGERS = alloc("std::conditional_t<std::is_integral<T>::value, float, T>")
TWO = "Tensor x, Tensor y"
LIKE_Y = "out->set_dtype(y.dtype());"
BY_FLAG = f"if (flag) {{ {alloc('int')} }} else {{ {alloc('int64_t')} }}"


def test_the_fault_is_at_the_line_that_sets_the_dtype(tmp_path):
    files = demo(FLOATS_FOR_INTEGERS, f"out->set_dims(x.dims());\n{LIKE_X}", dtypes="float, int")
    (fault,) = faults(tmp_path, files)
    assert (fault["code"], fault["impact"]) == ("infermeta-wrong", "default")
    assert fault["note"] == "for int32 `x`: declared int32, produced float32"
    assert (fault["dtypes"], line_of(tmp_path, fault)) == (["int32"], LIKE_X)


def test_a_dtype_for_which_no_kernel_is_registered_is_no_fault(tmp_path):
    assert notes(tmp_path, demo(FLOATS_FOR_INTEGERS, LIKE_X, dtypes="float, double")) == []


def test_nor_is_a_kernel_that_the_operator_never_selects(tmp_path):
    files = demo(ALLOC_T, set_to("FLOAT32"), yaml={"data_type": "DataType::FLOAT32"})
    assert notes(tmp_path, files) == []
    assert len(notes(tmp_path, demo(ALLOC_T, set_to("FLOAT32")))) == 1


def test_nor_is_a_dtype_that_infer_meta_refuses(tmp_path):
    check = 'PADDLE_ENFORCE_NE(x.dtype(), DataType::INT32, "no integers");'
    files = demo(FLOATS_FOR_INTEGERS, check + LIKE_X, dtypes="float, int, int64_t")
    assert [fault["dtypes"] for fault in faults(tmp_path, files)] == [["int64"]]


def test_nor_is_a_dtype_that_the_selecting_input_cannot_have(tmp_path):
    body = f"x.data<int64_t>(); {alloc('int64_t')}"
    assert notes(tmp_path, demo(body, LIKE_X, dtypes="float, int64_t")) == []


@pytest.mark.parametrize(("data_type", "count"), [("dtype", 0), ("dtype > x", 0), ("x", 1)])
def test_the_attribute_that_selects_the_kernel_is_its_dtype(tmp_path, data_type, count):
    meta = "out->set_dtype(dtype == DataType::UNDEFINED ? x.dtype() : dtype);"
    files = demo(ALLOC_T, meta, "Tensor x, DataType dtype", yaml={"data_type": data_type})
    assert len(notes(tmp_path, files)) == count


def test_also_if_the_kernel_does_not_get_that_attribute(tmp_path):
    yaml = {"data_type": "dtype", "kernel_param": "x"}
    files = demo(ALLOC_T, "out->set_dtype(dtype);", "Tensor x, DataType dtype", yaml=yaml)
    assert notes(tmp_path, files | kernel(ALLOC_T)) == []
    assert notes(tmp_path, files | kernel(alloc("double"))) == [
        "for float32 `dtype`: declared float32, produced float64"
    ]


@pytest.mark.parametrize(
    ("args", "body", "meta", "note"),
    [
        (
            "Tensor x, bool flag",
            BY_FLAG,
            set_to("INT64"),
            "when `flag` is true: declared int64, produced int32",
        ),
        (
            "Tensor x, str mode",
            BY_FLAG.replace("flag", 'mode == "small"'),
            set_to("INT32"),
            'when `mode` is not "small": declared int32, produced int64',
        ),
        (
            "Tensor x, DataType dtype",
            "dev_ctx.Alloc(out, dtype);",
            set_to("INT64"),
            "when `dtype` is int32: declared int64, produced int32",
        ),
        (
            TWO,
            f"if (y.dtype() == DataType::INT64) {{ Use(y.data<int64_t>()); }} {ALLOC_T}",
            LIKE_Y,
            "when `y` is int64: declared int64, produced float32",
        ),
    ],
)
def test_the_case_names_the_arguments_that_matter(tmp_path, args, body, meta, note):
    assert notes(tmp_path, demo(body, meta, f"{args}, int unused")) == [f"for float32 `x` {note}"]


def test_rules_that_are_spelled_apart_agree(tmp_path):
    meta = f"if (!flag) {{ {set_to('INT64')} return; }}\n{set_to('INT32')}"
    assert notes(tmp_path, demo(BY_FLAG, meta, "Tensor x, bool flag")) == []


def test_a_fault_never_rests_on_an_assumed_input(tmp_path):
    assert notes(tmp_path, demo(alloc("int64_t"), LIKE_Y, TWO)) == []
    assert notes(tmp_path, demo("Use(y.data<int>());" + alloc("int64_t"), LIKE_Y, TWO)) == [
        "for float32 `x`: declared int32, produced int64"
    ]


def test_a_typed_read_can_show_what_the_assumption_hides(tmp_path):
    assert notes(tmp_path, demo("Use(y.data<int64_t>());" + ALLOC_T, LIKE_Y, TWO)) == [
        "for float32 `x`: declared int64, produced float32"
    ]


def test_an_input_takes_no_dtype_that_the_kernel_does_not_provide_for(tmp_path):
    body = f"if (y.dtype() == DataType::FLOAT64) {{ {alloc('double')} }} else {{ {ALLOC_T} }}"
    assert notes(tmp_path, demo(body, LIKE_Y, TWO)) == []


def test_what_another_kernel_dtype_reads_an_input_as_says_nothing_of_this_one(tmp_path):
    wide = "std::conditional_t<std::is_same<T, double>::value, double, float>"
    body = f"if (y.dtype() != DataType::BOOL) Use(y.data<{wide}>()); else return;" + alloc(wide)
    assert notes(tmp_path, demo(body, LIKE_Y, TWO)) == []


def test_an_attribute_that_the_kernel_reads_unseen_makes_no_case(tmp_path):
    body = f"switch (Hash(mode)) {{ case 1: {alloc('int')} break; default: {alloc('bool')} }}"
    meta = 'out->set_dtype(mode == "wide" ? DataType::INT64 : DataType::INT32);'
    assert notes(tmp_path, demo(body, meta, "Tensor x, str mode")) == []


@pytest.mark.parametrize(("test", "count"), [("IsWide(x.dtype())", 0), ("x.dims().size() > 2", 1)])
def test_a_program_chooses_a_rank_but_not_what_follows_from_a_dtype(tmp_path, test, count):
    meta = f"if ({test}) {{ {set_to('FLOAT64')} }} else {{ {LIKE_X} }}"
    assert len(notes(tmp_path, demo(ALLOC_T, meta))) == count


def test_a_case_in_which_the_kernel_throws_is_no_fault(tmp_path):
    body = f"""if (dtype == DataType::INT32) {{ {alloc("int")} }}
      else if (dtype == DataType::INT64) {{ {alloc("int64_t")} }} else {{ PADDLE_THROW("no"); }}"""
    files = demo(body, "out->set_dtype(dtype);", "Tensor x, DataType dtype")
    assert notes(tmp_path, files) == []


def test_nor_is_one_that_only_an_empty_tensor_gets_through(tmp_path):
    body = f"""if (x.numel() == 0) {{ {ALLOC_T} return; }}
      if (flag) {{ PADDLE_THROW("no"); }} {alloc("int64_t")}"""
    meta = "out->set_dtype(flag ? DataType::INT32 : DataType::INT64);"
    assert notes(tmp_path, demo(body, meta, "Tensor x, bool flag")) == []


def test_nor_is_what_only_one_side_of_an_open_if_gives(tmp_path):
    body = f"\n#ifdef WIDE\n{alloc('int64_t')}\n#else\n{alloc('int')}\n#endif\n"
    assert notes(tmp_path, demo(body, set_to("INT64"))) == []


def test_a_pointer_that_is_null_just_when_an_input_is_absent(tmp_path):
    body = "const T* p = w ? w->data<T>() : nullptr;" + BY_FLAG.replace("flag", "p")
    meta = "out->set_dtype(w ? DataType::INT32 : DataType::INT64);"
    files = demo(body, meta, "Tensor x, Tensor w", optional="w")
    assert notes(tmp_path, files) == []
    (site,) = autoreg("check", "--format", "json", repo=tmp_path).json["registrations"]
    assert site["outputs"][0]["infer_meta"]["verdict"] == "agrees"


def test_the_path_for_empty_tensors_is_not_held_against_infer_meta(tmp_path):
    body = f"if (x.numel() == 0) {{ {ALLOC_T} return; }} {alloc('bool')}"
    assert notes(tmp_path, demo(body, set_to("BOOL"))) == []
    assert notes(tmp_path, demo(body, LIKE_X)) == [
        "for float32 `x`: declared float32, produced bool"
    ]


@pytest.mark.parametrize(("param", "count"), [("y, true", 0), ("y, false", 1), ("x, true", 1)])
def test_param_picks_the_arguments_and_may_give_literals(tmp_path, param, count):
    meta = function(f"if (same) {{ {LIKE_X} }} else {{ {set_to('BOOL')} }}", "Tensor x, bool same")
    files = demo("Use(y.data<int>());" + alloc("int"), "", TWO, yaml={"param": param})
    assert len(notes(tmp_path, files | infer_meta(meta))) == count


def test_a_shared_function_is_judged_for_each_operator(tmp_path):
    files = demo(ALLOC_T, LIKE_X) | kernel(alloc("bool"), name="other")
    files[f"{YAML}/ops.yaml"] += entry("other")
    assert [fault["operator"] for fault in faults(tmp_path, files)] == ["other"]


def test_a_gradient_that_takes_the_wrong_inputs_dtype(tmp_path):
    args = "Tensor x, Tensor index, Tensor out_grad"
    forward = "demo (Tensor x, Tensor index) -> Tensor(out)"
    body = "Use(index.data<int64_t>());" + alloc("T", "x_grad")
    files = demo(ALLOC_T, LIKE_X) | kernel(body, args, "x_grad", "demo_grad")

    def with_param(param):
        fields = {"forward": forward, "param": param, "data_type": "out_grad"}
        return files | {f"{YAML}/backward.yaml": entry("demo_grad", args, "x_grad", **fields)}

    assert notes(tmp_path, with_param("x")) == []
    assert notes(tmp_path, with_param("index")) == [
        "for float32 `out_grad`: declared int64, produced float32"
    ]


def test_the_indices_of_a_sparse_tensor_are_integers(tmp_path):
    body = "dev_ctx.Alloc(out, x.indices().dtype());"
    files = demo("", set_to("INT32"))
    files |= kernel(body)
    (path,) = kernel(body)
    files[path] = files[path].replace("const DenseTensor& x", "const SparseCooTensor& x")
    files[f"{YAML}/sparse_ops.yaml"] = files.pop(f"{YAML}/ops.yaml")
    assert notes(tmp_path, files) == [
        "for float32 `x` when the indices of `x` are int64: declared int32, produced int64"
    ]


def test_what_infer_meta_does_for_one_dnn_is_not_held_against_other_kernels(tmp_path):
    choice = "config.is_run_mkldnn_kernel ? DataType::INT32 : DataType::INT64"
    meta = infer_meta(function(f"out->set_dtype({choice});", more=", MetaConfig config"))
    files = demo(alloc("int64_t"), "") | kernel(alloc("int64_t"), backend="OneDNN") | meta
    assert [fault["backend"] for fault in faults(tmp_path, files)] == ["OneDNN"]


def test_a_kernel_that_keeps_the_dtype_it_finds_suits_each_of_its_infer_metas(tmp_path):
    files = demo("dev_ctx.Alloc(out, out->dtype());", "")
    files |= infer_meta(function(LIKE_X), function(set_to("BOOL"), name="OtherInferMeta"))
    files[f"{YAML}/ops.yaml"] += entry("other", meta="OtherInferMeta", kernel="demo")
    assert notes(tmp_path, files) == []


@pytest.mark.parametrize(
    ("block", "suspected"),
    [("", True), ("kernel->OutputAt(0).SetDataType(phi::DataType::FLOAT64);", False)],
)
def test_a_kernel_that_contradicts_both_declarations_is_suspected(tmp_path, block, suspected):
    (fault,) = faults(tmp_path, demo(alloc("double"), LIKE_X, block=block))
    assert fault.get("suspects_kernel", False) is suspected
    assert "allocated as double" in fault["evidence"][0]["note"]
    assert ("the kernel may be" in autoreg("check", repo=tmp_path).stdout) is suspected


def test_in_a_plugin_the_vendors_kernel_is_to_follow(tmp_path):
    paddle = write_tree(tmp_path / "Paddle", demo(ALLOC_T, LIKE_X))
    (source,) = kernel(alloc("int"), backend="npu", dtypes="float").values()
    path = "backends/npu/kernels/demo_kernel.cc"
    files = {path: source.replace("_REGISTER_", "_REGISTER_PLUGIN_")}
    (fault,) = faults(tmp_path / "plugin", files, "--paddle", paddle)
    assert (fault["code"], fault["file"]) == ("infermeta-wrong", path)
    write_tree(paddle, infer_meta(function("")))
    assert faults(tmp_path / "plugin", files, "--paddle", paddle) == []
