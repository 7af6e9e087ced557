"""The texts and commands of pull requests."""

import re
import shlex
import shutil

import pytest

from tests.helpers import (
    PROJECT,
    autoreg,
    commit_all,
    git,
    git_init,
    kernel_file,
    replace_in,
    shell,
    write_tree,
)

FORM = ".github/PULL_REQUEST_TEMPLATE.md"
TODAYS = """\
<!-- Read me -->
### PR Category
<!-- One of [ Operator Mechanism | Custom Device | Inference ] -->

### PR Types
<!-- One of [ Bug fixes | Others ] -->

### Description

### 是否引起精度变化
<!-- one of the following [ 是 | 否 ]-->
"""
PIR = {"paddle/common/flags.cc": 'PHI_DEFINE_EXPORTED_bool(enable_pir_api, true, "");'}
STATIC = "FLAGS_new_executor_static_build=1"


def proposed(root, *words):
    (patch,) = autoreg("patch", *words, "--branch", "--format=json", repo=root).json["patches"]
    return patch


def gh_commands(out):
    lines = (out / "commands.sh").read_text().splitlines()
    return [shlex.split(line) for line in lines if line.startswith("  gh ")]


@pytest.mark.parametrize(
    ("name", "answer"), [("top_k", "否"), ("warp_rows", "否"), ("unique", "是")]
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk"])
def test_the_precision_section_holds_one_word(example, name, answer, encoding):
    commit_all(write_tree(example, {FORM: TODAYS.replace("\n", "\r\n").encode(encoding)}))
    text = proposed(example, name)["pr"]
    assert text.startswith("### PR Category\nOperator Mechanism\n\n### PR Types\nBug fixes\n")
    description, _, precision = text.partition("### 是否引起精度变化\n")
    assert precision == f"{answer}\n"
    assert ("`UniqueInferMeta`" in description) == (answer == "是")


@pytest.mark.parametrize(
    ("allocated", "line", "title"),
    [
        ("int64_t", None, "Add output defs for rank kernel"),
        ("int64_t", "INT32", "Fix output defs of rank kernel"),
        ("T", "INT32", "Remove wrong output defs of rank kernel"),
    ],
)
def test_the_title_says_what_the_patch_does(tmp_path, allocated, line, title):
    block = f"kernel->OutputAt(0).SetDataType(phi::DataType::{line});" if line else ""
    files = kernel_file("rank", f"dev_ctx.template Alloc<{allocated}>(out);", block=block)
    root = git_init(write_tree(tmp_path, files))
    assert proposed(root, "rank")["title"] == title
    for subject in ("[PHI] One", "[CINN] Two"):
        commit_all(root, subject)
    assert proposed(root, "rank")["title"] == f"[PHI] {title}"


def test_a_release_branch_gets_its_link_ahead_of_the_issue(example, tmp_path):
    assert "devPR" not in proposed(example, "top_k")["pr"]
    git(example, "checkout", "-q", "-b", "release/3.0")
    run = autoreg("patch", "top_k", "--branch", "--issue=7", "--out", tmp_path, repo=example)
    assert "devPR" in run.stderr
    link = "\ndevPR:https://github.com/PaddlePaddle/Paddle/pull/"
    assert run.stdout.index(link) < run.stdout.index("#7")
    assert gh_commands(tmp_path)[0][3:5] == ["--base", "release/3.0"]


REPORTS_ITS_FLAGS = """
import os, unittest
import op_test

class Test(unittest.TestCase):
    op_type = "{}"

    def test(self):
        print(sorted(name + "=" + os.environ[name] for name in os.environ if "FLAGS_" in name))
"""


@pytest.mark.parametrize(
    ("name", "op_type", "files", "flags"),
    [
        ("top_k", "top_k_v2", {}, [[STATIC]]),
        ("top_k", "top_k_v2", PIR, [["FLAGS_enable_pir_api=0", STATIC]]),
        ("unique", "unique", PIR, [[], ["FLAGS_enable_pir_api=0", STATIC]]),
    ],
)
def test_the_test_commands_run_with_the_flags_that_reach_the_patch(
    example, name, op_type, files, flags
):
    shutil.rmtree(example / "test")
    tests = {
        "test/legacy_test/op_test.py": "",
        "test/legacy_test/test_it.py": REPORTS_ITS_FLAGS.format(op_type),
        "test/ipu/test_it_ipu.py": REPORTS_ITS_FLAGS.format(op_type),
    }
    commit_all(write_tree(example, files | tests))
    lines = [line for line in proposed(example, name)["pr"].splitlines() if "-m unittest" in line]
    assert [shell(line, example).stdout.strip() for line in lines] == list(map(str, flags))


def test_a_text_that_is_too_long_for_github_loses_its_tables(tmp_path):
    outputs = [f"output_{number}_{'x' * 4000}" for number in range(17)]
    body = "\n".join(f"dev_ctx.template Alloc<int>({name});" for name in outputs)
    parameters = ", ".join(f"DenseTensor* {name}" for name in outputs)
    root = git_init(write_tree(tmp_path, kernel_file("rank", body, parameters=parameters)))
    text = proposed(root, "rank")["pr"]
    assert len(text) < 65536
    assert "too long" in text


def test_only_a_partial_entry_is_a_draft(example, tmp_path):
    xpu = example / "paddle/phi/kernels/xpu/top_k_kernel.cc"
    replace_in(xpu, "float) {}", "float) { /* autoreg: ignore(later) */ }")
    commit_all(example)
    autoreg("patch", "top_k", "abs", "--branch", "--out", tmp_path, repo=example)
    assert ["--draft" in command for command in gh_commands(tmp_path)] == [True, False]


@pytest.mark.parametrize("words", [["patch", "top_k", "abs"], ["batch", "-"]])
def test_together(example, words):
    options = ["--together", "week-1", "--format=json"]
    document = autoreg(*words, *options, repo=example, stdin="top_k\nabs").json
    assert [entry["branch"] for entry in document["entries"]] == ["autoreg/week-1"] * 2
    assert git(example, "branch", "--list", "autoreg/*").split() == ["autoreg/week-1"]
    autoreg("patch", "top_k", "abs", "--write", repo=example)
    assert git(example, "diff", "autoreg/week-1") == ""


def test_a_joint_pull_request_speaks_only_of_what_it_edits(example, tmp_path):
    commit_all(write_tree(example, kernel_file("murky", "Elsewhere(out);")))
    words = ["murky", "top_k", "scale", "--together=some", "--out", tmp_path, "--format=json"]
    document = autoreg("patch", *words, repo=example).json
    outcomes = [(entry["status"], entry["branch"]) for entry in document["entries"]]
    assert outcomes == [("blocked", None), ("ready", "autoreg/some"), ("nothing", None)]
    (patch,) = document["patches"]
    assert not patch["draft"]
    assert not re.search("murky|`scale`", patch["pr"] + patch["title"])
    assert "murky" in (tmp_path / "status.md").read_text()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("patch abs --together a --write", "--write"),
        ("patch abs --together a..b", "letters"),
        ("batch --together a --blacklist separate", "separate"),
    ],
)
def test_together_with_what_it_cannot_mean(example, words, message):
    assert message in autoreg(*words.split(), repo=example).error


