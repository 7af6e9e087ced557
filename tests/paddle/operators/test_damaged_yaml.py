"""An entry that can't be read must not pass for an operator that has no InferMeta."""

import pytest

from tests.check.rules.infermeta_trees import YAML, alloc, demo
from tests.helpers import autoreg, kernel_file, replace_in, write_tree

OPS = f"{YAML}/ops.yaml"
DAMAGE = {
    "a merge conflict": "<<<<<<< HEAD\n  output : Tensor(a)\n=======\n  output :",
    "a tab": "\toutput :",
    "an open bracket": "  optional : [x\n  output :",
}


def tree(tmp_path):
    files = demo(alloc("int64_t"), "out->set_dims(x.dims());") | kernel_file("bystander")
    return write_tree(tmp_path, files)


def outputs(root):
    sites = autoreg("check", "--format", "json", repo=root).json["registrations"]
    return {site["kernel"]: site["outputs"][0] for site in sites}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE.keys())
def test_its_kernel_is_unknown_and_gets_no_patch(tmp_path, damage):
    root = tree(tmp_path)
    assert outputs(root)["demo"]["status"] == "missing"
    replace_in(root / OPS, "  output :", damage)
    found = outputs(root)
    assert (found["demo"]["status"], found["bystander"]["status"]) == ("unknown", "ok")
    (why,) = found["demo"]["evidence"]
    assert why["file"] == OPS
    assert why["note"].startswith("the entry of `demo` isn't valid YAML: ")
    (entry,) = autoreg("patch", "demo", "--format", "json", repo=root).json["entries"]
    assert entry["status"] == "blocked"


def test_so_it_is_with_the_legacy_names(tmp_path):
    compat = f"{YAML}/op_compat.yaml"
    root = write_tree(tree(tmp_path), {compat: "- op : demo\n  inputs : {x : X\n"})
    (why,) = outputs(root)["demo"]["evidence"]
    assert (why["file"], why["line"]) == (compat, 2)
