"""The smaller cure: a hand-written `InferShape` that can't be migrated sets the dtype itself."""

from tests.helpers import autoreg
from tests.infer.declared.trees import EXECUTOR, executor
from tests.plan.migration import trees
from tests.plan.migration.trees import FLUID, UTILITIES, Patched, sort

SETTER = (
    'if (ctx->IsRuntime() && ctx->HasOutput("Index")) { '
    'framework::CompatMetaTensor meta(ctx->GetOutputVarPtrs("Index")[0], true); '
    'meta.set_dtype(phi::TransToPhiDataType(ctx->Attrs().Get<int>("dtype"))); }'
)
LOSES_DIMS = "out->set_dims(x.dims());"


def squeezed(code):
    return "".join(code.split())


def test_the_method_sets_the_dtype_at_run_time(tmp_path):
    done = Patched(tmp_path, sort(meta=LOSES_DIMS) | UTILITIES)
    assert (done.status, done.delisted) == ("ready", True)
    assert squeezed(SETTER) in squeezed(done.code(FLUID))
    assert "infershape_utils.h" in done.code(FLUID) and "utils/data_type.h" in done.code(FLUID)
    run = autoreg("check", "sort", "--format", "json", repo=tmp_path)
    supply = run.json["registrations"][0]["outputs"][1]["infer_meta"]
    assert (supply["verdict"], supply["supplier"]) == ("agrees", "SortOp::InferShape")


def test_a_subclass_is_kept_out_of_it(tmp_path):
    done = Patched(tmp_path, sort(more="class Stable : public SortOp {};") | UTILITIES)
    assert done.delisted
    assert "typeid(*this) == typeid(SortOp)" in done.code(FLUID)


def test_another_operator_of_the_same_class_cannot_be_kept_out(tmp_path):
    more = "REGISTER_OPERATOR(sort_too, SortOp, SortOpMaker);"
    done = Patched(tmp_path, sort(more=more) | UTILITIES)
    assert (done.delisted, FLUID in done.changed) == (False, False)


def test_an_input_is_not_retyped_in_place(tmp_path):
    files = sort(meta=LOSES_DIMS) | UTILITIES
    files[trees.YAML] += "  inplace : (x -> index)\n"
    done = Patched(tmp_path, files)
    assert (done.delisted, FLUID in done.changed) == (False, False)


def test_the_executors_chain_comes_first(tmp_path):
    files = {path: code for path, code in sort(meta=LOSES_DIMS).items() if "/new_" not in path}
    done = Patched(tmp_path, files | UTILITIES | executor())
    assert (done.status, FLUID in done.changed) == ("ready", False)
    assert 'op_type == "sort"' in done.code(EXECUTOR)


def test_a_method_that_needs_dims_is_no_supplier_on_placeholders(tmp_path):
    method = f'int n = ctx->GetInputDim("X")[1];\n    {trees.SHAPES}'
    no_chain = {EXECUTOR: "void Fake() { if (dtype == DataType::UNDEFINED) { Infer(); } }"}
    done = Patched(tmp_path, sort(method, LOSES_DIMS) | UTILITIES | no_chain)
    assert (done.delisted, FLUID in done.changed) == (False, False)
