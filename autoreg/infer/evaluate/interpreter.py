"""The Evaluator that a Machine is given."""

from autoreg.infer.evaluate.expressions import argument, evaluate, needed_call
from autoreg.infer.evaluate.statements import execute, execute_body

__all__ = ["argument", "evaluate", "execute", "execute_body", "needed_call"]
