"""git 2.17, which Ubuntu 18.04 and Paddle's older images have.

Set AUTOREG_OLD_GIT to such a program to run it too. Otherwise a stand-in refuses what came later.
"""

import os
import shutil

import pytest

from tests.helpers import autoreg, git, write_tree

LATER = "--show-current|--end-of-options|--path-format*|--sparse|--deduplicate|switch|restore"
STAND_IN = f"""\
#!/bin/sh
for word; do case $word in {LATER}) echo "error: unknown option $word" >&2; exit 129;; esac; done
exec {shutil.which("git")} "$@"
"""


@pytest.fixture
def old_git(example, tmp_path, monkeypatch):
    for name in ("user.name", "user.email"):  # it doesn't know GIT_CONFIG_GLOBAL
        git(example, "config", name, git(example, "config", name))
    stand_in = write_tree(tmp_path / "bin", {"git": STAND_IN}) / "git"
    stand_in.chmod(0o755)
    program = os.environ.get("AUTOREG_OLD_GIT", stand_in)
    monkeypatch.setenv("PATH", os.path.dirname(program), prepend=os.pathsep)


def test_branches_and_their_texts(example, tmp_path, old_git):
    base = git(example, "rev-parse", "HEAD")
    assert autoreg("check", "top_k", "--since", "main", repo=example).code == 0
    assert autoreg("patch", "top_k", "--branch", "--rev", "main", repo=example).code == 0
    git(example, "checkout", "-q", "autoreg/top_k")
    assert autoreg("batch", "-", "--out", tmp_path / "out", repo=example, stdin="abs").code == 0
    assert git(example, "rev-parse", "autoreg/abs^") == base
    assert "--base main " in (tmp_path / "out/commands.sh").read_text()
