"""`autoreg batch`, from a list to branches and the output folder."""

import os
import random
import shlex
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from autoreg.deliver.repository import Repository
from autoreg.report.progress import progress_bar
from tests.helpers import autoreg, commit_all, git, kernel_file, write_tree

BLACKLIST = "paddle/fluid/framework/new_executor/interpreter/interpreter_util.cc"


def batch(root, *options, names=None):
    """The exit status, and the entries by name."""
    source = ["-"] if names else []
    run = autoreg("batch", *source, "--format", "json", *options, repo=root, stdin=names)
    return run.code, {entry["name"]: entry for entry in run.json["entries"]}


def tips(root):
    lines = git(root, "branch", "--list", "--format=%(refname:short) %(objectname)", "autoreg/*")
    return dict(line.split() for line in lines.splitlines())


def test_the_blacklist_is_the_default_list(example):
    code, entries = batch(example)
    assert code == 0
    assert all(entry["delisted"] for entry in entries.values())
    assert entries["logical_and"]["branch"] == entries["logical_or"]["branch"]
    assert entries["warp_rows"]["kernels"] == []
    assert entries["all_close"]["guess"]
    assert set(tips(example)) == {entry["branch"] for entry in entries.values()}
    for branch in tips(example):
        assert git(example, "rev-list", "--count", f"main..{branch}") == "1"
        assert BLACKLIST in git(example, "diff", "--name-only", "main", branch)


def test_without_a_blacklist_the_findings_are_the_list(example):
    (example / BLACKLIST).unlink()
    commit_all(example)
    _, entries = batch(example)
    assert {"topk", "abs"} <= set(entries)
    assert {"scale", "allclose"}.isdisjoint(entries)


def test_an_alias_overrides_a_blacklist_entry(example):
    _, entries = batch(example, "--dry-run", "--alias", "warp_rows=scale")
    assert entries["warp_rows"]["kernels"] == ["scale"]


def test_every_row_is_accounted_for(example):
    names = "- [ ] TOP_K\n- [x] abs\n- [ ] topp_k\n- [ ] scale\n- [x] gone\n- [ ] and so on"
    run = autoreg("batch", "-", "--format", "json", repo=example, stdin=names)
    statuses = [(entry["name"], entry["status"]) for entry in run.json["entries"]]
    assert statuses == [
        ("top_k", "ready"),
        ("abs", "done"),
        ("topp_k", "blocked"),
        ("scale", "nothing"),
        ("gone", "done"),
    ]
    assert "top_k" in run.json["entries"][2]["todo"][0]
    assert "line 6" in run.stderr
    assert (run.code, list(tips(example))) == (1, ["autoreg/top_k"])


def test_an_ambiguous_column(example):
    names = "a,b\ntop_k,abs\n"
    assert "--column" in autoreg("batch", "-", repo=example, stdin=names).error
    assert list(batch(example, "--column", "b", names=names)[1]) == ["abs"]


def test_dry_run_and_summary(example):
    objects = git(example, "count-objects")
    run = autoreg("batch", example / "tracker.md", "--dry-run", repo=example)
    rows = [line.split() for line in run.stdout.splitlines()]
    assert ["top_k", "ready", "yes", "autoreg/top_k", "(planned)", "topk"] in rows
    assert run.stdout.splitlines()[-1].startswith("8 names: 7 ready, 1 done; 7 delisted.")
    assert (tips(example), git(example, "count-objects")) == ({}, objects)


def test_separate_branches_merge_in_any_order(example):
    _, entries = batch(example, "--blacklist", "separate")
    assert entries["all_close"]["branch"] == "autoreg/blacklist"
    others = sorted(set(tips(example)) - {"autoreg/blacklist"})
    random.Random(1).shuffle(others)
    for branch in others:
        assert BLACKLIST not in git(example, "diff", "--name-only", f"{branch}^", branch)
        git(example, "merge", "--no-edit", branch)
    git(example, "merge", "--no-edit", "autoreg/blacklist")
    assert autoreg("check", repo=example).code == 0
    assert '"top_k"' not in (example / BLACKLIST).read_text()


def test_running_again(example):
    names = "top_k\nabs\nlayer_norm"
    batch(example, names=names)
    first = tips(example)
    assert (batch(example, names=names)[0], tips(example)) == (0, first)
    git(example, "switch", "-q", "autoreg/abs")
    mine = commit_all(example, "Mine")
    git(example, "switch", "-q", "main")
    git(example, "worktree", "add", "-q", example.parent / "linked", "autoreg/layer_norm")
    base = commit_all(example)
    code, entries = batch(example, names=names)
    assert code == 1
    assert git(example, "rev-parse", "autoreg/top_k^") == base
    assert tips(example)["autoreg/abs"] == mine
    assert tips(example)["autoreg/layer_norm"] == first["autoreg/layer_norm"]
    assert "added to" in entries["abs"]["todo"][0]
    assert "checked out" in entries["layer_norm"]["todo"][0]


