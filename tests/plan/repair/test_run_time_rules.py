import re

import pytest

from autoreg.model.places import Location
from autoreg.model.rules import Condition, Either, Fixed
from autoreg.plan.repair.spelling import presence_first
from tests.infer.declared import trees
from tests.infer.declared.trees import (
    BY_ATTRIBUTE,
    BY_CODE,
    BY_FLAG,
    BY_INPUT,
    BY_PRESENCE,
    EXECUTOR,
    INFER_META,
    KERNEL,
)
from tests.plan.repair.support import Patched
from tests.plan.support import blacklist

SET = "index->set_dtype(dtype);"


def pick(kernel=BY_ATTRIBUTE, meta="", **options):
    """Its InferMeta is right about the first output."""
    return trees.pick(kernel, f"out->set_dtype(x.dtype());\n{meta}", **options)


@pytest.mark.parametrize(
    ("kernel", "expression"),
    [
        (BY_ATTRIBUTE, "dtype"),
        (BY_CODE, "phi::TransToPhiDataType(code)"),
        (BY_INPUT, "y.dtype()"),
        (BY_FLAG, "flag ? phi::DataType::INT32 : phi::DataType::INT64"),
        (BY_PRESENCE, "extra ? extra.dtype() : phi::DataType::INT64"),
    ],
)
def test_the_rule_is_written_from_infer_metas_parameters(tmp_path, kernel, expression):
    done = Patched(tmp_path, pick(kernel))
    assert (done.status, done.changed) == ("ready", {KERNEL, INFER_META})
    assert f"if (index) {{ index->set_dtype({expression}); }} }}" in done.code(INFER_META)
    assert ("core/utils/data_type.h" in done.code(INFER_META)) == (kernel == BY_CODE)


def test_the_dtype_is_set_ahead_of_an_early_return(tmp_path):
    done = Patched(
        tmp_path, pick(meta=f"// Nothing else to do.\nif (flag) {{\n  return;\n}}\n{SET}")
    )
    assert f"index) {{ if (index) {{ {SET} }} out->set_dims" in done.code(INFER_META)


def test_infer_metas_own_names_are_used(tmp_path):
    done = Patched(
        tmp_path, pick(parameters="const MetaTensor& x, DataType kind", param="x, dtype")
    )
    assert "index->set_dtype(kind);" in done.code(INFER_META)


def test_an_optional_input_is_read_only_when_it_is_there(tmp_path):
    done = Patched(
        tmp_path, pick("if (extra) { phi::Cast<T>(dev_ctx, x, extra->dtype(), index); }")
    )
    assert "if (index && extra) { index->set_dtype(extra.dtype()); }" in done.code(INFER_META)


def test_the_files_line_ends_are_kept(tmp_path):
    files = pick()
    files[INFER_META] = files[INFER_META].replace("\n", "\r\n").encode()
    assert Patched(tmp_path, files).status == "ready"
    data = (tmp_path / INFER_META).read_bytes()
    assert data.count(b"\n") == data.count(b"\r\n") == files[INFER_META].count(b"\n") + 3


def test_an_infer_meta_that_agrees_is_left_alone(tmp_path):
    done = Patched(tmp_path, pick(meta=SET))
    assert (done.status, done.changed) == ("ready", {KERNEL})


BEYOND_REPAIR = {
    "lacks the attribute": (
        pick(parameters="const MetaTensor& x", param="x"),
        [INFER_META, "`dtype`"],
    ),
    "hand-written": (
        pick(meta=SET) | trees.HAND_WRITTEN,
        [f"{trees.FLUID}:2", "PickOp::InferShape", "`index`"],
    ),
    "absent": (trees.operator("pick", BY_ATTRIBUTE)[0], ["InferMeta", "`dtype`"]),
}


