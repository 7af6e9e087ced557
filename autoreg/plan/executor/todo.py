"""What a person has to do about dtypes that don't reach the executor."""

from collections.abc import Iterable, Mapping

from autoreg.model import phrases
from autoreg.model.dtypes import DType
from autoreg.model.verdicts import Supply, Verdict
from autoreg.plan.executor.needs import Need

_LONGEST_RULES = 200


def todos(
    lacking: Iterable[tuple[Need, Supply]], obstacles: Mapping[tuple[str, int], str]
) -> list[str]:
    """Each starts with the line to edit and states the rule. Outputs that share both share one."""
    groups: dict[tuple[str, str], dict[str, dict[str, None]]] = {}
    for need, supply in lacking:
        obstacle = obstacles.get(need.key)
        ending = _rule(need) + (f". It is not edited, because {obstacle}" if obstacle else "")
        by_kernel = groups.setdefault((_task(need, supply), ending), {})
        by_kernel.setdefault(f"`{need.key[0]}`", {})[f"{need.output.index} `{need.name}`"] = None
    return [f"{task} set {_outputs(found)} to {end}" for (task, end), found in groups.items()]


def _task(need: Need, supply: Supply) -> str:
    where, note = supply.evidence[0].location, supply.evidence[0].note
    if supply.verdict is Verdict.BYPASSED:
        successor = _successor(need, supply)
        return f"{where}: migrate the hand-written {supply.supplier} to {successor}, which must"
    if supply.verdict is Verdict.ABSENT:
        return f"{where}: {note}; write an InferMeta that will"
    detail = "" if supply.verdict is Verdict.UNSET else f" ({note})"
    return f"{where}: {phrases.supply(supply)}{detail}; it must"


def _outputs(by_kernel: Mapping[str, Iterable[str]]) -> str:
    """outputs 1 `index` and 2 `counts` of `sort` and `sort_raw`."""
    kernels: dict[tuple[str, ...], list[str]] = {}
    for kernel, outputs in by_kernel.items():
        kernels.setdefault(tuple(outputs), []).append(kernel)
    return phrases.listing(
        f"output{'s' * (len(outputs) > 1)} {phrases.listing(outputs)} of {phrases.listing(names)}"
        for outputs, names in kernels.items()
    )


def _rule(need: Need) -> str:
    """A rule that doesn't hold for all kernel dtypes comes with those that it holds for."""
    answers = {dtype: need.table[dtype] for dtype in need.output.dtypes}
    if not any(answer.rule for answer in answers.values()):
        return f"{phrases.inferred(answers)}, unless --tighten registers that in place of UNDEFINED"
    groups: dict[str, list[DType]] = {}
    for dtype, answer in answers.items():
        groups.setdefault(str(answer.rule or answer.value), []).append(dtype)
    rules = [
        rule if len(dtypes) == len(need.table) else f"{rule} (in {phrases.listing(dtypes)} kernels)"
        for rule, dtypes in groups.items()
    ]
    if len(rules) > 1 and sum(map(len, rules)) > _LONGEST_RULES:
        return f"{min(rules, key=len)}; `autoreg explain {need.key[0]}` has the other dtypes"
    return "; ".join(rules)


def _successor(need: Need, supply: Supply) -> str:
    """The InferMeta functions that the method calls, or else the one for dynamic graphs."""
    shapers = need.output.analyzer.checkout.operators.shapers(need.key[0])
    shaper = next(each for each in shapers if each.method == supply.supplier)
    return " or ".join(shaper.called) or shaper.infer_meta or "a new InferMeta"
