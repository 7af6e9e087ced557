"""Checkouts as people really have them: littered, sparse, partial, conflicted or filtered."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from tests.helpers import (
    autoreg,
    commit_all,
    copy_example,
    git,
    kernel_file,
    replace_in,
    write_tree,
)

META = "paddle/phi/infermeta/unary.cc"
CPU = "paddle/phi/kernels/cpu/top_k_kernel.cc"
GPU = "paddle/phi/kernels/gpu/top_k_kernel.cu"
BLACKLIST = "paddle/fluid/framework/new_executor/interpreter/interpreter_util.cc"
CONFLICT = b"<<<<<<< HEAD\n// mine\n=======\n// theirs\n>>>>>>> other\n"
COPIES = [
    "{folder}/.ipynb_checkpoints/{stem}-checkpoint.cc",
    "{folder}/{stem} copy.cc",
    "{folder}/a_draft.cc",
    "{folder}/backup/{stem}.cc",
]


def planned(root, *words):
    """The first entry, and the files that would be edited."""
    document = autoreg("patch", *words, "--format=json", repo=root).json
    return document["entries"][0], [file for each in document["patches"] for file in each["files"]]


def copied(root, path, pattern):
    folder, name = os.path.split(path)
    copy = pattern.format(folder=folder, stem=name.partition(".")[0])
    write_tree(root, {copy: (root / path).read_bytes()})
    return copy


def kernels(root):
    report = autoreg("check", "--format=json", repo=root).json
    return [(each["kernel"], each["file"]) for each in report["registrations"]]


@pytest.mark.parametrize("pattern", COPIES)
@pytest.mark.parametrize(("name", "path"), [("unique", META), ("top_k", CPU), ("top_k", BLACKLIST)])
def test_an_untracked_copy_changes_nothing(example, name, path, pattern):
    clean = planned(example, name)
    copied(example, path, pattern)
    assert path in clean[1]
    assert planned(example, name) == clean


def test_a_new_file_that_began_as_a_copy_is_source(example):
    source = (example / CPU).read_bytes().replace(b"topk", b"bottomk")
    path = CPU.replace("top_k", "bottom_k")
    write_tree(example, {path: source, f"{CPU[:-3]} copy.cc": (example / CPU).read_bytes()})
    found = kernels(example)
    assert ("bottomk", path) in found
    assert [file for kernel, file in found if kernel == "topk" and "/cpu/" in file] == [CPU]


@pytest.mark.parametrize("is_repository", [True, False])
@pytest.mark.parametrize(("name", "path"), [("unique", META), ("top_k", CPU), ("top_k", BLACKLIST)])
def test_two_equal_claims_are_refused_by_name(example, name, path, is_repository):
    copy = copied(example, path, "{folder}/{stem} copy.cc")
    commit_all(example)
    if not is_repository:
        shutil.rmtree(example / ".git")
    entry, files = planned(example, name)
    assert entry["status"] in ("partial", "blocked")
    assert not entry["delisted"]
    assert {path, copy}.isdisjoint(files)
    assert any(path in todo and copy in todo for todo in entry["todo"])


def test_a_notebooks_copy_is_left_out_without_git_too(tmp_path):
    root = copy_example(tmp_path / "plain")
    clean = planned(root, "unique")
    copied(root, META, COPIES[0])
    assert planned(root, "unique") == clean


@pytest.mark.parametrize("rule", ["rank_*", "*_kernel.cc", "paddle/phi/kernels/made/", "made"])
def test_an_ignored_file_is_no_source_until_it_is_tracked(example, rule):
    path = "paddle/phi/kernels/made/rank_kernel.cc"
    write_tree(example, {path: next(iter(kernel_file("rank").values()))})
    everything = kernels(example)
    write_tree(example, {".git/info/exclude": rule})
    assert kernels(example) == [each for each in everything if each != ("rank", path)] != everything
    git(example, "add", "--force", path)
    assert kernels(example) == everything


def test_a_tree_that_git_ignores_as_a_whole_is_still_read(example):
    write_tree(example, {".gitignore": "unpacked/"})
    inner = copy_example(example / "unpacked")
    copied(inner, CPU, COPIES[0])
    assert kernels(inner) == kernels(example)


def leave_out_the_gpu(root):
    git(root, "config", "core.sparseCheckout", "true")
    write_tree(root, {".git/info/sparse-checkout": "/*\n!/paddle/phi/kernels/gpu/\n"})
    git(root, "read-tree", "-mu", "HEAD")
    assert not (root / GPU).exists()


def test_a_sparse_checkout_is_read_whole(example):
    whole = kernels(example), autoreg("patch", "top_k", repo=example).stdout
    leave_out_the_gpu(example)
    assert (kernels(example), autoreg("patch", "top_k", repo=example).stdout) == whole
    assert f"leaves out {GPU}" in autoreg("patch", "top_k", repo=example).stderr


def test_a_write_that_needs_an_absent_file_is_refused(example):
    leave_out_the_gpu(example)
    error = autoreg("patch", "top_k", "--write", repo=example).error
    assert GPU in error
    assert "git sparse-checkout add paddle/phi/kernels/gpu" in error
    assert git(example, "status", "--porcelain") == ""
    assert autoreg("patch", "abs", "--write", repo=example).code == 0


@pytest.fixture
def blobless(example, tmp_path):
    """A clone without any file's contents, and a function that counts its downloads."""
    git(example, "config", "uploadpack.allowFilter", "true")
    git(example, "config", "uploadpack.allowAnySHA1InWant", "true")
    clone = tmp_path / "clone"
    git(tmp_path, "clone", "-q", "--filter=blob:none", "--no-checkout", example.as_uri(), clone)
    return clone, lambda: len(list(clone.glob(".git/objects/pack/*.promisor"))) - 1


