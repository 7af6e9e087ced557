"""Who meets a fault of InferMeta, and when it is sought."""

import pytest

from autoreg.infer.kernels import runs
from tests.check.rules.infermeta_trees import (
    ALLOC_T,
    INFER_META,
    LIKE_X,
    YAML,
    alloc,
    demo,
    faults,
    function,
    infer_meta,
    kernel,
    notes,
    pir,
    set_to,
)
from tests.helpers import autoreg, replace_in
from tests.infer.declared.trees import executor

UNDEFINED = "kernel->OutputAt(0).SetDataType(phi::DataType::UNDEFINED);"
BY_ATTRIBUTE = "dev_ctx.Alloc(out, dtype);", LIKE_X, "Tensor x, DataType dtype"
INFER_SHAPE = {
    "paddle/fluid/operators/demo_op.cc": """
        class DemoOp : public framework::OperatorWithKernel {
          void InferShape(framework::InferShapeContext* ctx) const override {}
        };
        REGISTER_OPERATOR(demo, ops::DemoOp, ops::DemoOpMaker);
    """
}


def impacts(root, files):
    return [fault["impact"] for fault in faults(root, files)]


@pytest.mark.parametrize(
    ("path", "impact"),
    [
        ("ops.yaml", "default"),
        ("fused_ops.yaml", "default"),
        ("sparse_ops.yaml", "default"),
        ("inconsistent/static_ops.yaml", "default"),
        ("inconsistent/dygraph_ops.yaml", "latent"),
        ("legacy/static_ops.yaml", "latent"),
    ],
)
def test_pir_reads_only_its_own_definitions(tmp_path, path, impact):
    files = demo(alloc("bool"), LIKE_X)
    files[f"{YAML}/{path}"] = files.pop(f"{YAML}/ops.yaml")
    assert impacts(tmp_path, files) == [impact]


def test_a_function_that_several_definitions_name_has_one_fault_with_the_worst_impact(tmp_path):
    files = demo(alloc("bool"), LIKE_X)
    files[f"{YAML}/legacy/static_ops.yaml"] = files[f"{YAML}/ops.yaml"]
    assert impacts(tmp_path, files) == ["default"]


@pytest.mark.parametrize(
    ("block", "in_front", "impact"),
    [
        (UNDEFINED, {}, "static-build"),
        ("", {}, "latent"),
        (UNDEFINED, executor(by_attribute=["demo"]), "latent"),
        (UNDEFINED, INFER_SHAPE, "latent"),
    ],
)
def test_static_build_reads_it_for_undefined_if_nothing_stands_in_front(
    tmp_path, block, in_front, impact
):
    files = demo(*BY_ATTRIBUTE, block=block) | in_front
    assert impacts(tmp_path, files | pir(is_default=False)) == [impact]
    assert impacts(tmp_path, files) == ["default"]


def test_backends_that_differ_leave_no_infer_meta_right(tmp_path):
    files = demo(alloc("float"), LIKE_X) | kernel(ALLOC_T, backend="GPU")
    assert notes(tmp_path, files) == [
        "for float64 `x`: declared float64, produced float32; the float64 kernel produces float64 "
        "on GPU, so no InferMeta is right for all backends"
    ]
    files |= kernel(alloc("float"), backend="GPU")
    assert notes(tmp_path, files) == ["for float64 `x`: declared float64, produced float32"] * 2


def test_the_cache_notices_edits_of_infer_meta_and_of_the_yaml(tmp_path):
    """The second backend reuses the first one's run of InferMeta, and still rests on its file."""
    files = demo(alloc("bool"), "") | kernel(alloc("bool"), backend="GPU")
    files |= infer_meta(function(LIKE_X), function("", name="OtherInferMeta"))
    assert [fault["code"] for fault in faults(tmp_path, files)] == ["infermeta-wrong"] * 2
    replace_in(tmp_path / INFER_META, LIKE_X, set_to("BOOL"))
    assert faults(tmp_path, {}) == []
    replace_in(tmp_path / YAML / "ops.yaml", "DemoInferMeta", "OtherInferMeta")
    assert [fault["code"] for fault in faults(tmp_path, {})] == ["infermeta-unset"] * 2


@pytest.mark.parametrize(("codes", "count"), [("missing,wrong", 0), ("infermeta", 1)])
def test_infer_meta_runs_once_for_all_backends_and_only_if_selected(
    tmp_path, monkeypatch, codes, count
):
    entered, run_once = [], runs.run_once

    def counted(world, target, entry, *rest, **options):
        entered.append(entry.place.file)
        return run_once(world, target, entry, *rest, **options)

    monkeypatch.setattr(runs, "run_once", counted)
    files = demo(ALLOC_T, LIKE_X) | kernel(ALLOC_T, backend="GPU") | kernel(ALLOC_T, backend="XPU")
    assert faults(tmp_path, files, "--select", codes, "--jobs", "1") == []
    assert entered.count(INFER_META) == count


def test_explain_shows_the_cases(tmp_path):
    body = f"if (flag) {{ {alloc('int')} }} else {{ {alloc('int64_t')} }}"
    faults(tmp_path, demo(body, set_to("INT64"), "Tensor x, bool flag"))
    rows = [line.split() for line in autoreg("explain", "demo", repo=tmp_path).stdout.splitlines()]
    assert any({"`flag`", "true", "int32", "int64"} <= set(row) for row in rows)
