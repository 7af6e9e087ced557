"""When to collect garbage. Most of the heap is parsed code: slow to scan, and still in use."""

import gc
import sys

_REGISTRATIONS_PER_COLLECTION = 8  # so a small job ends before its first
_SMALL_HEAP = 1_500_000  # blocks
_GROWTH = 1.5


class Collector:
    def __init__(self) -> None:
        self._analysed = 0
        self._most_blocks = _SMALL_HEAP

    def before_analysing(self, registrations: int) -> None:
        """The last runs' garbage is cheap to collect while it is in the processor's cache."""
        if self._analysed >= _REGISTRATIONS_PER_COLLECTION:
            gc.collect(1)
            self._analysed = 0
        self._analysed += registrations

    def before_planning(self) -> None:
        """Earlier plans' runs and checkouts outlived those collections, and need a full one."""
        if sys.getallocatedblocks() > self._most_blocks:
            gc.collect()
            self._most_blocks = max(_SMALL_HEAP, int(_GROWTH * sys.getallocatedblocks()))
