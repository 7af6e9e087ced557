import pytest

from autoreg.model.operators import Mode
from autoreg.paddle.operators.links import Operators
from autoreg.source.tree import WorkTree
from tests.helpers import write_tree

OLD, NEW = "paddle/phi/api/yaml", "paddle/phi/ops/yaml"
FLUID = "paddle/fluid/operators"
PICK = """
    # a comment
    - op : pick_
      args : (Tensor x, Tensor[] rest, Scalar(int) k = 1, int[] axis = {0, 1}, str mode = "a,b",
              DataType dtype = DataType::INT64, Place place = CPUPlace())
      output : Tensor(out), Tensor[](parts){std::max(k, 1)}, Tensor
      infer_meta :
        func : PickInferMeta
        param : [x, dtype]
      kernel :
        func : pick {dense, dense -> dense},
               pick_sr {selected_rows, dense -> selected_rows}
        param : [x, rest, k, dtype]
        data_type : dtype > x
      inplace : (x -> out)
"""
SIGNATURE = """
    KernelSignature PickMapping(const ArgumentMappingContext& ctx) {
      paddle::small_vector<const char*> attrs;
      attrs.emplace_back(ctx.HasInput("K") ? "K" : "k");
      attrs.emplace_back("out_type");
      if (ctx.IsDenseTensorInput("X")) {
        // return KernelSignature("pick_old", {"X"}, {}, {"Out"});
        return KernelSignature("pick_raw", {"Input", "Rest"}, std::move(attrs), {"Out"});
      }
      return KernelSignature("unregistered", {}, {}, {});
    }
    PD_REGISTER_BASE_KERNEL_NAME(pick_v2, pick);
    PD_REGISTER_ARG_MAPPING_FN(pick_v2, phi::PickMapping);
"""
COMPAT = """
    - op : pick (pick_v2)
      backward : pick_grad (pick_v2_grad), pick_double_grad(pick_v2_grad_grad)
      inputs :
        {x : Input}
      attrs :
        dtype : out_type
"""


def entry(name, kernel=None, meta="PickInferMeta", key="op"):
    return (
        f"- {key} : {name}\n  args : (Tensor x)\n  output : Tensor(out)\n"
        f"  infer_meta :\n    func : {meta}\n  kernel :\n    func : {kernel or name}\n"
    )


@pytest.fixture
def operators(tmp_path):
    return lambda files: Operators(WorkTree(write_tree(tmp_path, files)))


@pytest.mark.parametrize("folder", [OLD, NEW])
def test_a_definition_is_read_in_either_layout(operators, folder):
    found = operators({f"{folder}/ops.yaml": PICK, f"{folder}/op_compat.yaml": COMPAT})
    (op,) = found.for_kernel("pick_sr")
    assert (op.name, op.legacy_names, op.kernels) == ("pick", ("pick_v2",), ("pick", "pick_sr"))
    assert (op.inputs, op.attributes) == (("x", "rest"), ("k", "axis", "mode", "dtype", "place"))
    assert (op.outputs, op.inplace) == (("out", "parts", "out"), {"out": "x"})
    assert (op.kernel_parameters, op.data_type) == (("x", "rest", "k", "dtype"), ("dtype", "x"))
    assert (op.infer_meta, op.infer_meta_parameters) == ("PickInferMeta", ("x", "dtype"))
    assert str(op.location) == f"{folder}/ops.yaml:2"
    assert found.for_kernel("dense") == ()
    assert found.name_of("pick_v2_grad_grad") == "pick_double_grad"


def test_without_yaml_a_kernel_is_its_own_op_type(operators):
    found = operators({})
    assert (found.for_kernel("pick"), found.shapers("pick")) == ((), ())
    assert found.op_types("pick") == ("pick",)


def test_a_broken_entry_does_not_hide_the_others(operators):
    text = "- op : bad\n  args : [unclosed\n  kernel :\n    func : bad\n" + entry("good")
    found = operators({f"{NEW}/ops.yaml": b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()})
    assert found.for_kernel("bad") == ()
    assert [op.name for op in found.for_kernel("good")] == ["good"]


def test_the_executor_takes_the_static_definition(operators):
    found = operators(
        {
            f"{NEW}/inconsistent/dygraph_ops.yaml": entry("pick"),
            f"{NEW}/legacy/static_ops.yaml": entry("pick", meta="PickRawInferMeta"),
        }
    )
    assert [op.mode for op in found.for_kernel("pick")] == [Mode.STATIC, Mode.DYGRAPH]
    assert [shaper.infer_meta for shaper in found.shapers("pick")] == ["PickRawInferMeta"]


def test_sparse_backward_and_invoking_operators(operators):
    found = operators(
        {
            f"{OLD}/ops.yaml": entry("pick") + "- op : first\n  invoke : pick(x, 1)\n",
            f"{OLD}/sparse_ops.yaml": entry("pick", "pick_coo{sparse_coo -> sparse_coo}"),
            f"{OLD}/backward.yaml": entry("pick_grad", key="backward_op"),
        }
    )
    assert found.kernels_of("pick") == found.kernels_of("first") == ("pick",)
    assert found.kernels_of("sparse_pick") == ("pick_coo",)
    assert set(found.using("PickInferMeta")) == {"pick", "sparse_pick", "pick_grad"}


def test_a_signature_binds_a_kernel_that_the_yaml_does_not_name(operators):
    found = operators(
        {
            f"{OLD}/ops.yaml": PICK,
            f"{OLD}/op_compat.yaml": COMPAT,
            "paddle/phi/ops/compat/pick_sig.cc": SIGNATURE,
        }
    )
    (op,) = found.for_kernel("pick_raw")
    assert op.kernel_parameters == ("x", "rest", "k", "dtype")
    assert found.kernels_of("pick") == ("pick", "pick_sr", "pick_raw")
    assert found.op_types("pick_raw") == ("pick_v2",)


HAND_WRITTEN = """
    class BaseOp : public framework::OperatorWithKernel {
      void InferShape(framework::InferShapeContext* ctx) const override { phi::RawInferMeta(x); }
    };
    class PickOp : public BaseOp {};
"""


def test_a_hand_written_infer_shape_is_found_through_headers_and_bases(operators):
    source = f'#include "{FLUID}/pick_op.h"\nREGISTER_OPERATOR(pick, ops::PickOp, ops::Maker);'
    files = {f"{FLUID}/pick_op.h": HAND_WRITTEN, f"{FLUID}/pick_op.cc": source}
    (shaper,) = operators({**files, f"{OLD}/legacy_ops.yaml": entry("pick")}).shapers("pick")
    assert (shaper.method, shaper.infer_meta) == ("BaseOp::InferShape", "PickInferMeta")
    assert (str(shaper.location), shaper.called) == (f"{FLUID}/pick_op.h:2", ("RawInferMeta",))


@pytest.mark.parametrize(
    ("argument", "method", "infer_meta"),
    [(", Functor", None, "OtherInferMeta"), ("", "BaseOp::InferShape", None)],
)
def test_only_a_registered_functor_replaces_the_method(operators, argument, method, infer_meta):
    source = f"""{HAND_WRITTEN}
    DECLARE_INFER_SHAPE_FUNCTOR(pick, Functor, PD_INFER_META(phi::OtherInferMeta));
    REGISTER_OPERATOR(pick, ops::PickOp, ops::GradMaker<paddle::framework::OpDesc>{argument});
    """
    (shaper,) = operators({f"{FLUID}/pick_op.cc": source}).shapers("pick")
    assert (shaper.method, shaper.infer_meta) == (method, infer_meta)
