"""What `--out DIR` gets: patches, pull request texts, and the commands that publish them."""

import os
import shlex
from collections.abc import Mapping, Sequence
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
    """Fail now rather than after the branches are made."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise UserError(f"cannot write to {folder}: {nearest} is not a writable folder")


def write_out(
    folder: Path, root: Path, proposals: Sequence[Proposal], pages: Mapping[str, str]
) -> None:
    """Write each proposal's files, the commands, and `pages` by their names."""
    texts = {**pages, **{_text_name(each): each.pull_request or "" for each in proposals}}
    files = {name: text.encode(errors="backslashreplace") for name, text in texts.items()}
    files |= {f"{proposal.stem}.patch": proposal.diff for proposal in proposals}
    files[COMMANDS] = os.fsencode(_commands(folder.absolute(), root, proposals))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            (folder / name).write_bytes(data)
    except OSError as error:
        raise UserError(f"cannot write {error.filename or folder}: {error.strerror}") from None


def _text_name(proposal: Proposal) -> str:
    return f"{proposal.stem}.pr.md"


def _commands(folder: Path, root: Path, proposals: Sequence[Proposal]) -> str:
    lines = [f"{_PREAMBLE}cd {shlex.quote(str(root))} || exit"]
    for proposal in proposals:
        if not (branch := proposal.branch):
            continue
        if branch.state in (State.KEPT, State.FAILED):
            lines.append(f"# {branch.name} is left out: it does not hold {proposal.stem}.patch.")
            continue
        push = ["git", "push", "origin", branch.name]
        create = ["gh", "pr", "create", "--head", branch.name, "--title", proposal.title]
        create += ["--body-file", str(folder / _text_name(proposal))]
        lines.append(f"{shlex.join(push)} &&\n  {shlex.join(create)}")
    return "\n\n".join(lines) + "\n"
