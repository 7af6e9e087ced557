"""Checks registrations, each of them once: from the cache, or else in worker processes."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property, partial
from typing import TypeVar

from autoreg.check.backend_conflicts import with_conflicts
from autoreg.check.cache.recall import Memory
from autoreg.check.garbage import Collector
from autoreg.check.pipeline import check_one
from autoreg.check.workers import spread
from autoreg.infer.kernels.analyzer import Analyzer
from autoreg.model.findings import Checked
from autoreg.model.registrations import Registration
from autoreg.model.settings import DEFAULT_SETTINGS, Settings
from autoreg.paddle.checkout import Checkout

Tick = Callable[[int, int], None]  # called with how many are done, and how many there are
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_ITEMS_PER_JOB = 6  # with fewer, reading the same headers again costs more than a worker saves
_FILES_PER_CHORE = 100
_MANY_ITEMS = 30  # with more, the linker is told to index its files at once
_TASKS_PER_JOB = 150  # each one wakes the parent process


class Runner:
    def __init__(
        self,
        checkout: Checkout,
        jobs: int = 1,
        cache: bool = True,
        settings: Settings = DEFAULT_SETTINGS,
    ) -> None:
        self.checkout = checkout
        self.jobs = jobs
        self.cache = cache
        self.settings = settings
        self.collector = Collector()
        self._is_inner = False  # part of a larger piece of work, which does the bookkeeping

    @cached_property
    def analyzer(self) -> Analyzer:
        return Analyzer(self.checkout, shortcuts=self.settings.shortcuts)

    @cached_property
    def _memory(self) -> Memory:
        return Memory(self.analyzer.world, self.settings, self.cache)

    def check(
        self, registrations: Iterable[Registration] | None = None, progress: Tick | None = None
    ) -> list[Checked]:
        """The findings of `registrations` in their order; by default, of all that are covered."""
        memory = self._memory  # first, as it knows the registrations too
        if registrations is None:
            self._check_new_files(progress)
            registrations = self._covered(None)
        asked = list(registrations)
        found = list(map(memory.recall, asked))
        by_file: dict[str, dict[Registration, None]] = {}
        for registration, checked in zip(asked, found, strict=True):
            if checked is None:
                by_file.setdefault(registration.location.file, {})[registration] = None
        self.each(self._analyse, [list(by_file[path]) for path in sorted(by_file)], progress)
        pairs = zip(asked, found, strict=True)
        return with_conflicts([checked or memory[each] for each, checked in pairs])

    def each(
        self,
        work: Callable[[_Item], _Result],
        items: Sequence[_Item],
        progress: Tick | None = None,
        chores: Sequence[Callable[[], object]] = (),
    ) -> list[_Result]:
        """Do `work` on each item, in workers if that pays. All that it checks is remembered."""
        if self._is_inner:
            return list(map(work, items))
        memory, results = self._memory, {}
        jobs = min(self.jobs, len(items) // _ITEMS_PER_JOB)
        if jobs < 2:
            jobs = int(self.jobs > 1 and len(chores) > 1)
        memory.learn(memory.news())  # or else every worker would tell it
        if len(items) > _MANY_ITEMS:
            self.analyzer.world.linker.expect_many()
        self._is_inner = True
        try:
            told = spread(lambda item: (work(item), memory.news()), items, jobs, chores)
            for at, (result, news) in told:
                results[at] = result
                memory.learn(news)
                if progress:
                    progress(len(results), len(items))
        finally:
            self._is_inner = False
        memory.save()
        return [results[at] for at in range(len(items))]

    def _check_new_files(self, progress: Tick | None) -> None:
        """Workers scan and check the files that the cache lacks, while the others are loaded.

        The order of paths keeps each backend's files together.
        """
        memory, registry = self._memory, self.checkout.registry
        known = [path for path in registry.files if memory.covers(path)]
        new = sorted(set(registry.files).difference(known))
        chores = [
            partial(memory.load, known[start : start + _FILES_PER_CHORE])
            for start in range(0, len(known), _FILES_PER_CHORE)
        ]
        size = 1 + len(new) // (self.jobs * _TASKS_PER_JOB)
        tasks = [new[start : start + size] for start in range(0, len(new), size)]
        self.each(self._analyse_files, tasks, progress, chores)

    def _analyse_files(self, paths: Sequence[str]) -> None:
        for path in paths:
            listed = self.checkout.registry.listed_in(path)
            self._analyse(list(filter(self.settings.covers, listed)), keep_runs=False)

    def _analyse(self, registrations: Sequence[Registration], keep_runs: bool = True) -> None:
        self.collector.before_analysing(len(registrations))
        self._memory.trace(partial(check_one, self.analyzer, self.settings.codes), registrations)
        if not keep_runs:
            self.analyzer.forget_runs()

    def affected_by(self, paths: Collection[str], progress: Tick | None = None) -> list[Checked]:
        """The findings of the registrations whose answers rest on one of these files."""
        from autoreg.check.dependents import dependent_kernels

        files, memory = {*paths, *map(self.checkout.tree.canonical, paths)}, self._memory
        kernels = dependent_kernels(self.analyzer.world, files, {})
        checked = self.check(None if kernels is None else self._covered(kernels), progress)
        return memory.resting_on(files, checked)

    def changed_since(
        self, earlier: Checkout, progress: Tick | None = None
    ) -> list[Checked] | None:
        """The findings that may differ from those of an earlier state. None if any of them may."""
        from autoreg.check.dependents import kernels_changed

        _ = self._memory  # first, as it knows the registrations too
        kernels = kernels_changed(self.analyzer.world, earlier)
        return None if kernels is None else self.check(self._covered(kernels), progress)

    def _covered(self, kernels: set[str] | None) -> Iterable[Registration]:
        return filter(self.settings.covers, self.checkout.registrations(kernels))

    def edited(self, checkout: Checkout) -> Runner:
        """A runner for an edited form of this checkout. It stays in this process, uncached."""
        other = Runner(checkout, jobs=1, cache=False, settings=self.settings)
        other.analyzer = self.analyzer.edited(checkout)
        other._is_inner = True
        return other
