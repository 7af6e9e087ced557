"""Branches are made beside whatever the user is doing, and never overwrite their work."""

import pytest

from autoreg.deliver.branches import Brancher, Commit, State, branch_names
from autoreg.deliver.repository import Repository
from autoreg.model.edits import Change
from autoreg.model.errors import UserError
from tests.helpers import commit_all, git, git_init, write_tree

FILES = {
    "p/k/a.cc": b"a\n",
    "p/k/核 b.cc": b"b\r\n",
    "p/k.cc": b"k\n",
    "top": b"t\n",
    "q/z": b"z\n",
}
ONE = Commit(
    "autoreg/one",
    "One\n\nBody",
    (Change("p/k/a.cc", b"a\n", b"A\n"), Change("top", b"t\n", b"T\n")),
)
TWO = Commit("autoreg/two", "Two", (Change("p/k/核 b.cc", b"b\r\n", b"B\r\n"),))


@pytest.fixture
def root(tmp_path):
    root = write_tree(tmp_path / "repo", FILES)
    (root / "p/k/a.cc").chmod(0o755)
    return git_init(root)


def make(root, commits=(ONE, TWO)):
    return [branch.state for branch in Brancher(root, "HEAD").make(commits)]


def tip(root, rev="autoreg/one"):
    return git(root, "rev-parse", rev)


def users_state(root):
    """Every file of the work tree, with the index, HEAD and the stash."""
    folder = root / git(root, "rev-parse", "--git-dir")
    paths = [path for path in root.rglob("*") if ".git" not in path.parts]
    paths += [folder / name for name in ("index", "HEAD", "refs/stash")]
    return {path: path.read_bytes() for path in paths if path.is_file()}


def assert_made(root):
    before = users_state(root)
    assert make(root) == [State.CREATED] * 2
    assert users_state(root) == before
    for commit in (ONE, TWO):
        assert tip(root, f"{commit.branch}^") == tip(root, "HEAD")
        changed = git(root, "diff-tree", "-r", "-z", "--name-only", "HEAD", commit.branch)
        assert changed.split("\0")[:-1] == [change.file for change in commit.changes]
        for change in commit.changes:
            blob = git(root, "cat-file", "blob", f"{commit.branch}:{change.file}")
            assert f"{blob}\n".encode() == change.after


def test_commit(root):
    assert_made(root)
    log = git(root, "log", "-1", "--format=%an <%ae>|%s|%(trailers:key=Autoreg-Stamp)", ONE.branch)
    assert log.startswith("Test User <test@example.com>|One|Autoreg-Stamp: v1 ")
    assert git(root, "ls-tree", ONE.branch, "p/k/a.cc").startswith("100755")
    git(root, "fsck", "--strict")


def test_staged_unstaged_and_stashed_work(root):
    (root / "top").write_text("stashed")
    git(root, "stash")
    write_tree(root, {"q/z": "staged", "new": "staged"})
    git(root, "add", "-A")
    write_tree(root, {"p/k/a.cc": "unstaged", "untracked": "x"})
    assert_made(root)


@pytest.mark.parametrize(
    "command",
    [
        "checkout -q --detach",
        "update-index --index-version 4",
        "update-index --split-index",
        "config core.autocrlf true",
        "config core.autocrlf input",
        "config commit.gpgSign true",
        "sparse-checkout set --sparse-index q",
    ],
)
def test_repository_states(root, command):
    git(root, *command.split())
    assert_made(root)