@pytest.mark.parametrize(("files", "words"), BEYOND_REPAIR.values(), ids=BEYOND_REPAIR)
def test_a_listed_operator_is_registered_and_stays_listed(tmp_path, files, words):
    done = Patched(tmp_path, files | {EXECUTOR: blacklist("pick")})
    assert (done.status, done.delisted, done.changed) == ("partial", False, {KERNEL})
    assert [word for word in words if word not in done.todo] == []


def test_an_unlisted_operator_gets_no_line_that_nothing_supplies(tmp_path):
    done = Patched(tmp_path, pick(meta=SET) | trees.HAND_WRITTEN)
    assert (done.status, done.changed) == ("blocked", set())
    assert "UNDEFINED" in done.todo


def shared(body, meta="PickInferMeta"):
    files, entry = trees.operator("other_pick", body, meta=meta)
    own = pick()
    wrapper = trees.function("PickInferMeta(x, y, extra, flag, dtype, code, out, index);", "Outer")
    return (
        own
        | files
        | {trees.YAML: own[trees.YAML] + entry}
        | trees.infer_meta(trees.function("out->set_dtype(x.dtype());"), wrapper)
    )


@pytest.mark.parametrize("meta", ["PickInferMeta", "Outer"])
def test_an_infer_meta_that_another_rule_needs_is_called_by_a_new_one(tmp_path, meta):
    done = Patched(tmp_path, shared(BY_INPUT, meta))
    assert (done.status, done.changed) == ("ready", {KERNEL, INFER_META, trees.YAML})
    assert f"out, index); if (index) {{ {SET} }} }}" in done.code(INFER_META)
    assert "func : PickDtypeInferMeta" in done.code(trees.YAML)


@pytest.mark.parametrize("meta", ["PickInferMeta", "Outer"])
def test_an_infer_meta_is_edited_for_operators_with_the_same_rule(tmp_path, meta):
    assert Patched(tmp_path, shared(BY_ATTRIBUTE, meta)).changed == {KERNEL, INFER_META}


def test_backends_with_different_rules_leave_infer_meta_alone(tmp_path):
    done = Patched(tmp_path, pick() | trees.operator("pick", BY_INPUT, backend="GPU")[0])
    assert done.changed == set()
    assert "GPU" in done.todo


@pytest.mark.parametrize(
    ("kernel", "edited"),
    [(BY_INPUT, True), (BY_ATTRIBUTE, True), (f"y.data<T>(); {BY_ATTRIBUTE}", False)],
)
def test_an_input_that_the_kernel_reads_is_not_retyped_in_place(tmp_path, kernel, edited):
    files = pick(kernel)
    files[trees.YAML] += "  inplace : (y -> index)\n"
    done = Patched(tmp_path, files)
    assert (INFER_META in done.changed, "in place" in done.todo) == (edited, not edited)


def test_each_of_a_vector_of_outputs_is_set(tmp_path):
    files = pick("for (auto* each : index) { dev_ctx.Alloc(each, dtype); }")
    for path, kind in ((KERNEL, "DenseTensor*"), (INFER_META, "MetaTensor*")):
        files[path] = files[path].replace(f"{kind} index", f"std::vector<{kind}> index")
    done = Patched(tmp_path, files)
    assert done.status == "ready"
    loop = "for (auto* item : index) { if (item) { item->set_dtype(dtype); } }"
    assert loop in done.code(INFER_META)


def test_a_rule_for_some_kernel_dtypes_tests_the_selecting_input(tmp_path):
    kernel = f"if (std::is_same<T, float>::value) {{ {BY_ATTRIBUTE} }} else {{ dev_ctx.template Alloc<T>(index); }}"  # noqa: E501
    done = Patched(tmp_path, pick(kernel))
    assert "x.dtype() == phi::DataType::FLOAT32 ? dtype : x.dtype()" in done.code(INFER_META)


def test_a_rule_on_dimensions_is_not_written(tmp_path):
    done = Patched(tmp_path, pick(BY_FLAG.replace("flag", "x.numel() < 9")))
    assert done.changed == set()
    assert "x.numel()" in done.todo


