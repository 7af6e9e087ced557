"""Runs a function over many items in forked processes, which inherit all that is loaded."""

from __future__ import annotations

import gc
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NoReturn, TypeVar

from autoreg.model.errors import UserError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_AHEAD = 2  # positions sent to a worker at a time, so that it never waits for the next


@dataclass
class _Worker:
    """`share` holds the positions that it is yet to be sent, and `sent` those that it owes."""

    pid: int
    line: Connection
    share: deque[int]
    sent: deque[int] = field(default_factory=deque)


def spread(
    work: Callable[[_Item], _Result],
    items: Sequence[_Item],
    jobs: int,
    chores: Iterable[Callable[[], object]] = (),
) -> Iterator[tuple[int, _Result]]:
    """Each item's position and result, in any order. Neighbours mostly go to the same process.

    There are `jobs` workers; with none, the work is done here. While it waits for them, this
    process does as many `chores` as it has time for. An item that fails in a worker is run again
    here, so errors are the same for any `jobs`.
    """
    left = set(range(len(items)))
    if jobs and items and hasattr(os, "fork"):
        workers: list[_Worker] = []
        try:
            _start(workers, lambda at: work(items[at]), len(items), min(jobs, len(items)))
            for position, result in _results(workers, iter(chores)):
                left.remove(position)
                yield position, result  # type: ignore[misc]
        finally:
            _stop(workers)
    for position in sorted(left):
        yield position, work(items[position])


def _start(workers: list[_Worker], work: Callable[[int], object], count: int, jobs: int) -> None:
    """Add up to `jobs` workers: fewer if the system has no more to give."""
    from multiprocessing.connection import Pipe

    # Ctrl-C is for this process alone, and only once every worker can be found and stopped.
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        for job in range(jobs):
            ours, theirs = Pipe()
            if not (pid := os.fork()):
                _serve(work, theirs, [ours, *(worker.line for worker in workers)])
            theirs.close()
            share = range(count * job // jobs, count * (job + 1) // jobs)
            workers.append(_Worker(pid, ours, deque(share)))
    except OSError:
        return
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


def _serve(work: Callable[[int], object], line: Connection, others: list[Connection]) -> NoReturn:
    """Answer each position with a list of its result, or of none, until the parent is gone."""
    try:
        gc.freeze()  # a collection would touch, and so copy, all that was inherited
        for other in others:
            other.close()
        while True:
            position = line.recv()
            try:
                line.send([work(position)])
            except Exception:
                line.send([])
    finally:
        os._exit(0)


def _results(
    workers: list[_Worker], chores: Iterator[Callable[[], object]]
) -> Iterator[tuple[int, object]]:
    from multiprocessing.connection import wait

    while True:
        chore = next(chores, None)
        try:
            for worker in workers:
                _feed(worker, workers)
            busy = [worker for worker in workers if worker.sent]
            if not busy:
                return
            ready = wait([worker.line for worker in busy], 0 if chore else None)
            answers = [(w.sent.popleft(), w.line.recv()) for w in busy if w.line in ready]
        except (EOFError, OSError):
            raise UserError("a worker process died; if memory ran out, try --jobs 1") from None
        yield from ((position, answer[0]) for position, answer in answers if answer)
        if chore:
            chore()


def _feed(worker: _Worker, workers: list[_Worker]) -> None:
    """A worker that is through with its share takes over the far half of the largest."""
    if not worker.share:
        largest = max((other.share for other in workers), key=len)
        worker.share.extendleft([largest.pop() for _ in range((len(largest) + 1) // 2)])
    while worker.share and len(worker.sent) < _AHEAD:
        worker.sent.append(worker.share.popleft())
        worker.line.send(worker.sent[-1])


def _stop(workers: list[_Worker]) -> None:
    for worker in workers:
        os.kill(worker.pid, signal.SIGKILL)
    for worker in workers:
        worker.line.close()
        os.waitpid(worker.pid, 0)
