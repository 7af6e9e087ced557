"""The words that an InferMeta has for a kernel's arguments, and for a rule in its own name."""

from collections.abc import Collection

from autoreg.infer.kernels.entry import Formal
from autoreg.model import dtypes, rules
from autoreg.model.dtypes import DType
from autoreg.plan.edits.includes import CONVERSION
from autoreg.plan.edits.speller import Rules, Speller, UnwritableError, function_for
from autoreg.plan.repair.binding import Binding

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
        self._read: set[str] = set()
        self._tested: set[str] = set()

    @property
    def needs(self) -> tuple[str, ...]:
        """The optional inputs that have to be there for what was spelled so far."""
        return tuple(sorted(self._read - self._tested))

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
        if self._passed[name].may_be_absent:
            self._read.add(formal.name)
        return f"{formal.name}.dtype()"

    def argument(self, name: str) -> str:
        formal, source = self._parameter(name), self._passed[name].source
        if formal.role == "input":
            _require_single(formal)
            self._tested.add(formal.name)
        elif formal.role == "attribute":
            is_alike = source is not None and formal.type == source.type
            if not is_alike or any(each in formal.spelling for each in _CONVERTED_ON_USE):
                raise UnwritableError(f"its `{formal.name}` is a `{formal.spelling}`")
        return formal.name

    def _parameter(self, name: str) -> Formal:
        if name not in self._passed:
            raise UnwritableError(f"it has no parameter for `{name}`")
        return self._passed[name].parameter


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
