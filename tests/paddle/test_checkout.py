import pytest

from autoreg.paddle.checkout import DATA_TYPE_HEADER, Checkout
from tests.infer.cases import MemoryTree


@pytest.mark.parametrize("attribute", ["", "TEST_API ", "PADDLE_API "])
def test_all_dtypes_are_the_members_of_the_trees_enum(attribute):
    enum = f"enum class {attribute}DataType {{ UNDEFINED = 0, BOOL, FLOAT8_E4M3FN, /* INT8, */ }};"
    checkout = Checkout(MemoryTree({DATA_TYPE_HEADER: enum}))
    assert set(checkout.all_dtypes("assign")) == {"bool", "float8_e4m3fn"}
