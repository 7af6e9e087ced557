"""What a person has to do about a dtype that doesn't reach the executor."""

from autoreg.model import phrases
from autoreg.model.supply import Supply, Verdict
from autoreg.plan.repair_meta import Need


def todo(need: Need, supply: Supply, obstacle: str | None) -> str:
    """It starts with the line to edit, and states the rule. `obstacle` kept autoreg from it."""
    registration, first = need.output.registration, supply.evidence[0]
    rule = _rule(need)
    task = f"set output {need.output.index} `{need.name}` of `{registration.kernel}` to {rule}"
    if supply.verdict is Verdict.BYPASSED:
        return (
            f"{first.location}: migrate the hand-written {supply.supplier} to "
            f"{_successor(need, supply)}, which must {task}"
        )
    if supply.verdict is Verdict.ABSENT:
        return f"{first.location}: {first.note}; write an InferMeta that will {task}"
    if supply.verdict is Verdict.CANT_TELL:
        return f"{first.location}: {phrases.supply(supply)} ({first.note}); it must {task}"
    if supply.verdict is Verdict.DISAGREES:
        return f"{first.location}: {phrases.supply(supply)}: {first.note}; it must {task}"
    why = f". It is not edited, because {obstacle}" if obstacle else ""
    return f"{first.location}: {phrases.supply(supply)}; it must {task}{why}"


def _rule(need: Need) -> str:
    """One rule as it is; several, or one for only some kernel dtypes, with those dtypes."""
    answers = {dtype: need.table[dtype] for dtype in need.output.dtypes}
    if len(rules := {answer.rule for answer in answers.values()}) > 1 or None in rules:
        return phrases.inferred(answers)
    some = len(answers) < len(need.table)
    return f"{rules.pop()}" + (f" (for {phrases.listing(answers)} kernels)" if some else "")


def _successor(need: Need, supply: Supply) -> str:
    """The InferMeta functions that the method calls, or else the one for dynamic graphs."""
    shapers = need.output.analyzer.checkout.operators.shapers(need.output.registration.kernel)
    shaper = next(each for each in shapers if each.method == supply.supplier)
    return " or ".join(shaper.called) or shaper.infer_meta or "a new InferMeta"
