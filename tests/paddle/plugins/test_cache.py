"""Cached findings follow a backend's CMake files, its headers and its Paddle."""

import pytest

from tests.helpers import KERNELS, replace_in, write_tree
from tests.paddle.plugins.test_backends import LEGACY, OVERRIDING, TRAIT, WITH_TRAIT
from tests.paddle.plugins.trees import (
    ACME,
    BODY,
    CMAKE,
    INT64,
    body,
    cmake,
    inferred,
    plugin,
    sites,
)


@pytest.fixture
def root(tmp_path):
    """A plugin whose findings are in the cache."""
    modules = f"include(more.cmake OPTIONAL)\n{OVERRIDING}"
    plugin(tmp_path, {CMAKE: cmake(BODY, before=modules)}, {**WITH_TRAIT, LEGACY: body("bool")})
    assert inferred(tmp_path) == {"acme": "int64"}
    return tmp_path


def test_the_list_of_sources_changes(root):
    replace_in(root / CMAKE, BODY, LEGACY)
    assert inferred(root) == {"acme": "bool"}


def test_a_module_comes_changes_and_goes(root):
    for kind in ("int8", "int16"):
        write_tree(root, {f"{ACME}/more.cmake": f"add_definitions(-DIndex={kind}_t)"})
        assert inferred(root) == {"acme": kind}
    (root / ACME / "more.cmake").unlink()
    assert inferred(root) == {"acme": "int64"}


def test_a_registration_dies_and_comes_back(root):
    replace_in(root / CMAKE, "kernels/*.cu", "kernels/*.cc")
    assert inferred(root) == {}
    replace_in(root / CMAKE, "kernels/*.cc", "kernels/*.cu")
    assert inferred(root) == {"acme": "int64"}


def test_an_overriding_header_comes_changes_and_goes(root):
    for kind in ("int8", "int16"):
        write_tree(root, {f"{ACME}/headers/{TRAIT}": f"using Index = {kind}_t;"})
        assert inferred(root) == {"acme": kind}
    (root / ACME / "headers" / TRAIT).unlink()
    assert inferred(root) == {"acme": "int64"}


def test_the_backend_gains_a_body_of_its_own(root):
    write_tree(root, {f"{ACME}/kernels/faster.cu": body("int8_t")})
    assert inferred(root) == {"acme": "int8"}


def test_paddle_changes(root):
    replace_in(root / "Paddle" / TRAIT, "int64_t", "int8_t")
    assert inferred(root) == {"acme": "int8"}


def test_only_paddles_block_changes(tmp_path):
    elsewhere = f"{KERNELS}/gpu/register.cu"
    definition, macro, rest = body("int64_t").partition("PD_REGISTER_KERNEL")
    plugin(tmp_path, paddle={BODY: definition, elsewhere: macro + rest})
    assert "drift" in sites(tmp_path)[0]
    replace_in(tmp_path / "Paddle" / elsewhere, INT64, "")
    assert "drift" not in sites(tmp_path)[0]
