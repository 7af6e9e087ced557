import pytest

from autoreg.check.runner import Runner
from autoreg.model.verdicts import Verdict
from autoreg.paddle.checkout import Checkout
from autoreg.source.tree import WorkTree
from tests.helpers import autoreg, write_tree
from tests.infer.declared import trees
from tests.infer.declared.trees import BY_ATTRIBUTE, BY_CODE, BY_FLAG, BY_INPUT, BY_PRESENCE, pick

AGREES, UNSET, DISAGREES = Verdict.AGREES, Verdict.UNSET, Verdict.DISAGREES
SET = "index->set_dtype(dtype);"
UNDEFINED = "kernel->OutputAt(1).SetDataType(phi::DataType::UNDEFINED);"
INT32, INT64 = (f"index->set_dtype(DataType::{name});" for name in ("INT32", "INT64"))
ONLY_INDEX_TYPES = """
  if (dtype == DataType::INT32) { dev_ctx.template Alloc<int>(index); }
  else if (dtype == DataType::INT64) { dev_ctx.template Alloc<int64_t>(index); }
  else { PADDLE_THROW("unsupported"); }"""
NEGATIVE_IS_INT64 = f"if (code < 0) {{ dev_ctx.template Alloc<int64_t>(index); return; }} {BY_CODE}"


@pytest.fixture
def supply(tmp_path):
    def judge(files):
        checkout = Checkout(WorkTree(write_tree(tmp_path, files)))
        (checked,) = Runner(checkout, cache=False).check(checkout.registrations(["pick"]))
        return checked.findings[1].supply

    return judge


@pytest.mark.parametrize(
    ("kernel", "meta", "verdict"),
    [
        (BY_ATTRIBUTE, SET, AGREES),
        (BY_ATTRIBUTE, f"if (index) {{ {SET} }}", AGREES),
        (BY_ATTRIBUTE, f'if (flag) {{ PADDLE_THROW("no"); }} else {{ {SET} }}', AGREES),
        (BY_ATTRIBUTE, "", UNSET),
        (BY_ATTRIBUTE, f"if (flag) {{ return; }} {SET}", UNSET),
        (BY_ATTRIBUTE, f"if (x.dims().size() > 1) {{ {SET} }}", UNSET),
        (f"if (flag) {{ {BY_ATTRIBUTE} }}", f"if (flag) {{ {SET} }}", UNSET),
        (BY_ATTRIBUTE, INT64, DISAGREES),
        (BY_ATTRIBUTE, f"{SET} index->share_meta(x);", DISAGREES),
        (BY_ATTRIBUTE, f"if (flag) {{ {INT64} }}", DISAGREES),
        (BY_ATTRIBUTE, "Elsewhere(index);", Verdict.CANT_TELL),
        (ONLY_INDEX_TYPES, SET, AGREES),
        (
            ONLY_INDEX_TYPES,
            f"if (dtype == DataType::INT32) {{ {INT32} }} else {{ {INT64} }}",
            AGREES,
        ),
        (BY_CODE, "index->set_dtype(TransToPhiDataType(code));", AGREES),
        (BY_CODE, SET, DISAGREES),
        (NEGATIVE_IS_INT64, "index->set_dtype(TransToPhiDataType(code));", UNSET),
        (BY_FLAG, f"if (!flag) {{ {INT64} return; }} {INT32}", AGREES),
        (BY_FLAG, f"if (flag) {{ {INT64} }} else {{ {INT32} }}", DISAGREES),
        (BY_INPUT, "index->share_meta(y);", AGREES),
        (BY_INPUT, "index->set_dtype(x.dtype());", DISAGREES),
        (
            BY_PRESENCE,
            f"if (extra) {{ index->set_dtype(extra.dtype()); }} else {{ {INT64} }}",
            AGREES,
        ),
        (BY_PRESENCE, "if (extra) { index->set_dtype(extra.dtype()); }", UNSET),
    ],
)
def test_infer_meta_is_compared_with_the_kernel(supply, kernel, meta, verdict):
    found = supply(pick(kernel, meta))
    assert (found.verdict, found.supplier) == (verdict, "PickInferMeta")
    assert found.evidence


def test_a_disagreement_names_the_line_and_the_case(supply):
    first = supply(pick(BY_FLAG, INT64)).evidence[0]
    assert str(first.location) == f"{trees.INFER_META}:7"
    assert all(word in first.note for word in ("int64", "int32", "`flag`"))


def test_parameters_are_matched_through_the_yaml_and_not_by_name(supply):
    parameters = "const MetaTensor& y, const MetaTensor& x"
    files = pick(BY_INPUT, "index->set_dtype(x.dtype());", parameters, param="x, y")
    assert supply(files).verdict is AGREES


def test_an_infer_meta_is_followed_into_another(supply):
    outer = trees.function("InnerInferMeta(x, dtype, out, index);")
    inner = trees.function(SET, "InnerInferMeta", "const MetaTensor& x, DataType dtype")
    assert supply(pick() | trees.infer_meta(inner, outer)).verdict is AGREES


