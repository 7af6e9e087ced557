import pytest

from tests.helpers import kernel_file
from tests.plan.repair.support import ALLOC, Patched, faults

KERNEL = "paddle/phi/kernels/cpu/pick_kernel.cc"
BLOCK = "kernel->OutputAt(0).SetDataType(phi::DataType::INT64);"
OWN, WIDE = ALLOC.format("T"), ALLOC.format("int64_t")


def pick(empty, usual, **options):
    body = f"if (x.numel() == 0) {{\n    {empty}\n    return;\n  }}\n  {usual}"
    return kernel_file("pick", body, **options)


@pytest.mark.parametrize(
    ("empty", "usual", "block", "after"),
    [
        (OWN, WIDE, BLOCK, WIDE),
        (OWN, "using Index = int64_t;\n  " + ALLOC.format("Index"), BLOCK, WIDE),
        (WIDE, OWN, "", OWN),
    ],
)
def test_the_empty_path_allocates_what_the_others_do(tmp_path, empty, usual, block, after):
    done = Patched(tmp_path, pick(empty, usual, block=block))
    assert done.status == "ready"
    assert (tmp_path / KERNEL).read_text() == pick(after, usual, block=block)[KERNEL]
    assert [each["subject"] for each in done.entry["alterations"]] == ["kernel"]


def test_the_registration_is_edited_with_it(tmp_path):
    assert Patched(tmp_path, pick(OWN, WIDE)).status == "ready"
    assert faults(tmp_path, "pick") == []


@pytest.mark.parametrize("empty", [f"T* data = {OWN}", "phi::Copy(dev_ctx, x, place, false, out);"])
def test_more_than_one_type_is_a_todo(tmp_path, empty):
    done = Patched(tmp_path, pick(empty, WIDE, block=BLOCK))
    assert (done.status, done.changed) == ("blocked", set())
    assert done.todo.startswith(f"{KERNEL}:8: ")
    assert "int64" in done.todo


def test_a_helper_that_is_right_for_another_kernel_stays(tmp_path):
    helper = f"template <typename T, typename C>\nvoid Clear(const C& dev_ctx, DenseTensor* out) {{ {OWN} }}"  # noqa: E501
    files = {"paddle/phi/kernels/clear.h": helper}
    include = '#include "paddle/phi/kernels/clear.h"'
    files |= pick("Clear<T>(dev_ctx, out);", WIDE, block=BLOCK, prelude=include)
    files |= kernel_file("other", "Clear<T>(dev_ctx, out);", prelude=include)
    done = Patched(tmp_path, files)
    assert (done.status, done.changed) == ("blocked", set())
