"""Checks registrations, each of them once."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property

from autoreg.infer.analyzer import Analyzer
from autoreg.model.findings import Checked
from autoreg.model.registrations import Registration
from autoreg.paddle.checkout import Checkout
from autoreg.plan.findings import check_one
from autoreg.plan.workers import spread

Tick = Callable[[int, int], None]  # called with how many are done, and how many there are

_FILES_PER_JOB = 12  # with fewer, reading the same headers again costs more than a worker saves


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
        by_file: dict[str, list[Registration]] = {}
        for registration in asked:
            if registration not in self._checked:
                by_file.setdefault(registration.location.file, []).append(registration)
        groups = sorted(by_file.values(), key=lambda group: group[0].backend)
        jobs = min(self.jobs, len(groups) // _FILES_PER_JOB)
        for done, (at, checked) in enumerate(spread(self._check_all, groups, jobs), 1):
            self._checked.update(zip(groups[at], checked, strict=True))
            if progress:
                progress(done, len(groups))
        return [self._checked[registration] for registration in asked]

    def _check_all(self, registrations: list[Registration]) -> list[Checked]:
        return [check_one(self.analyzer, registration) for registration in registrations]

    def edited(self, checkout: Checkout) -> Runner:
        """A runner for an edited form of this checkout. It stays in this process, uncached."""
        other = Runner(checkout, jobs=1, cache=False)
        other.analyzer = self.analyzer.edited(checkout)
        return other
