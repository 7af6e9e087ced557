"""`check` on a whole tree: the order, what is listed, and the summary."""

import re

import pytest

from tests.gate.trees import AS_INT64, SET_INT64, count_kernel, operator
from tests.helpers import KERNELS, autoreg, kernel_file, write_tree

UNDEFINED = SET_INT64.replace("INT64", "UNDEFINED")


@pytest.fixture
def root(tmp_path):
    """`orphan` has no operator, so nobody reads its block."""
    files = operator("zeta count beta") | kernel_file("orphan", AS_INT64)
    for backend in ("XPU", "GPU", "CPU"):
        files |= count_kernel(backend=backend)
    files |= kernel_file("zeta", AS_INT64, block=SET_INT64)
    files |= kernel_file("beta", AS_INT64, block=SET_INT64, backend="GPU")
    files |= kernel_file("vague", AS_INT64, block=UNDEFINED)
    return write_tree(tmp_path, files | kernel_file("lost", "Mystery(out);", backend="XPU"))


def items(run):
    return re.findall(r"^\S+: ([\w-]+: \w+ \(.*?\))", run.stdout, re.MULTILINE)


HURTING = [
    "infermeta-wrong: beta (GPU)",
    "infermeta-wrong: count (CPU, GPU, XPU)",
    "infermeta-wrong: zeta (CPU)",
    "missing: count (CPU, GPU, XPU)",
]


def test_the_worst_come_first_and_backends_share_an_item(root):
    run = autoreg("check", "--select", "missing,infermeta,unknown,imprecise,wrong,empty", repo=root)
    assert items(run)[:4] == HURTING
    assert run.stdout.splitlines()[0].endswith("[default]")
    assert f"  {KERNELS}/xpu/count_kernel.cc:12: on XPU: the same\n" in run.stdout


def test_findings_of_no_consequence_are_only_counted(root):
    run = autoreg("check", repo=root)
    assert items(run) == HURTING
    assert "Not listed: 1 imprecise, 1 latent, 1 unknown" in run.stderr


@pytest.mark.parametrize(
    ("arguments", "listed"),
    [
        (["--all"], "missing: orphan (CPU)"),
        (["orphan"], "missing: orphan (CPU)"),
        (["lost"], "unknown: lost (XPU)"),
        (["--select", "imprecise"], "imprecise: vague (CPU)"),
        (["--fail-on", "missing,unknown"], "unknown: lost (XPU)"),
    ],
)
def test_they_are_listed_on_request(root, arguments, listed):
    assert listed in items(autoreg("check", *arguments, repo=root))


def test_a_check_never_fails_without_listing_a_reason(root):
    run = autoreg("check", f"{KERNELS}/cpu/orphan_kernel.cc", repo=root)
    assert (run.code, items(run)) == (1, ["missing: orphan (CPU)"])


def test_a_name_shows_each_block_on_its_own(root):
    blocks = [f"missing: count ({backend})" for backend in ("CPU", "GPU", "XPU")]
    assert items(autoreg("check", "count", repo=root)) == [HURTING[1], *blocks]


def test_a_backend_that_differs_keeps_its_own_claim_and_fix(tmp_path):
    narrow = kernel_file("count", AS_INT64.replace("int64_t", "int"), backend="GPU")
    lines = autoreg("check", repo=write_tree(tmp_path, count_kernel() | narrow)).stdout.splitlines()
    assert "on GPU: output 0 `out` is int32" in lines[-2]
    assert lines[-1].endswith("SetDataType(phi::DataType::INT32);")


def test_it_ends_with_counts_by_code_and_impact(root):
    rows = [line.split() for line in autoreg("check", repo=root).stderr.splitlines()]
    assert ["code", "default", "mixed-precision", "static-build", "latent"] in rows
    assert ["missing", "-", "-", "3", "1"] in rows
    assert ["infermeta-wrong", "5", "-", "-", "-"] in rows


@pytest.mark.parametrize("options", [[], ["--select", "missing"], ["--write-baseline", "b.json"]])
def test_the_summary_always_says_what_went_unanalysed(root, options, monkeypatch):
    monkeypatch.chdir(root)
    total, backend, cause = autoreg("check", *options).stderr.splitlines()[-3:]
    assert total == "Unanalysed: 1 of 8 outputs (12.5%)."
    assert backend.split() == ["XPU", "1", "of", "2", "50.0%"]
    assert cause.startswith("  1 output: the kernel ")


def test_failing_on_a_code_that_is_not_sought_is_pointed_out(root):
    run = autoreg("check", "--select", "wrong", "--fail-on", "unknown", repo=root)
    assert "note: --select leaves out unknown, which --fail-on names" in run.stderr
