import numpy as np
from op_test import OpTest


class TestTopk(OpTest):
    def setUp(self):
        self.op_type = "top_k_v2"
        self.inputs = {"X": np.array([3.0, 9.0, 5.0])}
        self.attrs = {"k": 2}
        self.outputs = {"Out": np.array([9.0, 5.0]), "Indices": np.array([1, 2])}

    def test_output(self):
        self.check_output()
