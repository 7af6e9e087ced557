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


def test_a_files_name_is_the_last_resort(tmp_path):
    files = {"test_sort.py": "paddle.sort(x)", "test_sort_op.py": BASE}
    assert found(tmp_path, files, "sort") == ["test_sort.py"]
