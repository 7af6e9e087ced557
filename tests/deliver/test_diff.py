"""`git apply` turns the diff of any change into exactly that change."""

import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autoreg.deliver.diff import unified_diff
from autoreg.model.edits import Change
from autoreg.source.git import repository_prefix
from tests.helpers import git, git_init, write_tree

CONTENTS = {
    "crlf": (b"a\r\nb {}\r\nc\r\n", b"a\r\nb {\r\n  x;\r\n}\r\nc\r\n"),
    "mixed": (b"a\nb {}\r\nc\rd\n", b"a\nb {\r\n}\r\nc\rd\n"),
    "bom": (b"\xef\xbb\xbfa\nb\n", b"\xef\xbb\xbfa\nc\n"),
    "gbk": ("// 中文\na\n".encode("gbk"), "// 中文\nb\n".encode("gbk")),
    "no final newline": (b"a\nb {}", b"a\nb {\n}"),
    "no final newline in the context": (b"a\nb", b"c\nb"),
    "far apart": (b"a\n" + b"x\n" * 20 + b"b\n", b"c\n" + b"x\n" * 20 + b"d\n"),
    "looks like a diff": (b"-- a\n++ b\n\x0c\n", b"++ b\n@@ c\n\x0c\n"),
}
PATHS = ["a b/c d.cc", "核/函数.cc", 'q"\\.cc', "t\tn\n.cc", "é x.cc", os.fsdecode(b"\xd6\xd0.cc")]


def applied(root, change, folder=None):
    diff = unified_diff([change], repository_prefix(root))
    git(folder or root, "apply", "--whitespace=nowarn", stdin=diff)
    return (root / change.file).read_bytes()


@pytest.mark.parametrize("case", CONTENTS)
def test_contents(tmp_path, case):
    before, after = CONTENTS[case]
    assert applied(write_tree(tmp_path, {"k.cc": before}), Change("k.cc", before, after)) == after


@pytest.mark.parametrize("path", PATHS, ids=ascii)
def test_paths(tmp_path, path):
    assert applied(write_tree(tmp_path, {path: b"a\n"}), Change(path, b"a\n", b"b\n")) == b"b\n"


@pytest.mark.parametrize("folder", ["", "Paddle"])
def test_checkout_in_a_subfolder(tmp_path, folder):
    git_init(write_tree(tmp_path, {"Paddle/k.cc": b"a\n"}))
    assert applied(tmp_path / "Paddle", Change("k.cc", b"a\n", b"b\n"), tmp_path / folder) == b"b\n"


def test_autocrlf(tmp_path):
    git_init(write_tree(tmp_path, {"k.cc": b"a\nb\n"}))
    git(tmp_path, "config", "core.autocrlf", "true")
    (tmp_path / "k.cc").write_bytes(b"a\r\nb\r\n")
    assert applied(tmp_path, Change("k.cc", b"a\r\nb\r\n", b"a\r\nc\r\n")) == b"a\r\nc\r\n"


def test_no_change_no_diff():
    assert unified_diff([Change("k.cc", b"a", b"a")]) == b""


texts = st.lists(st.sampled_from([b"a", b"\n", b"\r\n", b"\r", b"\xff", b"-", b"\\"]), min_size=1)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(texts.map(b"".join), texts.map(b"".join))
def test_any_bytes(tmp_path_factory, before, after):
    root = write_tree(tmp_path_factory.mktemp("diff"), {"k.cc": before})
    assert applied(root, Change("k.cc", before, b"new" + after)) == b"new" + after
