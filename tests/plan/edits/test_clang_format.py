"""A formatter that is missing or fails is said aloud."""

import sys

import pytest

from autoreg.plan.edits import clang_format
from tests.helpers import autoreg, write_tree

LINE = "kernel->OutputAt(1).SetDataType(phi::DataType::INT64);"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Takes the wheel away, and gives a function that puts a shell script in its place."""
    folder = tmp_path / "bin"
    monkeypatch.setitem(sys.modules, "clang_format", None)
    monkeypatch.setattr(clang_format.shutil, "which", lambda name: next(folder.glob(name), None))

    def script(text):
        (write_tree(folder, {"clang-format": f"#!/bin/sh\n{text}\n"}) / "clang-format").chmod(0o755)

    for cached in (clang_format.find, clang_format.objection_to):
        cached.cache_clear()
    yield script
    for cached in (clang_format.find, clang_format.objection_to):
        cached.cache_clear()


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (None, "not installed"),
        ("echo Bad CPU type >&2; exit 1", "Bad CPU type"),
        ("echo clang-format version 10.0.0", "version 10"),
        ("echo clang-format version 18.1.0", "formatted by clang-format 18"),
    ],
)
def test_without_version_13_the_patch_comes_with_a_note(example, install, script, message):
    if script:
        install(script)
    run = autoreg("patch", "top_k", "--format=json", "--jobs=1", repo=example)
    assert (run.code, run.json["patches"][0]["diff"].count(LINE)) == (0, 3)
    assert message in run.json["notes"][0]
    assert message in run.stderr


def test_a_crash_on_an_edit_blocks_it(example, install):
    install('case "$*" in *--offset*) exit 139;; *) echo version 13.0.0;; esac')
    run = autoreg("patch", "top_k", "--format=json", "--jobs=1", repo=example)
    assert "clang-format failed on paddle/" in run.json["entries"][0]["todo"][0]
    assert run.json["patches"] == []


def test_a_rejected_style(example):
    write_tree(example, {".clang-format": "BasedOnStyle: Nobody\n"})
    run = autoreg("patch", "top_k", repo=example)
    assert "clang-format rejects .clang-format" in run.stderr
    assert run.stdout.count(LINE) == 3
