"""A plugin's registration is resolved as its backend's build resolves it."""

import pytest

from autoreg.paddle.checkout import Checkout
from autoreg.source.open import open_tree
from tests.helpers import KERNELS, autoreg, git, git_init, kernel_source, write_tree
from tests.paddle.plugins.trees import (
    ACME,
    BODY,
    CMAKE,
    HEADER,
    REGISTER,
    body,
    cmake,
    inferred,
    plugin,
    register,
    sites,
)

LEGACY = f"{KERNELS}/legacy/gpu/pick_kernel.cu"
TRAIT = f"{KERNELS}/funcs/index.h"
WITH_TRAIT = {BODY: body("Index", f'#include "{TRAIT}"'), TRAIT: "using Index = int64_t;"}
OVERRIDING = "include_directories(BEFORE headers)"


def test_a_body_that_is_listed(tmp_path):
    (site,) = sites(plugin(tmp_path))
    (output,) = site["outputs"]
    assert (output["status"], output["inferred"]) == ("missing", {"float32": "int64"})
    assert output["evidence"][0]["file"] == BODY


def test_a_body_that_is_included(tmp_path):
    plugin(tmp_path, {CMAKE: cmake(), REGISTER: register(include=LEGACY)}, {LEGACY: body("int")})
    assert inferred(tmp_path) == {"acme": "int32"}


def test_without_cmake_files_the_body_is_that_of_paddles_gpu(tmp_path):
    (plugin(tmp_path) / CMAKE).unlink()
    assert inferred(tmp_path) == {"acme": "int64"}


def test_of_two_bodies_the_listed_one_is_linked(tmp_path):
    other = {"backends/b/CMakeLists.txt": cmake(LEGACY), "backends/b/kernels/k.cu": register("b")}
    assert inferred(plugin(tmp_path, other, {LEGACY: body("int")})) == {
        "acme": "int64",
        "b": "int32",
    }


@pytest.mark.parametrize("folder", ["kernels", "kernels/paddle/phi/kernels/gpu"])
def test_the_backends_own_body_comes_first_and_serves_no_other(tmp_path, folder):
    files = {
        CMAKE: cmake(BODY, own=f"kernels/*.cu {folder}/*.cu"),
        f"{ACME}/{folder}/faster.cu": body("int16_t"),
        f"{ACME}2/kernels/k.cu": register("acme2"),
    }
    assert inferred(plugin(tmp_path, files)) == {"acme": "int16", "acme2": "int64"}


def test_a_body_that_the_backend_has_but_does_not_compile_is_passed_over(tmp_path):
    assert inferred(plugin(tmp_path, {f"{ACME}/old/pick.cu": body("int16_t")})) == {"acme": "int64"}


def test_a_body_that_is_taken_off_the_list_is_unknown_unless_another_file_includes_it(tmp_path):
    removal = f"list(REMOVE_ITEM SRCS ${{PADDLE_SOURCE_DIR}}/{BODY})"
    (site,) = sites(plugin(tmp_path, {CMAKE: cmake(BODY, before=removal)}))
    assert site["outputs"][0]["status"] == "unknown"
    write_tree(tmp_path, {f"{ACME}/kernels/all.cu": f'#include "{BODY}"\n'})
    assert inferred(tmp_path) == {"acme": "int64"}


def test_a_backends_header_replaces_paddles_even_in_paddles_files(tmp_path):
    files = {
        CMAKE: cmake(BODY, after=f"include_directories(${{PADDLE_SOURCE_DIR}})\n{OVERRIDING}"),
        f"{ACME}/headers/{TRAIT}": "using Index = int32_t;",
        "backends/b/kernels/k.cu": register("b"),
    }
    assert inferred(plugin(tmp_path, files, WITH_TRAIT)) == {"acme": "int32", "b": "int64"}


@pytest.mark.parametrize(
    "condition",
    [
        "defined(PADDLE_WITH_CUSTOM_DEVICE) && defined(PADDLE_WITH_CUDA)",
        "defined(ACME_WIDE) && !defined(PADDLE_WITH_HIP)",
    ],
)
def test_the_builds_macros_choose_the_code(tmp_path, condition):
    choice = f"#if {condition}\nusing Index = int16_t;\n#else\nusing Index = bool;\n#endif"
    own = {CMAKE: cmake(BODY, after="add_definitions(-DACME_WIDE)")}
    assert inferred(plugin(tmp_path, own, {BODY: body("Index", choice)})) == {"acme": "int16"}


@pytest.mark.parametrize("default", ["", "#ifndef INDEX_TYPE\n#define INDEX_TYPE bool\n#endif"])
def test_the_builds_macros_are_expanded(tmp_path, default):
    own = {CMAKE: cmake(BODY, after="add_definitions(-DINDEX_TYPE=int8_t)")}
    assert inferred(plugin(tmp_path, own, {BODY: body("INDEX_TYPE", default)})) == {"acme": "int8"}


