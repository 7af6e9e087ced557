"""Files as arguments, as pre-commit passes them."""

import re
import shlex
import tomllib

import pytest
import yaml

from tests.gate.trees import reported
from tests.helpers import (
    EXAMPLE,
    KERNELS,
    PROJECT,
    autoreg,
    commit_all,
    copy_example,
    replace_in,
    write_tree,
)


def checked(root, *words):
    run = autoreg("check", *words, "--format", "json", repo=root)
    return sorted(f"{site['kernel']} {site['backend']}" for site in run.json["registrations"])


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ([f"{KERNELS}/gpu/top_k_kernel.cu"], ["topk GPU"]),
        ([f"{KERNELS}/funcs/select_largest.h"], ["topk CPU"]),
        ([f"{KERNELS}/impl/unique_kernel_impl.h"], ["unique CPU", "unique GPU"]),
        ([f"{KERNELS}/xpu/"], ["layer_norm XPU", "topk XPU"]),
        ([EXAMPLE / KERNELS / "cpu/abs_kernel.cc"], ["abs CPU"]),
        (["scale", f"{KERNELS}/cpu/scale_kernel.cc", "abs"], ["abs CPU", "scale CPU"]),
        (["tracker.md"], []),
    ],
)
def test_a_path_stands_for_the_kernels_that_depend_on_it(words, expected):
    assert checked(EXAMPLE, *words) == expected


def test_a_header_counts_though_no_evidence_names_it(example):
    trait = "paddle/phi/common/amp_type_traits.h"
    replace_in(example / trait, "using Type = T;", "using Type = double;")
    assert "layer_norm CPU missing" in reported(example, trait)


def test_paths_start_at_the_current_folder(monkeypatch):
    monkeypatch.chdir(EXAMPLE / KERNELS / "cpu")
    assert checked(None, "abs_kernel.cc", "../gpu/top_k_kernel.cu") == ["abs CPU", "topk GPU"]


def test_a_name_wins_over_a_folder_of_that_name(example, monkeypatch):
    write_tree(example, {"scale/notes.txt": "none"})
    monkeypatch.chdir(example)
    assert checked(None, "scale") == ["scale CPU"]
    assert checked(None, "paddle") == checked(None, ".") == checked(None)


def test_a_deleted_file_passes_but_a_mistyped_one_is_refused(example):
    (example / KERNELS / "cpu/abs_kernel.cc").unlink()
    commit_all(example)
    assert reported(example, f"{KERNELS}/cpu/abs_kernel.cc") == []
    assert "no such file" in autoreg("check", f"{KERNELS}/cpu/abz.cc", repo=example).error


def test_a_mistyped_path_is_refused_where_git_cannot_be_asked(tmp_path, monkeypatch):
    root, mistyped = copy_example(tmp_path / "tree"), f"{KERNELS}/cpu/abz.cc"
    assert "not a git repository" in autoreg("check", mistyped, repo=root).error
    monkeypatch.setenv("PATH", str(tmp_path))
    error = autoreg("check", mistyped, repo=root).error
    assert "no such file" in error and "cannot run git" in error


def test_a_file_outside_the_checkout_is_refused():
    assert "outside the checkout" in autoreg("check", PROJECT / "Makefile", repo=EXAMPLE).error


def test_the_documented_hook_asks_for_a_python_that_autoreg_runs_on():
    config = re.search(r"```yaml\n(repos:.*?)```", (PROJECT / "docs/ci.md").read_text(), re.DOTALL)
    (hook,) = yaml.safe_load(config[1])["repos"][0]["hooks"]
    needed = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["requires-python"]
    assert hook["language_version"] == needed.replace(">=", "python~=")


def test_the_hook_is_a_check_of_the_files_given(monkeypatch):
    (hook,) = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    _, *entry = shlex.split(hook["entry"])
    monkeypatch.chdir(EXAMPLE)
    assert autoreg(*entry, f"{KERNELS}/cpu/scale_kernel.cc").code == 0
    assert autoreg(*entry, f"{KERNELS}/cpu/abs_kernel.cc").code == 1
