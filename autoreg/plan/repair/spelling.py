"""The words that an InferMeta has for a kernel's arguments, and for a rule in its own name."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from autoreg.infer.kernels.entry import Formal
from autoreg.model import dtypes, rules
from autoreg.model.dtypes import DType
from autoreg.plan.edits.expressions import Choice, Expression, choice
from autoreg.plan.edits.includes import CONVERSION
from autoreg.plan.edits.speller import Rules, Speller, UnwritableError, function_for
from autoreg.plan.repair.binding import Binding

_READ = re.compile(r"(\w+)\.dtype\(\)")
_CONVERTED_ON_USE = ("Scalar", "IntArray")
_FAMILIES = {
    "Int": {"int32", "int64"},
    "Half": {"float16", "bfloat16"},
    "Complex": {"complex64", "complex128"},
}
_MOST_WORDS_IN_A_GIST = 3


class InferMetaSpeller(Speller):
    """`selector` is the kernel's name for an argument that has the kernel's dtype."""

    def __init__(self, binding: Binding, selector: str | None) -> None:
        self._passed = binding.passed
        self._selector = selector

    def needs(self, expression: Expression | None) -> tuple[str, ...]:
        """The optional inputs that an expression reads with no test of them before."""
        optional = {each.parameter.name for each in self._passed.values() if each.may_be_absent}
        return tuple(sorted(optional & _untested_reads(expression)))

    def whole(self, table: Rules) -> Expression:
        """An optional selector tells the kernel's dtype only where it is there."""
        name = self._selector or ""
        there, absent = (
            {d: _given(r, name, is_so) for d, r in table.items()} for is_so in (True, False)
        )
        if name not in self._passed or not self._passed[name].may_be_absent or there == table:
            return super().whole(table)
        return choice(self.argument(name), super().whole(there), super().whole(absent))

    def own_dtype(self) -> str:
        if self._selector is None:
            raise UnwritableError("none of its arguments is known to have the kernel's dtype")
        return self.dtype_of(self._selector)

    def dtype_of(self, name: str) -> str:
        formal = self._parameter(name)
        if formal.role == "attribute":
            return formal.name if formal.type.name == "DataType" else f"{CONVERSION}({formal.name})"
        if formal.type.name == "vector" and name == self._selector:
            return f"{formal.name}[0]->dtype()"
        _require_single(formal)
        return f"{formal.name}.dtype()"

    def argument(self, name: str) -> str:
        formal, source = self._parameter(name), self._passed[name].source
        if formal.role == "input":
            _require_single(formal)
        elif formal.role == "attribute":
            is_alike = source is not None and formal.type == source.type
            if not is_alike or any(each in formal.spelling for each in _CONVERTED_ON_USE):
                raise UnwritableError(f"its `{formal.name}` is a `{formal.spelling}`")
        return formal.name

    def _parameter(self, name: str) -> Formal:
        if name not in self._passed:
            raise UnwritableError(f"it has no parameter for `{name}`")
        return self._passed[name].parameter


def _untested_reads(expression: Expression | None) -> set[str]:
    if not isinstance(expression, Choice):
        return set(_READ.findall(expression or ""))
    test = expression.test
    found: set[str] = set()
    present: set[str] = set()
    for part in [test] if "||" in test else test.split(" && "):
        found |= set(_READ.findall(part)) - present
        present.add(part)
    otherwise = _untested_reads(expression.otherwise) - {test[1:] if test[0] == "!" else ""}
    return found | (_untested_reads(expression.then) - present) | otherwise


def presence_first(rule: rules.Rule, optional: Collection[str]) -> rules.Rule:
    """The same rule, but asking whether an input is there before it asks for its dtype."""
    for name in optional:
        asking = next(
            (each for each in _conditions(rule) if name in _READ.findall(each.text)), None
        )
        if asking and _given(rule, name, True) != rule:
            test = rules.Condition(name, (name,), asking.location, exact=True)
            rule = rules.Either(test, _given(rule, name, True), _given(rule, name, False))
    return rule


def _conditions(rule: rules.Rule) -> Iterator[rules.Condition]:
    if isinstance(rule, rules.Either):
        yield rule.condition
        yield from _conditions(rule.then)
        yield from _conditions(rule.otherwise)


def _given(rule: rules.Rule, name: str, is_there: bool) -> rules.Rule:
    """What is left of a rule once that is settled. An absent input has no dtype to compare."""
    if not isinstance(rule, rules.Either):
        return rule
    then, otherwise = (_given(arm, name, is_there) for arm in (rule.then, rule.otherwise))
    text = rule.condition.text
    parts = [text] if "||" in text else text.split(" && ")
    holds, fails = (name, f"!{name}") if is_there else (f"!{name}", name)
    if then == otherwise or fails in parts or (not is_there and name in _READ.findall(text)):
        return otherwise
    left = " && ".join(each for each in parts if each != holds)
    return rules.Either(replace(rule.condition, text=left), then, otherwise) if left else then


def gist(table: Rules, chosen: Collection[DType] = ()) -> str:
    """`ToBool`, `ToReal` or, for `chosen` kernel dtypes, `IntToFloat`. No two rules share one."""
    values = {rule for dtype, rule in table.items() if not chosen or dtype in chosen}
    if len(values) > 1:
        return "" if chosen else function_for(table) or ""
    (rule,) = values
    if not isinstance(rule, rules.Fixed):
        return ""
    left, words = set(chosen), []
    for word, family in _FAMILIES.items():
        if family <= left:
            left -= family
            words.append(word)
    words += [_word(dtype) for dtype in dtypes.ALL_DTYPES if dtype in left]
    return "" if len(words) > _MOST_WORDS_IN_A_GIST else f"{''.join(words)}To{_word(rule.dtype)}"


def _word(dtype: DType) -> str:
    return {"float32": "Float", "float64": "Double"}.get(dtype, dtype.title().replace("_", ""))


def _require_single(formal: Formal) -> None:
    if formal.many or formal.type.pointers or formal.type.name != "MetaTensor":
        raise UnwritableError(f"its `{formal.name}` is not a single tensor")
