"""`write_changes` changes every file or none."""

import errno
import os
import signal
import stat
import tempfile

import pytest

from autoreg.deliver.write import write_changes
from autoreg.model.edits import Change
from autoreg.model.errors import UserError
from tests.helpers import write_tree

BEFORE = {"a.cc": b"a\r\n", "b.cc": b"\xd6\xd0"}
AFTER = {"a.cc": b"A\r\n", "b.cc": b"\xd6\xd0B"}
CHANGES = [Change(name, BEFORE[name], AFTER[name]) for name in BEFORE]


@pytest.fixture
def root(tmp_path):
    return write_tree(tmp_path / "tree", BEFORE)


def contents(root):
    return {path.name: path.read_bytes() for path in root.iterdir()}


def on_call(monkeypatch, module, name, number, action):
    """Run `action` ahead of that call of a function."""
    real, calls = getattr(module, name), iter(range(1, 100))

    def wrapper(*args, **kwargs):
        if next(calls) == number:
            action()
        return real(*args, **kwargs)

    monkeypatch.setattr(module, name, wrapper)


def disk_full():
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("mode", [0o644, 0o755, 0o444])
def test_modes_survive(root, mode):
    (root / "a.cc").chmod(mode)
    write_changes(root, CHANGES)
    assert contents(root) == AFTER
    assert stat.S_IMODE((root / "a.cc").stat().st_mode) == mode


def test_a_link_stays_a_link(root):
    (root / "a.cu").symlink_to("a.cc")
    write_changes(root, [Change("a.cu", BEFORE["a.cc"], b"new")])
    assert (root / "a.cu").is_symlink()
    assert (root / "a.cc").read_bytes() == b"new"


def test_nothing_outside_the_checkout_is_written(root, tmp_path):
    (root / "b.cc").rename(tmp_path / "b.cc")
    (root / "b.cc").symlink_to(tmp_path / "b.cc")
    with pytest.raises(UserError, match="outside the checkout"):
        write_changes(root, CHANGES)
    assert contents(root) == BEFORE


def test_a_file_changed_since_it_was_read(root):
    (root / "b.cc").write_bytes(b"mine")
    with pytest.raises(UserError, match=r"b\.cc: it changed since it was read"):
        write_changes(root, CHANGES)
    assert contents(root) == {**BEFORE, "b.cc": b"mine"}


def test_a_file_deleted_since_it_was_read(root):
    (root / "b.cc").unlink()
    with pytest.raises(UserError, match="changed since it was read"):
        write_changes(root, CHANGES)
    assert contents(root) == {"a.cc": BEFORE["a.cc"]}


@pytest.mark.parametrize(("module", "name", "call"), [(tempfile, "mkstemp", 3), (os, "replace", 2)])
def test_a_failure_at_the_second_file_spares_the_first(root, monkeypatch, module, name, call):
    on_call(monkeypatch, module, name, call, disk_full)
    with pytest.raises(UserError, match="No space left"):
        write_changes(root, CHANGES)
    assert contents(root) == BEFORE


@pytest.mark.usefixtures("ctrl_c_raises")
def test_ctrl_c_waits_for_the_last_file(root, monkeypatch):
    on_call(monkeypatch, os, "replace", 2, lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        write_changes(root, CHANGES)
    assert contents(root) == AFTER
