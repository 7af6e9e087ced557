"""A kernel's rule for an output, as C++ over the parameters of its InferMeta."""

import re
from dataclasses import dataclass

from autoreg.infer.domain import terms
from autoreg.infer.domain.values import Held
from autoreg.infer.kernels.entry import Formal
from autoreg.infer.kernels.infer_meta_runs import Bound
from autoreg.infer.kernels.outcomes import Outcome
from autoreg.model import dtypes, rules
from autoreg.model.answers import Table
from autoreg.model.dtypes import DType
from autoreg.plan.blocks.lines import KEY
from autoreg.plan.edits.speller import UnwritableError as UnwritableError

CONVERSION = "phi::TransToPhiDataType"

_NAME = re.compile(r'kernel_key\.dtype\(\)|"[^"]*"|(?<![\w.:])[A-Za-z_]\w*\b(?!\s*(?:::|\())')
_METHOD = re.compile(r"\.(\w+)\(")
# Dimensions may still be unknown when InferMeta runs, so a rule can't be written from them.
_SAFE_METHODS = frozenset(["dtype", "empty", "size"])
_CONVERTED_ON_USE = ("Scalar", "IntArray")


@dataclass(frozen=True, slots=True)
class Setter:
    """`output` is InferMeta's parameter. `expression` reads the optional inputs `needs`."""

    output: Formal
    expression: str
    needs: tuple[str, ...] = ()

    def __str__(self) -> str:
        name = "item" if self.output.many else self.output.name
        test = " && ".join((name, *self.needs))
        code = f"if ({test}) {{\n  {name}->set_dtype({self.expression});\n}}\n"
        if self.output.many:
            code = f"for (auto* {name} : {self.output.name}) {{\n{_indented(code)}}}\n"
        return _indented(code)


def setter(bound: Bound, kernel: Outcome, index: int, table: Table) -> Setter:
    """The statement that gives an output the dtypes of `table`. Raises UnwritableError."""
    speller = _Speller(bound, kernel)
    output = speller.parameter(kernel.entry.having("output")[index].name)
    expression = speller.table(table)
    return Setter(output, expression, tuple(sorted(speller.optional_reads - speller.tested)))


class _Speller:
    def __init__(self, bound: Bound, kernel: Outcome) -> None:
        self._kernel = kernel
        self._pairs = {source.name: (own, source) for own, source in bound.pairs() if source}
        self.optional_reads: set[str] = set()
        self.tested: set[str] = set()

    def parameter(self, name: str) -> Formal:
        if name not in self._pairs or self._pairs[name][0].name.startswith("parameter"):
            raise UnwritableError(f"it has no parameter for `{name}`")
        own = self._pairs[name][0]
        if own.role == "input" and (own.many or own.type.pointers or own.type.name != "MetaTensor"):
            raise UnwritableError(f"its `{own.name}` is not a single tensor")
        return own

    def table(self, table: Table) -> str:
        """One rule, or a choice among rules by an input that has the kernel's dtype."""
        found = {
            dtype: answer.rule or rules.Fixed(answer.value)
            for dtype, answer in table.items()
            if answer.is_known
        }
        if len(set(found.values())) == 1:
            return self._rule(next(iter(found.values())))
        groups: dict[str, list[DType]] = {}
        for dtype, rule in found.items():
            groups.setdefault(self._rule(rule, dtype), []).append(dtype)
        *special, expression = sorted(groups, key=lambda text: len(groups[text]))
        for text in reversed(special):
            tests = (f"{self._own_dtype()} == {dtypes.to_enum(each)}" for each in groups[text])
            expression = _choice(" || ".join(tests), text, expression)
        return expression

    def _own_dtype(self) -> str:
        for name, content in self._kernel.given.contents.items():
            selects = isinstance(content, Held) and content.dtype is terms.KERNEL
            if selects and name in self._pairs and self._pairs[name][0].role == "input":
                return self._dtype_of(name)
        raise UnwritableError("none of its inputs is known to have the kernel's dtype")

    def _rule(self, rule: rules.Rule, own: DType | None = None) -> str:
        if isinstance(rule, rules.Fixed):
            return self._own_dtype() if rule.dtype == own else dtypes.to_enum(rule.dtype)
        if isinstance(rule, rules.OfInput):
            return self._dtype_of(rule.name)
        if isinstance(rule, rules.OfAttribute):
            formal = self.parameter(rule.name)
            return formal.name if formal.type.name == "DataType" else f"{CONVERSION}({formal.name})"
        if isinstance(rule, rules.Either):
            then, otherwise = self._rule(rule.then, own), self._rule(rule.otherwise, own)
            return _choice(self._condition(rule.condition), then, otherwise)
        raise UnwritableError("the kernel computes it in a way that has no short spelling")

    def _dtype_of(self, name: str) -> str:
        formal = self.parameter(name)
        if self._pairs[name][1].optional:
            self.optional_reads.add(formal.name)
        return f"{formal.name}.dtype()"

    def _condition(self, condition: rules.Condition) -> str:
        if not condition.exact or not _SAFE_METHODS.issuperset(_METHOD.findall(condition.text)):
            raise UnwritableError(f"only the kernel can evaluate `{condition.text}`")
        text = _NAME.sub(self._renamed, condition.text)
        return re.sub(r"(?<!:)\bTransToPhiDataType\b", CONVERSION, text)

    def _renamed(self, word: re.Match[str]) -> str:
        if word[0].startswith('"') or word[0] in ("true", "false"):
            return word[0]
        if word[0] == KEY:
            return self._own_dtype()
        formal, source = self.parameter(word[0]), self._pairs[word[0]][1]
        if formal.role == "attribute" and (
            formal.type != source.type or any(t in formal.spelling for t in _CONVERTED_ON_USE)
        ):
            raise UnwritableError(f"its `{formal.name}` is a `{formal.spelling}`")
        if formal.role == "input" and source.optional:
            is_read = word.string.startswith(".", word.end())
            (self.optional_reads if is_read else self.tested).add(formal.name)
        return formal.name


def _choice(test: str, then: str, otherwise: str) -> str:
    """`a ? (b ? x : y) : y` is written `(a && b) ? x : y`."""
    if then.count(" ? ") == 1 and then.endswith(f" : {otherwise}"):
        inner, _, then = then.removesuffix(f" : {otherwise}").partition(" ? ")
        test = f"({test}) && {inner}" if "||" in test else f"{test} && {inner}"
    test = f"({test})" if "||" in test or "&&" in test else test
    then, otherwise = (f"({arm})" if " ? " in arm else arm for arm in (then, otherwise))
    return f"{test} ? {then} : {otherwise}"


def _indented(code: str) -> str:
    return "".join(f"  {line}" for line in code.splitlines(keepends=True))
