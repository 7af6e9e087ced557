"""What a migration reports of a hand-written method and the InferMeta that replaces it."""

import pytest

from tests.helpers import autoreg, write_tree
from tests.plan.migration.trees import FLUID, META_SHAPES, SHAPES, sort

AXIS = 'int axis = ctx->Attrs().Get<int>("axis"); auto dims = ctx->GetInputDim("X");'
LOOP = """std::vector<int64_t> NEW;
    for (int I = 0; I < DIMS.size(); ++I) { if (I != axis) { NEW.push_back(DIMS[I]); } }"""


def doubts(root, method, meta):
    """Both functions first give both outputs the dims of X."""
    write_tree(root, sort(f"{SHAPES} {AXIS} {method}", f"{META_SHAPES} {meta}"))
    (entry,) = autoreg("patch", "sort", "--format", "json", repo=root).json["entries"]
    assert entry["status"] == "ready"
    return entry.get("doubts", [])


def loop(**names):
    code = LOOP
    for name, word in names.items():
        code = code.replace(name, word)
    return code


@pytest.mark.parametrize(
    ("method", "meta"),
    [
        ("", ""),
        ('OP_INOUT_CHECK(ctx->HasInput("X"), "Input", "X", "sort");', ""),
        ('OP_INOUT_CHECK(ctx->HasOutput("Out"), "Output", "Out", "sort");', ""),
        ('ctx->ShareLoD("X", "Out");', "out->share_meta(x);"),
        (
            'PADDLE_ENFORCE_LT(axis, dims.size(), "axis");',
            'if (x.dims().size() <= axis) { PADDLE_THROW("axis"); }',
        ),
        (
            'PADDLE_ENFORCE_EQ(axis >= 0 && dims.size() > 1, true, "both");',
            'PADDLE_ENFORCE_GT(x.dims().size(), 1, "rank"); PADDLE_ENFORCE_GE(axis, 0, "axis");',
        ),
        (
            'if (!ctx->Attrs().Get<bool>("stable")) return; ctx->SetOutputDim("Out", {-1});',
            "out->set_dims(stable ? make_ddim({-1}) : x.dims());",
        ),
        (
            'dims[axis] = 1; ctx->SetOutputDim("Out", dims);',
            "auto shape = x.dims(); shape[axis] = 1; out->set_dims(shape);",
        ),
        (
            loop(DIMS="dims", NEW="v", I="i") + 'ctx->SetOutputDim("Out", phi::make_ddim(v));',
            loop(DIMS="x.dims()", NEW="kept", I="n") + "out->set_dims(make_ddim(kept));",
        ),
    ],
)
def test_other_words_for_the_same_are_no_difference(tmp_path, method, meta):
    assert doubts(tmp_path, method, meta) == []


@pytest.mark.parametrize(
    ("method", "meta", "note"),
    [
        ('PADDLE_ENFORCE_EQ(dims.size(), 2, "rank");', "", "fails when `X.dims().size() != 2`"),
        ("", 'PADDLE_ENFORCE_GE(axis, 0, "axis");', "adds a check that fails when `axis < 0`"),
        ('ctx->ShareLoD("X", "Out");', "", "leaves the LoD of `Out` unset"),
        ("", "index->share_lod(x);", "also sets the LoD of `Index`"),
        ("", "out->set_dims({-1});", "the dims of `Out` otherwise: `{-1}`, not `X.dims()`"),
        ("Validate(dims);", "", "lacks this code"),
        ('PADDLE_ENFORCE(ctx->HasOutput("Index"), "dispensable");', "", "`Index` is absent"),
        (
            loop(DIMS="dims", NEW="v", I="i") + 'ctx->SetOutputDim("Out", phi::make_ddim(v));',
            loop(DIMS="x.dims()", NEW="v", I="i").replace("!=", "==") + "out->set_dims(v);",
            "the dims of `Out` otherwise",
        ),
    ],
)
def test_a_difference_is_listed(tmp_path, method, meta, note):
    (doubt,) = doubts(tmp_path, method, meta)
    assert note in doubt


def test_a_check_that_a_macro_makes_is_cited_where_the_macro_is_used(tmp_path):
    header = "paddle/fluid/framework/op_registry.h"
    write_tree(tmp_path, {header: '#define REQUIRE(test) PADDLE_ENFORCE_EQ(test, true, "no")\n'})
    (doubt,) = doubts(tmp_path, 'REQUIRE(ctx->HasOutput("Index"));', "")
    assert doubt.startswith(f"{FLUID}:14: ")
