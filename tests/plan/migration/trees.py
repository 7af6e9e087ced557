"""A tree whose operator `sort` has a hand-written `InferShape`, and an InferMeta that isn't run."""

from functools import partial

from tests.helpers import kernel_file
from tests.plan.repair import support
from tests.plan.support import EXECUTOR, blacklist

Patched = partial(support.Patched, names=["sort"])

KERNEL = "paddle/phi/kernels/cpu/sort_kernel.cc"
FLUID = "paddle/fluid/operators/sort_op.cc"
INFER_META = "paddle/phi/infermeta/unary.cc"
HEADER = "paddle/phi/infermeta/unary.h"
SIGNATURE = "paddle/phi/ops/compat/sort_sig.cc"
YAML = "paddle/phi/api/yaml/legacy_ops.yaml"
UTILITIES = {"paddle/fluid/framework/infershape_utils.h": "class CompatMetaTensor;\n"}

ATTRIBUTES = "int axis, bool stable, DataType dtype"
SHAPES = """ctx->SetOutputDim("Out", ctx->GetInputDim("X"));
    ctx->SetOutputDim("Index", ctx->GetInputDim("X"));"""
META_SHAPES = "out->set_dims(x.dims());\n  index->set_dims(x.dims());"


def operator_file(method=SHAPES, includes="", more=""):
    return f"""\
{includes}#include "paddle/fluid/framework/op_registry.h"

namespace paddle {{
namespace operators {{

class SortOp : public framework::OperatorWithKernel {{
 public:
  using framework::OperatorWithKernel::OperatorWithKernel;

 protected:
  // Both outputs are like X.
  void InferShape(framework::InferShapeContext* ctx) const override {{
    {method}
  }}
}};

class SortOpMaker : public framework::OpProtoAndCheckerMaker {{
 public:
  void Make() override {{
    AddInput("X", "What is sorted.");
    AddAttr<int>("axis", "Along what.");
    AddAttr<bool>("stable", "Whether ties keep their order.");
    AddAttr<int>("dtype", "That of Index.");
    AddAttr<bool>("use_mkldnn", "").AsExtra();
    AddOutput("Out", "The values.");
    AddOutput("Index", "Where they were.").AsDispensable();
  }}
}};
{more}
}}  // namespace operators
}}  // namespace paddle

namespace ops = paddle::operators;
REGISTER_OPERATOR(sort, ops::SortOp, ops::SortOpMaker);
"""


def parameters(attributes=ATTRIBUTES, kind="MetaTensor"):
    return f"const {kind}& x, {attributes}, {kind}* out, {kind}* index"


def kernel(name="sort", attributes=ATTRIBUTES):
    body = "dev_ctx.template Alloc<T>(out);\n  dev_ctx.Alloc(index, dtype);"
    return kernel_file(name, body, parameters=parameters(attributes, "DenseTensor"))


def infer_meta(body=META_SHAPES, attributes=ATTRIBUTES, name="SortInferMeta"):
    head = f"void {name}({parameters(attributes)})"
    return {
        HEADER: f"namespace phi {{\n\n{head};\n\n}}\n",
        INFER_META: f'#include "{HEADER}"\n\nnamespace phi {{\n\n{head} {{\n  {body}\n}}\n\n}}\n',
    }


def sort(method=SHAPES, meta=META_SHAPES, **options):
    return {
        **kernel(),
        **infer_meta(meta),
        FLUID: operator_file(method, **options),
        EXECUTOR: blacklist("other", "sort"),
        YAML: (
            f"- op : sort\n  args : (Tensor x, {ATTRIBUTES})\n"
            "  output : Tensor(out), Tensor(index)\n  infer_meta :\n    func : SortInferMeta\n"
            "  kernel :\n    func : sort\n    data_type : x\n"
        ),
    }


def signature_file(*returns):
    rows = "".join(f"  {each}\n" for each in returns)
    return {
        SIGNATURE: (
            "namespace phi {\n\n"
            f"KernelSignature SortMapping(const ArgumentMappingContext& ctx) {{\n{rows}}}\n\n"
            "}\n\nPD_REGISTER_ARG_MAPPING_FN(sort, phi::SortMapping);\n"
        )
    }


def signature(kernel="sort", attributes="axis stable dtype"):
    names = ", ".join(f'"{name}"' for name in attributes.split())
    return f'return KernelSignature("{kernel}", {{"X"}}, {{{names}}}, {{"Out", "Index"}});'