def test_the_files_of_several_operators_are_named_after_them(example, tmp_path):
    autoreg("patch", "top_k", "scale", "abs", "--out", tmp_path / "out", repo=example)
    names = {path.name for path in tmp_path.glob("out/top_k*")}
    assert names == {"top_k+abs.patch", "top_k+abs.pr.md"}


@pytest.fixture
def two_vendors(tmp_path):
    root = shutil.copytree(
        PROJECT / "examples/mini-plugin/backends/acme", tmp_path / "backends/acme"
    )
    other = shutil.copytree(root, tmp_path / "backends/zeta")
    for path in other.rglob("*.cc"):
        path.write_text(path.read_text().replace("acme", "zeta"))
    test = REPORTS_ITS_FLAGS.format("topk")
    tests = {f"backends/{name}/tests/test_topk_{name}.py": test for name in ("acme", "zeta")}
    return git_init(write_tree(tmp_path, {FORM: TODAYS, **tests}))


@pytest.mark.parametrize(
    "words",
    [
        "patch topk --branch --backend zeta",
        "patch topk --branch backends/zeta",
        "patch --branch backends/zeta",
        "batch --backend zeta",
        "batch backends/zeta",
        "batch - backends/zeta/kernels/top_k_kernel.cc",
    ],
)
def test_a_vendors_pull_request_stays_in_its_folder(two_vendors, words):
    options = ["--format=json", "--out", two_vendors / "out"]
    document = autoreg(*words.split(), *options, repo=two_vendors, stdin="topk").json
    files = [file for patch in document["patches"] for file in patch["files"]]
    assert "backends/zeta/kernels/top_k_kernel.cc" in files
    assert all(file.startswith("backends/zeta/") for file in files)
    text = (two_vendors / "out/topk.pr.md").read_text()
    assert text.startswith("### PR Category\nCustom Device\n")
    assert "backends/zeta/tests/test_topk_zeta.py" in text
    assert "acme" not in text


def test_an_operator_stays_listed_while_another_backend_is_wrong(example):
    document = autoreg("patch", "paddle/phi/kernels/xpu", "--format=json", repo=example).json
    assert {entry["name"] for entry in document["entries"]} >= {"topk"}
    assert all("/xpu/" in file for file in document["patches"][0]["files"])


def test_a_header_stands_for_the_kernels_that_use_it(example):
    header = "paddle/phi/kernels/funcs/select_largest.h"
    document = autoreg("patch", header, "--format=json", repo=example).json
    assert "paddle/phi/kernels/cpu/top_k_kernel.cc" in document["patches"][0]["files"]


@pytest.mark.parametrize("word", ["paddle/phi/kernels/xpuu", "trackr.md"])
def test_a_mistyped_list_or_path(example, word):
    assert word in autoreg("batch", word, repo=example).error
