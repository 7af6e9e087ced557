"""What the forward operator demands of its inputs and gives its outputs holds for the backward."""

from tests.helpers import kernel_file
from tests.infer.cases import YAML, Case, cases

OPERATORS = """
- op : base
  args : (Tensor a, Tensor b, DataType dtype)
  output : Tensor(result)
  kernel :
    func : base
    data_type : a
- backward_op : probe
  forward : %s (Tensor x, Tensor y, DataType dtype) -> Tensor(out)
  args : (Tensor x, Tensor y, Tensor out_grad)
  output : Tensor(x_grad)
  kernel :
    func : probe
    data_type : %s
"""
FORWARD = "const DenseTensor& a, const DenseTensor& b, DataType dtype, DenseTensor* out"
BACKWARD = (
    "const DenseTensor& x, const DenseTensor& y, const DenseTensor& out_grad, DenseTensor* x_grad"
)
SAME = "dev_ctx.template Alloc<T>(out);"
CHOSEN = "dev_ctx.Alloc(out, dtype);"
CAST_TO_X = "*x_grad = Cast<T>(ctx, out_grad, x.dtype());"
LIKE_X = "ctx.Alloc(x_grad, x.dtype());"
OF_X = "the dtype of input `x`"


def backward(body, expected, forward, *, selector="out_grad", name="base", **options):
    files = kernel_file("base", forward, parameters=FORWARD, **options)
    return Case(
        body, expected, parameters=BACKWARD, files={**files, YAML: OPERATORS % (name, selector)}
    )


@cases(
    cast_to_a_forward_input=backward(CAST_TO_X, "T", SAME),
    no_longer_assumed=backward(LIKE_X, "T", SAME),
    gradient_of_an_output=backward("*x_grad = out_grad;", "T", SAME, selector="x"),
    gradient_of_a_wider_output=backward(
        "*x_grad = out_grad;", "float64", "dev_ctx.template Alloc<double>(out);", selector="x"
    ),
    demanded_by_a_typed_read=backward("*x_grad = y;", "int64", f"Use(b.data<int64_t>()); {SAME}"),
    not_demanded=backward("*x_grad = y;", "T?", SAME),
    forward_chooses_its_output=backward(LIKE_X, OF_X, CHOSEN),
    cast_back=backward(CAST_TO_X, OF_X, CHOSEN),
    two_forward_kernels_give_one_dtype=backward(
        LIKE_X, OF_X, "dev_ctx.template Alloc<double>(out);"
    ),
    integers_have_no_gradient=backward(
        CAST_TO_X,
        "T",
        "using U = std::conditional_t<std::is_integral<T>::value, float, T>;"
        "dev_ctx.template Alloc<U>(out);",
        dtypes="float, double, int",
    ),
    forward_is_unknown=backward(CAST_TO_X, OF_X, "Mystery(out);"),
    forward_only_assumes=backward(CAST_TO_X, OF_X, "*out = b;"),
    forward_of_another_backend=backward(CAST_TO_X, OF_X, SAME, backend="GPU"),
    forward_is_missing=backward(LIKE_X, "T?", SAME, name="absent"),
    forward_is_itself=backward(LIKE_X, "T?", SAME, name="probe"),
)
def test_forward_operator(case):
    case.check()
