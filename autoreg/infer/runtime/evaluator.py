"""What the folders below `evaluate` may ask of it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from autoreg.cxx import syntax
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import Argument

if TYPE_CHECKING:
    from autoreg.infer.runtime.machine import Machine


class Evaluator(Protocol):
    """The module `evaluate.expressions` is one."""

    def evaluate(self, m: Machine, expression: syntax.Expression) -> Value: ...

    def argument(self, m: Machine, expression: syntax.Expression) -> Argument:
        """A value, with the variable or field that holds it if there is one."""

    def needed_call(self, m: Machine, node: syntax.Call) -> Value:
        """Enter a call, whether or not it can reach an output."""
