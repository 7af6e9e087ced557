"""Checks registrations, each of them once."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property

from autoreg.infer.analyzer import Analyzer
from autoreg.model.findings import Checked
from autoreg.model.registrations import Registration
from autoreg.paddle.checkout import Checkout
from autoreg.plan.findings import check_one

Tick = Callable[[int, int], None]  # called with how many are done, and how many there are


class Runner:
    def __init__(self, checkout: Checkout, jobs: int = 1, cache: bool = True) -> None:
        self.checkout = checkout
        self.jobs = jobs
        self.cache = cache
        self._checked: dict[Registration, Checked] = {}

    @cached_property
    def analyzer(self) -> Analyzer:
        return Analyzer(self.checkout)

    def check(
        self, registrations: Iterable[Registration] | None = None, progress: Tick | None = None
    ) -> list[Checked]:
        """The findings of `registrations` in their order; by default, those of the whole tree."""
        asked = self.checkout.registrations() if registrations is None else list(registrations)
        for done, registration in enumerate(asked, 1):
            if registration not in self._checked:
                self._checked[registration] = check_one(self.analyzer, registration)
            if progress:
                progress(done, len(asked))
        return [self._checked[registration] for registration in asked]

    def edited(self, checkout: Checkout) -> Runner:
        """A runner for an edited form of this checkout. It stays in this process, uncached."""
        other = Runner(checkout, jobs=1, cache=False)
        other.analyzer = self.analyzer.edited(checkout)
        return other