@pytest.mark.parametrize("option", ["--depth=1", "--bare", "--filter=blob:none", "--no-checkout"])
def test_clones(root, tmp_path, option):
    commit_all(root)
    git(root, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", option, root.as_uri(), "clone")
    if option == "--bare":
        assert make(tmp_path / "clone") == [State.CREATED] * 2
    else:
        assert_made(tmp_path / "clone")


def test_linked_work_tree(root, tmp_path):
    git(root, "worktree", "add", "-q", tmp_path / "linked")
    commit_all(tmp_path / "linked")
    assert_made(tmp_path / "linked")


def test_checkout_in_a_subfolder(root):
    make(root / "p", [Commit("autoreg/one", "One", (Change("k/a.cc", b"a\n", b"A\n"),))])
    assert git(root, "diff", "--name-only", "HEAD", "autoreg/one") == "p/k/a.cc"


def test_inside_another_repositorys_hook(root, tmp_path, monkeypatch):
    other = git_init(write_tree(tmp_path / "other", {"x": "x"}))
    before = users_state(other)
    with monkeypatch.context() as patch:
        patch.setenv("GIT_DIR", str(other / ".git"))
        patch.setenv("GIT_INDEX_FILE", str(other / ".git/index"))
        patch.setenv("GIT_WORK_TREE", str(other))
        make(root)
    assert git(root, "show", "autoreg/one:top") == "T"
    assert (users_state(other), git(other, "branch", "--list", "autoreg/*")) == (before, "")


def test_no_hook_runs(root):
    hook = root / ".git/hooks/reference-transaction"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    assert_made(root)


def test_no_identity(root, monkeypatch):
    git(root, "config", "user.useConfigOnly", "true")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(root / "none"))
    with pytest.raises(UserError, match=r"git config user\.email"):
        make(root)


def test_a_branch_in_the_way_of_all(root):
    git(root, "branch", "autoreg")
    with pytest.raises(UserError, match="in the way"):
        make(root)


def test_an_unchanged_branch_stays(root, monkeypatch):
    make(root)
    before = tip(root)
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2040-01-01T00:00:00Z")
    assert (make(root), tip(root)) == ([State.UNCHANGED] * 2, before)


def test_rebuilt_when_the_base_has_moved(root):
    make(root)
    base = commit_all(root)
    assert (make(root), tip(root, "autoreg/one^")) == ([State.REBUILT] * 2, base)


@pytest.mark.parametrize(
    "arguments",
    [
        ["-a", "--amend", "--no-edit"],
        ["--amend", "--no-edit", "--signoff"],
        ["--amend", "--no-edit", "--author", "Other <other@example.com>"],
        ["--amend", "-m", "Reworded"],
        ["-a", "-m", "More"],
        ["-a", "-C", "HEAD"],
    ],
    ids=" ".join,
)
def test_a_persons_work_is_kept(root, arguments):
    make(root)
    git(root, "switch", "-q", ONE.branch)
    (root / "q/z").write_text("mine")
    git(root, "commit", *arguments)
    git(root, "switch", "-q", "--discard-changes", "main")
    theirs = tip(root)
    commit_all(root)
    assert (make(root), tip(root)) == ([State.KEPT, State.REBUILT], theirs)


def test_a_persons_branch_of_the_same_name_is_kept(root):
    git(root, "branch", ONE.branch)
    assert (make(root), tip(root)) == ([State.KEPT, State.CREATED], tip(root, "main"))


@pytest.mark.parametrize("rebasing", [False, True])
def test_a_checked_out_branch_is_kept(root, tmp_path, rebasing):
    make(root)
    before = tip(root)
    git(root, "worktree", "add", "-q", tmp_path / "linked", ONE.branch)
    if rebasing:
        editor = "sequence.editor=echo break >"
        git(tmp_path / "linked", "-c", editor, "rebase", "-i", "main")
    commit_all(root)
    kept, _ = Brancher(root, "HEAD").make([ONE, TWO])
    assert (kept.state, kept.reason, tip(root)) == (State.KEPT, "it is checked out", before)


def test_one_failure_does_not_stop_the_rest(root):
    git(root, "branch", "autoreg/one/below")
    assert make(root) == [State.FAILED, State.CREATED]


@pytest.mark.parametrize(
    ("rival", "state"),
    [(make, State.UNCHANGED), (lambda root: git(root, "branch", ONE.branch), State.KEPT)],
    ids=["another run", "a person"],
)
def test_losing_a_race(root, monkeypatch, rival, state):
    move = Repository.move

    def late_move(*arguments):
        monkeypatch.setattr(Repository, "move", move)
        rival(root)
        move(*arguments)

    monkeypatch.setattr(Repository, "move", late_move)
    assert make(root, [ONE]) == [state]


def test_names_are_valid_and_distinct(root):
    names = branch_names(["top_k", "TOP_K", "a b/../c.lock", "--", "核", "x" * 300])
    assert names[:2] == ["autoreg/top_k", "autoreg/TOP_K-2"]
    assert len(set(names)) == 6
    for name in names:
        git(root, "branch", name)
