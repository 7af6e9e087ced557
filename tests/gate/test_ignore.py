import pytest

from tests.gate.trees import AS_INT64, COUNT, SET_INT64, count_kernel, operator, reported
from tests.helpers import autoreg, git_init, kernel_file, write_tree

WRAPPED = """\
#define REGISTER(name, dtype) \\
  PD_REGISTER_KERNEL(name, CPU, ALL_LAYOUT, phi::CountKernel, dtype) { \\
    /* autoreg: ignore(shared) */ \\
  }
REGISTER(needs_it, float)
REGISTER(is_right, int64_t)
"""


def unused(root, *arguments):
    run = autoreg("check", *arguments, "--format", "json", repo=root)
    return [each["reason"] for each in run.json["unused_ignores"]]


@pytest.mark.parametrize(
    ("comment", "reason"),
    [
        ("// autoreg: ignore(see f(x), 原因)", "see f(x), 原因"),
        ("/* autoreg: ignore(why) */ /* (more) */", "why"),
        ("// autoreg: ignore(a reason that clang-format\n  // has wrapped)", None),
    ],
)
def test_a_comment_suppresses_its_block_alone(tmp_path, comment, reason):
    write_tree(tmp_path, count_kernel(block=comment) | count_kernel(backend="GPU"))
    assert reported(tmp_path) == ["count GPU missing"]
    (cpu, _) = autoreg("check", "--format", "json", repo=tmp_path).json["registrations"]
    ignored = cpu["outputs"][0]["ignored"]
    assert ignored["status"] == "missing"
    assert ignored["reason"] == (reason or "a reason that clang-format has wrapped")


def test_an_unused_comment_is_reported_and_does_not_fail(tmp_path):
    write_tree(tmp_path, kernel_file("fine", block="// autoreg: ignore(old)"))
    run = autoreg("check", repo=tmp_path)
    assert run.code == 0
    assert "fine_kernel.cc:13: unused-ignore: `autoreg: ignore(old)` is unused" in run.stdout


@pytest.mark.parametrize(
    ("options", "reasons"),
    [
        ({"block": "// autoreg: ignore"}, [""]),
        ({"block": "// autoreg: ignore( )"}, [""]),
        ({"prelude": "// autoreg: ignore(outside)"}, ["outside"]),
        ({"block": 'VLOG(3) << "// autoreg: ignore(a string)";'}, []),
    ],
)
def test_what_suppresses_nothing(tmp_path, options, reasons):
    write_tree(tmp_path, count_kernel(**options))
    assert reported(tmp_path) == ["count CPU missing"]
    assert unused(tmp_path) == reasons


def test_a_comment_is_used_by_a_kernel_that_was_not_asked_for(tmp_path):
    code = count_kernel()[COUNT].partition("PD_REGISTER_KERNEL")[0]
    write_tree(tmp_path, {COUNT: code + WRAPPED})
    assert reported(tmp_path) == []
    assert unused(tmp_path, "is_right") == []


def test_since_reports_only_comments_that_became_unused(tmp_path):
    old = kernel_file("fine", block="// autoreg: ignore(old)")
    git_init(write_tree(tmp_path, old | count_kernel(block="// autoreg: ignore(new)")))
    write_tree(tmp_path, count_kernel(block="// autoreg: ignore(new)", dtypes="int64_t"))
    assert unused(tmp_path, "--since", "HEAD") == ["new"]


BOTH = ["count CPU infermeta-wrong", "count CPU missing"]
AS_X = "out->set_dtype(x.dtype());"
HELPER = f"void Pass(const MetaTensor& x, MetaTensor* out) {{ {AS_X} }}"


@pytest.mark.parametrize(
    ("comment", "left"),
    [
        ("ignore(why)", BOTH[:1]),
        ("ignore[missing](why)", BOTH[:1]),
        ("ignore[infermeta](why)", BOTH[1:]),
        ("ignore [missing,\n  // infermeta-wrong] (why)", []),
        ("ignore[all](why)", []),
        ("ignore[infermeta-unset](why)", BOTH),
        ("ignore[missing, mising](why)", BOTH),
        ("ignore[missing]", BOTH),
    ],
)
def test_a_comment_in_a_block_covers_the_codes_that_it_names(tmp_path, comment, left):
    write_tree(tmp_path, count_kernel(block=f"// autoreg: {comment}") | operator())
    assert reported(tmp_path) == left
    assert len(unused(tmp_path)) == (left == BOTH)


