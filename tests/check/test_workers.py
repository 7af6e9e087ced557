"""Any number of workers gives the same output, and the same clean errors."""

import os
import signal

import pytest

from autoreg.check import runner
from autoreg.check.workers import spread
from autoreg.model.errors import UserError
from tests.check.support import INNER, check, many_kernels, outcome
from tests.helpers import autoreg, git_init, replace_in


def in_workers(monkeypatch, action):
    """Have each worker do `action` where it would check a registration."""
    parent, check_one = os.getpid(), runner.check_one
    monkeypatch.setattr(
        runner,
        "check_one",
        lambda *arguments: check_one(*arguments) if os.getpid() == parent else action(),
    )


def test_items_are_shared_out():
    results = dict(spread(lambda item: (item, os.getpid()), range(50), 3))
    assert [results[position][0] for position in range(50)] == list(range(50))
    assert len({pid for _, pid in results.values()} - {os.getpid()}) == 3


@pytest.mark.parametrize("jobs", [2, 5])
def test_check_is_the_same_for_any_jobs(root, redone, jobs):
    many_kernels(root)
    assert check(root, "--jobs", jobs) == check(root, "--jobs", 1, "--no-cache")
    assert redone(root) == set()


def test_batch_is_the_same_for_any_jobs_and_cache(root):
    git_init(many_kernels(root, 18))
    options = [("--jobs", 1, "--no-cache"), ("--jobs", 2), ("--jobs", 2)]
    runs = [autoreg("batch", "--dry-run", "--format", "json", *each, repo=root) for each in options]
    assert len(runs[0].json["patches"]) > 12
    assert len(set(map(outcome, runs))) == 1


def test_the_first_error_is_the_one_reported():
    def work(item):
        if item % 7 == 3:
            raise UserError(f"item {item}")

    with pytest.raises(UserError, match=r"item 3$"):
        list(spread(work, range(50), 4))


def test_a_system_that_cannot_fork(monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    assert dict(spread(str, range(3), 2)) == {0: "0", 1: "1", 2: "2"}


def test_a_dead_worker_is_one_line(root, monkeypatch):
    in_workers(monkeypatch, lambda: os.kill(os.getpid(), signal.SIGKILL))
    assert "a worker process died" in autoreg("check", "-j", 2, repo=many_kernels(root)).error


@pytest.mark.usefixtures("ctrl_c_raises")
def test_ctrl_c_stops_the_workers():
    def interrupt(item):
        if item == 1:
            os.kill(os.getppid(), signal.SIGINT)
        if item:
            signal.pause()
        return os.getpid()

    started, fork = [], os.fork
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "fork", lambda: started.append(fork()) or started[-1])
        list(spread(interrupt, range(4), 2))
    assert len(started) == 2
    for pid in started:
        with pytest.raises(ChildProcessError):
            os.waitpid(pid, os.WNOHANG)


def test_a_worker_redoes_one_file_while_the_others_are_loaded(root, redone, monkeypatch):
    monkeypatch.setattr(runner, "_FILES_PER_CHORE", 1)
    redone(root)
    replace_in(root / INNER, "int64_t", "int16_t")
    assert check(root, "--jobs", 2) == check(root, "--no-cache")
    assert redone(root) == set()
