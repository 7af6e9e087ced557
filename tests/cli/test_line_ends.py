"""Files whose lines end in CR alone are read like any other, and never edited."""

import pytest

from tests.helpers import KERNELS, autoreg

INFER_META = "paddle/phi/infermeta/unary.cc"


def with_bare_cr(root, paths):
    for path in paths:
        (root / path).write_bytes(
            b"// A comment.\r" + (root / path).read_bytes().replace(b"\n", b"\r")
        )


def faults(root):
    sites = autoreg("check", "--format", "json", repo=root).json["registrations"]
    return [
        (site["kernel"], site["backend"], fault["code"], fault["note"])
        for site in sites
        for output in site["outputs"]
        for fault in output["faults"]
    ]


@pytest.mark.parametrize("pattern", ["*.cc", "*.h", "*.cu"])
def test_the_faults_are_the_same(example, pattern):
    expected = faults(example)
    with_bare_cr(example, example.rglob(pattern))
    assert faults(example) == expected != []


def test_the_yaml_is_read(example):
    expected = faults(example)
    for path in example.rglob("*.yaml"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r"))
    assert faults(example) == expected


@pytest.mark.parametrize(
    ("name", "path"), [("abs", f"{KERNELS}/cpu/abs_kernel.cc"), ("unique", INFER_META)]
)
def test_such_a_file_is_not_edited(example, name, path):
    with_bare_cr(example, [path])
    before = (example / path).read_bytes()
    (entry,) = autoreg("patch", name, "--write", "--format", "json", repo=example).json["entries"]
    assert entry["status"] != "ready" and "CR alone" in " ".join(entry["todo"])
    assert (example / path).read_bytes() == before
