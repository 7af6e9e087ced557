"""`--since` and `--baseline` decide alike what is new."""

import pytest

from tests.gate.trees import AS_INT64, COUNT, SET_INT64, count_kernel, operator, reported
from tests.helpers import (
    KERNELS,
    autoreg,
    commit_all,
    git,
    git_init,
    kernel_file,
    replace_in,
    write_tree,
)

NEW = ["count CPU missing"]
REGISTER = "PD_REGISTER_KERNEL(count, CPU, ALL_LAYOUT, phi::CountKernel, {}) {{}}\n"


@pytest.fixture(params=["since", "baseline"])
def after(request, tmp_path):
    """What the gate reports when a tree of the files `before` becomes one of the files `now`."""

    def check(before, now):
        root = git_init(write_tree(tmp_path / "tree", before))
        baseline = tmp_path / "baseline.json"
        if request.param == "baseline":
            assert autoreg("check", "--write-baseline", baseline, repo=root).code == 0
        for name in before:
            (root / name).unlink()
        write_tree(root, now)
        return reported(
            root, f"--{request.param}", "HEAD" if request.param == "since" else baseline
        )

    return check


def variants(*arms):
    """`count`, registered once per (condition, dtypes)."""
    code = count_kernel()[COUNT].partition("PD_REGISTER_KERNEL")[0]
    groups = (f"#if {test}\n{REGISTER.format(dtypes)}#endif\n" for test, dtypes in arms)
    return {COUNT: code + "".join(groups)}


def test_an_unchanged_tree_passes(after):
    assert after(count_kernel(), count_kernel()) == []


def test_moved_lines_and_files_stay_known(after):
    moved = {f"{KERNELS}/cpu/misc.cc": "// A new comment.\n\n" + count_kernel()[COUNT]}
    assert after(count_kernel(), moved) == []


def test_a_finding_that_gets_better_stays_known(after):
    guarded = (
        "if (kernel_key.dtype() == phi::DataType::FLOAT32) "
        "kernel->OutputAt(0).SetDataType(phi::DataType::INT64);"
    )
    assert after(count_kernel(), count_kernel(block=guarded)) == []


def test_one_more_dtype_at_fault_is_new(after):
    assert after(count_kernel(dtypes="float"), count_kernel(dtypes="float, double")) == NEW


def test_one_more_dtype_that_is_right_is_not_new(after):
    assert after(count_kernel(dtypes="float"), count_kernel(dtypes="float, int64_t")) == []


def test_another_inferred_dtype_is_new(after):
    assert after(count_kernel(), kernel_file("count", AS_INT64.replace("int64_t", "bool"))) == NEW


def test_only_the_new_backend_is_reported(after):
    now = count_kernel() | count_kernel(backend="GPU")
    assert after(count_kernel(), now) == ["count GPU missing"]


def test_an_unknown_output_is_known_until_it_fails(after):
    lost = kernel_file("count", "Mystery(dev_ctx, out);") | kernel_file("lost", "Mystery(out);")
    assert after(lost, lost | count_kernel()) == NEW


def test_removing_an_ignore_comment_is_new(after):
    assert after(count_kernel(block="// autoreg: ignore(later)"), count_kernel()) == NEW


def test_a_reworded_condition_stays_known(after):
    assert after(variants(("defined(A)", "float")), variants(("defined(B)", "float"))) == []


def test_an_added_variant_is_new(after):
    first = ("defined(A)", "float")
    assert after(variants(first), variants(("!defined(A)", "float"), first)) == NEW


def test_a_variant_is_not_excused_by_another(after):
    wide = ("defined(A)", "float, double")
    before = variants(wide, ("!defined(A)", "float"))
    assert after(before, variants(wide, ("!defined(A)", "float, double"))) == NEW


RIGHT = "out->set_dtype(DataType::INT64);"
AS_X = "out->set_dtype(x.dtype());"


@pytest.mark.parametrize(
    ("before", "now", "new"),
    [
        (operator(body=AS_X), operator(body=AS_X, above="\n\n// Moved."), None),
        (operator(body=AS_X), operator(body=AS_X, function="RenamedInferMeta"), None),
        (
            operator(body=AS_X),
            operator(body=f"if (x.dtype() == DataType::FLOAT32) {RIGHT} else {AS_X}"),
            None,
        ),
        (operator(body=RIGHT), operator(body=AS_X), "wrong"),
        (operator(body=RIGHT), operator(body=""), "unset"),
        (operator(body=""), operator(body=AS_X), "wrong"),
        (operator(body=AS_X), operator(body="out->set_dtype(DataType::BOOL);"), "wrong"),
    ],
    ids=["moved", "renamed", "partly fixed", "spoiled", "removed", "other code", "other dtype"],
)
def test_an_infer_meta_is_judged_by_what_it_declares(after, before, now, new):
    kernel = count_kernel(block=SET_INT64)
    assert after(kernel | before, kernel | now) == ([f"count CPU infermeta-{new}"] if new else [])


def test_fixing_the_block_does_not_make_the_infer_meta_new(after):
    assert after(count_kernel() | operator(), count_kernel(block=SET_INT64) | operator()) == []


def test_a_known_block_does_not_excuse_a_new_infer_meta_fault(after):
    found = after(count_kernel() | operator(body=RIGHT), count_kernel() | operator())
    assert found == ["count CPU infermeta-wrong"]


def test_a_change_in_a_shared_header_is_new(example):
    trait = example / "paddle/phi/common/amp_type_traits.h"
    replace_in(trait, "using Type = T;", "using Type = double;")
    expected = [f"layer_norm {backend} missing" for backend in ("CPU", "GPU", "XPU")]
    assert reported(example, "--since", "HEAD") == expected


def test_since_compares_two_commits_of_a_bare_repository(example, tmp_path):
    kernel = example / KERNELS / "xpu/layer_norm_kernel.cc"
    replace_in(kernel, "float)", "float, phi::dtype::float16)")
    commit_all(example)
    git(tmp_path, "clone", "-q", "--bare", example, "bare.git")
    found = reported(tmp_path / "bare.git", "--rev", "main", "--since", "main^")
    assert found == ["layer_norm XPU missing"]


def test_a_bad_revision_is_refused_even_with_nothing_to_compare(example):
    assert "bad revision" in autoreg("check", "scale", "--since", "nope", repo=example).error
