"""An operator `demo` in today's layout, with both C++ signatures derived from its YAML."""

import re

from tests.helpers import autoreg, kernel_file, write_tree

INFER_META = "paddle/phi/infermeta/unary.cc"
YAML = "paddle/phi/ops/yaml"
FLAGS = "paddle/common/flags.cc"

ALLOC_T = "dev_ctx.template Alloc<T>(out);"
LIKE_X = "out->set_dtype(x.dtype());"


def alloc(kind, output="out"):
    return f"dev_ctx.template Alloc<{kind}>({output});"


def set_to(dtype, output="out"):
    return f"{output}->set_dtype(DataType::{dtype});"


def pir(is_default):
    flag = f'PHI_DEFINE_EXPORTED_bool(enable_pir_api, {str(is_default).lower()}, "PIR");\n'
    return {FLAGS: flag}


def _parameters(args, outputs, tensor, optional):
    def spelled(argument):
        kind, name = argument.split()
        if kind == "str":
            return f"const std::string& {name}"
        if kind != "Tensor":
            return argument
        wrapped = name in optional and tensor != "MetaTensor"
        return f"const paddle::optional<{tensor}>& {name}" if wrapped else f"const {tensor}& {name}"

    results = (
        f"std::vector<{tensor}*> {each[:-2]}" if each.endswith("[]") else f"{tensor}* {each}"
        for each in outputs.split(", ")
    )
    return ", ".join([*map(spelled, args.split(", ")), *results])


def entry(name="demo", args="Tensor x", outputs="out", meta="DemoInferMeta", **fields):
    """One item of the YAML. `fields` may be `kernel`, `param`, `data_type`, or top-level keys."""
    fields = {"kernel": name, "data_type": "x", **fields}
    results = re.sub(r"(\w+)(\[\])?", r"Tensor\2(\1)", outputs)
    text = f"- {'backward_op' if 'forward' in fields else 'op'} : {name}\n"
    text += f"  args : ({args})\n  output : {results}\n  infer_meta :\n    func : {meta}\n"
    text += f"    param : [{fields.pop('param')}]\n" if "param" in fields else ""
    text += f"  kernel :\n    func : {fields.pop('kernel')}\n"
    text += f"    param : [{fields.pop('kernel_param')}]\n" if "kernel_param" in fields else ""
    text += f"    data_type : {data_type}\n" if (data_type := fields.pop("data_type")) else ""
    return text + "".join(f"  {key} : {value}\n" for key, value in fields.items())


def function(body, args="Tensor x", outputs="out", name="DemoInferMeta", more=""):
    lines = "".join(f"  {line}\n" for line in body.splitlines())
    return f"void {name}({_parameters(args, outputs, 'MetaTensor', ())}{more}) {{\n{lines}}}\n"


def infer_meta(*functions):
    return {INFER_META: "namespace phi {\n" + "".join(functions) + "}\n"}


def kernel(body, args="Tensor x", outputs="out", name="demo", optional="", **options):
    tensor = options.pop("tensor", "DenseTensor")
    parameters = _parameters(args, outputs, tensor, optional.split(", "))
    return kernel_file(name, body, parameters=parameters, **options)


def demo(body, meta, args="Tensor x", outputs="out", *, yaml=None, **options):
    """`yaml` has more fields of the operator; `options` are those of the registration."""
    yaml = {**(yaml or {}), **{key: options[key] for key in options.keys() & {"optional"}}}
    return {
        **kernel(body, args, outputs, **options),
        f"{YAML}/ops.yaml": entry("demo", args, outputs, **yaml),
        **infer_meta(function(meta, args, outputs)),
        **pir(is_default=True),
    }


def faults(root, files, *arguments):
    """The faults of InferMeta, each with its `kernel`, `backend` and `output`."""
    report = autoreg("check", *arguments, "--format", "json", repo=write_tree(root, files)).json
    assert "the analysis failed" not in str(report)
    return [
        {**fault, "kernel": site["kernel"], "backend": site["backend"], "output": output["name"]}
        for site in report["registrations"]
        for output in site["outputs"]
        for fault in output["faults"]
        if fault["code"].startswith("infermeta")
    ]


def notes(root, files):
    return [fault["note"] for fault in faults(root, files)]


def line_of(root, fault):
    return (root / fault["file"]).read_text().splitlines()[fault["line"] - 1].strip()
