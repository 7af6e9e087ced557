"""A work tree and the commit made from it look the same."""

import os

import pytest

from autoreg.model.errors import UserError
from autoreg.source.open import open_tree
from autoreg.source.tree import Overlay
from tests.helpers import commit_all, git, git_init, write_tree

FILES = {"a/one.cc": b"1\r\n", "a/b/t wo.cc": b"\xd6\xd0", "a/中.h": b"", "ab/three.cc": b"3"}
LINKS = {
    "a/link.cu": "one.cc",
    "a/chain": "../a/link.cu",
    "a/gone": "x",
    "a/loop": "loop",
    "d": "a",
}


@pytest.fixture
def root(tmp_path):
    root = write_tree(tmp_path / "repo", FILES)
    for link, target in LINKS.items():
        (root / link).symlink_to(target)
    return git_init(root)


@pytest.fixture(params=[None, "HEAD"])
def tree(request, root):
    return open_tree(root, request.param)


def test_files_are_listed_without_dangling_links(tree):
    assert tree.files("a") == ["a/b/t wo.cc", "a/chain", "a/link.cu", "a/one.cc", "a/中.h"]
    assert tree.files("") == [*tree.files("a"), "ab/three.cc"]
    assert tree.files("d/b") == ["d/b/t wo.cc"]
    assert tree.files("nowhere") == tree.files("a/one.cc") == []


@pytest.mark.parametrize("prefetched", [False, True])
def test_bytes_are_exact(tree, prefetched):
    if prefetched:
        tree.prefetch([*FILES, "missing"])
    assert {path: tree.read(path) for path in FILES} == FILES


@pytest.mark.parametrize("path", ["a/link.cu", "a/chain", "d/one.cc", "a/b/../one.cc"])
def test_links_lead_to_their_target(tree, path):
    assert (tree.canonical(path), tree.read(path)) == ("a/one.cc", b"1\r\n")
    assert Overlay(tree, {"a/one.cc": b"new"}).read(path) == b"new"


@pytest.mark.parametrize("path", ["a/gone", "a/loop", "a", "missing", "../elsewhere"])
def test_what_is_no_file(tree, path):
    assert not tree.exists(path)
    assert tree.signature(path) == ""
    with pytest.raises(UserError, match="cannot read"):
        tree.read(path)


def test_a_fifo_is_never_opened(root):
    os.mkfifo(root / "ab/pipe.cc")
    tree = open_tree(root, None)
    assert tree.files("ab") == ["ab/three.cc"]
    with pytest.raises(UserError, match="not a regular file"):
        tree.read("ab/pipe.cc")


@pytest.mark.parametrize("rev", [None, "HEAD"])
def test_signatures_follow_content(root, rev):
    before = [open_tree(root, rev).signature(path) for path in ("a/one.cc", "ab/three.cc")]
    (root / "a/one.cc").write_bytes(b"changed")
    commit_all(root)
    assert open_tree(root, rev).signature("a/one.cc") != before[0]
    assert open_tree(root, rev).signature("ab/three.cc") == before[1]


def test_bare_repository(root, tmp_path):
    git(tmp_path, "clone", "-q", "--bare", root, "bare.git")
    assert open_tree(tmp_path / "bare.git", "main").read("a/link.cu") == b"1\r\n"


def test_root_below_the_top_of_the_repository(root):
    assert open_tree(root / "ab", "HEAD").files("") == ["three.cc"]


def test_a_hooks_variables_are_ignored(root, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(root / "nowhere"))
    assert open_tree(root, "HEAD").read("ab/three.cc") == b"3"


def test_both_sides_of_a_fork_can_read(root):
    tree = open_tree(root, "HEAD")
    tree.read("a/one.cc")
    child = os.fork()
    if child == 0:
        os._exit(0 if tree.read("ab/three.cc") == b"3" else 1)
    assert tree.read("a/b/t wo.cc") == b"\xd6\xd0"
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.parametrize(
    "rev", ["nope", "", "--all", "HEAD^{tree}", "^HEAD", "HEAD..HEAD", "0" * 40]
)
def test_bad_revision(root, rev):
    with pytest.raises(UserError, match="bad revision"):
        open_tree(root, rev)


def test_revision_outside_a_repository(tmp_path):
    with pytest.raises(UserError, match="not a git repository"):
        open_tree(tmp_path, "HEAD")
