"""A kernel's rule as C++ for code that knows the arguments by their old names."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress

from autoreg.infer.declared.operator_facts import OperatorFacts
from autoreg.infer.declared.reruns import following
from autoreg.infer.kernels.entry import Formal
from autoreg.infer.runtime.world import World
from autoreg.model import phrases
from autoreg.model.rules import OfAttribute
from autoreg.plan.edits.expressions import Expression
from autoreg.plan.edits.includes import CONVERSION
from autoreg.plan.edits.speller import Speller, UnwritableError, rules_of
from autoreg.plan.executor.needs import Need

_STORED_TYPES = ("bool", "int", "int64_t", "float", "std::string", "std::vector<int>")
_HALVES = frozenset(["float16", "bfloat16"])


class OldSpeller(Speller):
    def __init__(self, world: World, need: Need, op_type: str) -> None:
        self._kernel = need.output.runs[0]
        self._operator = world.checkout.operators.static_definition(op_type, need.kernel)
        names = need.output.old_names(world, op_type)
        self._arguments = {formal.name: (old, formal) for old, formal in names.items()}

    @abstractmethod
    def input_dtype(self, old: str) -> str: ...

    @abstractmethod
    def presence(self, old: str) -> str: ...

    @abstractmethod
    def attribute(self, old: str, stored: str) -> str: ...

    def attribute_dtype(self, old: str) -> str:
        return f"{CONVERSION}({self.attribute(old, 'int')})"

    def own_dtype(self) -> str:
        """That of the input which selects the kernel, or else of one that it reads as T."""
        for name in (None, *self.required_inputs):
            kernel = following(self._kernel, [name]) if name else self._kernel
            selector = OperatorFacts(kernel, None, self._operator).selector
            if selector and not self.named(selector)[1].optional:
                return self.dtype_of(selector)
        raise UnwritableError("no input is known to have the kernel's dtype")

    @property
    def required_inputs(self) -> list[str]:
        inputs = (formal for _, formal in self._arguments.values() if formal.role == "input")
        return [formal.name for formal in inputs if not formal.optional]

    def dtype_of(self, name: str) -> str:
        old, formal = self.named(name)
        return self.input_dtype(old) if formal.role == "input" else self.attribute_dtype(old)

    def argument(self, name: str) -> str:
        old, formal = self.named(name)
        if formal.role == "input":
            return self.presence(old)
        if formal.type.name == "DataType":
            return f"{CONVERSION}({self.attribute(old, 'int')})"
        stored = formal.spelling.replace("const ", "").replace("&", "").strip()
        if stored not in _STORED_TYPES:
            raise UnwritableError(f"a program may hold `{old}` as another type than `{stored}`")
        return self.attribute(old, stored)

    def named(self, name: str) -> tuple[str, Formal]:
        """The old name of one of the kernel's parameters."""
        if name not in self._arguments:
            raise UnwritableError(f"the operator has no argument for `{name}`")
        return self._arguments[name]

    def shorthands(self, need: Need) -> Iterator[str]:
        """What may say a rule in fewer words than its conditions do."""
        return map(self.dtype_of, self.required_inputs)


class BranchSpeller(OldSpeller):
    """Uses only those of the executor's `helpers` that its file has."""

    def __init__(self, world: World, need: Need, op_type: str, helpers: Collection[str]) -> None:
        super().__init__(world, need, op_type)
        self._helpers = helpers

    def input_dtype(self, old: str) -> str:
        return self._helper("GetInputDType", old)

    def presence(self, old: str) -> str:
        return self._helper("InputExisted", old)

    def attribute(self, old: str, stored: str) -> str:
        return f'op.Attr<{stored}>("{old}")'

    def attribute_dtype(self, old: str) -> str:
        if "InferDTypeFromAttr" in self._helpers:
            return f'InferDTypeFromAttr(op, runtime_ctx, "{old}")'
        return super().attribute_dtype(old)

    def shorthands(self, need: Need) -> Iterator[str]:
        for rule in rules_of(need.table).values():
            if isinstance(rule, OfAttribute):  # the helper has a rule of its own for -1
                yield super().attribute_dtype(self.named(rule.name)[0])
        if "GetInputDType" in self._helpers:
            yield from super().shorthands(need)
        if "InferMPDType" in self._helpers and not _HALVES.isdisjoint(need.table):
            for name in self.required_inputs:
                yield self._helper("InferMPDType", self.named(name)[0])

    def _helper(self, function: str, old: str) -> str:
        if function not in self._helpers:
            raise UnwritableError(f"the executor has no `{function}`")
        return f'{function}(runtime_ctx, "{old}")'


def candidates(
    needs: Sequence[Need], speller_for: Callable[[Need], OldSpeller]
) -> Iterator[Expression]:
    """What may give all of `needs` their dtypes, the shortest first. None is tested here.

    Raises UnwritableError after the last, with the reason that a rule couldn't be spelled.
    """
    spelled: list[Expression] = []
    reasons: list[UnwritableError] = []
    merged = {dtype: answer for need in reversed(needs) for dtype, answer in need.table.items()}
    for need, table in [*((need, need.table) for need in needs), (needs[0], merged)]:
        try:
            spelled.append(speller_for(need).whole(rules_of(table)))
        except UnwritableError as error:
            reasons.append(error)
    plain = [each for each in spelled if isinstance(each, str)]
    with suppress(UnwritableError):
        plain += speller_for(needs[0]).shorthands(needs[0])
    yield from dict.fromkeys([*plain, *spelled])
    raise reasons[0] if reasons else UnwritableError(_why_none_suits(needs))


def _why_none_suits(needs: Sequence[Need]) -> str:
    rules: dict[tuple[int, str], set[object]] = {}
    for need in needs:
        found = rules.setdefault((need.output.index, need.finding.name), set())
        found.update(rules_of(need.table).values())
    if len(set(map(frozenset, rules.values()))) > 1:
        names = dict.fromkeys(f"`{name}`" for _, name in rules)
        return f"{phrases.listing(names)} have different rules"
    return "no one rule is shown to be right for all of its kernels"
