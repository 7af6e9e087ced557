"""C++ that computes a dtype, as a tree of choices that prints as a ternary or as an `if`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

_LONGEST_TERNARY = 90  # a longer choice reads better as an `if`


@dataclass(frozen=True, slots=True)
class Choice:
    """With no `otherwise`, nothing is done where `test` fails."""

    test: str
    then: Expression
    otherwise: Expression | None = None


Expression = str | Choice


def choice(test: str, then: Expression, otherwise: Expression | None) -> Expression:
    """`a ? (b ? x : y) : y` is written `a && b ? x : y`."""
    if then == otherwise:
        return then
    if isinstance(then, Choice) and then.otherwise == otherwise:
        return Choice(all_of(test, then.test), then.then, otherwise)
    return Choice(test, then, otherwise)


def arms(expression: Expression | None) -> int:
    """How many values it chooses among."""
    if isinstance(expression, Choice):
        return arms(expression.then) + arms(expression.otherwise)
    return int(expression is not None)


def inline(expression: Expression) -> str | None:
    """The expression as one operand, if it is short enough to read."""
    if isinstance(expression, str):
        return expression
    if not (isinstance(expression.then, str) and isinstance(expression.otherwise, str)):
        return None
    test = expression.test
    test = f"({test})" if "||" in test or "&&" in test else test
    text = f"{test} ? {expression.then} : {expression.otherwise}"
    return text if len(text) <= _LONGEST_TERNARY else None


def statement(expression: Expression, store: Callable[[str], str]) -> str:
    """Whole lines. `store` makes the statement that takes one value, such as `dtype = value;`."""
    if operand := inline(expression):
        return store(operand) + "\n"
    assert isinstance(expression, Choice)
    code = f"if ({expression.test}) {braced(statement(expression.then, store))}"
    if expression.otherwise is None:
        return f"{code}\n"
    rest = statement(expression.otherwise, store)
    return f"{code} else {rest}" if rest.startswith("if ") else f"{code} else {braced(rest)}\n"


def all_of(*tests: str) -> str:
    return " && ".join(f"({test})" if "||" in test and tests[1:] else test for test in tests)


def braced(code: str) -> str:
    return f"{{\n{indented(code)}}}"


def indented(code: str) -> str:
    return "".join(f"  {line}" for line in code.splitlines(keepends=True))
