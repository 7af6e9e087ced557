"""Pull requests go to the branch that the base belongs to, and are titled as its commits are."""

import pytest

from autoreg.deliver.history import History
from tests.helpers import commit_all, git, git_init


@pytest.fixture
def clone(tmp_path):
    """A clone of a repository whose `develop` and `release/3.0` have gone their own ways."""
    origin = tmp_path / "origin"
    origin.mkdir()
    git(git_init(origin), "branch", "-m", "develop")
    git(origin, "checkout", "-q", "-b", "release/3.0")
    commit_all(origin, "Pick")
    git(origin, "tag", "v3.0.0")
    commit_all(origin, "Pick more")
    git(origin, "checkout", "-q", "develop")
    commit_all(origin)
    git(tmp_path, "clone", "-q", origin, "clone")
    return tmp_path / "clone"


@pytest.mark.parametrize(
    ("rev", "base"),
    [
        ("HEAD", "develop"),
        ("HEAD~", "develop"),
        ("origin/release/3.0", "release/3.0"),
        ("v3.0.0", "release/3.0"),
    ],
)
def test_the_base_of_a_revision(clone, rev, base):
    history = History(clone, git(clone, "rev-parse", rev), rev)
    assert (history.base_branch, history.is_release) == (base, base != "develop")


@pytest.mark.parametrize("base", ["develop", "release/3.0"])
def test_the_base_of_a_persons_own_branch(clone, base):
    git(clone, "checkout", "-q", "-b", "mine", f"origin/{base}")
    assert History(clone, commit_all(clone, "Mine"), "HEAD").base_branch == base


def test_a_repository_with_other_names(tmp_path):
    git(git_init(tmp_path), "branch", "-m", "trunk")
    assert History(tmp_path, "HEAD", "HEAD").base_branch == "trunk"


MIXED = ["[XPU] a", "[CodeStyle] b", "【CINN】c", "[Metax] d", "e"]


@pytest.mark.parametrize(
    ("subjects", "backends", "is_plugin", "tag"),
    [
        (["a", "b", "[PHI] c"], {"CPU"}, False, None),
        (MIXED, {"CPU"}, False, "PHI"),
        (MIXED, {"XPU"}, False, "XPU"),
        (MIXED, {"XPU", "CPU"}, False, "PHI"),
        (["[Ops] a", "[Ops] b"], {"CPU"}, False, "Ops"),
        (["[XPU] a", "[XPU] b"], {"CPU"}, False, "PHI"),
        (["a", "b", "[Metax] c"], {"metax_gpu"}, True, "Metax"),
        (MIXED, {"npu"}, True, "NPU"),
        (MIXED, {"npu", "metax_gpu"}, True, None),
    ],
)
def test_the_tag_of_a_title(tmp_path, subjects, backends, is_plugin, tag):
    git_init(tmp_path)
    for subject in subjects:
        commit_all(tmp_path, subject)
    assert History(tmp_path, "HEAD", "HEAD").title_tag(backends, is_plugin) == tag
