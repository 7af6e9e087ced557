"""Reading from git. GitPython is left to `deliver`: importing it costs more than a whole read."""

import os
import re
import subprocess
import weakref
from collections.abc import Mapping, Sequence
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import IO

from autoreg.model.errors import UserError

# Git sets these for its hooks. They describe the caller's repository, which need not be ours.
INHERITED = frozenset(
    {
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_COMMON_DIR",
        "GIT_DIR",
        "GIT_GRAFT_FILE",
        "GIT_IMPLICIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_NAMESPACE",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
        "GIT_QUARANTINE_PATH",
        "GIT_SHALLOW_FILE",
        "GIT_WORK_TREE",
    }
)


def run_git(
    root: Path, *arguments: str, stdin: bytes = b"", config: Mapping[str, str] | None = None
) -> bytes:
    """The output of a git command run in `root`. Raises UserError if it fails."""
    options = [word for pair in (config or {}).items() for word in ("-c", "=".join(pair))]
    with _start(root, [*options, *arguments], stderr=subprocess.PIPE) as process:
        output, complaint = process.communicate(stdin)
    if process.returncode:
        raise UserError(f"git {arguments[0]} failed in {root}: {gist(os.fsdecode(complaint))}")
    return output


def gist(complaint: str) -> str:
    """The line of git's error output that names the cause."""
    lines = [line.strip() for line in complaint.splitlines() if line.strip()]
    causes = [line.partition(": ")[2] for line in lines if line.startswith(("fatal: ", "error: "))]
    return (causes or lines or ["no reason given"])[0]


def settings(root: Path, pattern: str) -> dict[str, str]:
    """The values of git's settings whose names match a regular expression."""
    with suppress(UserError):  # git fails if there is none
        records = os.fsdecode(run_git(root, "config", "-z", "--get-regexp", pattern)).split("\0")
        return dict(record.partition("\n")[::2] for record in records if record)
    return {}


def repository_prefix(root: Path) -> str:
    """The path from the top of the repository to `root`; "" outside a repository."""
    try:
        return os.fsdecode(run_git(root, "rev-parse", "--show-prefix")).removesuffix("\n")
    except UserError:
        return ""


def resolve_commit(root: Path, rev: str) -> str:
    """The id of the commit that `rev` names in the repository around `root`."""
    commit = _commit_or_none(root, rev)
    if commit is None:
        require_repository(root)
        raise UserError(f"bad revision {rev!r}: it names no commit in {root}")
    name = re.split(r"[~^:]|@\{", rev)[0]
    if name not in ("", "HEAD", commit):
        refs = [f"refs/{kind}/{name}" for kind in ("heads", "remotes", "tags")]
        listed = run_git(root, "for-each-ref", "--format=%(refname)", *refs)
        rivals = [ref for ref in refs if os.fsencode(ref) in listed.splitlines()]
        if rivals[1:] and len({_commit_or_none(root, ref) for ref in rivals}) > 1:
            raise UserError(f"{name!r} is ambiguous: write {' or '.join(rivals)}")
    return commit


def _commit_or_none(root: Path, rev: str) -> str | None:
    with suppress(UserError):
        if not rev.startswith("-"):
            # `:/text` would take a suffix for part of the text, so a revision is peeled on its own.
            named = run_git(root, "rev-parse", "--verify", rev).decode().strip()
            if named.isalnum():
                peeled = run_git(root, "rev-parse", "--verify", f"{named}^{{commit}}")
                return peeled.decode().strip()
    return None


def require_repository(root: Path) -> None:
    try:
        run_git(root, "rev-parse", "--git-dir")
    except UserError as error:
        if "not a git repository" in str(error):
            raise UserError(f"{root} is not a git repository") from None
        raise


class Objects:
    """The objects of a repository, through one `git cat-file` for each process that asks."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._readers: dict[int, subprocess.Popen[bytes]] = {}

    def read(self, name: str) -> bytes | None:
        """An object's bytes, or None if the repository lacks it."""
        reader = self._reader()
        assert reader.stdin and reader.stdout
        try:
            os.write(reader.stdin.fileno(), f"{name}\n".encode())
            data = _next_object(reader.stdout)
        except BrokenPipeError:
            data = None
        if data is None:  # git may have died of it
            del self._readers[os.getpid()]
        return data

    def read_all(self, names: Sequence[str]) -> list[bytes | None]:
        request = "".join(f"{name}\n" for name in names).encode()
        answers = BytesIO(run_git(self._root, "cat-file", "--batch", "--buffer", stdin=request))
        return [_next_object(answers) for _ in names]

    def _reader(self) -> "subprocess.Popen[bytes]":
        owner = os.getpid()
        if owner not in self._readers:
            reader = _start(self._root, ("cat-file", "--batch"), stderr=subprocess.DEVNULL)
            weakref.finalize(self, _stop, reader, owner)
            self._readers[owner] = reader
        return self._readers[owner]


def _start(root: Path, arguments: Sequence[str], stderr: int) -> "subprocess.Popen[bytes]":
    environment = {name: value for name, value in os.environ.items() if name not in INHERITED}
    try:
        return subprocess.Popen(
            ["git", "-C", root, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env={**environment, "LC_ALL": "C"},
        )
    except OSError as error:
        raise UserError(f"cannot run git: {error.strerror}") from None


def _stop(reader: "subprocess.Popen[bytes]", owner: int) -> None:
    # Closing its input would not end it while a forked child holds the pipe too.
    if os.getpid() == owner:
        with reader:
            reader.kill()


def _next_object(stream: IO[bytes]) -> bytes | None:
    match stream.readline().split():
        case [_, _, size]:
            data = stream.read(int(size))
            return data if stream.read(1) else None
        case _:
            return None
