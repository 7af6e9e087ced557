import pytest

from tests.helpers import autoreg, write_tree
from tests.infer.declared import trees

SET = "index->set_dtype(dtype);"
UNDEFINED = "kernel->OutputAt(1).SetDataType(phi::DataType::UNDEFINED);"


def faults(root, files):
    write_tree(root, files)
    run = autoreg("check", "--format", "json", "--select", "undefined-throws", repo=root)
    return run.json["registrations"][0]["outputs"][1]["faults"]


@pytest.mark.parametrize(
    ("meta", "more", "note"),
    [("", {}, "no dtype on some path"), (SET, trees.HAND_WRITTEN, "hand-written")],
)
def test_a_line_that_nothing_supplies_is_reported_at_the_registration(tmp_path, meta, more, note):
    (fault,) = faults(tmp_path, trees.pick(meta=meta, block=UNDEFINED) | more)
    assert (fault["file"], fault["impact"]) == (trees.KERNEL, "static-build")
    assert note in fault["note"]


def test_the_blacklist_makes_it_latent(tmp_path):
    (fault,) = faults(tmp_path, trees.pick(block=UNDEFINED) | trees.executor("pick"))
    assert fault["impact"] == "latent"


def test_a_line_that_is_yet_to_be_written_has_no_such_fault(tmp_path):
    assert faults(tmp_path, trees.pick()) == []


def test_an_output_in_place_has_its_inputs_dtype(tmp_path):
    files = trees.pick(trees.BY_INPUT, block=UNDEFINED)
    files[trees.YAML] += "  inplace : (y -> index)\n"
    assert faults(tmp_path, files) == []


def test_an_operator_that_only_pir_has_never_meets_static_build(tmp_path):
    files = trees.pick(block=UNDEFINED)
    files["paddle/phi/ops/yaml/inconsistent/static_ops.yaml"] = files.pop(trees.YAML)
    assert faults(tmp_path, files) == []
