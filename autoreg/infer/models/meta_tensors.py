"""What an InferMeta can ask about the class of the tensor behind a `MetaTensor`."""

from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Tensor
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.model_table import tensor_method

CLASS_TESTS = {
    "is_dense": "DenseTensor",
    "is_selected_rows": "SelectedRows",
    "is_tensor_array": "TensorArray",
    "is_dist": "DistTensor",
}


def class_test(parameter: str, method: str) -> Term:
    return terms.compound(".", terms.argument("tensor", parameter), f"{method}()")


@tensor_method(*CLASS_TESTS)
def _is_of_class(m: Machine, site: CallSite, tensor: Tensor) -> Value:
    """One InferMeta serves kernels for several classes, so this stays a named unknown."""
    return class_test(tensor.name, site.word) if tensor.name else terms.opaque(tensor.deps)
