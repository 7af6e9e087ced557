import json
from pathlib import Path

import pytest

from tests.gate.trees import AS_INT64, SET_INT64, count_kernel, operator, reported
from tests.helpers import autoreg, kernel_file, kernel_source, write_tree

VERSION_1 = Path(__file__).with_name("baseline-1.json")
PLUGIN = "PD_REGISTER_PLUGIN_KERNEL"
VERSION_2 = VERSION_1.with_name("baseline-2.json")


@pytest.fixture
def root(tmp_path):
    flag = kernel_file("flag", "dev_ctx.template Alloc<bool>(out);", dtypes="float, bool")
    return write_tree(tmp_path / "tree", count_kernel() | flag)


def test_a_file_of_version_1_is_read(root):
    assert reported(root, "--baseline", VERSION_1) == []


def test_version_2_is_written_byte_for_byte_and_read(root, tmp_path):
    write_tree(root, operator("count"))
    autoreg("check", "--write-baseline", tmp_path / "new.json", repo=root)
    assert (tmp_path / "new.json").read_bytes() == VERSION_2.read_bytes()
    assert reported(root, "--baseline", VERSION_2) == []


@pytest.mark.parametrize(
    ("options", "left"),
    [
        (["--select", "missing"], ["count CPU infermeta-wrong", "count GPU infermeta-wrong"]),
        (["--backend", "gpu"], ["count CPU infermeta-wrong", "count CPU missing"]),
        ([], []),
    ],
)
def test_writing_replaces_only_what_was_sought(tmp_path, options, left):
    def kernels(**block):
        return count_kernel(**block) | count_kernel(backend="GPU", **block)

    root, file = write_tree(tmp_path / "tree", kernels() | operator()), tmp_path / "known.json"
    autoreg("check", "--write-baseline", file, repo=root)
    write_tree(root, kernels(block=SET_INT64) | operator(body="out->set_dtype(DataType::INT64);"))
    autoreg("check", *options, "--write-baseline", file, repo=root)
    entries = json.loads(file.read_text())["findings"]
    assert [f"{each['kernel']} {each['backend']} {each['code']}" for each in entries] == left


def test_a_baseline_speaks_only_of_the_codes_that_were_selected(root, tmp_path):
    write_tree(root, operator("count"))
    autoreg("check", "--select", "missing,wrong", "--write-baseline", tmp_path / "b", repo=root)
    assert reported(root, "--baseline", tmp_path / "b") == []
    asked = reported(root, "--baseline", tmp_path / "b", "--select", "all")
    assert asked == ["count CPU infermeta-wrong"]


def test_writing_for_one_name_keeps_the_others(root, tmp_path):
    file = tmp_path / "baseline.json"
    file.write_bytes(VERSION_1.read_bytes())
    write_tree(root, count_kernel(block="kernel->OutputAt(0).SetDataType(phi::DataType::INT64);"))
    autoreg("check", "count", "--write-baseline", file, repo=root)
    assert [each["kernel"] for each in json.loads(file.read_text())["findings"]] == ["flag"]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b'{"version": 3, "findings": []}', "has version 3"),
        (b'{"version": 2, "codes": ["odd"], "findings": []}', "'odd'"),
        (b"<<<<<<< ours\n", "is not a baseline"),
        (b"\xff\xfe\xfd", "is not a baseline"),
        (b"[]", "`version`"),
        (b'{"version": 1, "findings": [3]}', "`inferred`"),
        (VERSION_1.read_bytes().replace(b'"missing"', b'"fine"'), "'fine'"),
    ],
    ids=["newer", "code", "conflict", "binary", "list", "entry", "status"],
)
def test_a_bad_file_is_refused(root, tmp_path, content, complaint):
    (tmp_path / "bad.json").write_bytes(content)
    assert complaint in autoreg("check", "--baseline", tmp_path / "bad.json", repo=root).error


@pytest.mark.parametrize("option", ["--baseline", "--write-baseline"])
def test_an_unreachable_file_is_refused(root, option):
    assert "the baseline" in autoreg("check", option, root / "no/such.json", repo=root).error


def test_two_plugins_that_share_a_backends_name_keep_their_own_records(tmp_path):
    def plugin(name, block=""):
        source = kernel_source("count", AS_INT64, backend="GPUDNN", block=block)
        return {f"backends/{name}/kernels/count.cc": source.replace("PD_REGISTER_KERNEL", PLUGIN)}

    root, file = write_tree(tmp_path / "tree", plugin("one") | plugin("two")), tmp_path / "b.json"
    autoreg("check", "--write-baseline", file, repo=root)
    write_tree(root, plugin("one", SET_INT64))
    autoreg("check", "backends/one", "--write-baseline", file, repo=root)
    assert [each["owner"] for each in json.loads(file.read_text())["findings"]] == ["two"]
    assert reported(root, "--baseline", file) == []
