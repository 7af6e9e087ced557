"""The way back into expressions and statements, for the code that they rest on."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from autoreg.cxx import syntax
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import Argument

if TYPE_CHECKING:
    from autoreg.infer.runtime.machine import Machine


class Evaluator(Protocol):
    """The module `evaluate.interpreter` is one."""

    def evaluate(self, m: Machine, expression: syntax.Expression) -> Value: ...

    def argument(self, m: Machine, expression: syntax.Expression) -> Argument:
        """A value, with the variable or field that holds it if there is one."""

    def execute(self, m: Machine, statement: syntax.Statement | None) -> None: ...

    def execute_body(self, m: Machine, body: syntax.Statement, own: int) -> Value:
        """Run the current frame's function. Cells whose serial is `own` or above are its own."""

    def needed_call(self, m: Machine, node: syntax.Call) -> Value:
        """Enter a call, whether or not it can reach an output."""
