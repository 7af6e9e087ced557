"""A small tree whose answers rest on every kind of source, and a check that compares caches."""

from tests.helpers import KERNELS, autoreg, kernel_file, write_tree

HELPER = f"{KERNELS}/funcs/locate.h"
INNER = f"{KERNELS}/funcs/index_type.h"
LINKED = f"{KERNELS}/funcs/count.cc"
PLAIN = f"{KERNELS}/cpu/plain_kernel.cc"
YAML = "paddle/phi/api/yaml/ops.yaml"
INFER_META = "paddle/phi/infermeta/unary.cc"


def function(name, body=None):
    head = f"void {name}(const CPUContext& dev_ctx, DenseTensor* out)"
    return f"namespace phi {{\n{head}{';' if body is None else f' {{ {body} }}'}\n}}\n"


def allocates(kind):
    return f"dev_ctx.template Alloc<{kind}>(out);"


def include(path):
    return f'#include "{path}"'


FILES = {
    INNER: "namespace phi {\nusing Index = int64_t;\n}\n",
    HELPER: f"{include(INNER)}\n{function('Locate', allocates('Index'))}",
    f"{KERNELS}/funcs/count.h": function("Count"),
    LINKED: function("Count", allocates("int32_t")),
    YAML: """
        - op : convert
          args : (Tensor x, DataType dtype)
          output : Tensor(out)
          infer_meta :
            func : ConvertInferMeta
          kernel :
            func : convert
    """,
    INFER_META: """
        namespace phi {
        void ConvertInferMeta(const MetaTensor& x, DataType dtype, MetaTensor* out) {
          out->set_dtype(dtype);
        }
        void IgnoreInferMeta(const MetaTensor& x, DataType dtype, MetaTensor* out) {}
        }
    """,
    **kernel_file("plain"),
    **kernel_file("find", "Locate(dev_ctx, out);", prelude=include(HELPER)),
    **kernel_file("tally", "Count(dev_ctx, out);", prelude=include(f"{KERNELS}/funcs/count.h")),
    **kernel_file(
        "convert",
        "dev_ctx.Alloc(out, dtype);",
        parameters="const DenseTensor& x, DataType dtype, DenseTensor* out",
    ),
}
ALL = {"plain", "find", "tally", "convert"}


def many_kernels(root, count=30):
    kinds = ("T", "int64_t", "bool")
    for number in range(count):
        backend = ("CPU", "GPU")[number % 2]
        write_tree(root, kernel_file(f"op{number}", allocates(kinds[number % 3]), backend=backend))
    return root


def outcome(run):
    return run.code, run.stdout, run.stderr


def check(root, *arguments):
    return outcome(autoreg("check", "--format", "json", *arguments, repo=root))
