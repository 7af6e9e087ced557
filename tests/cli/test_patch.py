"""`autoreg patch`, from the command line to the bytes that it leaves."""

import re
import shutil
import stat

import pytest

from tests.helpers import (
    PROJECT,
    autoreg,
    commit_all,
    copy_example,
    git,
    git_init,
    kernel_source,
    replace_in,
    write_tree,
)

CPU = "paddle/phi/kernels/cpu/top_k_kernel.cc"
FORM = ".github/PULL_REQUEST_TEMPLATE.md"
LINE = b"kernel->OutputAt(0).SetDataType(phi::DataType::INT64);"
SOURCE = kernel_source("rank", "dev_ctx.template Alloc<int64_t>(out);", dtypes="float").encode()
RANK = "paddle/phi/kernels/cpu/rank_kernel.cc"


def changed(root, *revisions):
    return git(root, "diff", *revisions)


def pull_request(root, *options):
    run = autoreg("patch", "top_k", "--branch", "--format=json", *options, repo=root)
    return run.json["patches"][0]["pr"]


def test_diff_write_and_branch_agree(example):
    run = autoreg("patch", "top_k", repo=example)
    assert (run.code, git(example, "status", "--porcelain")) == (0, "")
    git(example, "apply", stdin=run.stdout_bytes)
    applied = changed(example)
    assert applied.count("+  kernel->OutputAt(1).SetDataType(phi::DataType::INT64);") == 3
    git(example, "restore", ".")
    assert autoreg("patch", "top_k", "--branch", repo=example).code == 0
    assert autoreg("patch", "top_k", "--write", repo=example).code == 0
    assert changed(example) == changed(example, "main", "autoreg/top_k") == applied
    again = autoreg("patch", "top_k", repo=example)
    assert (again.code, again.stdout) == (0, "")


def test_json(example):
    document = autoreg("patch", "top_k", "scale", "--format", "json", repo=example).json
    top_k, scale = document["entries"]
    expected = {"name": "top_k", "kernels": ["topk"], "status": "ready", "branch": None}
    assert top_k.items() >= {**expected, "delisted": True, "todo": []}.items()
    assert scale["status"] == "nothing"
    assert document["patches"][0]["diff"] == autoreg("patch", "top_k", repo=example).stdout


FILES = {
    "crlf": (RANK, SOURCE.replace(b"\n", b"\r\n")),
    "mixed line ends": (RANK, b"// a\n// b\n" + SOURCE.replace(b"\n", b"\r\n")),
    "bom": (RANK, b"\xef\xbb\xbf" + SOURCE),
    "utf-8": (RANK, "// 计算秩\n".encode() + SOURCE),
    "gbk": (RANK, "// 计算秩\n".encode("gbk") + SOURCE),
    "no final newline": (RANK, SOURCE.rstrip()),
    "odd path": ("paddle/phi/kernels/cpu/核 函数/rank kernel.cc", SOURCE),
}


@pytest.mark.parametrize("case", FILES)
def test_every_byte_outside_the_edit_stays(tmp_path, case):
    path, before = FILES[case]
    root = git_init(write_tree(tmp_path, {path: before}))
    end = b"\r\n" if b"\r\n" in before else b"\n"
    after = before.replace(b"float) {}", b"float) {" + end + b"  " + LINE + end + b"}")
    git(root, "apply", "--cached", stdin=autoreg("patch", "rank", repo=root).stdout_bytes)
    autoreg("patch", "rank", "--branch", repo=root)
    autoreg("patch", "rank", "--write", repo=root)
    assert (root / path).read_bytes() == after != before
    assert changed(root) == changed(root, "autoreg/rank") == ""


@pytest.mark.parametrize("mode", [0o755, 0o444])
def test_a_file_reached_twice_is_edited_once(tmp_path, mode):
    link = write_tree(tmp_path, {RANK: SOURCE}) / RANK.replace(".cc", ".cu")
    link.symlink_to("rank_kernel.cc")
    (tmp_path / RANK).chmod(mode)
    root = git_init(tmp_path)
    autoreg("patch", "rank", "--branch", repo=root)
    autoreg("patch", "rank", "--write", repo=root)
    assert link.is_symlink()
    assert (link.read_bytes().count(LINE), stat.S_IMODE(link.stat().st_mode)) == (1, mode)
    assert changed(root, "autoreg/rank") == ""


def test_several_edits_in_one_file(tmp_path):
    second = SOURCE.replace(b"rank", b"size").replace(b"Rank", b"Size")
    write_tree(tmp_path, {RANK: SOURCE + second})
    assert autoreg("patch", "rank", "size", "--write", repo=tmp_path).code == 0
    assert (tmp_path / RANK).read_bytes().count(LINE) == 2


def test_autocrlf(tmp_path):
    root = git_init(write_tree(tmp_path, {RANK: SOURCE}))
    git(root, "config", "core.autocrlf", "true")
    (root / RANK).write_bytes(SOURCE.replace(b"\n", b"\r\n"))
    assert "uncommitted" not in autoreg("patch", "rank", "--branch", repo=root).stderr
    git(root, "apply", stdin=autoreg("patch", "rank", repo=root).stdout_bytes)
    assert LINE + b"\r\n" in (root / RANK).read_bytes()
    assert changed(root, "autoreg/rank") == ""


