"""An InferMeta that sets no dtype declares float32, whatever the kernel gives."""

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

NOTHING = "declared nothing (read as float32)"
DIMS = "out->set_dims(x.dims());"
FLAGGED = "Tensor x, bool flag"


def test_the_fault_is_at_the_function_and_shows_for_all_but_float32(tmp_path):
    (fault,) = faults(tmp_path, demo(ALLOC_T, DIMS, dtypes="int, float, double"))
    assert (fault["code"], fault["impact"]) == ("infermeta-unset", "default")
    assert fault["note"] == f"for float64 `x`: {NOTHING}, produced float64"
    assert fault["dtypes"] == ["int32", "float64"]
    assert line_of(tmp_path, fault).startswith("void DemoInferMeta(")


def test_an_output_that_is_always_float32_has_no_fault(tmp_path):
    assert notes(tmp_path, demo(alloc("float"), DIMS)) == []
    assert notes(tmp_path, demo(alloc("bool"), DIMS)) == [
        f"for float32 `x`: {NOTHING}, produced bool"
    ]


@pytest.mark.parametrize(
    ("meta", "case"),
    [
        (f"if (flag) {{ {LIKE_X} }}", "`flag` is false"),
        (f"if (flag) return;\n{LIKE_X}", "`flag` is true"),
        (f"if (x.dims().size() == 0) {{ return; }}\n{LIKE_X}", "`x.dims().size() == 0` is true"),
    ],
)
def test_one_path_is_enough(tmp_path, meta, case):
    assert notes(tmp_path, demo(ALLOC_T, meta, FLAGGED)) == [
        f"for float64 `x` when {case}: {NOTHING}, produced float64"
    ]


@pytest.mark.parametrize(
    ("body", "meta"),
    [
        (f"if (flag) {{ {ALLOC_T} }}", f"if (flag) {{ {LIKE_X} }}"),
        (ALLOC_T, f'if (flag) {{ {LIKE_X} }} else {{ PADDLE_THROW("no"); }}'),
        (f'PADDLE_ENFORCE_EQ(flag, true, "no"); {ALLOC_T}', f"if (flag) {{ {LIKE_X} }}"),
        (ALLOC_T, f"if (out) {{ {LIKE_X} }}"),
        (ALLOC_T, "out->share_meta(x);"),
        (ALLOC_T, "Elsewhere(x, out);"),
        ("", DIMS),
    ],
)
def test_a_path_that_no_program_takes_to_a_written_output_is_no_fault(tmp_path, body, meta):
    assert notes(tmp_path, demo(body, meta, FLAGGED)) == []
    assert len(notes(tmp_path, demo(body + ALLOC_T, DIMS, FLAGGED))) == 1


@pytest.mark.parametrize(
    ("ours", "theirs"), [("Unseen(flag)", "flag"), ("x.dims().size() > 1", "x.dims().size() > 1")]
)
def test_an_output_that_both_may_leave_out_for_one_reason_is_no_fault(tmp_path, ours, theirs):
    body = f"if ({ours}) {{ {ALLOC_T} }}"
    assert notes(tmp_path, demo(body, f"if ({theirs}) {{ {LIKE_X} }}", FLAGGED)) == []
    assert len(notes(tmp_path, demo(body, DIMS, FLAGGED))) == 1


def test_every_output_is_judged(tmp_path):
    body = ALLOC_T + alloc("int64_t", "index") + alloc("uint8_t", "mask")
    files = demo(body, LIKE_X + set_to("UINT8", "mask"), outputs="out, index, mask")
    assert [fault["output"] for fault in faults(tmp_path, files)] == ["index"]


def test_an_output_in_place_needs_its_dtype_too(tmp_path):
    files = demo(ALLOC_T, DIMS, yaml={"inplace": "(x -> out)"})
    assert [fault["code"] for fault in faults(tmp_path, files)] == ["infermeta-unset"]


@pytest.mark.parametrize(
    ("output", "yaml", "count"),
    [
        ("out", {}, 1),
        ("w_out", {}, 0),
        ("out", {"inplace": "(w -> out)"}, 0),
        ("w_grad", {"forward": "other (Tensor x, Tensor w) -> Tensor(out)"}, 0),
    ],
)
def test_an_output_that_goes_with_an_absent_input_is_absent(tmp_path, output, yaml, count):
    meta = f"if (w) {{ {output}->set_dtype(x.dtype()); }}"
    files = demo(alloc("T", output), meta, "Tensor x, Tensor w", output, optional="w", yaml=yaml)
    found = notes(tmp_path, files)
    assert len(found) == count and all("when `w` is absent" in note for note in found)


@pytest.mark.parametrize(
    ("meta", "count"),
    [
        ("for (auto* each : outs) { each->set_dims(x.dims()); }", 1),
        ("for (size_t i = 0; i < outs.size(); ++i) { outs[i]->set_dtype(x.dtype()); }", 0),
        ("if (!outs.empty()) { for (auto* each : outs) each->set_dtype(x.dtype()); }", 0),
    ],
)
def test_a_vector_of_outputs(tmp_path, meta, count):
    body = f"for (auto* out : outs) {{ {ALLOC_T} }}"
    assert len(notes(tmp_path, demo(body, meta, outputs="outs[]"))) == count


def test_what_is_only_skipped_at_compile_time_is_not_shown_to_be_a_fault(tmp_path):
    meta = function(f"if (config.is_runtime) {{ {LIKE_X} }}", more=", MetaConfig config")
    assert notes(tmp_path, demo(ALLOC_T, "") | infer_meta(meta)) == []


def test_each_kernel_of_an_operator_is_judged(tmp_path):
    listed = "demo {dense -> dense}, demo_sr {selected_rows -> selected_rows}"
    files = demo(ALLOC_T, f"if (x.is_dense()) {{ {LIKE_X} }}")
    files |= kernel(alloc("T", "out->mutable_value()"), name="demo_sr", tensor="SelectedRows")
    files[f"{YAML}/ops.yaml"] = entry(kernel=listed)
    assert [fault["kernel"] for fault in faults(tmp_path, files)] == ["demo_sr"]


def test_a_functor_is_judged_where_no_yaml_defines_the_operator(tmp_path):
    files = demo(ALLOC_T, DIMS)
    files[f"{YAML}/ops.yaml"] = ""
    files["paddle/fluid/operators/demo_op.cc"] = """
        DECLARE_INFER_SHAPE_FUNCTOR(demo, Functor, PD_INFER_META(phi::DemoInferMeta));
        REGISTER_OPERATOR(demo, ops::DemoOp, Functor);
    """
    (fault,) = faults(tmp_path, files)
    assert (fault["function"], fault["impact"]) == ("DemoInferMeta", "latent")
