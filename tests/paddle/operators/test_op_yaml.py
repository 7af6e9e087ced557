"""What a YAML definition says beside its functions."""

from autoreg.model.operators import Forward
from autoreg.paddle.operators.links import Operators
from autoreg.source.tree import WorkTree
from tests.helpers import write_tree

FILES = {
    "paddle/phi/ops/yaml/sparse_backward.yaml": """
        - backward_op : pick_grad
          forward : pick_ (Tensor x, int[] axis = {0, 1}) -> Tensor(out), Tensor(index)
          args : (Tensor x, Tensor bias, Tensor out_grad)
          output : Tensor(x_grad)
          kernel :
            func : pick_coo_grad {sparse_coo -> sparse_coo}
            data_type : DataType::FLOAT32
          optional : bias
    """,
    "paddle/phi/ops/yaml/op_compat.yaml": """
        - op : pick
          scalar :
            k : {data_type : int, support_tensor : true}
            seed : {data_type : int}
          int_array :
            axis : {tensors_name : AxisList}
    """,
}


def test_a_backward_operator_is_found_by_its_forward_one(tmp_path):
    (found,) = Operators(WorkTree(write_tree(tmp_path, FILES))).backward_of("sparse_pick")
    assert found.forward == Forward("sparse_pick", ("x", "axis"), ("out", "index"))
    assert (found.optional, found.fixed_dtype, found.data_type) == (("bias",), "float32", ())


def test_attributes_that_may_be_tensors(tmp_path):
    compat = Operators(WorkTree(write_tree(tmp_path, FILES))).compat
    assert compat.tensor_attributes("pick") == ["k", "axis"]
