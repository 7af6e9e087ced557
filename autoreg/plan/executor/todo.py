"""What a person has to do about dtypes that don't reach the executor."""

from collections.abc import Iterable, Mapping

from autoreg.model import phrases
from autoreg.model.verdicts import Supply, Verdict
from autoreg.plan.executor.cures import Obstacles
from autoreg.plan.executor.needs import Need

_LONGEST_RULE = 60


def todos(
    lacking: Iterable[tuple[Need, Supply, Obstacles]], unrepaired: Mapping[tuple[str, int], str]
) -> list[str]:
    """Each starts with the line to edit. `unrepaired` says why an InferMeta wasn't edited."""
    groups: dict[tuple[str, str], dict[str, None]] = {}
    for need, supply, obstacles in lacking:
        start, end = _task(need, supply, obstacles, unrepaired.get(need.key))
        groups.setdefault((start, end), {})[f"`{need.finding.name}`"] = None
    return [f"{start} {phrases.listing(names)}{end}" for (start, end), names in groups.items()]


def _task(
    need: Need, supply: Supply, obstacles: Obstacles, unrepaired: str | None
) -> tuple[str, str]:
    """The words before and after the names of the outputs."""
    where, supplier = supply.evidence[0].location, supply.supplier
    if supply.verdict is Verdict.BYPASSED:
        start = f"{where}: migrate {supplier} to an InferMeta that sets the dtype of"
        return start, _because("it stays", obstacles.migration)
    if supply.throws:
        start = f"{supply.throws.location}: {supplier} throws here under static build, so"
        return f"{start} the executor needs another way to the dtype of", _because(
            "no branch is added", obstacles.branch
        )
    if supply.verdict is Verdict.ABSENT:
        return f"{where}: {supply.evidence[0].note}; write an InferMeta that sets", _rule(need)
    if supply.verdict is Verdict.CANT_TELL:
        return f"{where}: {supply.evidence[0].note}; check that {supplier} sets", _rule(need)
    return f"{where}: make {supplier} set", _rule(need) + _because("it isn't edited", unrepaired)


def _because(outcome: str, reason: str | None) -> str:
    return f"; {outcome}, as {reason}" if reason else ""


def _rule(need: Need) -> str:
    rules = {str(answer.rule) for answer in need.table.values() if answer.rule}
    if not rules:
        return f" to {phrases.inferred(need.table)}, unless --tighten registers that"
    (rule, *others) = rules
    if others or len(rule) > _LONGEST_RULE:
        return f" as `autoreg explain {need.kernel}` shows"
    return f" to {rule}"
