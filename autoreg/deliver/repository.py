"""Git's plumbing, through GitPython. No work tree, index, HEAD or hook is involved."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from autoreg.model.errors import UserError
from autoreg.source.git import INHERITED, gist

_SETTINGS = (
    f"core.hooksPath={os.devnull}",  # even `update-ref` runs a hook
    "core.filesRefLockTimeout=1000",  # wait for another run's lock on a branch
)
# Where a work tree with a detached HEAD notes the branch that it is rebasing or bisecting.
_BRANCH_IN_PROGRESS = ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START")
_HEADS = "refs/heads/"
_ROLES = ("AUTHOR", "COMMITTER")


class Repository:
    """The repository around `root`. A failing command raises UserError."""

    def __init__(self, root: Path) -> None:
        with _own_environment():
            import git  # slow to import, and most runs make no branch

        self._root = root
        self._git = git.Git()

    def run(self, *arguments: str, stdin: bytes = b"", **options: Any) -> bytes:
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        with tempfile.TemporaryFile() as request, _own_environment():
            request.write(stdin)
            request.seek(0)
            status, output, complaint = self._git.execute(
                ["git", "-C", str(self._root), *settings, *arguments],
                istream=request,
                with_extended_output=True,
                with_exceptions=False,
                stdout_as_string=False,
                strip_newline_in_stdout=False,
                **options,
            )
        if status:
            raise UserError(f"git {arguments[0]} failed: {gist(complaint)}")
        return bytes(output)

    def identity(self) -> bytes:
        """The `author` and `committer` lines that a commit by the user would get now."""
        try:
            author, committer = (self.run("var", f"GIT_{who}_IDENT") for who in _ROLES)
        except UserError as error:
            advice = "set one with `git config user.name NAME` and `git config user.email ADDRESS`"
            raise UserError(f"no git identity to commit under ({error}); {advice}") from None
        return b"author " + author + b"committer " + committer

    def store(self, kind: str, objects: Sequence[bytes]) -> list[str]:
        """Write objects as they are, with no line-end conversion, and return their ids."""
        with tempfile.TemporaryDirectory(prefix="autoreg-") as folder:
            paths = [Path(folder, str(number)) for number in range(len(objects))]
            for path, data in zip(paths, objects, strict=True):
                path.write_bytes(data)
            listing = b"".join(os.fsencode(path) + b"\n" for path in paths)
            command = ("hash-object", "-w", "-t", kind, "--no-filters", "--stdin-paths")
            return self.run(*command, stdin=listing).decode().split()

    def branches(self, pattern: str) -> dict[str, str]:
        """The tips of the branch called `pattern` and of those below it, by name."""
        listing = self.run("for-each-ref", "--format=%(refname) %(objectname)", _HEADS + pattern)
        pairs = (os.fsdecode(line).split(" ") for line in listing.splitlines())
        return {ref.removeprefix(_HEADS): tip for ref, tip in pairs}

    def checked_out(self) -> set[str]:
        """The branches that some work tree is on, or is rebasing or bisecting."""
        lines = os.fsdecode(self.run("worktree", "list", "--porcelain")).split("\n")
        refs = [line.removeprefix("branch ") for line in lines if line.startswith("branch ")]
        common = self._root / os.fsdecode(self.run("rev-parse", "--git-common-dir")).rstrip("\n")
        for folder in [common, *common.glob("worktrees/*")]:
            notes = [folder / name for name in _BRANCH_IN_PROGRESS]
            refs += [os.fsdecode(note.read_bytes()).strip() for note in notes if note.is_file()]
        return {ref.removeprefix(_HEADS) for ref in refs}

    def move(self, branch: str, new: str, old: str | None) -> None:
        """Point a branch at `new`, provided that it is still at `old`, or still absent."""
        command = ("update-ref", "--no-deref", "-m", "autoreg", _HEADS + branch, new, old or "")
        # In a session of its own git outlives a kill of ours, and so never leaves its lock behind.
        self.run(*command, start_new_session=True)


@contextmanager
def _own_environment() -> Iterator[None]:
    """Hide a hook's variables: GitPython can add to the environment, but not take from it."""
    hidden = {name: os.environ.pop(name) for name in INHERITED if name in os.environ}
    try:
        yield
    finally:
        os.environ.update(hidden)
