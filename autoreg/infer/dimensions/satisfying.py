"""Whether a condition can hold, found by taking each of its tests both ways."""

from dataclasses import dataclass

from autoreg.infer.dimensions.formulas import Formula, Symbolic, negated, parts, substituted

_MOST_TRIALS = 3_000


@dataclass(frozen=True, slots=True)
class Witness:
    """The tests under which a condition holds. It `is_exact` if all of them were worked out."""

    tests: tuple[Symbolic, ...]
    is_exact: bool


def example(condition: Symbolic) -> Witness | None:
    """None only if the condition is shown never to hold."""
    pending: list[tuple[Symbolic, tuple[Symbolic, ...]]] = [(condition, ())]
    for _ in range(_MOST_TRIALS):
        if not pending:
            return None
        rest, tests = pending.pop()
        if isinstance(rest, Formula):
            test = _first_test(rest)  # folding may bring back one that is decided
            for taken in (negated(test), test):
                known = _consequences(test) if taken is test else {test: 0}
                if negated(taken) not in tests:
                    more = () if taken in tests else (taken,)
                    pending.append((substituted(rest, known), (*tests, *more)))
        elif rest != 0:
            return Witness(tests, all(isinstance(t, Formula) and t.is_exact for t in tests))
    return Witness((), False)


def _first_test(condition: Formula) -> Formula:
    inner = condition.args[0] if condition.op in ("!", "&&") else condition.choice
    return _first_test(inner) if isinstance(inner, Formula) else condition


def _consequences(test: Formula) -> dict[Formula, Symbolic]:
    """Where `axis == 0` holds, `axis` is 0 in all other tests."""
    left, right = parts(test, "==") or (0, 0)
    if isinstance(left, Formula) and not isinstance(right, Formula):
        return {test: 1, left: right}
    return {test: 1}
