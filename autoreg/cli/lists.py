"""What the list of `batch` stands for: a saved tracker, or the blacklist."""

import os
from collections.abc import Callable, Sequence

import click

from autoreg import trackers
from autoreg.cli.selection import refuse_address
from autoreg.cli.session import Session
from autoreg.model.errors import UserError
from autoreg.model.plans import Entry, Progress, Target
from autoreg.paddle import names
from autoreg.paddle.kernels.layout import HEADERS


def split_list(session: Session, words: Sequence[str]) -> tuple[str | None, list[str]]:
    """The word that names a list, if one does, and those that name folders or C++ files."""

    def is_place(word: str) -> bool:
        is_folder = os.path.isdir(word) or (
            not os.path.lexists(word) and word != "-" and session.checkout.tree.files(word)
        )
        return bool(is_folder) or word.endswith((".cc", ".cu", ".kps", ".cpp", *HEADERS))

    others = [word for word in words if not is_place(word)]
    if others[1:]:
        raise UserError(f"{others[1]} is no folder or C++ file, and there can only be one list")
    return next(iter(others), None), [word for word in words if word not in others]


def on_blacklist(session: Session) -> list[Target | Entry]:
    blacklist = session.checkout.blacklist
    entries = blacklist.entries if blacklist else ()
    return [_resolve(session, trackers.Item(name)) for name in entries]


def on_list(
    session: Session, path: str, column: str | None, note: Callable[[str], None]
) -> list[Target | Entry]:
    """A target for each row that is to be planned, and an entry for each of the others."""
    checkout, aliases = session.checkout, {name.lower() for name in session.aliases}
    refuse_address(path)
    label = "<stdin>" if path == "-" else path
    try:
        listing = trackers.read_tracker(
            _read(path),
            lambda name: name in aliases or names.is_known(checkout, name),
            column,
        )
    except UserError as error:
        raise UserError(f"{label}: {error}") from None
    for text in listing.notes:
        note(f"{label}: {text}")
    return list(dict.fromkeys(_resolve(session, item) for item in listing.items))


def _read(path: str) -> bytes:
    try:
        with click.open_file(path, "rb") as file:
            data: bytes = file.read(trackers.MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"cannot read it: {error.strerror}") from None
    return data


def _resolve(session: Session, item: trackers.Item) -> Target | Entry:
    try:
        target = session.resolve(item.name)
    except UserError as error:
        unknown = Target(item.name, kernels=())
        if item.done:
            return Entry(unknown, Progress.DONE)
        return Entry(unknown, Progress.BLOCKED, todo=(str(error),))
    return Entry(target, Progress.DONE) if item.done else target
