#include "paddle/fluid/framework/op_registry.h"

namespace paddle {
namespace operators {

class BucketizeOp : public framework::OperatorWithKernel {
 public:
  using framework::OperatorWithKernel::OperatorWithKernel;

  void InferShape(framework::InferShapeContext* ctx) const override {
    OP_INOUT_CHECK(ctx->HasInput("X"), "Input", "X", "bucketize");
    OP_INOUT_CHECK(ctx->HasOutput("Out"), "Output", "Out", "bucketize");
    auto edges = ctx->GetInputDim("Edges");
    PADDLE_ENFORCE_EQ(
        edges.size(), 1, phi::errors::InvalidArgument("Edges must be 1-D."));
    ctx->SetOutputDim("Out", ctx->GetInputDim("X"));
    ctx->ShareLoD("X", "Out");
  }
};

class BucketizeOpMaker : public framework::OpProtoAndCheckerMaker {
 public:
  void Make() override {
    AddInput("X", "The values.");
    AddInput("Edges", "The edges of the buckets, in ascending order.");
    AddAttr<bool>("out_int32", "Whether Out is int32.").SetDefault(false);
    AddOutput("Out", "The bucket of each value.");
  }
};

}  // namespace operators
}  // namespace paddle

namespace ops = paddle::operators;

REGISTER_OPERATOR(bucketize, ops::BucketizeOp, ops::BucketizeOpMaker);
