"""Recording where one parameter is used while a kernel runs."""

from collections.abc import Callable, Iterable

from autoreg.cxx import syntax
from autoreg.infer.domain import phrasing, terms
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import Pointer, Tensor, Vector
from autoreg.infer.runtime import reachability, vectors
from autoreg.infer.runtime.machine import Machine
from autoreg.model.reads import Read

BranchArm = Callable[[], Value]


class Tracer:
    def __init__(self, parameter: str) -> None:
        self.reads: list[Read] = []
        self._name = parameter
        self._attribute = terms.argument("attr", parameter)
        self._conditions: list[str] = []

    def follows(self, m: Machine, value: Value) -> bool:
        """Whether a value is the parameter itself, as opposed to something computed from it."""
        for leaf in terms.leaves(value):
            target = leaf.target if isinstance(leaf, Pointer) else leaf
            if isinstance(target, Vector):
                if any(self.follows(m, each) for each in vectors.all_items(m, target)):
                    return True
            elif (
                target.name == self._name
                if isinstance(target, Tensor)
                else target == self._attribute
            ):
                return True
        return False

    def follows_any(self, m: Machine, values: Iterable[Value], depth: int = 6) -> bool:
        """Also looks inside objects and at what lambdas capture."""
        return any(
            self.follows(m, value)
            or (depth > 0 and self.follows_any(m, reachability.inside(m, value), depth - 1))
            for value in values
        )

    def used(self, m: Machine, values: Iterable[Value], how: str) -> None:
        if any(self.follows(m, each) for each in values):
            through = m.frame.trail.evidence() if m.frame.trail else []
            self.reads.append(Read(m.place, how, tuple(self._conditions), tuple(reversed(through))))

    def enforced(self, m: Machine, values: list[Value], symbol: str | None) -> None:
        others = [phrasing.spelled(each) for each in values if not self.follows(m, each)]
        if symbol is None:
            how = "enforced to be true"
        elif others and others[0] and (symbol in ("==", "!=") or self.follows(m, values[0])):
            how = f"enforced to be {'' if symbol == '==' else symbol + ' '}{others[0]}"
        else:
            how = "checked by an enforce"
        self.used(m, values, how)

    def guarded(
        self, test: syntax.Test, then: BranchArm, otherwise: BranchArm
    ) -> tuple[BranchArm, BranchArm]:
        """The arms of a branch, made to note its condition while they run."""

        def under(text: str, arm: BranchArm) -> Value:
            self._conditions.append(text)
            try:
                return arm()
            finally:
                self._conditions.pop()

        return lambda: under(test.text, then), lambda: under(f"!({test.text})", otherwise)
