"""Paddle's registry disagrees with the kernels before autoreg's patch, and agrees after it."""

import shutil
from pathlib import Path

import pytest

from autoreg.paddle.checkout import Checkout
from autoreg.source.tree import WorkTree
from tests.helpers import autoreg
from tests.real_paddle import wheel

TREE = Path(__file__).with_name("tree")
CORRECT = "proof_plain"
# The faulty kernels, each with a piece of the block that it should get.
FORMS = {
    "proof_constant": "OutputAt(1).SetDataType(phi::DataType::INT64)",
    "proof_corrected": "OutputAt(1).SetDataType(phi::DataType::INT64)",
    "proof_to_real": "ToReal(kernel_key.dtype())",
    "proof_to_complex": "ToComplex(kernel_key.dtype())",
    "proof_guard": "kernel_key.dtype() == phi::DataType::FLOAT16",
    "proof_stale_guard": "kernel_key.dtype() == phi::DataType::BFLOAT16",
    "proof_two_guards": "kernel_key.dtype() == phi::DataType::BOOL",
    "proof_overbroad": "kernel_key.dtype() == phi::DataType::",
    "proof_variant": "OutputAt(1).SetDataType(phi::DataType::INT64)",
    "proof_wrapped": "OutputAt(0).SetDataType(phi::DataType::BOOL)",
    "proof_wrapped_twin": "OutputAt(0).SetDataType(phi::DataType::BOOL)",
    "proof_wrapped_odd": "OutputAt(1).SetDataType(phi::DataType::INT64)",
    "proof_by_type": "UNDEFINED",
    "proof_by_code": "UNDEFINED",
    "proof_by_flag": "UNDEFINED",
    "proof_by_half": "FLOAT16) { kernel->OutputAt(1).SetDataType(phi::DataType::UNDEFINED)",
}


@pytest.fixture(scope="module")
def observe(paddle, tmp_path_factory):
    probe = wheel.compile_objects(paddle, [wheel.PROBE], tmp_path_factory.mktemp("probe"))

    def run(tree):
        folder = tmp_path_factory.mktemp("build")
        objects = wheel.compile_objects(paddle, sorted(tree.rglob("*.cc")), folder)
        return wheel.observe(paddle, objects + probe, folder)

    return run


@pytest.fixture(scope="module")
def patched(tmp_path_factory):
    tree = Path(shutil.copytree(TREE, tmp_path_factory.mktemp("patched") / "tree"))
    run = autoreg("patch", CORRECT, *FORMS, "--write", "--no-cache", repo=tree)
    assert run.code == 0, run.stderr
    return tree


@pytest.fixture(scope="module")
def before(observe):
    return observe(TREE)


@pytest.fixture(scope="module")
def after(observe, patched):
    return observe(patched)


def mismatches(observed, kernel):
    runs = [output for output in observed if output.kernel == kernel]
    assert runs, f"{kernel} did not run"
    return [output for output in runs if output.expected != output.produced]


@pytest.mark.parametrize("kernel", FORMS)
def test_the_patch_makes_the_registry_match_the_kernel(before, after, kernel):
    assert mismatches(before, kernel)
    assert mismatches(after, kernel) == []


def test_a_correct_kernel_stays_correct(before, after):
    assert mismatches(before, CORRECT) == mismatches(after, CORRECT) == []


@pytest.mark.parametrize("kernel", [name for name in FORMS if "UNDEFINED" in FORMS[name]])
def test_infer_meta_leaves_a_dtype_unset_until_it_is_repaired(before, after, kernel):
    def supplied(observed):
        return {out.supplied for out in observed if (out.kernel, out.index) == (kernel, "1")}

    assert "UNDEFINED" in supplied(before)
    assert "UNDEFINED" not in supplied(after)


@pytest.mark.parametrize("kernel", FORMS)
def test_each_form_of_block_is_exercised(patched, kernel):
    registration = Checkout(WorkTree(patched)).registrations([kernel])[-1]
    assert "".join(FORMS[kernel].split()) in "".join(registration.block_text.split())
