import pytest

from tests.helpers import autoreg, git_init, write_tree
from tests.plan.migration import trees
from tests.plan.migration.trees import FLUID, INFER_META, KERNEL, SHAPES, SIGNATURE, Patched, sort
from tests.plan.support import EXECUTOR

MIGRATED = """\
#include "paddle/fluid/framework/infershape_utils.h"
#include "paddle/fluid/framework/op_registry.h"
#include "paddle/phi/core/infermeta_utils.h"
#include "paddle/phi/infermeta/unary.h"

namespace paddle {
namespace operators {

class SortOp : public framework::OperatorWithKernel {
 public:
  using framework::OperatorWithKernel::OperatorWithKernel;
};
"""
REGISTERED = """\
DECLARE_INFER_SHAPE_FUNCTOR(sort,
                            SortInferShapeFunctor,
                            PD_INFER_META(phi::SortInferMeta));
REGISTER_OPERATOR(sort, ops::SortOp, ops::SortOpMaker, SortInferShapeFunctor);
"""
RAW = f"{trees.ATTRIBUTES}, bool flatten"


def assert_stays(done, *words):
    assert (done.status, done.delisted, FLUID in done.changed) == ("partial", False, False)
    assert [word for word in words if word not in done.todo] == []


def test_the_method_gives_way_to_the_repaired_infer_meta(tmp_path):
    namesake = {"paddle/phi/infermeta/strings/unary.h": "void SortInferMeta();"}
    done = Patched(tmp_path, sort() | namesake)
    source = (tmp_path / FLUID).read_text()
    assert (done.status, done.changed) == ("ready", {FLUID, INFER_META, KERNEL, EXECUTOR})
    assert source.startswith(MIGRATED) and source.endswith(REGISTERED)
    assert "index->set_dtype(dtype);" in done.code(INFER_META)


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
def test_line_ends_and_a_byte_order_mark_stay(tmp_path, start):
    Patched(tmp_path / "clean", sort())
    files = sort()
    files[FLUID] = start + files[FLUID].replace("\n", "\r\n").encode()
    Patched(tmp_path / "saved", files)
    clean = (tmp_path / "clean" / FLUID).read_bytes()
    assert (tmp_path / "saved" / FLUID).read_bytes() == start + clean.replace(b"\n", b"\r\n")


def test_a_method_defined_outside_its_class_loses_its_declaration_too(tmp_path):
    head = "InferShape(framework::InferShapeContext* ctx) const"
    files = sort(more=f"\nvoid SortOp::{head} {{\n  {SHAPES}\n}}\n")
    files[FLUID] = files[FLUID].replace(f"override {{\n    {SHAPES}\n  }}", "override;")
    done = Patched(tmp_path, files)
    assert done.status == "ready"
    assert "InferShape(" not in done.code(FLUID)


def test_a_label_that_another_member_needs_stays(tmp_path):
    files = sort()
    files[FLUID] = files[FLUID].replace("  }\n};", "  }\n\n  int Key() const;\n};", 1)
    Patched(tmp_path, files)
    assert "\n\n protected:\n  int Key() const;\n};" in (tmp_path / FLUID).read_text()


def test_only_the_includes_that_the_method_alone_used_are_dropped(tmp_path):
    headers = {
        "paddle/a/only.h": "int Once(int n) { return n; }\n",
        "paddle/a/through.h": '#include "paddle/a/deep.h"\nint Twice(int n) { return n; }\n',
        "paddle/a/deep.h": "int Deep();\n",
        "paddle/a/idle.h": "int Idle();\n",
    }
    quoted = "".join(f'#include "paddle/a/{name}.h"\n' for name in ("idle", "only", "through"))
    method = f"std::unique_ptr<int> p; std::vector<int> v; Once(Twice(1));\n    {SHAPES}"
    includes = f"#include <memory>\n#include <vector>\n\n{quoted}"
    more = "std::vector<int> Rest() { return {Deep()}; }\n"
    done = Patched(tmp_path, sort(method, includes=includes, more=more) | headers)
    kept = [name in done.code(FLUID) for name in ("<vector>", "idle.h", "through.h")]
    assert all(kept) and "<memory>" not in done.code(FLUID) and "only.h" not in done.code(FLUID)


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        ("class Stable : public SortOp {};", "`Stable` inherits it"),
        (
            "class Big : public SortOp { void InferShape(Ctx* c) { SortOp::InferShape(c); } };",
            "`Big` calls it",
        ),
        ("REGISTER_OPERATOR(sort_too, SortOp, SortOpMaker);", "`sort_too` runs it too"),
    ],
)
def test_a_method_that_others_run_stays(tmp_path, more, reason):
    assert_stays(Patched(tmp_path, sort(more=more)), reason, f"{FLUID}:12")


