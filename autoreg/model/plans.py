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


class Subject(StrEnum):
    """What an edit changes."""

    REGISTRATION = "registration"
    INFER_META = "infermeta"  # the function, its header, and the YAML or functor that names it
    KERNEL = "kernel"
    EXECUTOR = "executor"  # its `op_type` chain
    INFER_SHAPE = "infershape"  # a hand-written method, edited or migrated


@dataclass(frozen=True, slots=True)
class Alteration:
    """One thing that a patch changes. `text` says what, in a sentence without its full stop."""

    subject: Subject
    text: str


@dataclass(frozen=True, slots=True)
class Entry:
    """The outcome for one name. `checked` is the state before any edit.

    `alterations` leave out the blacklist. `doubts` are what a reviewer has to settle before the
    patch is merged; any makes its pull request a draft.
    """

    target: Target
    status: Progress
    delisted: bool = False
    todo: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    checked: tuple[Checked, ...] = ()
    alterations: tuple[Alteration, ...] = ()
    doubts: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Patch:
    """Entries that share their edits, and so one commit. `name` ends the branch's name.

    `delists` holds the blacklist entries that `changes` remove.
    """

    name: str
    entries: tuple[Entry, ...]
    changes: tuple[Change, ...]
    delists: tuple[str, ...] = ()
