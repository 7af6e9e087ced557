"""What `--out DIR` gets: patches, pull request texts, and the commands that publish them."""

import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from autoreg.deliver.branches import State
from autoreg.deliver.proposals import Proposal
from autoreg.model.errors import UserError

STATUS = "status.md"
REPORT = "report.html"
COMMANDS = "commands.sh"

_PREAMBLE = """\
#!/bin/sh
# Pushes each branch and opens its pull request. autoreg has run none of this.
# With a fork, write its remote for `origin`, and OWNER:BRANCH after --head.
# A branch that was rebuilt after it was pushed needs --force-with-lease.
"""


def require_writable(folder: Path) -> None:
    """Fail now rather than after the planning."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise UserError(f"cannot write to {folder}: {nearest} is not a writable folder")


@contextmanager
def reserved(folder: Path, proposals: Sequence[Proposal]) -> Iterator[None]:
    """Open every file that `write_out` will write. If that or the block fails, undo it."""
    names = [STATUS, REPORT, COMMANDS, *_files_of(proposals)]
    with ExitStack() as undo:
        with _explained(folder):
            for each in reversed([folder, *folder.parents]):
                if not each.is_dir():
                    each.mkdir(exist_ok=True)
                    undo.callback(_remove_if_empty, each)
            for path in (folder / name for name in names):
                is_new = not os.path.lexists(path)
                with path.open("ab") as file:
                    if is_new:
                        undo.callback(path.unlink, missing_ok=True)
                        file.write(b"\n")  # fails on a full disk
        yield
        undo.pop_all()


def write_out(
    folder: Path, root: Path, base: str, proposals: Sequence[Proposal], pages: Mapping[str, str]
) -> None:
    """Write each proposal's files, the commands that send them to `base`, and `pages` by name."""
    files = {name: text.encode(errors="backslashreplace") for name, text in pages.items()}
    files[COMMANDS] = os.fsencode(_commands(folder.absolute(), root, base, proposals))
    with _explained(folder):
        for name, data in (files | _files_of(proposals)).items():
            (folder / name).write_bytes(data)


def _files_of(proposals: Sequence[Proposal]) -> dict[str, bytes]:
    texts = {_text_name(each): each.pull_request or "" for each in proposals}
    files = {name: text.encode(errors="backslashreplace") for name, text in texts.items()}
    return files | {f"{proposal.stem}.patch": proposal.diff for proposal in proposals}


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"cannot write {error.filename or folder}: {error.strerror}") from None


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _text_name(proposal: Proposal) -> str:
    return f"{proposal.stem}.pr.md"


def _commands(folder: Path, root: Path, base: str, proposals: Sequence[Proposal]) -> str:
    lines = [f"{_PREAMBLE}cd {shlex.quote(str(root))} || exit"]
    for proposal in proposals:
        if not (branch := proposal.branch):
            continue
        if branch.state in (State.KEPT, State.FAILED):
            lines.append(f"# {branch.name} is left out: it does not hold {proposal.stem}.patch.")
            continue
        push = ["git", "push", "origin", f"refs/heads/{branch.name}"]  # a tag may have its name
        create = ["gh", "pr", "create", "--base", base, "--head", branch.name]
        create += ["--draft"] if proposal.is_draft else []
        create += ["--title", proposal.title, "--body-file", str(folder / _text_name(proposal))]
        lines.append(f"{shlex.join(push)} &&\n  {shlex.join(create)}")
    return "\n\n".join(lines) + "\n"
