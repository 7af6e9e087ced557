"""Kernels for the gate's tests, and a short form of its results."""

from tests.helpers import KERNELS, autoreg, kernel_file

AS_INT64 = "dev_ctx.template Alloc<int64_t>(out);"
SET_INT64 = "kernel->OutputAt(0).SetDataType(phi::DataType::INT64);"
INFER_META = "paddle/phi/infermeta/unary.cc"
YAML = "paddle/phi/ops/yaml/ops.yaml"
COUNT = f"{KERNELS}/cpu/count_kernel.cc"


def count_kernel(**options):
    """A kernel whose output is int64, and by default not registered so."""
    return kernel_file("count", AS_INT64, **options)


def operator(
    name="count", body="out->set_dtype(x.dtype());", *, function="CountInferMeta", above=""
):
    """An operator with its InferMeta, in a tree where PIR is the default."""
    return {
        "paddle/common/flags.cc": 'PHI_DEFINE_EXPORTED_bool(enable_pir_api, true, "");\n',
        YAML: "".join(
            f"- op : {each}\n  args : (Tensor x)\n  output : Tensor(out)\n"
            f"  infer_meta :\n    func : {function}\n  kernel :\n    func : {each}\n"
            for each in name.split()
        ),
        INFER_META: (
            f"namespace phi {{\n{above}\n"
            f"void {function}(const MetaTensor& x, MetaTensor* out) {{\n  {body}\n}}\n}}\n"
        ),
    }


def faults(run):
    """The faults in the JSON of a run, as sorted `kernel backend code`."""
    return sorted(
        f"{site['kernel']} {site['backend']} {fault['code']}"
        for site in run.json["registrations"]
        for output in site["outputs"]
        for fault in output["faults"]
    )


def reported(root, *arguments):
    """The faults that `check` reports. The statuses and the exit status must agree with them."""
    run = autoreg("check", *arguments, "--format", "json", repo=root)
    found = faults(run)
    outputs = [output for site in run.json["registrations"] for output in site["outputs"]]
    for output in outputs:
        assert output["status"] in ("ok", *(fault["code"] for fault in output["faults"]))
    assert run.code == any(each.endswith((" missing", " wrong")) for each in found)
    return found