def test_a_branch_carries_no_uncommitted_work(example):
    replace_in(example / CPU, "namespace phi {", "// mine\nnamespace phi {")
    before = changed(example)
    run = autoreg("patch", "top_k", "--branch", repo=example)
    assert f"{CPU} has uncommitted changes" in run.stderr
    assert "// mine" not in changed(example, "main", "autoreg/top_k")
    assert changed(example) == before


def test_a_branch_starts_at_the_revision(example, tmp_path):
    first = git(example, "rev-parse", "HEAD")
    commit_all(example)
    git(tmp_path, "clone", "-q", "--bare", example, "bare")
    autoreg("patch", "top_k", "--branch", "--rev", "HEAD~", repo=tmp_path / "bare")
    assert git(tmp_path / "bare", "rev-parse", "autoreg/top_k^") == first


def test_without_a_repository_all_but_branches_works(tmp_path):
    root = copy_example(tmp_path / "plain")
    assert "not a git repository" in autoreg("patch", "top_k", "--branch", repo=root).error
    assert autoreg("batch", "-", "--dry-run", repo=root, stdin="top_k").code == 0
    assert autoreg("patch", "top_k", "--write", repo=root).code == 0
    assert b"INT64" in (root / CPU).read_bytes()


def test_a_plugin(tmp_path):
    root = git_init(shutil.copytree(PROJECT / "examples/mini-plugin", tmp_path / "plugin"))
    assert "### Description" in autoreg("patch", "topk", "--branch", repo=root).stdout
    assert re.search(r"\+.*DataType::INT32", changed(root, "main", "autoreg/topk"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("top_k topp --write", "nearest"),
        ("top_k --write --branch", "together"),
        ("top_k --write --rev HEAD", "--rev"),
        ("top_k --branch --rev nope", "bad revision"),
        ("top_k --branch --out {}/tracker.md/out", "cannot write"),
        ("top_k --branch --templates {}/paddle", "holds no template"),
    ],
)
def test_bad_input_writes_nothing(example, arguments, message):
    words = [word.format(example) for word in arguments.split()]
    assert message in autoreg("patch", *words, repo=example).error
    assert git(example, "status", "--porcelain") + git(example, "branch") == "* main"


def test_the_pr_text_lets_a_reviewer_verify(example):
    run = autoreg("patch", "top_k", "--branch", "--issue", "51", repo=example)
    for backend in ("CPU", "GPU", "XPU"):
        assert re.search(rf"\| {backend} \| 1 `indices` \| int64 \|.*:\d+`.*int64_t", run.stdout)
    assert "#51" in run.stdout
    assert "test/legacy_test/test_top_k_v2_op.py" in run.stdout
    assert "FLAGS_new_executor_static_build=1 ctest" in run.stdout
    title = git(example, "log", "-1", "--format=%s", "autoreg/top_k")
    assert title == "Add output defs for topk kernel"


def test_the_pr_text_says_why_a_backend_needs_nothing(example):
    assert "CPU needs nothing: " in autoreg("patch", "layer_norm", "--branch", repo=example).stdout


@pytest.mark.parametrize(
    ("form", "start"),
    [
        (
            "<!-- Demo -->\n### PR types\n<!-- One of [ New | Bug fixes | Others ] -->\n\n"
            "### PR changes\n<!-- One of [ OPs | Docs | Others ] -->\n\n### Describe\n<!-- It -->",
            "### PR types\nBug fixes\n\n### PR changes\nOPs\n\n### Describe\nRegister",
        ),
        (
            "### PR Category\r\n<!-- One of [ CINN | Operator Mechanism ] -->\r\n\r\n"
            "### PR Types\r\n<!-- One of [ Devs | Others ] -->\r\n### Description\r\n",
            "### PR Category\nOperator Mechanism\n\n### PR Types\nOthers\n\n### Description\nReg",
        ),
        (
            "## Checks <!--\n# all\n-->\n- [ ] Tested\n",
            "## Checks\n- [ ] Tested\n\n### Description\nRegister",
        ),
    ],
)
def test_the_checkouts_pr_template_is_filled_in(example, form, start):
    commit_all(write_tree(example, {FORM: form.encode()}))
    assert pull_request(example).startswith(start)


def test_own_templates(example, tmp_path):
    own = write_tree(tmp_path / "own", {"commit.txt.j2": "[Fix] {{ kernels | join }}"})
    assert "#### Outputs of `topk`" in pull_request(example, "--templates", own)
    assert git(example, "log", "-1", "--format=%s", "autoreg/top_k") == "[Fix] topk"


@pytest.mark.parametrize(
    ("name", "text"),
    [("commit.txt.j2", ""), ("pr.md.j2", "{% if %}"), ("status.md.j2", "{{ no.such }}")],
)
def test_a_faulty_template_makes_no_branch(example, tmp_path, name, text):
    own, out = write_tree(tmp_path / "own", {name: text}), tmp_path / "out"
    run = autoreg("patch", "top_k", "--branch", "--templates", own, "--out", out, repo=example)
    assert name in run.error
    assert (git(example, "branch"), out.exists()) == ("* main", False)
