"""Writing changes into the work tree: all of them, or none."""

import os
import shutil
import signal
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from autoreg.model.edits import Change
from autoreg.model.errors import UserError
from autoreg.source.tree import WorkTree


@dataclass(frozen=True)
class _Staged:
    """A file, with its new content and a way back ready beside it."""

    change: Change
    target: Path
    new: Path
    old: Path


def write_changes(root: Path, changes: Sequence[Change]) -> None:
    """Replace the files, unless one no longer holds what was read.

    Each is replaced by a rename, so it is never half written, and keeps its mode: as with
    `git apply`, a read-only file is edited and stays read-only. A link's target is what is edited.
    """
    with _uninterrupted(), ExitStack() as cleanup:
        _require_unchanged(root, changes)
        staged = [_stage(root, change, cleanup) for change in changes]
        _require_unchanged(root, changes)
        for count, file in enumerate(staged):
            try:
                os.replace(file.new, file.target)
            except OSError as error:
                for written in staged[:count]:
                    os.replace(written.old, written.target)
                raise _refusal(file.change, error.strerror) from None


def differing_on_disk(root: Path, changes: Sequence[Change]) -> list[str]:
    """The edited files whose copy in the work tree is not what was read, line ends aside."""
    disk = WorkTree(root)
    differing = set()
    for change in changes:
        with suppress(UserError):  # a sparse checkout or a bare repository has no copy
            if disk.read(change.file).splitlines() != change.before.splitlines():
                differing.add(change.file)
    return sorted(differing)


def _require_unchanged(root: Path, changes: Sequence[Change]) -> None:
    disk = WorkTree(root)
    for change in changes:
        if not disk.exists(change.file) or disk.read(change.file) != change.before:
            raise _refusal(change, "it changed since it was read")


def _stage(root: Path, change: Change, cleanup: ExitStack) -> _Staged:
    target = (root / change.file).resolve()
    if not target.is_relative_to(root.resolve()):
        raise _refusal(change, "it is a link to a file outside the checkout")
    try:
        new, old = (_beside(target, data, cleanup) for data in (change.after, change.before))
    except OSError as error:
        raise _refusal(change, error.strerror) from None
    return _Staged(change, target, new, old)


def _beside(target: Path, data: bytes, cleanup: ExitStack) -> Path:
    """A temporary file in `target`'s folder, with its owner and mode."""
    handle, name = tempfile.mkstemp(dir=target.parent, prefix=".autoreg-")
    copy = Path(name)
    cleanup.callback(copy.unlink, missing_ok=True)
    with open(handle, "wb") as file:
        file.write(data)
    status = target.stat()
    if hasattr(os, "chown"):
        with suppress(PermissionError):
            os.chown(copy, status.st_uid, status.st_gid)
    shutil.copymode(target, copy)
    return copy


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C and a polite kill until the block is over."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    held = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
    before = signal.pthread_sigmask(signal.SIG_BLOCK, held)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _refusal(change: Change, reason: str | None) -> UserError:
    return UserError(f"cannot write {change.file}: {reason}; nothing was written")