def test_a_function_on_one_line_is_repaired(tmp_path):
    files = pick()
    files[INFER_META] = files[INFER_META].replace("{\n  out->", "{ out->").replace(";\n}", "; }")
    assert Patched(tmp_path, files).changed == {KERNEL, INFER_META}


def test_the_opening_checks_stay_first(tmp_path):
    files = pick(meta="if (flag) { return; }")
    check = 'PADDLE_ENFORCE_GT(code, 0, "bad ;)");  // why'
    files[INFER_META] = files[INFER_META].replace("out->set_dims", f"{check}\n  out->set_dims")
    assert f"// why if (index) {{ {SET} }} out->" in Patched(tmp_path, files).code(INFER_META)


def test_a_comparison_with_the_kernels_dtype_uses_the_selecting_input(tmp_path):
    done = Patched(tmp_path, pick(BY_FLAG.replace("flag", "y.dtype() == x.dtype()")))
    assert "y.dtype() == x.dtype() ? phi::DataType::INT32" in done.code(INFER_META)


def test_a_needless_undefined_that_is_supplied_wrongly_gets_the_right_dtype(tmp_path):
    block = "kernel->OutputAt(1).SetDataType(phi::DataType::UNDEFINED);"
    files = pick("dev_ctx.template Alloc<int>(index);", SET, block=block)
    done = Patched(tmp_path, files | trees.executor("pick"))
    assert (done.status, done.delisted) == ("ready", True)
    assert "index->set_dtype(phi::DataType::INT32); }" in done.code(INFER_META)


def test_an_infer_meta_that_changes_the_attribute_is_called_by_a_new_one(tmp_path):
    done = Patched(tmp_path, pick(meta="dtype = DataType::BOOL;"))
    assert (done.status, done.changed) == ("ready", {KERNEL, INFER_META, trees.YAML})


def test_an_infer_meta_that_minds_in_place_use_is_not_edited(tmp_path):
    done = Patched(tmp_path, pick(meta=f"if (flag && !index->is_same_tensor(y)) {{ {SET} }}"))
    assert done.changed == set()
    assert "in place" in done.todo


def test_a_fault_that_the_edit_does_not_touch_is_no_obstacle(tmp_path):
    meta = "if (flag) { index->set_dtype(DataType::INT32); return; }"
    always_int64 = trees.operator("pick", "dev_ctx.template Alloc<int64_t>(index);", backend="XPU")
    done = Patched(tmp_path, pick(BY_FLAG, meta) | always_int64[0])
    assert done.status == "ready"
    assert INFER_META in done.changed


@pytest.mark.parametrize(
    "kernel",
    [
        "auto narrow = extra && extra->dtype() == DataType::INT8;"
        "if (narrow) { ALLOC<int>(index); } else if (extra) { ALLOC<double>(index); }"
        "else { ALLOC<int64_t>(index); }",
        "if (!extra) { ALLOC<int64_t>(index); }"
        "else if (extra->dtype() == DataType::INT8) { ALLOC<int>(index); }"
        "else { ALLOC<double>(index); }",
    ],
)
def test_an_optional_input_is_tested_before_its_dtype(tmp_path, kernel):
    done = Patched(tmp_path, pick(kernel.replace("ALLOC", "dev_ctx.template Alloc")))
    before, read, _ = done.code(INFER_META).partition("extra.dtype()")
    assert (done.status, read) == ("ready", "extra.dtype()")
    assert re.search(r"\(!?extra\)|extra &&", before)


def test_a_dtype_test_outside_the_presence_test_is_moved_inside():
    def either(text, then, otherwise):
        return Either(Condition(text, ("w",), Location("k.cc", 1), True), then, otherwise)

    narrow, wide, none = map(Fixed, ("float32", "float64", "int64"))
    rule = either("w.dtype() == F", either("w", narrow, none), either("w", wide, none))
    assert presence_first(rule, ["w"]) == either("w", either("w.dtype() == F", narrow, wide), none)
