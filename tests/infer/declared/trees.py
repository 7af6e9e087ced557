"""A tree with one operator, `pick`, whose second output has a dtype decided at run time."""

from tests.helpers import kernel_file

INFER_META = "paddle/phi/infermeta/unary.cc"
YAML = "paddle/phi/api/yaml/ops.yaml"
KERNEL = "paddle/phi/kernels/cpu/pick_kernel.cc"
EXECUTOR = "paddle/fluid/framework/new_executor/interpreter/static_build.cc"
FLUID = "paddle/fluid/operators/pick_op.cc"

BY_ATTRIBUTE = "dev_ctx.Alloc(index, dtype);"
BY_CODE = "dev_ctx.Alloc(index, phi::TransToPhiDataType(code));"
BY_INPUT = "phi::Cast<T>(dev_ctx, x, y.dtype(), index);"
BY_FLAG = "if (flag) { dev_ctx.template Alloc<int>(index); } else { dev_ctx.template Alloc<int64_t>(index); }"  # noqa: E501
BY_PRESENCE = "phi::Cast<T>(dev_ctx, x, extra ? extra->dtype() : DataType::INT64, index);"

_PARAMETERS = (
    "const DenseTensor& x, const DenseTensor& y, const paddle::optional<DenseTensor>& extra, "
    "bool flag, DataType dtype, int code, DenseTensor* out, DenseTensor* index"
)
META_PARAMETERS = (
    "const MetaTensor& x, const MetaTensor& y, const MetaTensor& extra, "
    "bool flag, DataType dtype, int code"
)


def operator(name, body, *, meta="PickInferMeta", param="", backend="CPU", **options):
    """The kernel's file, and the operator's entry for the YAML."""
    body = f"dev_ctx.template Alloc<T>(out);\n  {body}"
    entry = (
        f"- op : {name}\n"
        "  args : (Tensor x, Tensor y, Tensor extra, bool flag, DataType dtype, int code)\n"
        "  output : Tensor(out), Tensor(index)\n"
        f"  infer_meta :\n    func : {meta}\n"
        + (f"    param : [{param}]\n" if param else "")
        + f"  kernel :\n    func : {name}\n    data_type : x\n  optional : extra\n"
    )
    return kernel_file(name, body, parameters=_PARAMETERS, backend=backend, **options), entry


def function(body, name="PickInferMeta", parameters=META_PARAMETERS):
    lines = "".join(f"  {line}\n" for line in ["out->set_dims(x.dims());", *body.splitlines()])
    return f"void {name}({parameters}, MetaTensor* out, MetaTensor* index) {{\n{lines}}}\n\n"


def infer_meta(*functions):
    head = '#include "paddle/phi/infermeta/unary.h"\n\nnamespace phi {\n\n'
    return {INFER_META: head + "".join(functions) + "}  // namespace phi\n"}


def pick(kernel=BY_ATTRIBUTE, meta="", parameters=META_PARAMETERS, **options):
    files, entry = operator("pick", kernel, **options)
    return {**files, YAML: entry, **infer_meta(function(meta, parameters=parameters))}


def executor(*listed, by_attribute=("arg_max", "zip"), by_input=("count",)):
    def tests(names):
        return " || ".join(f'op_type == "{name}"' for name in names)

    entries = ",\n    ".join(f'"{name}"' for name in (*listed, "other"))
    return {
        EXECUTOR: f"""\
std::set<std::string> OpsNeedSetOutputDtypeWhenRegisterPhiKernel = {{
    {entries}}};

namespace paddle {{

phi::DataType InferDTypeFromAttr(const OperatorBase& op,
                                 const RuntimeContext& runtime_ctx,
                                 const std::string& attr_name) {{
  int code = op.Attr<int>(attr_name);
  return code == -1 ? GetInputDType(runtime_ctx, "X")
                    : phi::TransToPhiDataType(code);
}}

void FakeInitialize(const OperatorBase& op, const RuntimeContext& runtime_ctx) {{
  std::string op_type = op.Type();
  phi::DataType dtype = tensor_arg_def.dtype;
  if (dtype == DataType::UNDEFINED) {{
    if ({tests(by_input)}) {{
      dtype = GetInputDType(runtime_ctx, "Y");
    }} else if ({tests(by_attribute)}) {{
      dtype = InferDTypeFromAttr(op, runtime_ctx, "dtype");
    }} else {{
      dtype = FromInferMeta(op);
    }}
  }}
}}

}}  // namespace paddle
"""
    }


HAND_WRITTEN = {
    FLUID: """
        class PickOp : public framework::OperatorWithKernel {
          void InferShape(framework::InferShapeContext* ctx) const override {}
        };
        REGISTER_OPERATOR(pick, ops::PickOp, ops::PickOpMaker);
    """
}
