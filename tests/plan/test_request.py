"""A plan keeps to the codes, backends and paths that it is given."""

import pytest

from tests.helpers import autoreg, git_init, kernel_file, write_tree
from tests.plan.repair.support import ALLOC, SOURCE, YAML, Patched, entry, infer_metas
from tests.plan.support import EXECUTOR, blacklist, setter

CPU, GPU = "paddle/phi/kernels/cpu/pick_kernel.cc", "paddle/phi/kernels/gpu/pick_kernel.cu"
WIDE = ALLOC.format("int64_t")


def tree(gpu_block=""):
    return (
        kernel_file("pick", WIDE)
        | kernel_file("pick", WIDE, backend="GPU", block=gpu_block)
        | infer_metas(PickInferMeta="out->set_dims(x.dims());")
        | {YAML: entry("pick", "PickInferMeta"), EXECUTOR: blacklist("pick", "other")}
    )


@pytest.mark.parametrize(
    ("options", "changed"),
    [
        ([], {CPU, GPU, SOURCE, EXECUTOR}),
        (["--select", "missing,wrong"], {CPU, GPU, EXECUTOR}),
        (["--select", "infermeta"], {SOURCE}),
        (["--backend", "gpu"], {GPU, SOURCE}),
    ],
)
def test_only_what_is_selected_is_edited(tmp_path, options, changed):
    done = Patched(tmp_path, tree(), options=options)
    assert (done.status, done.changed, done.delisted) == ("ready", changed, EXECUTOR in changed)
    assert ("stays on the blacklist" in " ".join(done.entry["notes"])) != done.delisted


def test_an_operator_is_delisted_with_its_last_backend(tmp_path):
    done = Patched(tmp_path, tree(setter(0, "INT64")), options=["--backend", "CPU"])
    assert (done.delisted, done.changed) == (True, {CPU, SOURCE, EXECUTOR})


def test_nothing_outside_the_paths_is_edited(tmp_path):
    done = Patched(tmp_path, tree(), options=[tmp_path / "paddle/phi/kernels/gpu"])
    assert (done.status, done.changed) == ("partial", {GPU})
    assert "outside the given paths" in done.todo


def test_a_fault_that_is_left_does_not_keep_an_operator_listed(tmp_path):
    files = tree() | kernel_file("pick", ALLOC.format("int"), backend="GPU")
    done = Patched(tmp_path, files)
    assert (done.status, done.delisted, done.changed) == ("partial", True, {CPU, GPU, EXECUTOR})
    assert "it serves both" in done.todo


def test_batch_takes_an_operator_whose_only_fault_is_in_its_infer_meta(tmp_path):
    files = kernel_file("pick") | kernel_file("fine") | infer_metas(PickInferMeta="")
    root = git_init(write_tree(tmp_path, files | {YAML: entry("pick", "PickInferMeta")}))
    entries = autoreg("batch", "--dry-run", "--format", "json", repo=root).json["entries"]
    assert [(each["name"], each["status"]) for each in entries] == [("pick", "ready")]
