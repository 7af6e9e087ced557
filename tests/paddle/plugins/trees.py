"""A plugin whose backend `acme` registers the kernel `pick` of its submodule again."""

from tests.helpers import KERNELS, autoreg, write_tree

ACME = "backends/acme"
CMAKE = f"{ACME}/CMakeLists.txt"
REGISTER = f"{ACME}/kernels/pick_register.cu"
HEADER = f"{KERNELS}/pick_kernel.h"
BODY = f"{KERNELS}/gpu/pick_kernel.cu"
SIGNATURE = """
template <typename T, typename Context>
void PickKernel(const Context& dev_ctx, const DenseTensor& x, DenseTensor* index)"""
INT64 = "kernel->OutputAt(0).SetDataType(phi::DataType::INT64);"


def body(kind, before="", block=INT64):
    """A file that defines `PickKernel` to allocate `kind`, and registers it for Paddle's GPU."""
    return (
        f'#include "{HEADER}"\n{before}\n'
        f"namespace phi {{{SIGNATURE} {{\n  dev_ctx.template Alloc<{kind}>(index);\n}}\n}}\n"
        f"PD_REGISTER_KERNEL(pick, GPU, ALL_LAYOUT, phi::PickKernel, float) {{\n  {block}\n}}\n"
    )


def register(backend="acme", include=HEADER, block="", dtypes="float"):
    return (
        f'#include "{include}"\n'
        f"PD_CUSTOM_KERNEL_REGISTER(pick, {backend}, ALL_LAYOUT, phi::PickKernel, {dtypes}) "
        f"{{{block}}}\n"
    )


def cmake(*paddles, own="kernels/*.cu", before="", after=""):
    """Builds the backend's `own` files and the listed ones of Paddle."""
    listed = " ".join(f"${{PADDLE_SOURCE_DIR}}/{path}" for path in paddles)
    return (
        f"file(GLOB SRCS {own} {listed})\n{before}\nadd_library(acme SHARED ${{SRCS}})\n"
        f"target_compile_definitions(acme PUBLIC PADDLE_WITH_CUDA=1 GPUContext=CustomContext)\n"
        f"{after}\n"
    )


def paddle_files(more=None):
    return {
        HEADER: f"namespace phi {{{SIGNATURE};\n}}\n",
        BODY: body("int64_t"),
        f"{KERNELS}/cpu/pick_kernel.cc": body("bool").replace("GPU", "CPU"),
        **(more or {}),
    }


def plugin(root, own=None, paddle=None):
    write_tree(root / "Paddle", paddle_files(paddle))
    return write_tree(root, {CMAKE: cmake(BODY), REGISTER: register(), **(own or {})})


def sites(root, *arguments):
    return autoreg("check", "--format", "json", *arguments, repo=root).json["registrations"]


def inferred(root, *arguments):
    """The dtype of the first output for float32, by backend."""
    found = sites(root, *arguments)
    answers = {site["backend"]: site["outputs"][0]["inferred"]["float32"] for site in found}
    assert len(answers) == len(found)
    return answers
