"""Formulas as short C++, for people."""

from collections.abc import Sequence

from autoreg.infer.dimensions.formulas import Formula, Symbolic, parts

_LONGEST = 60
_MOST_TESTS = 2
_DEEPEST = 6
_UNSPOKEN = ("turn", "during", "after", "unknown")  # what a loop or unread code makes of a value
_OPPOSITES = {"==": "!=", "<": ">="}
_OPERATORS = frozenset(["&&", "==", "<", "+", "-", "*", "/", "%"])
_FORMS = {
    "!": "!{}",
    "?": "({} ? {} : {})",
    "has": "{}",
    "flag": "{}",
    "attr": "{}",
    "item": "{}[{}]",
    "vectorize": "{}",
    **{op: f"{{}}.{op}()" for op in ("dims", "lod", "dtype", "kind", "size")},
}


def spelled(value: Symbolic) -> str:
    text = _text(value, _DEEPEST)
    text = text[1:-1] if text.startswith("(") else text
    return text if len(text) <= _LONGEST else text[: _LONGEST - 3] + "..."


def when(tests: Sequence[Symbolic]) -> str:
    """` when `axis != 0` and `Counts` is absent`, of the first few tests."""
    return " when " + " and ".join(map(_clause, tests[:_MOST_TESTS])) if tests else ""


def _clause(test: Symbolic) -> str:
    (inner,) = parts(test, "!") or (test,)
    if parts(inner, "has"):
        return f"`{spelled(inner)}` is {'given' if inner is test else 'absent'}"
    if parts(inner, "flag"):
        return f"`{spelled(inner)}` is {'true' if inner is test else 'false'}"
    return f"`{spelled(test)}`"


def _text(value: Symbolic, depth: int) -> str:
    if not isinstance(value, Formula):
        return str(value)
    if not depth or (value.op == "call" and value.args[0] in _UNSPOKEN):
        return "..."
    op, args = value.op, value.args
    if op == "!" and isinstance(inner := args[0], Formula) and inner.op in _OPPOSITES:
        op, args = _OPPOSITES[inner.op], inner.args
    texts = [_text(each, depth - 1) for each in args]
    if op in _OPERATORS or op in _OPPOSITES.values():
        return f"({texts[0]} {op} {texts[1]})"
    if op in _FORMS:
        return _FORMS[op].format(*texts)
    if op == "tensor":
        return texts[0] if args[1] == 0 else f"{texts[0]}[{texts[1]}]"
    if op == "list":
        return f"{{{', '.join(texts)}}}"
    name, *operands = texts if op == "call" else [op, *texts]
    return f"{name}({', '.join(operands)})" if operands else name
