"""Which definition an InferMeta's name stands for."""

import pytest

from tests.check.rules.infermeta_trees import LIKE_X, alloc, demo, faults, function, set_to
from tests.helpers import autoreg, git_init, write_tree

COPY = "paddle/phi/infermeta/a_copy.cc"
RIGHT = function(set_to("BOOL"))


def test_two_definitions_are_named_and_neither_is_believed(tmp_path):
    files = demo(alloc("bool"), LIKE_X) | {COPY: f"namespace phi {{\n{RIGHT}}}\n"}
    assert faults(tmp_path, files) == []
    assert "is defined twice" in autoreg("explain", "demo", repo=tmp_path).stdout


def test_a_tracked_definition_wins(tmp_path):
    git_init(write_tree(tmp_path, demo(alloc("bool"), LIKE_X)))
    assert len(faults(tmp_path, {COPY: f"namespace phi {{\n{RIGHT}}}\n"})) == 1


@pytest.mark.parametrize(
    "other",
    [
        f"namespace phi {{\nnamespace sparse {{\n{RIGHT}}}\n}}\n",
        f"namespace phi {{\n{function(LIKE_X, 'Tensor x, int axis')}}}\n",
    ],
)
def test_a_namesake_is_no_rival(tmp_path, other):
    files = demo(alloc("bool"), LIKE_X) | {"paddle/phi/infermeta/z.cc": other}
    assert len(faults(tmp_path, files)) == 1
