"""Writing changes into the work tree: all of them, or none."""

import os
import shlex
import shutil
import signal
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from autoreg.model import phrases
from autoreg.model.edits import Change
from autoreg.model.errors import UserError
from autoreg.model.plans import Patch
from autoreg.paddle.checkout import Checkout
from autoreg.source.tree import Tree, WorkTree

_PREFIX, _SUFFIX = ".autoreg-", ".staged"


@dataclass(frozen=True)
class _Staged:
    """A file, with its new content and a way back ready beside it."""

    change: Change
    target: Path
    new: Path
    old: Path


def write_patch(checkout: Checkout, patch: Patch) -> None:
    """Edit the work tree, so that Paddle still runs if a kill leaves only some of the files edited.

    What supplies a dtype comes before the registration that asks for it, and the blacklist last.
    """

    def rank(change: Change) -> tuple[bool, ...]:
        delists = bool(checkout.blacklist and checkout.blacklist.file == change.file)
        registers = bool(checkout.registrations_in(change.file))
        return delists, registers, change.file.endswith(".yaml"), not change.file.endswith(".h")

    root = checkout.tree.root
    with _alone(root):
        _remove_leftovers(root, {path.partition("/")[0] for path in checkout.sources()})
        write_changes(root, sorted(patch.changes, key=rank))


def why_absent(tree: Tree, changes: Sequence[Change]) -> str | None:
    """A clause on the edited files that a sparse work tree has no place for, if there are any."""
    absent = [change.file for change in changes if tree.blob_id(change.file)]
    if not absent:
        return None
    folders = shlex.join(dict.fromkeys(map(os.path.dirname, absent)))
    return (
        f"this sparse checkout leaves out {phrases.listing(absent)}; "
        f"run `git sparse-checkout add {folders}`, or use --branch"
    )


def write_changes(root: Path, changes: Sequence[Change]) -> None:
    """Replace the files in this order, unless one no longer holds what was read.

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
    handle, name = tempfile.mkstemp(dir=target.parent, prefix=_PREFIX, suffix=_SUFFIX)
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


def _remove_leftovers(root: Path, folders: Iterable[str]) -> None:
    """Delete the temporary files of a run that was killed, in `root` and below `folders`."""
    pattern = f"{_PREFIX}*{_SUFFIX}"
    for path in chain(root.glob(pattern), *((root / each).rglob(pattern) for each in folders)):
        with suppress(OSError):
            path.unlink()


@contextmanager
def _alone(root: Path) -> Iterator[None]:
    """Wait for another run that is writing here: its temporary files are no leftovers."""
    with ExitStack() as held:
        with suppress(ImportError, OSError):  # not every system and file system has locks
            import fcntl

            handle = os.open(root, os.O_RDONLY)
            held.callback(os.close, handle)
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield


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
