"""What the arguments of `check` stand for: names of kernels, files and folders."""

import os
import re
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path

from autoreg.cli import streams
from autoreg.cli.session import Session
from autoreg.model.errors import UserError
from autoreg.model.findings import Checked
from autoreg.paddle import names
from autoreg.source.git import run_git


def is_path(session: Session, word: str) -> bool:
    """No name holds a dot or a slash. A bare word is a path if it is on disk and names nothing."""
    if word in session.aliases:
        return False
    if any(mark in word for mark in (".", "/", os.sep)):
        return True
    return os.path.lexists(word) and not names.is_known(session.checkout, word)


def check_selected(
    session: Session, words: Sequence[str], progress: Callable[[int, int], None] | None
) -> list[Checked]:
    """Check the registrations that any of `words` stands for; with no words, all."""
    paths = [in_checkout(session, word) for word in words if is_path(session, word)]
    targets = [session.resolve(word) for word in words if not is_path(session, word)]
    for target in targets:
        if target.guess:
            streams.note(f"note: {target.guess}")
        elif not target.kernels:
            streams.note(f"note: the blacklist's `{target.name}` stands for no kernel")
    if not words or "" in paths:
        return session.runner.check(progress=progress)
    checkout = session.checkout
    kernels = {kernel for target in targets for kernel in target.kernels}
    wanted = list(filter(session.settings.covers, checkout.registrations(kernels)))
    checked = session.runner.check(wanted, progress=progress) if wanted else []
    if paths:
        files = {file for path in paths for file in checkout.tree.files(path) or [path]}
        named = set(wanted)
        affected = session.runner.affected_by(files, progress)
        checked += [each for each in affected if each.registration not in named]
    return checked


def refuse_address(word: str) -> None:
    """A tracker is read from a file, so its address gets the command that saves it."""
    if re.match(r"https?://|(www\.)?github\.com/", word, re.IGNORECASE):
        raise UserError(
            f"{word} is a web address, and autoreg fetches nothing. For an issue's list, run: "
            f"gh issue view {shlex.quote(word)} --json body | autoreg batch -"
        )


def in_checkout(session: Session, word: str) -> str:
    """A path from the current folder, or else from the root, as the tree spells it."""
    refuse_address(word)
    tree = session.checkout.tree
    spellings = (_below(session.root, Path(word)), _below(session.root, session.root / word))
    paths = [path for path in spellings if path is not None]
    if not paths:
        raise UserError(f"{word} is outside the checkout {session.root}")
    for path in paths:
        if not path or tree.exists(path) or tree.files(path) or os.path.lexists(tree.root / path):
            return path
    absent = f"{word}: no such file in the checkout {session.root}"
    try:
        return next(path for path in paths if _was_committed(session.root, path))
    except StopIteration:
        raise UserError(f"{absent}, or in its history") from None
    except UserError as error:
        raise UserError(f"{absent}, and git can't tell if it was deleted: {error}") from None


def _below(root: Path, path: Path) -> str | None:
    # The folders are resolved first, so that a link to a file outside still counts as inside.
    for absolute in (path.parent.resolve() / path.name, path.resolve()):
        relative = Path(os.path.normpath(absolute))
        if relative.is_relative_to(root):
            return "/".join(relative.relative_to(root).parts)
    return None


def _was_committed(root: Path, path: str) -> bool:
    """Tells a file that a change deletes from a typing mistake, which must not pass the gate."""
    return bool(run_git(root, "rev-list", "-1", "--all", "--", f":(literal){path}"))