def test_a_subclass_in_another_file_is_found(tmp_path):
    files, header = sort(), FLUID.replace(".cc", ".h")
    classes, _, registration = files[FLUID].partition("namespace ops")
    files |= {header: classes, FLUID: f'#include "{header}"\nnamespace ops{registration}'}
    assert Patched(tmp_path / "alone", files).changed >= {header, FLUID}
    files["paddle/fluid/operators/stable_op.cc"] = "class Stable : public SortOp {};"
    assert_stays(Patched(tmp_path / "inherited", files), "stable_op.cc:1")


def test_a_subclass_with_a_method_of_its_own_is_no_obstacle(tmp_path):
    more = "class Own : public SortOp { void InferShape(Ctx* c) const override {} };"
    assert Patched(tmp_path, sort(more=more)).status == "ready"


@pytest.mark.parametrize(
    ("meta", "reason"),
    [
        ("out->set_dims(x.dims());", "leaves the dims of `Index` unset"),
        ("out->set_dims(x.dims()); if (stable) index->share_dims(x);", "when `stable` is false"),
    ],
)
def test_no_dims_go_unset(tmp_path, meta, reason):
    assert_stays(Patched(tmp_path, sort(meta=meta)), reason)


def test_a_method_that_hands_on_its_context_unseen_stays(tmp_path):
    assert_stays(Patched(tmp_path, sort("Elsewhere(ctx);")), "can't be read")


@pytest.mark.parametrize(
    ("attributes", "reason"),
    [
        ("int64_t axis, bool stable, DataType dtype", "its `axis` would get `axis`, a `int`"),
        ("bool stable, int axis, DataType dtype", "its `stable` would get `axis`"),
        (RAW, "it takes 4 attributes"),
    ],
)
def test_the_arguments_have_to_fit(tmp_path, attributes, reason):
    assert_stays(Patched(tmp_path, sort() | trees.infer_meta(attributes=attributes)), reason)


def test_an_argument_that_the_yaml_skips_does_not_fit(tmp_path):
    files = sort() | trees.infer_meta(attributes="int n, DataType kind")
    files |= trees.kernel(attributes="int axis, DataType other, DataType dtype")
    files[trees.YAML] = files[trees.YAML].replace("bool stable", "DataType other")
    files[trees.YAML] = files[trees.YAML].replace("Meta\n", "Meta\n    param : [x, axis, dtype]\n")
    assert_stays(Patched(tmp_path, files), "`other` in place of `dtype`")


def test_signatures_that_all_fit_stay(tmp_path):
    returns = f'if (ctx.IsDenseTensorInput("X")) {trees.signature()}', trees.signature("sort_sr")
    done = Patched(tmp_path, sort() | trees.kernel("sort_sr") | trees.signature_file(*returns))
    assert (done.status, SIGNATURE in done.changed) == ("ready", False)


def test_infer_shape_is_given_the_one_signature_that_fits(tmp_path):
    raw = trees.signature("sort_raw", "axis stable dtype flatten")
    files = sort() | trees.kernel("sort_raw", RAW) | trees.infer_meta(attributes=RAW)
    files |= trees.signature_file(f'if (ctx.HasAttr("flatten")) {raw}', trees.signature())
    done = Patched(tmp_path, files)
    first = "".join(done.code(SIGNATURE).partition("ctx) {")[2].split())
    assert first.startswith("if(ctx.IsForInferShape()){" + "".join(raw.split()))


def test_a_difference_makes_the_pull_request_a_draft(tmp_path):
    check = 'PADDLE_ENFORCE_GE(ctx->Attrs().Get<int>("axis"), 0, "negative");'
    git_init(write_tree(tmp_path, sort(f"{check}\n    {SHAPES}")))
    (entry,) = autoreg("patch", "sort", "--format", "json", repo=tmp_path).json["entries"]
    assert (entry["status"], entry["delisted"], len(entry["doubts"])) == ("ready", True, 1)
    text = autoreg("patch", "sort", "--branch", repo=tmp_path).stdout
    assert "lacks this check, which fails when `axis < 0`" in text


def test_no_migration_is_kept_that_does_not_bring_the_dtype(tmp_path):
    files = sort() | trees.infer_meta(attributes="int axis")
    files[trees.YAML] = files[trees.YAML].replace("Meta\n", "Meta\n    param : [x, axis]\n")
    assert_stays(Patched(tmp_path, files), "`SortInferMeta` can't be repaired")
