import pytest

from tests.gate.trees import COUNT, count_kernel, reported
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
