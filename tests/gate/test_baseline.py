import json
from pathlib import Path

import pytest

from tests.gate.trees import count_kernel, reported
from tests.helpers import autoreg, kernel_file, write_tree

VERSION_1 = Path(__file__).with_name("baseline-1.json")


@pytest.fixture
def root(tmp_path):
    flag = kernel_file("flag", "dev_ctx.template Alloc<bool>(out);", dtypes="float, bool")
    return write_tree(tmp_path / "tree", count_kernel() | flag)


def test_a_file_of_version_1_is_read(root):
    assert reported(root, "--baseline", VERSION_1) == []


def test_version_1_is_written_byte_for_byte(root, tmp_path):
    autoreg("check", "--write-baseline", tmp_path / "new.json", repo=root)
    assert (tmp_path / "new.json").read_bytes() == VERSION_1.read_bytes()


def test_writing_for_one_name_keeps_the_others(root, tmp_path):
    file = tmp_path / "baseline.json"
    file.write_bytes(VERSION_1.read_bytes())
    write_tree(root, count_kernel(block="kernel->OutputAt(0).SetDataType(phi::DataType::INT64);"))
    autoreg("check", "count", "--write-baseline", file, repo=root)
    assert [each["kernel"] for each in json.loads(file.read_text())["findings"]] == ["flag"]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b'{"version": 2, "findings": []}', "has version 2"),
        (b"<<<<<<< ours\n", "is not a baseline"),
        (b"\xff\xfe\xfd", "is not a baseline"),
        (b"[]", "`version`"),
        (b'{"version": 1, "findings": [3]}', "`inferred`"),
        (VERSION_1.read_bytes().replace(b'"missing"', b'"fine"'), "'fine'"),
    ],
    ids=["newer", "conflict", "binary", "list", "entry", "status"],
)
def test_a_bad_file_is_refused(root, tmp_path, content, complaint):
    (tmp_path / "bad.json").write_bytes(content)
    assert complaint in autoreg("check", "--baseline", tmp_path / "bad.json", repo=root).error


@pytest.mark.parametrize("option", ["--baseline", "--write-baseline"])
def test_an_unreachable_file_is_refused(root, option):
    assert "the baseline" in autoreg("check", option, root / "no/such.json", repo=root).error