def test_a_functor_takes_its_arguments_in_order(supply):
    files = pick(
        meta="index->set_dtype(kind);", parameters="const MetaTensor& x, bool b, DataType kind"
    )
    del files[trees.YAML]
    files[trees.FLUID] = """
        DECLARE_INFER_SHAPE_FUNCTOR(pick, Functor, PD_INFER_META(phi::PickInferMeta));
        REGISTER_OPERATOR(pick, ops::PickOp, Functor);
    """
    assert supply(files).verdict is AGREES


def test_a_hand_written_infer_shape_bypasses_a_correct_infer_meta(supply):
    found = supply(pick(meta=SET) | trees.HAND_WRITTEN)
    assert (found.verdict, found.supplier) == (Verdict.BYPASSED, "PickOp::InferShape")


def test_without_an_operator_the_supplier_is_absent(supply):
    assert supply(trees.operator("pick", BY_ATTRIBUTE)[0]).verdict is Verdict.ABSENT


def test_an_infer_meta_without_source_cannot_be_judged(supply):
    assert supply(pick() | trees.infer_meta()).verdict is Verdict.CANT_TELL


@pytest.mark.parametrize(
    ("kernel", "meta", "branch", "verdict"),
    [
        (BY_ATTRIBUTE, "", "by_attribute", AGREES),
        (BY_INPUT, "", "by_input", AGREES),
        (BY_ATTRIBUTE, SET, "by_input", DISAGREES),
    ],
)
def test_an_executor_branch_replaces_infer_meta(supply, kernel, meta, branch, verdict):
    found = supply(pick(kernel, meta) | trees.executor(**{branch: ["pick"]}))
    assert found.verdict is verdict
    assert "executor" in found.supplier


@pytest.mark.parametrize(("meta", "verdict"), [(INT64, AGREES), (INT32, DISAGREES), ("", UNSET)])
def test_an_existing_line_is_judged_though_the_dtype_is_static(supply, meta, verdict):
    files = pick("dev_ctx.template Alloc<int64_t>(index);", meta, block=UNDEFINED)
    assert supply(files).verdict is verdict


@pytest.mark.parametrize("command", ["check", "explain"])
def test_the_verdict_is_shown(tmp_path, command):
    write_tree(tmp_path, pick(meta=INT64, block=UNDEFINED))
    assert "PickInferMeta disagrees" in autoreg(command, "pick", repo=tmp_path).stdout


def test_a_dtype_that_a_typed_read_rules_out_is_no_disagreement(supply):
    kernel = """
      if (y.dtype() == DataType::FLOAT16) { dev_ctx.template Alloc<phi::dtype::float16>(index); }
      else { y.data<float>(); dev_ctx.template Alloc<float>(index); }"""
    assert supply(pick(kernel, "index->set_dtype(y.dtype());")).verdict is AGREES
    unchecked = kernel.replace("y.data<float>();", "")
    assert supply(pick(unchecked, "index->set_dtype(y.dtype());")).verdict is DISAGREES


def test_a_functor_gets_the_signature_that_has_all_its_arguments(supply):
    parameters = "const MetaTensor& x, bool all, DataType other, DataType kind"
    files = pick(meta="index->set_dtype(kind);", parameters=parameters)
    files[trees.FLUID] = """
        DECLARE_INFER_SHAPE_FUNCTOR(pick, Functor, PD_INFER_META(phi::PickInferMeta));
        REGISTER_OPERATOR(pick, ops::PickOp, Functor);
    """
    files["paddle/phi/ops/compat/pick_sig.cc"] = """
        KernelSignature Mapping(const ArgumentMappingContext& ctx) {
          if (ctx.IsForInferShape()) {
            return KernelSignature(
                "pick_raw", {"X"}, {"all", "in_type", "type", "more"}, {"Out", "Index"});
          }
          return KernelSignature("pick", {"X", "Y", "E"}, {"flag", "type"}, {"Out", "Index"});
        }
        PD_REGISTER_ARG_MAPPING_FN(pick, phi::Mapping);
    """
    assert supply(files).verdict is AGREES


def test_in_a_plugin_without_paddle_the_verdict_is_open(tmp_path):
    (source,) = trees.operator("pick", BY_ATTRIBUTE, backend="npu", block=UNDEFINED)[0].values()
    source = source.replace("_REGISTER_", "_REGISTER_PLUGIN_")
    write_tree(tmp_path, {"backends/npu/kernels/pick_kernel.cc": source})
    (registration,) = autoreg("check", "--format", "json", repo=tmp_path).json["registrations"]
    assert "cant_tell" in str(registration) and "--paddle" in str(registration)


def test_a_case_that_an_enforce_rules_out_is_not_unset(supply):
    arms = f"if (code == 2) {{ {INT32} }} else if (code == 3) {{ {INT64} }}"
    check = 'PADDLE_ENFORCE_EQ(code == 2 || code == 3, true, "no index type");'
    assert supply(pick(BY_CODE, arms)).verdict is UNSET
    assert supply(pick(BY_CODE, check + arms)).verdict is AGREES