@pytest.mark.parametrize(
    ("options", "is_covered"),
    [
        ({"body": f"// autoreg: ignore(why)\n  {AS_X}"}, True),
        ({"body": f"{AS_X}  // autoreg: ignore[infermeta-wrong](why)"}, True),
        ({"body": "// autoreg: ignore[infermeta-unset](why)"}, True),
        ({"above": "// autoreg: ignore[infermeta](why)"}, True),
        ({"above": HELPER, "body": "// autoreg: ignore(why)\n  Pass(x, out);"}, True),
        ({"above": f"// autoreg: ignore(why)\n{HELPER}", "body": "Pass(x, out);"}, True),
        ({"above": f"// autoreg: ignore(why)\n{HELPER}"}, False),
        ({"above": "// autoreg: ignore[infermeta-unset, missing](why)"}, False),
    ],
)
def test_a_comment_at_an_infer_meta_covers_that_function(tmp_path, options, is_covered):
    write_tree(tmp_path, count_kernel() | operator(**options))
    assert reported(tmp_path) == reported(tmp_path, "count") == BOTH[is_covered:]
    assert unused(tmp_path) == ([] if is_covered else ["why"])


def test_an_ignored_fault_is_on_record_with_its_comment(tmp_path):
    write_tree(tmp_path, count_kernel(block=SET_INT64) | operator(above="// autoreg: ignore(why)"))
    run = autoreg("check", "--fail-on", "all", "--format", "json", repo=tmp_path)
    (fault,) = run.json["registrations"][0]["outputs"][0]["ignored_faults"]
    assert (run.code, fault["code"], fault["comment"]["reason"]) == (0, "infermeta-wrong", "why")


def test_a_comment_in_a_kernel_must_name_empty_input(tmp_path):
    def with_comment(comment):
        early = f"if (x.numel() == 0) {{\n// {comment}\ndev_ctx.template Alloc<T>(out); return; }}"
        return reported(
            write_tree(tmp_path, kernel_file("count", early + AS_INT64, block=SET_INT64))
        )

    assert with_comment("autoreg: ignore(why)") == ["count CPU empty-input"]
    assert with_comment("autoreg: ignore[empty-input](why)") == []


@pytest.mark.parametrize("narrower", [["fine"], ["--select", "missing"], ["--backend", "GPU"]])
def test_a_comment_is_not_called_unused_by_a_run_that_could_not_need_it(tmp_path, narrower):
    files = count_kernel(block=f"// autoreg: ignore[infermeta](one)\n{SET_INT64}")
    files |= kernel_file("tally", AS_INT64) | kernel_file("fine", backend="GPU")
    write_tree(tmp_path, files | operator("count tally", above="// autoreg: ignore(all)"))
    assert unused(tmp_path, *narrower) == []


def test_since_does_not_report_an_old_comment_at_an_infer_meta(tmp_path):
    right = operator(body="out->set_dtype(DataType::INT64);", above="// autoreg: ignore(old)")
    git_init(write_tree(tmp_path, count_kernel() | right))
    assert (unused(tmp_path), unused(tmp_path, "--since", "HEAD")) == (["old"], [])


@pytest.mark.parametrize(
    ("block", "above", "edited"),
    [
        ("", "// autoreg: ignore(why)", [COUNT]),
        ("// autoreg: ignore[infermeta](why)", "", [COUNT]),
        ("// autoreg: ignore(why)", "// autoreg: ignore(why)", []),
    ],
)
def test_patch_leaves_an_ignored_fault_alone(tmp_path, block, above, edited):
    write_tree(tmp_path, count_kernel(block=block) | operator(above=above))
    patches = autoreg("patch", "count", "--format", "json", repo=tmp_path).json["patches"]
    assert [file for each in patches for file in each["files"]] == edited
