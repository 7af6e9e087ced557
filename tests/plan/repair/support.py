"""Trees whose InferMeta is at fault, and what `patch` makes of them."""

import textwrap

from tests.helpers import autoreg, kernel_file, write_tree


class Patched:
    """The outcome of `patch --write`, which a second run must leave as it is."""

    def __init__(self, root, files, names=("pick",), options=()):
        self.root = write_tree(root, files)
        before = {path: (root / path).read_bytes() for path in files}
        run = autoreg("patch", *names, *options, "--write", "--format", "json", repo=root)
        assert run.code in (0, 1), run.stderr
        self.entry = run.json["entries"][0]
        self.status, self.delisted = self.entry["status"], self.entry["delisted"]
        self.todo = "\n".join(self.entry["todo"])
        self.changed = {path for path in files if (root / path).read_bytes() != before[path]}
        assert autoreg("patch", *names, *options, repo=root).stdout == ""

    def code(self, path):
        return " ".join((self.root / path).read_text().split())


SOURCE = "paddle/phi/infermeta/unary.cc"
HEADER = "paddle/phi/infermeta/unary.h"
YAML = "paddle/phi/ops/yaml/ops.yaml"
PARAMETERS = "const MetaTensor& x, MetaTensor* out"
ALLOC = "dev_ctx.template Alloc<{}>(out);"
TO_FLOAT = "using U = std::conditional_t<std::is_integral<T>::value, float, T>;" + ALLOC.format("U")


def entry(name, function, args="Tensor x", output="Tensor(out)", more=""):
    return (
        f"- op : {name}\n  args : ({args})\n  output : {output}\n  infer_meta :\n"
        f"    func : {function}\n  kernel :\n    func : {name}\n{more}\n"
    )


def infer_metas(parameters=PARAMETERS, **bodies):
    """The source and the header of functions, in the order given."""
    heads = [f"void {name}({parameters})" for name in bodies]
    indented = (textwrap.indent(body, "  ") for body in bodies.values())
    definitions = "".join(f"{h} {{\n{b}\n}}\n\n" for h, b in zip(heads, indented, strict=True))
    declarations = "".join(f"{head};\n\n" for head in heads)
    return {
        SOURCE: f'#include "{HEADER}"\n\nnamespace phi {{\n\n{definitions}}}  // namespace phi\n',
        HEADER: f"#pragma once\n\nnamespace phi {{\n\n{declarations}}}  // namespace phi\n",
    }


def operators(function, dtypes="float, double, int, int64_t", more="", **kernels):
    """Operators of one input and one output that share an InferMeta, by their kernels' code."""
    files = {YAML: "".join(entry(name, function, more=more) for name in kernels)}
    for name, body in kernels.items():
        files |= kernel_file(name, body, dtypes=dtypes)
    return files


def faults(root, *names):
    sites = autoreg("check", *names, "--format", "json", repo=root).json["registrations"]
    return [f["code"] for site in sites for output in site["outputs"] for f in output["faults"]]