def test_a_blobless_clone_is_fetched_by_the_folder(example, blobless):
    clone, downloads = blobless
    for root in (example, clone):
        assert autoreg("patch", "top_k", "--branch", repo=root).code == 0
    trees = [git(root, "rev-parse", "autoreg/top_k^{tree}") for root in (example, clone)]
    assert trees[0] == trees[1]
    assert downloads() <= len(git(example, "ls-tree", "-d", "HEAD").splitlines()) + 1


def test_a_blobless_clone_that_is_offline(example, blobless):
    shutil.rmtree(example)
    assert "partial clone lacks" in autoreg("check", "--rev", "HEAD", repo=blobless[0]).error


@pytest.mark.parametrize(("name", "path"), [("unique", META), ("top_k", CPU), ("top_k", BLACKLIST)])
def test_a_file_with_conflict_markers_is_never_edited(example, name, path):
    before = (example / path).read_bytes() + b"/*\n" + CONFLICT + b"*/\n"
    (example / path).write_bytes(before)
    (entry,) = autoreg("patch", name, "--write", "--format=json", repo=example).json["entries"]
    assert (example / path).read_bytes() == before
    assert not entry["delisted"]
    assert any(path in todo and "conflict" in todo for todo in entry["todo"])


def amend(root):
    replace_in(root / "tracker.md", "top_k", "top_k ")
    git(root, "commit", "-qa", "--amend", "--no-edit")


def detach(root):
    git(root, "checkout", "-q", "--detach")


@pytest.mark.parametrize("then", [None, amend, commit_all, detach])
def test_no_branch_is_stacked_on_the_one_that_is_checked_out(example, then):
    base = git(example, "rev-parse", "HEAD")
    autoreg("patch", "top_k", "--branch", repo=example)
    commit_all(example)
    git(example, "checkout", "-q", "autoreg/top_k")
    if then:
        then(example)
    tip = git(example, "rev-parse", "autoreg/top_k")
    dry = autoreg("batch", "--dry-run", "--format=json", repo=example).json
    assert "autoreg/top_k" in [each["branch"] for each in dry["patches"]]
    autoreg("batch", repo=example)
    assert git(example, "rev-parse", "autoreg/abs^") == base
    assert git(example, "rev-parse", "autoreg/top_k") == tip


def test_a_branch_of_ours_whose_start_is_lost(example):
    git(example, "checkout", "-q", "-b", "autoreg/mine")
    commit_all(example)
    assert "--rev" in autoreg("batch", repo=example).error


