"""What `patch` and `batch` intend to do."""

from dataclasses import dataclass
from enum import StrEnum

from autoreg.model.edits import Change
from autoreg.model.findings import Checked


class Progress(StrEnum):
    READY = "ready"
    PARTIAL = "partial"
    BLOCKED = "blocked"
    NOTHING = "nothing"
    DONE = "done"


@dataclass(frozen=True, slots=True)
class Target:
    """A name that a user or a list gave, resolved through the checkout.

    `listed` holds the blacklist's spellings of it. `guess` says how an inexact name was matched.
    A dead blacklist entry has no kernels.
    """

    name: str
    kernels: tuple[str, ...]
    operators: tuple[str, ...] = ()
    listed: tuple[str, ...] = ()
    guess: str | None = None


@dataclass(frozen=True, slots=True)
class Entry:
    """The outcome for one name. `checked` is the state before any edit."""

    target: Target
    status: Progress
    delisted: bool = False
    todo: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    checked: tuple[Checked, ...] = ()


@dataclass(frozen=True, slots=True)
class Patch:
    """Entries that share their edits, and so one commit. `name` ends the branch's name.

    `delists` holds the blacklist entries that `changes` remove.
    """

    name: str
    entries: tuple[Entry, ...]
    changes: tuple[Change, ...]
    delists: tuple[str, ...] = ()
