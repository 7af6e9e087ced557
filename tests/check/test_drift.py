"""A copied registration beside that of Paddle's GPU."""

import pytest

from autoreg.check.runner import Runner
from autoreg.model.places import Location
from autoreg.paddle.checkout import Checkout
from autoreg.source.open import open_tree
from tests.paddle.plugins.trees import BODY, INT64, REGISTER, body, plugin, register

ANY_PLACE = "kernel->InputAt(0).SetBackend(phi::Backend::ALL_BACKEND);"


def drift(root, ours, theirs=None):
    plugin(root, {REGISTER: ours}, {BODY: theirs or body("int64_t")})
    (checked,) = Runner(Checkout(open_tree(root, None)), cache=False).check()
    return checked.drift


def test_a_line_that_the_copy_lacks(tmp_path):
    found = drift(tmp_path, register())
    assert (found.location, found.backend) == (Location(BODY, 9), "GPU")
    assert (found.theirs, found.ours, found.outputs) == ((INT64,), (), (0,))


def test_a_difference_that_is_no_dtype(tmp_path):
    found = drift(tmp_path, register(block=ANY_PLACE + INT64))
    assert (found.ours, found.outputs) == ((ANY_PLACE + INT64,), ())


def test_only_the_dtypes_that_both_register_are_compared(tmp_path):
    guarded = f"if (kernel_key.dtype() == phi::DataType::FLOAT32) {{ {INT64} }}"
    assert drift(tmp_path, register(block=guarded, dtypes="float, int")).outputs == ()


@pytest.mark.parametrize(
    "block",
    [
        f"{INT64} // as upstream\n {ANY_PLACE}",
        ANY_PLACE + INT64.replace("phi::", "paddle::experimental::"),
    ],
)
def test_order_comments_and_namespaces_are_no_drift(tmp_path, block):
    assert drift(tmp_path, register(block=block), body("int64_t", block=ANY_PLACE + INT64)) is None


def test_a_kernel_with_another_function_is_no_copy(tmp_path):
    assert drift(tmp_path, register().replace("PickKernel", "AcmePick")) is None


def test_paddles_registration_may_come_from_a_macro(tmp_path):
    wrapped = body("int64_t").partition("PD_REGISTER_KERNEL")[0] + (
        "#define REGISTER(name, func) \\\n"
        "  PD_REGISTER_KERNEL(name, KPS, ALL_LAYOUT, phi::func##Kernel, float) { \\\n"
        f"    {INT64} \\\n  }}\nREGISTER(pick, Pick)\n"
    )
    found = drift(tmp_path, register(), wrapped)
    assert (found.backend, found.theirs) == ("KPS", (INT64,))
