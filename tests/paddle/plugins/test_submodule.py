"""Which Paddle a plugin is checked with."""

import shutil

import pytest

from tests.helpers import autoreg, commit_all, git, git_init, replace_in, write_tree
from tests.paddle.plugins.trees import ACME, BODY, body, inferred, paddle_files, plugin

GITMODULES = '[submodule "Paddle"]\n\tpath = Paddle\n\turl = ../Paddle\n'


@pytest.fixture
def root(tmp_path):
    """A repository that pins its submodule."""
    root = plugin(tmp_path / "plugin", {".gitmodules": GITMODULES})
    git_init(root / "Paddle")
    return git_init(root)


def test_the_submodule_is_used_without_a_word(root):
    assert inferred(root) == {"acme": "int64"}
    assert "submodule" not in autoreg("check", repo=root).stderr


def test_a_named_paddle_wins(root, tmp_path):
    other = write_tree(tmp_path / "other", paddle_files({BODY: body("int")}))
    assert inferred(root, "--paddle", other) == {"acme": "int32"}


def test_a_backends_folder_as_the_root(root):
    assert inferred(root / ACME) == {"acme": "int64"}


def test_a_revision_is_checked_with_the_commit_that_it_pins(root):
    replace_in(root / "Paddle" / BODY, "<int64_t>", "<int>")
    commit_all(root / "Paddle")
    assert inferred(root) == {"acme": "int32"}
    assert inferred(root, "--rev", "HEAD") == {"acme": "int64"}
    commit_all(root)
    assert inferred(root, "--rev", "HEAD") == {"acme": "int32"}


def test_a_revision_that_holds_paddle_as_plain_files(tmp_path):
    root = git_init(plugin(tmp_path))
    replace_in(root / "Paddle" / BODY, "<int64_t>", "<int>")
    assert inferred(root, "--rev", "HEAD") == {"acme": "int64"}


def test_a_pinned_commit_that_was_not_fetched_is_named(root):
    absent = "1" * 40
    git(root, "update-index", "--cacheinfo", f"160000,{absent},Paddle")
    git(root, "commit", "-qm", "Pin a later Paddle")
    assert inferred(root, "--rev", "HEAD") == {"acme": "int64"}
    assert (
        f"git -C Paddle fetch origin {absent}"
        in autoreg("check", "--rev", "HEAD", repo=root).stderr
    )


@pytest.mark.parametrize("arguments", [(), ("--rev", "HEAD")])
def test_an_empty_submodule_has_its_cost_and_its_remedy_told(root, arguments):
    shutil.rmtree(root / "Paddle")
    (root / "Paddle").mkdir()
    assert inferred(root, *arguments) == {"acme": "unknown"}
    told = autoreg("check", *arguments, repo=root).stderr
    assert told.count("git submodule update --init") == 1
    assert "kernels whose body is in Paddle are `unknown`" in told
    assert "1 output: the body is in Paddle, which wasn't found" in told