def test_running_from_one_of_its_own_branches(example):
    batch(example, names="top_k")
    git(example, "switch", "-q", "autoreg/top_k")
    before = tips(example)
    run = autoreg("batch", "-", repo=example, stdin="top_k")
    assert "autoreg/top_k is checked out" in run.stderr
    assert tips(example) == before


def test_a_branch_that_cannot_be_made(example):
    git(example, "branch", "autoreg/abs/mine")
    code, entries = batch(example, names="abs\ntop_k")
    assert (code, entries["top_k"]["status"]) == (1, "ready")
    failed = {"status": "blocked", "branch": None, "delisted": False}
    assert entries["abs"].items() >= failed.items()


def test_nothing_is_delisted_if_the_delisting_branch_fails(example):
    git(example, "branch", "autoreg/blacklist/mine")
    code, entries = batch(example, "--blacklist", "separate", names="top_k")
    assert (code, entries["top_k"]["delisted"]) == (1, False)
    assert "`autoreg/blacklist` could not be made" in entries["top_k"]["todo"][0]


def test_the_run_after_ctrl_c_completes_the_job(example, monkeypatch):
    move = Repository.move

    def move_once(*arguments):
        move(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Repository, "move", move_once)
        assert autoreg("batch", "-", repo=example, stdin="top_k\nabs").code == 130
    early = tips(example)
    assert list(early) == ["autoreg/top_k"]
    assert batch(example, names="top_k\nabs")[0] == 0
    assert tips(example).items() > early.items()


def test_two_runs_at_once(example):
    command = [sys.executable, "-m", "autoreg", "batch", "--repo", example, "--jobs", "1"]
    runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    made = tips(example)
    assert {entry["branch"] for entry in batch(example)[1].values()} == set(made)
    assert tips(example) == made


def test_from_inside_a_hook(example):
    hook = example / ".git/hooks/pre-commit"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\necho top_k | {shlex.quote(sys.executable)} -m autoreg batch -\n")
    hook.chmod(0o755)
    (example / "tracker.md").write_text("mine")
    git(example, "commit", "-qam", "Mine")
    assert git(example, "diff", "--name-only", "HEAD^", "HEAD") == "tracker.md"
    assert "tracker.md" not in git(example, "diff", "--name-only", "HEAD^", "autoreg/top_k")


def test_the_output_folder(example, tmp_path):
    out = tmp_path / "new/out"
    batch(example, "--out", out, "--issue", "7", names="top_k\nscale ✅")
    files = {path.name: path.read_text() for path in out.iterdir()}
    assert set(files) == {"top_k.patch", "top_k.pr.md", "status.md", "report.html", "commands.sh"}
    assert "| 1 | top_k | ready | yes | `autoreg/top_k` |" in files["status.md"]
    assert "DataType::INT64" in files["report.html"]
    single = autoreg("patch", "top_k", "--branch", "--issue", "7", repo=example)
    assert single.stdout.endswith(files["top_k.pr.md"])
    again = batch(example, names=files["status.md"])[1]
    assert [entry["status"] for entry in again.values()] == ["ready", "done"]
    git(example, "apply", out / "top_k.patch")
    assert git(example, "diff", "autoreg/top_k") == ""


def test_the_commands_publish_the_branches(example, tmp_path):
    out, remote = tmp_path / "it's $(my) out", tmp_path / "remote.git"
    git(tmp_path, "init", "-q", "--bare", remote)
    git(example, "remote", "add", "origin", remote)
    batch(example, "--out", out, names="top_k")
    assert tips(remote) == {}
    gh = write_tree(tmp_path / "bin", {"gh": '#!/bin/sh\nprintf "%s\\n" "$@"\n'}) / "gh"
    gh.chmod(0o755)
    environment = {**os.environ, "PATH": f"{gh.parent}{os.pathsep}{os.environ['PATH']}"}
    printed = subprocess.check_output(["sh", out / "commands.sh"], env=environment, text=True)
    assert tips(remote) == tips(example)
    title, body = "Add output defs for topk kernel", str(out / "top_k.pr.md")
    head = ["pr", "create", "--base", "main", "--head", "autoreg/top_k"]
    assert printed.splitlines() == [*head, "--title", title, "--body-file", body]


def test_users_text_stays_text(example, tmp_path):
    out = tmp_path / "out"
    body = "dev_ctx.template Alloc<int>(out);  // <marquee>|"
    ((path, source),) = kernel_file("rank", body).items()
    commit_all(write_tree(example, {path.replace("rank_", "<marquee>"): source}))
    batch(example, "--out", out, names="n,op\n1,rank\n2,1 &lt;marquee&gt; x y\n")
    assert "<marquee>" not in (out / "report.html").read_text()
    for name in ("status.md", "rank.pr.md"):
        html = MarkdownIt("commonmark").enable("table").render((out / name).read_text())
        assert "&lt;marquee&gt;" in html
        assert "<marquee>" not in html


@pytest.mark.parametrize("is_terminal", [False, True])
def test_the_progress_bar_needs_a_terminal(capsys, monkeypatch, is_terminal):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    with progress_bar("Planning") as progress:
        progress(1, 2)
    assert ("1/2" in capsys.readouterr().err) == is_terminal
