"""Whether an edit of an InferMeta suits the other operators that run it."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property

from autoreg.check.runner import Runner
from autoreg.infer.runtime.world import World
from autoreg.model.judgements import Row
from autoreg.model.registrations import Registration
from autoreg.model.verdicts import Verdict
from autoreg.plan.regressions import gains_a_fault
from autoreg.plan.repair import users
from autoreg.plan.repair.binding import binding_of
from autoreg.plan.repair.uses import Standing, Use, standings, uses_of


class _UnjudgedError(Exception):
    """An operator runs the function, and nothing can be said of what it needs."""


class Others:
    """The uses of `function`, directly or through another InferMeta, beyond the `own` ones.

    They are checked one at a time, since the first may settle the matter and there can be hundreds.
    """

    def __init__(self, runner: Runner, world: World, function: str, own: Collection[Use]) -> None:
        self._runner, self._world, self._function = runner, world, function
        self._own = {(use.checked.registration, use.shaper.location) for use in own}
        self._own_kernels = {use.kernel for use in own}

    def rely_on(self, outputs: Collection[str]) -> bool:
        """Whether the function, as it is, may be right about these outputs for another kernel."""
        try:
            is_right = any(
                not standing.is_faulty
                for use in self._uses()
                if use.kernel not in self._own_kernels
                for standing in self._standings(use, outputs).values()
            )
            return is_right or any(each.kernel not in self._own_kernels for each in self._callers)
        except (_UnjudgedError, users.TooManyUsersError):
            return True

    def unharmed_in(self, trial: Runner, outputs: Collection[str]) -> list[Registration] | None:
        """All the kernels that meet an edit of `outputs`, if it is shown to harm none."""
        found = []
        try:
            for use in self._uses():
                before = self._standings(use, outputs)
                after = standings(self._runner.analyzer, trial.analyzer.world, use)
                if not all(_is_harmless(each, after.get(at)) for at, each in before.items()):
                    return None
                found.append(use.checked.registration)
            found += self._callers
        except (_UnjudgedError, users.TooManyUsersError):
            return None
        others = [each for each in found if each.kernel not in self._own_kernels]
        return None if any(gains_a_fault(self._runner, trial, each) for each in others) else found

    @cached_property
    def _callers(self) -> list[Registration]:
        """The kernels whose own code calls the function."""
        names = users.with_infer_meta_callers(self._world, self._function)
        return users.registrations_reaching(self._runner.analyzer.world, names)

    def _uses(self) -> Iterator[Use]:
        operators = self._world.checkout.operators
        for function in users.with_infer_meta_callers(self._world, self._function):
            for name in operators.using(function):
                kernels = [name, *operators.kernels_of(name)]
                registrations = self._runner.checkout.registrations(kernels)
                if not any(each.form.has_outputs for each in registrations):
                    raise _UnjudgedError
                for use in uses_of(self._runner, self._world, kernels):
                    is_own = (use.checked.registration, use.shaper.location) in self._own
                    if use.function.rpartition(":")[2] == function and not is_own:
                        yield use

    def _standings(self, use: Use, outputs: Collection[str]) -> dict[int, Standing]:
        """Those that an edit of `outputs` may touch: through another function, that is all."""
        found = standings(self._runner.analyzer, self._world, use)
        binding = binding_of(self._runner.analyzer, self._world, use) if found else None
        if binding is None:
            raise _UnjudgedError
        if binding.definition.name != self._function:
            return found
        touched = [each for each in binding.outputs if each.name in outputs]
        return {at: each for at, each in found.items() if binding.output(at) in touched}


def _is_harmless(before: Standing, after: Standing | None) -> bool:
    """It is right afterwards, or has the very faults that it had."""
    if after is None or after.is_worse_than(before):
        return False
    verdict = after.judgement.verdict
    return verdict is Verdict.AGREES or (
        verdict is not Verdict.CANT_TELL and _faults(after) == _faults(before)
    )


def _faults(standing: Standing) -> list[Row]:
    return [replace(row, declared_at=None) for row in standing.judgement.faults]
