"""The statement that gives an output its dtype.

if (index) {
  index->set_dtype(flag ? phi::DataType::INT32 : phi::DataType::INT64);
}
"""

from dataclasses import dataclass

from autoreg.plan.edits import expressions
from autoreg.plan.edits.expressions import Choice, Expression, all_of, braced


@dataclass(frozen=True, slots=True)
class DtypeSetter:
    """`output` is InferMeta's parameter: a pointer or, if `many`, a vector of them.

    The dtype is set where all of `guards` hold. `gist` is the rule as a part of a function's name
    (`IntToFloat`), if it has a short one, and `meaning` is the rule in words.
    """

    output: str
    many: bool
    expression: Expression
    guards: tuple[str, ...] = ()
    gist: str = ""
    meaning: str = ""

    @property
    def argument(self) -> str | None:
        """What a single, unguarded `set_dtype` would take, if one will do."""
        return None if self.guards or self.many else expressions.inline(self.expression)

    def code(self, may_be_null: bool) -> str:
        name = "item" if self.many else self.output
        tests = [name] if may_be_null or self.many else []
        expression = self.expression
        if isinstance(expression, Choice) and expression.otherwise is None:
            tests.append(expression.test)
            expression = expression.then
        code = expressions.statement(expression, lambda value: f"{name}->set_dtype({value});")
        if tests or self.guards:
            code = f"if ({all_of(*tests, *self.guards)}) {braced(code)}\n"
        if self.many:
            code = f"for (auto* {name} : {self.output}) {braced(code)}\n"
        return expressions.indented(code)
