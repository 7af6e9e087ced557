import pytest

from autoreg.cxx.includes import locate

FILES = {"lib/a.h", "src/a.h", "src/deep/b.h", "lib/deep/c.h", "top.h", "../outside.h"}


@pytest.mark.parametrize(
    ("include", "found"),
    [
        ("a.h", "src/a.h"),
        ("top.h", "top.h"),
        ("deep/b.h", "src/deep/b.h"),
        ("deep/c.h", "lib/deep/c.h"),
        ("../lib/a.h", "lib/a.h"),
        ("../../outside.h", None),
        ("vector", None),
    ],
)
def test_locate(include, found):
    assert locate(include, "src/main.cc", ("lib", ""), FILES.__contains__) == found
