"""Which parts of a tree of Paddle read which declaration of a dtype."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING

from autoreg.source.tree import Tree

if TYPE_CHECKING:
    from autoreg.paddle.operators.links import Operators

_FLAGS = "paddle/common/flags.cc"
_MIXED_PRECISION_PASSES = (
    "paddle/fluid/pir/transforms/general/auto_mixed_precision_pass.cc",
    "paddle/fluid/pir/transforms/auto_mixed_precision_pass.cc",
)
_YAML_OF_PADDLE_3 = "paddle/phi/ops/yaml"
FILES = (_FLAGS, *_MIXED_PRECISION_PASSES)
_PIR_FLAG = re.compile(rb"_bool\s*\(\s*enable_pir_api\s*,\s*true\b")


class Readers:
    def __init__(self, tree: Tree, operators: Operators) -> None:
        self._tree = tree
        self._operators = operators

    @cached_property
    def pir_is_default(self) -> bool:
        """Whether programs with default flags take an output's dtype from InferMeta alone."""
        if flags := self._text(_FLAGS):
            return bool(_PIR_FLAG.search(flags))
        return bool(self._tree.files(_YAML_OF_PADDLE_3))

    @cached_property
    def has_mixed_precision_pass(self) -> bool:
        """Whether a pass retypes the outputs of half-precision GPU kernels as registered."""
        return b"output_defs" in self._pass

    @cached_property
    def mixed_precision_retypes_integers(self) -> bool:
        """Later versions of that pass leave an output alone unless InferMeta calls it a float."""
        return self.has_mixed_precision_pass and b"IsDenseTensorTypeFloat" not in self._pass

    def is_run(self, kernel: str) -> bool:
        """Whether an operator may run a kernel. In a tree that defines no operators, all are."""
        operators = self._operators
        return bool(
            operators.for_kernel(kernel) or operators.shapers(kernel) or not self._has_operators
        )

    @cached_property
    def _has_operators(self) -> bool:
        return bool(self._operators.names())

    @cached_property
    def _pass(self) -> bytes:
        return b"".join(map(self._text, _MIXED_PRECISION_PASSES))

    def _text(self, path: str) -> bytes:
        return self._tree.read(path) if self._tree.exists(path) else b""
