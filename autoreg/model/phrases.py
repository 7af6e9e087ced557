"""Tables and registrations, in words."""

from collections.abc import Collection, Iterable, Mapping

from autoreg.model.answers import DYNAMIC, UNKNOWN, Table
from autoreg.model.dtypes import DType
from autoreg.model.registrations import Registration
from autoreg.model.rules import Either, Fixed, Rule, alternatives, parts_of
from autoreg.model.verdicts import Supply, Verdict

KERNEL_DTYPE = "the kernel's dtype"

_BRIEF = 72
_LONGEST_RULE = 100
_THROWS = "{} throws under static build"
_VERDICTS = {
    Verdict.AGREES: "{} agrees with the kernel",
    Verdict.UNSET: "{} leaves the dtype unset on some path",
    Verdict.DISAGREES: "{} disagrees with the kernel",
    Verdict.BYPASSED: "bypassed by the hand-written {}",
    Verdict.ABSENT: "absent: nothing gives the executor this dtype",
    Verdict.CANT_TELL: "can't tell whether {} agrees with the kernel",
}


def title(registration: Registration) -> str:
    """`topk (CPU)`, with the layout where it is a particular one."""
    return f"{registration.kernel} ({backend(registration)})"


def backend(registration: Registration, joint: str = ", ") -> str:
    plain = registration.layout in ("ALL_LAYOUT", "ANY", registration.backend.upper())
    return registration.backend if plain else f"{registration.backend}{joint}{registration.layout}"


def guards(registration: Registration) -> str:
    """The conditions under which a registration is compiled, as one `#if`."""
    tests = [str(guard) for guard in registration.guards]
    if len(tests) > 1:
        tests = [f"({test})" if "||" in test else test for test in tests]
    return "#if " + " && ".join(tests)


def inferred(table: Table, only: Collection[DType] = ()) -> str:
    """`int64`, or `float32 for float16, otherwise the kernel's dtype`.

    With `only`, a table that isn't the same throughout is described for those kernel dtypes alone.
    """
    words = {dtype: answer.value for dtype, answer in table.items()}
    return _describe(words | {d: f"dynamic ({rule})" for d, rule in _rules(table).items()}, only)


def inferred_briefly(table: Table, only: Collection[DType] = ()) -> tuple[str, list[str]]:
    """As `inferred`, but rules too long for a table's cell come apart, each as a line."""
    whole = inferred(table, only)
    rules: dict[str, list[DType]] = {}
    for dtype, rule in _rules(table).items():
        rules.setdefault(rule, []).append(dtype)
    if len(whole) <= _BRIEF or not rules:
        return whole, []
    lines = [
        f"rule: {rule}" if len(dtypes) == len(table) else f"rule for {listing(dtypes)}: {rule}"
        for rule, dtypes in rules.items()
    ]
    return _describe({dtype: answer.value for dtype, answer in table.items()}, only), lines


def registered(table: Mapping[DType, str], only: Collection[DType] = ()) -> str:
    words = {dtype: "UNDEFINED" if value == DYNAMIC else value for dtype, value in table.items()}
    return _describe(words, only)


def supply(verdict: Supply) -> str:
    throws = verdict.throws and verdict.verdict is Verdict.UNSET
    return (_THROWS if throws else _VERDICTS[verdict.verdict]).format(
        verdict.supplier or "the InferMeta"
    )


def listing(words: Iterable[str]) -> str:
    """`a`, `a and b`, `a, b and c`."""
    *most, last = words
    return f"{', '.join(most)} and {last}" if most else last


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _rules(table: Table) -> dict[DType, str]:
    """They speak of the kernel's dtype where that makes more of them read the same."""
    rules = {dtype: answer.rule for dtype, answer in table.items() if answer.rule}
    if not rules:
        return {}
    plain = {dtype: _rule(rule) for dtype, rule in rules.items()}
    relative = {dtype: _rule(_relative(rule, dtype)) for dtype, rule in rules.items()}
    return min(plain, relative, key=lambda words: len(set(words.values())))


def _relative(rule: Rule, dtype: DType) -> Rule:
    if isinstance(rule, Either):
        return Either(rule.condition, _relative(rule.then, dtype), _relative(rule.otherwise, dtype))
    return Fixed(KERNEL_DTYPE) if rule == Fixed(dtype) else rule


def _rule(rule: Rule) -> str:
    """Nested or long conditions don't make a sentence; `explain` has them as a table."""
    if not isinstance(rule, Either):
        return str(rule)
    if len(str(rule)) <= _LONGEST_RULE and not isinstance(rule.then, Either):
        return str(rule)
    parts = parts_of(rule)
    names = {
        name: None for each in parts if isinstance(each, Either) for name in each.condition.names
    }
    choice = alternatives(rule)
    return f"{choice}, depending on {listing(f'`{name}`' for name in names)}" if names else choice


def _describe(words: Mapping[DType, str], only: Collection[DType]) -> str:
    if not words:
        return UNKNOWN
    if all(dtype == word for dtype, word in words.items()):
        return KERNEL_DTYPE
    if len(set(words.values())) == 1:
        return next(iter(words.values()))
    groups: dict[str, list[DType]] = {}
    for dtype, word in words.items():
        if not only or dtype in only:
            groups.setdefault(KERNEL_DTYPE if word == dtype else word, []).append(dtype)
    usual = [] if only or not groups.pop(KERNEL_DTYPE, None) else [f"otherwise {KERNEL_DTYPE}"]
    return ", ".join([*(f"{word} for {listing(each)}" for word, each in groups.items()), *usual])
