"""A kernel's rules for an output, as C++ for a place that has its own words for the arguments."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Mapping

from autoreg.model import dtypes, rules
from autoreg.model.answers import Table
from autoreg.model.dtypes import DType
from autoreg.plan.edits.expressions import Expression, choice
from autoreg.plan.edits.includes import CONVERSION

_WORD = re.compile(
    r"""(?P<own>kernel_key\.dtype\(\)) | "[^"]*"
      | (?<![\w.:]) (?P<name>[A-Za-z_]\w*)\b (?!\s*(?:::|\()) (?P<dtype>\.dtype\(\))?""",
    re.VERBOSE,
)
_METHOD = re.compile(r"\.(\w+)\(")
# Dimensions may still be unknown when a dtype is declared, so a rule can't be written from them.
_SAFE_METHODS = frozenset(["dtype", "empty", "size"])
_FUNCTIONS: dict[str, Callable[[DType], DType]] = {
    "ToReal": dtypes.to_real,
    "ToComplex": dtypes.to_complex,
}

Rules = Mapping[DType, rules.Rule]  # by the kernel's dtype


class UnwritableError(Exception):
    """The message ends the sentence "It is not edited, because ..."."""


def rules_of(table: Table) -> dict[DType, rules.Rule]:
    """Those of the kernel dtypes for which the output is known to get a dtype."""
    known = {dtype: answer for dtype, answer in table.items() if answer.is_known}
    return {dtype: answer.rule or rules.Fixed(answer.value) for dtype, answer in known.items()}


def function_for(table: Rules) -> str | None:
    """`ToReal` or `ToComplex`, if that turns each kernel dtype into the output's."""
    for name, function in _FUNCTIONS.items():
        changes = any(function(dtype) != dtype for dtype in table)
        if changes and all(rule == rules.Fixed(function(d)) for d, rule in table.items()):
            return name
    return None


class Speller(ABC):
    """A subclass spells single arguments, given the kernel's names, or raises UnwritableError."""

    @abstractmethod
    def own_dtype(self) -> str:
        """The kernel's dtype."""

    @abstractmethod
    def dtype_of(self, name: str) -> str:
        """The dtype that an input has, or that an attribute stands for."""

    @abstractmethod
    def argument(self, name: str) -> str:
        """An attribute's value, or whether an optional input is there."""

    def whole(self, table: Rules) -> Expression:
        """One rule, or a choice among rules by the kernel's dtype."""
        if all(rule == rules.Fixed(dtype) for dtype, rule in table.items()):
            try:
                return self.own_dtype()
            except UnwritableError:
                if len(table) > 1:
                    raise
        if len(set(table.values())) == 1:
            return self._rule(next(iter(table.values())))
        own = self.own_dtype()
        if function := function_for(table):
            return f"phi::dtype::{function}({own})"
        groups = self._groups(table)
        usual = own if own in groups else max(groups, key=lambda each: len(groups[each]))
        del groups[usual]
        return self._chosen(groups, usual)

    def only(self, table: Rules, chosen: Collection[DType]) -> Expression:
        """The rules of some kernel dtypes. For the others, nothing is done."""
        return self._chosen(self._groups({d: r for d, r in table.items() if d in chosen}), None)

    def _groups(self, table: Rules) -> dict[Expression, list[DType]]:
        """A dtype in a rule is spelled as the kernel's own, unless other kernels share the rule."""
        groups: dict[Expression, list[DType]] = {}
        counts = Counter(table.values())
        for dtype in sorted(table, key=dtypes.ALL_DTYPES.index):
            is_shared = counts[table[dtype]] > 1 and not isinstance(table[dtype], rules.Fixed)
            spelled = self._rule(table[dtype], None if is_shared else dtype)
            groups.setdefault(spelled, []).append(dtype)
        return groups

    def _chosen(
        self, groups: Mapping[Expression, list[DType]], rest: Expression | None
    ) -> Expression:
        for expression, members in reversed(list(groups.items())):
            tests = (f"{self.own_dtype()} == {dtypes.to_enum(each)}" for each in members)
            rest = choice(" || ".join(tests), expression, rest)
        assert rest is not None
        return rest

    def _rule(self, rule: rules.Rule, own: DType | None = None) -> Expression:
        if isinstance(rule, rules.Fixed):
            return self.own_dtype() if rule.dtype == own else dtypes.to_enum(rule.dtype)
        if isinstance(rule, rules.OfInput | rules.OfAttribute):
            return self.dtype_of(rule.name)
        if isinstance(rule, rules.Either):
            then, otherwise = self._rule(rule.then, own), self._rule(rule.otherwise, own)
            return choice(self._condition(rule.condition), then, otherwise)
        raise UnwritableError("the kernel's rule has no short spelling")

    def _condition(self, condition: rules.Condition) -> str:
        if not condition.exact or not _SAFE_METHODS.issuperset(_METHOD.findall(condition.text)):
            raise UnwritableError(f"only the kernel can evaluate `{condition.text}`")
        text = re.sub(r"(?<!:)\bTransToPhiDataType\b", CONVERSION, condition.text)
        return _WORD.sub(self._word, text)

    def _word(self, word: re.Match[str]) -> str:
        if word["own"]:
            return self.own_dtype()
        if word["name"] in (None, "true", "false"):
            return word[0]
        return self.dtype_of(word["name"]) if word["dtype"] else self.argument(word["name"])
