"""Programs that fail under PIR with a faulty InferMeta or kernel run after autoreg's patch.

The tree's InferMeta functions are preloaded in place of the wheel's. The wheel has its YAML
compiled in, so where the patch points an entry at a new function, that one is given the old name.
"""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.helpers import autoreg
from tests.real_paddle import wheel

TREE = Path(__file__).with_name("pir_tree")
PROGRAMS = Path(__file__).with_name("pir_programs.py")
YAML = "paddle/phi/ops/yaml/ops.yaml"
INFER_META = "paddle/phi/infermeta/examples.cc"
KERNEL = "paddle/phi/kernels/cpu/eigh_kernel.cc"

# Each program's right dtype, and the form of repair that it shows.
FORMS = {
    "equal_all": ("bool", "make_ddim({})); out->set_dtype(phi::DataType::BOOL);"),
    "overlap_add": ("float64", "x.dims()[0]})); out->set_dtype(x.dtype());"),
    "unique values": ("float64", "counts) { if (out) { out->set_dtype(x.dtype()); }"),
    "unique": ("int64", "if (counts) { counts->set_dtype(dtype); }"),
    "accuracy": ("int32", "correct->set_dtype(phi::DataType::INT32);"),
    "angle": ("float32", "out->set_dtype(phi::dtype::ToReal(x.dtype()));"),
    "bincount": ("int64", "make_ddim({-1})); if (weights) {"),
    "bincount with weights": ("float64", "weights.dtype() == phi::DataType::FLOAT32"),
    "all": ("bool", "ReduceInferMeta(x, axis, keep_dim, out); out->set_dtype("),
    "log2": ("float32", "!out->is_same_tensor(x)) { out->set_dtype(phi::DataType::FLOAT32);"),
    "eigh": ("float32", "Alloc<float>(w); return;"),
}


@pytest.fixture(scope="module")
def patched(tmp_path_factory):
    tree = Path(shutil.copytree(TREE, tmp_path_factory.mktemp("patched") / "tree"))
    names = dict.fromkeys(name.split()[0] for name in FORMS)
    run = autoreg("patch", *names, "--write", "--no-cache", repo=tree)
    assert run.code == 0, run.stdout + run.stderr
    return tree


@pytest.fixture(scope="module")
def before(paddle, tmp_path_factory):
    return fates(paddle, TREE, tmp_path_factory.mktemp("before"))


@pytest.fixture(scope="module")
def after(paddle, patched, tmp_path_factory):
    return fates(paddle, patched, tmp_path_factory.mktemp("after"))


def fates(paddle, tree, folder):
    old, new = (re.findall(r"func : (\w+InferMeta)", (t / YAML).read_text()) for t in (TREE, tree))
    source = (tree / INFER_META).read_text()
    header = (tree / INFER_META).with_suffix(".h").read_text().replace("#pragma once", "")
    source = source.replace('#include "paddle/phi/infermeta/examples.h"', header)
    for shared, own in {pair for pair in zip(old, new, strict=True) if pair[0] != pair[1]}:
        source = re.sub(rf"\b{shared}\b", f"Shared{shared}", source).replace(own, shared)
    (folder / "examples.cc").write_text(source)
    objects = wheel.compile_objects(paddle, [folder / "examples.cc", tree / KERNEL], folder)
    preloaded, kernels = (wheel.link(paddle, [each], each.with_suffix(".so")) for each in objects)
    wheel.run_python(paddle, PROGRAMS, kernels, folder / "report.json", preload=preloaded)
    return json.loads((folder / "report.json").read_text())


@pytest.mark.parametrize("program", FORMS)
def test_a_program_that_misbehaved_is_right_after_the_patch(before, after, program):
    assert before[program] == "throws on a dtype" or " or " in before[program]
    assert after[program] == FORMS[program][0]


def test_a_program_that_works_in_place_still_runs(before, after):
    assert before["log2 in place"] == after["log2 in place"] == "float64"


@pytest.mark.parametrize("program", FORMS)
def test_each_form_of_repair_is_exercised(patched, program):
    code = "".join((patched / path).read_text() for path in (INFER_META, KERNEL))
    assert "".join(FORMS[program][1].split()) in "".join(code.split())