KILLED = """
import os, signal, sys
from autoreg.cli import main
replace, left = os.replace, int(sys.argv.pop(1))
def replace_or_die(*paths):
    global left
    if not (left := left - 1):
        os.kill(os.getpid(), signal.SIGKILL)
    replace(*paths)
os.replace = replace_or_die
main()
"""


@pytest.mark.parametrize(("name", "number"), [("top_k", 2), ("top_k", 4), ("unique", 2)])
def test_a_kill_in_the_middle_of_a_write(example, tmp_path, name, number):
    whole = shutil.copytree(example, tmp_path / "whole")
    autoreg("patch", name, "--write", repo=whole)
    words = ["patch", name, "--write", "--no-cache", "--jobs=1", "--repo", example]
    killed = subprocess.run([sys.executable, "-c", KILLED, str(number), *words])
    assert killed.returncode == -signal.SIGKILL
    edited = git(example, "diff", "--name-only").splitlines()
    assert BLACKLIST not in edited
    assert edited == [META] or name != "unique"
    assert autoreg("patch", name, "--write", repo=example).code == 0
    for command in (["diff"], ["status", "--porcelain"]):
        assert git(example, *command) == git(whole, *command)


@pytest.mark.parametrize("obstacle", ["report.html", "top_k.patch"])
def test_an_output_folder_that_cannot_be_written_moves_no_branch(example, tmp_path, obstacle):
    out = tmp_path / "out"
    (out / obstacle).mkdir(parents=True)
    assert obstacle in autoreg("patch", "top_k", "--branch", "--out", out, repo=example).error
    assert (git(example, "branch"), os.listdir(out)) == ("* main", [obstacle])


def test_a_tag_with_the_name_of_the_base(example):
    git(example, "tag", "main")
    assert autoreg("patch", "abs", "--branch", "--rev", "main", repo=example).code == 0
    tip = commit_all(example)
    for rev in ("main", "main~0"):
        error = autoreg("patch", "top_k", "--branch", "--rev", rev, repo=example).error
        assert "refs/heads/main or refs/tags/main" in error
    autoreg("patch", "top_k", "--branch", "--rev", "refs/heads/main", repo=example)
    assert git(example, "rev-parse", "autoreg/top_k^") == tip


def test_a_tag_with_the_name_of_our_branch(example, tmp_path):
    git(tmp_path, "init", "-q", "--bare", "remote")
    git(example, "remote", "add", "origin", tmp_path / "remote")
    git(example, "tag", "autoreg/top_k")
    autoreg("patch", "top_k", "--branch", "--out", tmp_path, repo=example)
    script = "gh() { :; }\n" + (tmp_path / "commands.sh").read_text()
    subprocess.run(["sh", "-c", script], capture_output=True, check=True)
    tips = [
        git(root, "rev-parse", "heads/autoreg/top_k") for root in (example, tmp_path / "remote")
    ]
    assert tips[0] == tips[1]


def with_filter(root, clean, smudge):
    git(root, "config", "filter.own.clean", clean)
    git(root, "config", "filter.own.smudge", smudge)
    write_tree(root, {".gitattributes": "*.cu filter=own\n"})
    git(root, "add", "--renormalize", ".")
    commit_all(root)


ROT13 = "tr a-zA-Z n-za-mN-ZA-M"


@pytest.mark.parametrize(
    ("clean", "smudge"), [(ROT13, ROT13), ("sed s/INT64/LONG/", "sed s/LONG/INT64/")]
)
def test_a_branch_holds_what_a_filter_would_store(example, clean, smudge):
    with_filter(example, clean, smudge)
    assert "uncommitted" not in autoreg("patch", "top_k", "--branch", repo=example).stderr
    autoreg("patch", "top_k", "--write", repo=example)
    commit_all(example)
    assert GPU in git(example, "diff", "--name-only", "HEAD^")
    assert git(example, "diff", "HEAD", "autoreg/top_k") == ""


def test_a_filter_that_would_lose_the_edit_is_refused(example):
    with_filter(example, "sed /SetDataType/d", "cat")
    error = autoreg("patch", "top_k", "--branch", repo=example).error
    assert "`own`" in error
    assert GPU in error
    assert git(example, "branch") == "* main"
