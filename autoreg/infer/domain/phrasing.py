"""Conditions, spelled for people."""

import re

from autoreg.infer.domain import terms
from autoreg.infer.domain.conditions_seen import ConditionsSeen
from autoreg.infer.domain.terms import Term, Value
from autoreg.model import dtypes
from autoreg.model.places import Location
from autoreg.model.rules import Condition

_COMPARISON = re.compile(r"([\w.:>()-]+) ([=!]=) ([\w.:>()-]+)")
_OPERAND = re.compile(r"(!?)((?:[\w.]|::|->|\(\))+)")


def condition_of(log: ConditionsSeen, condition: Term, fallback: Location) -> Condition:
    """In the kernel's own parameter names where that is possible, and else as the source has it."""
    tests = [
        log.sources[each] for each in (condition, *terms.atoms(condition)) if each in log.sources
    ]
    place = tests[0].place if tests else fallback
    names = terms.names_in(condition.deps)
    if exact := spelled(condition):
        return Condition(exact, names, place, exact=True)
    return Condition(_as_written(log, condition), names, place)


def joined(left: Condition, operator: str, right: Condition) -> Condition:
    texts = dict.fromkeys(each.text for each in (left, right))
    text = f" {operator} ".join(
        f"({each})" if operator == "&&" and "||" in each else each for each in texts
    )
    names = tuple(sorted({*left.names, *right.names}))
    return Condition(text, names, left.location, left.exact and right.exact)


def _as_written(log: ConditionsSeen, condition: Term) -> str:
    if condition in log.sources and condition not in log.operands:
        return log.sources[condition].text
    negated = terms.negation(condition)
    if isinstance(negated, Term) and negated in log.sources and negated not in log.operands:
        return _opposite(log.sources[negated].text)
    if condition.op == "!":
        return _opposite(_as_written(log, condition.args[0]))
    if condition.op == "&&":
        parts = (spelled(each) or _as_written(log, each) for each in condition.args)
        return " && ".join(dict.fromkeys(f"({part})" if "||" in part else part for part in parts))
    # An operand that has no spelling of its own is named by the test that it decides.
    for whole, test in log.sources.items():
        if whole not in log.operands and (raises := _raises(condition, whole)) is not None:
            return test.text if raises else _opposite(test.text)
    return "a run-time value"


def _raises(operand: Term, whole: Term) -> bool | None:
    """Whether the operand's truth makes for that of the whole. None if it has no part in it."""
    if whole == operand:
        return True
    parts = (_raises(operand, each) for each in whole.args if whole.op in ("!", "&&"))
    found = next((each for each in parts if each is not None), None)
    return None if found is None else found != (whole.op == "!")


def _opposite(text: str) -> str:
    if match := _COMPARISON.fullmatch(text):
        return f"{match[1]} {'==' if match[2] == '!=' else '!='} {match[3]}"
    if match := _OPERAND.fullmatch(text):
        return match[2] if match[1] else f"!{text}"
    return f"!({text})"


def spelled(value: Value) -> str | None:
    """A term as C++ over the kernel's parameters. None if it has no such spelling."""
    if not isinstance(value, Term):
        if isinstance(value, str):
            return f'"{value}"'
        return str(value).lower() if isinstance(value, int) else None
    op, args = value.op, value.args
    if op in ("attr", "given", "tensor"):
        return str(args[0])
    if op == "input":
        return f"{args[0]}{'()' if '.' in args[0] else ''}.dtype()"
    if op == "extra":
        return f'dev_ctx.{args[0]}("{args[1]}")'
    if op == "kernel":
        return "kernel_key.dtype()"
    if op == "enum":
        return str(args[-1])
    if op == "dtype":
        return dtypes.to_enum(args[0])
    if op not in ("!", "&&", "==", "<", ".", "from_proto"):
        return None
    if op == "!" and args[0].op in ("==", "<", "&&"):
        return _negated(args[0])
    operands = [spelled(each) for each in (args[:1] if op == "." else args)]
    if None in operands:
        return None
    if op == "&&":
        return " && ".join(f"({each})" if each and "||" in each else str(each) for each in operands)
    if op in ("!", ".", "from_proto"):
        forms = {"!": "!{}", ".": "{}." + str(args[-1]), "from_proto": "TransToPhiDataType({})"}
        return forms[op].replace("{}", str(operands[0]))
    if op == "<" and not isinstance(args[0], Term):
        return f"{operands[1]} > {operands[0]}"
    return f" {op} ".join(map(str, operands))


def _negated(condition: Term) -> str | None:
    is_and = condition.op == "&&"
    operands = [spelled(terms.negation(each) if is_and else each) for each in condition.args]
    symbol = {"&&": "||", "==": "!=", "<": ">="}[condition.op]
    return None if None in operands else f" {symbol} ".join(map(str, operands))