@pytest.mark.parametrize("context", ["GPUContext", "CustomContext", "KPSContext"])
def test_the_custom_context_is_the_gpus(tmp_path, context):
    trait = (
        "template <typename C> struct Of { using Type = bool; };\n"
        f"template <> struct Of<phi::{context}> {{ using Type = int; }};"
    )
    plugin(tmp_path, paddle={BODY: body("typename Of<Context>::Type", trait)})
    assert inferred(tmp_path) == {"acme": "int32"}


def test_a_kernel_for_all_dtypes_is_instantiated_with_the_context_alone(tmp_path):
    source = """
        template <typename Context> void MarkKernel(const Context& ctx, phi::DenseTensor* out) {
          if (std::is_same<Context, phi::GPUContext>::value) ctx.template Alloc<bool>(out);
        }
        PD_CUSTOM_KERNEL_REGISTER_FOR_ALL_DTYPE(mark, acme, ALL_LAYOUT, MarkKernel) {}
    """
    assert inferred(plugin(tmp_path, {REGISTER: source})) == {"acme": "bool"}


def test_paddle_fills_a_tensor_on_a_custom_place_in_its_own_dtype(tmp_path):
    fill = """
        template <typename P> void set_constant_with_place(const C& c, DenseTensor* t, float v) {
          (*SelectKernel("full"))(c, v, t->dtype(), t);
        }
    """
    call = "(index);\n  set_constant_with_place<phi::CustomPlace>(dev_ctx, index, 0);"
    plugin(tmp_path, paddle={BODY: body("int", fill).replace("(index);", call)})
    assert inferred(tmp_path) == {"acme": "int32"}


@pytest.mark.parametrize(
    ("name", "source", "reason"),
    [
        ("copy.cu", kernel_source("copy", backend="GPU"), "registers nothing for GPU"),
        ("copy.cu", kernel_source("copy", backend="KPS"), "registers nothing for KPS"),
        ("hip.cu", f"#ifdef PADDLE_WITH_HIP\n{register('dead')}#endif\n", "PADDLE_WITH_HIP"),
        ("cpu.cu", f"#ifndef PADDLE_WITH_CUDA\n{register('dead')}#endif\n", "PADDLE_WITH_CUDA"),
        ("unused/k.cu", register("dead"), "don't compile this file"),
    ],
    ids=["gpu", "kps", "hip", "no cuda", "not compiled"],
)
def test_a_dead_registration_is_not_reported(tmp_path, name, source, reason):
    path = f"{ACME}/kernels/{name}"
    assert inferred(plugin(tmp_path, {path: source})) == {"acme": "int64"}
    ((dead, why),) = Checkout(open_tree(tmp_path, None)).dead_registrations()
    assert dead.location.file == path
    assert reason in why


def test_a_name_that_is_registered_only_in_dead_code_is_refused_with_the_reason(tmp_path):
    plugin(tmp_path, {f"{ACME}/kernels/copy.cu": kernel_source("copy", backend="GPU")})
    error = autoreg("check", "copy", repo=tmp_path).error
    assert f"{ACME}/kernels/copy.cu:" in error
    assert "registers nothing for GPU" in error


def test_a_file_is_compiled_through_a_link_to_it(tmp_path):
    plugin(tmp_path, {f"{ACME}/shared/k.cu": register("live")})
    (tmp_path / ACME / "kernels/link.cu").symlink_to("../shared/k.cu")
    assert inferred(tmp_path).keys() == {"acme", "live"}


@pytest.mark.parametrize(
    "files",
    [
        {f"{ACME}/kernels/arm.cu": f"#ifdef WITH_ARM\n{register('live')}#endif\n"},
        {f"{ACME}/parts/k.cu": register("live"), f"{ACME}/kernels/a.cu": '#include "parts/k.cu"'},
        {f"{ACME}/parts/k.h": register("live")},
    ],
    ids=["option", "included", "header"],
)
def test_a_registration_that_some_build_makes_is_reported(tmp_path, files):
    assert inferred(plugin(tmp_path, files)).keys() == {"acme", "live"}


def test_a_plugins_own_macro_registers_even_for_paddles_backends(tmp_path):
    plugin(tmp_path, {f"{ACME}/kernels/dnn.cu": register("GPUDNN")})
    assert inferred(tmp_path, "--backend", "acme") == {"acme": "int64", "GPUDNN": "int64"}


def test_a_repository_of_one_backend(tmp_path):
    write_tree(tmp_path / "Paddle", {HEADER: "", BODY: body("int64_t"), LEGACY: body("int")})
    write_tree(tmp_path, {"CMakeLists.txt": cmake(LEGACY), "kernels/k.cu": register()})
    assert inferred(tmp_path) == {"acme": "int32"}


def test_a_patch_leaves_paddle_alone(tmp_path):
    paddle = {BODY: body("int64_t", block="")}
    root = git_init(plugin(tmp_path, {REGISTER: register(include=BODY)}, paddle))
    assert autoreg("patch", "pick", "--write", repo=root).code == 0
    assert "DataType::INT64" in (root / REGISTER).read_text()
    assert git(root, "diff", "--name-only") == REGISTER
