"""An operator's tests are those whose classes set or inherit its `op_type`."""

import pytest

from autoreg.paddle.operators.unit_tests import UnitTests
from autoreg.source.tree import WorkTree
from tests.helpers import write_tree

BASE = """
    class Base(OpTest):
        def setUp(self):
            self.op_type = "sort_v2"

    class Other(OpTest):
        def setUp(self):
            self.op_type = "other"
"""


def found(root, files, name="sort_v2"):
    write_tree(root, {f"test/{path}": text for path, text in files.items()})
    return [path.removeprefix("test/") for path in UnitTests(WorkTree(root)).of([name])]


@pytest.mark.parametrize(
    "source",
    [
        BASE,
        "class A(OpTest):\n  op_type: str = 'sort_v2'",
        "class A(OpTest):\n  def f(self):\n    self.__class__.op_type = (\n      'sort_v2'\n    )",
        "class A(Wrapper):\n  def __init__(self):\n    self.op_name = 'sort_v2'",
        "class A(OpTest):\n  op_type = 'sort' if OLD else 'sort_v2'",
        "OP = 'sort_v2'\nclass A(OpTest):\n  op_type = OP",
        "def make(op):\n  class A(OpTest):\n    op_type = op\nmake('sort_v2')",
        "from base import Base\nclass A(Base):\n  pass",
        "from tests.base import (\n  Base as B,\n)\nclass A(\n  Mixin, B\n): pass",
        "import base\nclass A(base.Base):\n  pass",
        "from base import *\nclass A(Base):\n  pass",
        "from middle import Middle\nclass A(Middle):\n  pass",
        b"# \xd6\xd0\r\nclass A(OpTest):\r\n  op_type = 'sort_v2'\r\n  print 'python 2'\r\n",
    ],
)
def test_found(tmp_path, source):
    middle = "from base import Base\nclass Middle(Base):\n  pass"
    files = {"base.py": BASE, "middle.py": middle, "test_a.py": source}
    assert found(tmp_path, files) == ["test_a.py"]


@pytest.mark.parametrize(
    "source",
    [
        "class A(OpTest):\n  # op_type = 'sort_v2'\n  pass",
        'class A(OpTest):\n  """\n  op_type = "sort_v2"\n  """',
        "class A(OpTest):\n  prim_op_type = 'sort_v2'\n  ok = op_type == 'sort_v2'",
        "from base import Other\nclass A(Other):\n  pass",
        "from base import Base\nclass A(Base):\n  op_type = 'other'",
        "import base\nclass A(B): pass\nclass B(A): pass",
        "class A(OpTest:\n  op_type = ('sort_v2'",
    ],
)
def test_not_found(tmp_path, source):
    assert found(tmp_path, {"base.py": BASE, "test_a.py": source}) == []


def test_a_gradient_is_tested_with_its_operator(tmp_path):
    files = {"acme/test_a.py": BASE, "test_b.py": BASE}
    assert found(tmp_path, files, "sort_v2_grad") == ["test_b.py", "acme/test_a.py"]


API = {
    "python/paddle/tensor/search.py": """
        def _ordered(x):
            return _C_ops.sort_v2(x)

        def ordered(x):
            return _ordered(x)

        def other(x):
            return _C_ops.sort_v2_stable(x)
    """,
    "python/paddle/sparse/search.py": "def ordered(x):\n    return _C_ops.sparse_sort(x)",
}


@pytest.mark.parametrize(
    ("source", "operators"),
    [
        ("paddle.ordered(x)", ["sort_v2"]),
        ("import paddle.tensor as T\nrun(T.ordered)", ["sort_v2"]),
        ("from paddle.tensor import (\n  ordered,\n)\nordered(x)", ["sort_v2"]),
        ("from paddle import _C_ops\n_C_ops.sort_v2(x)", ["sort_v2"]),
        ("paddle.sparse.ordered(x)", ["sparse_sort"]),
        ("from paddle import sparse\nsparse.ordered(x)", ["sparse_sort"]),
        ("np.ordered(x); paddle.other(x); paddle.unordered(x)  # paddle.ordered", []),
    ],
)
def test_found_through_the_python_api(tmp_path, source, operators):
    write_tree(tmp_path, API)
    tested = [n for n in ("sort_v2", "sparse_sort") if found(tmp_path, {"test_a.py": source}, n)]
    assert tested == operators


def test_of_many_callers_those_named_after_the_function_are_taken(tmp_path):
    write_tree(tmp_path, API)
    files = {"test_model.py": "paddle.ordered(x)\n" * 5, "test_ordered_api.py": "paddle.ordered(x)"}
    assert found(tmp_path, files) == ["test_ordered_api.py"]


def test_a_fused_operator_is_tested_by_its_pass(tmp_path):
    files = {"test_fuse_pass.py": "expected = {'pd_op.sort_v2': 1}", "test_list.py": "['sort_v2']"}
    assert found(tmp_path, files) == ["test_fuse_pass.py"]


def test_a_backend_may_run_paddles_own_tests(tmp_path):
    theirs = {f"test/legacy_test/test_{name}.py": BASE for name in "abc"}
    lists = {"default.txt": "test_a\r\ntest_b\r\n", "ignore.txt": "test_b\n"}
    write_tree(tmp_path / "plugin/backends/acme/tests", lists)
    tests = UnitTests(WorkTree(tmp_path / "plugin"), WorkTree(write_tree(tmp_path / "p", theirs)))
    assert tests.of(["sort_v2"], ("backends/acme/",)) == ["Paddle/test/legacy_test/test_a.py"]
    assert tests.of(["sort_v2"], ("backends/zeta/",)) == []


def test_a_files_name_is_the_last_resort(tmp_path):
    files = {"test_sort.py": "paddle.sort(x)", "test_sort_op.py": BASE}
    assert found(tmp_path, files, "sort") == ["test_sort.py"]
