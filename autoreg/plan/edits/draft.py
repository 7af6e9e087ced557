"""A checkout with the edits that are planned so far. Nothing is written."""

from collections.abc import Iterable

from autoreg.model.edits import Change, Edit, splice
from autoreg.model.registrations import Registration
from autoreg.paddle.checkout import Checkout
from autoreg.plan.edits.formatting import formatted
from autoreg.plan.edits.hunks import narrowed


class Draft:
    def __init__(self, base: Checkout) -> None:
        self.base = base
        self.checkout = base
        self._contents: dict[str, bytes] = {}

    @property
    def changes(self) -> tuple[Change, ...]:
        return self._changes(self._contents)

    def apply(self, edits: Iterable[Edit], format: bool = True) -> None:
        """Make edits whose offsets are those of the current `checkout`."""
        if edited := self._edited(edits, format):
            self.restore(self._contents | edited)

    def save(self) -> dict[str, bytes]:
        return self._contents

    def restore(self, contents: dict[str, bytes]) -> None:
        self._contents = contents
        self.checkout = self.base.edited(self.changes)

    def trial(self, edit: Edit) -> Checkout:
        """The checkout as it would be with one more edit, which isn't kept."""
        path = edit.span.file
        after = splice(self.checkout.tree.read(path), [edit])
        return self.base.edited(self._changes(self._contents | {path: after}))

    def _edited(self, edits: Iterable[Edit], format: bool) -> dict[str, bytes]:
        tree = self.checkout.tree
        by_file: dict[str, list[Edit]] = {}
        for edit in edits:
            path = tree.canonical(edit.span.file)
            by_file.setdefault(path, []).extend(narrowed(tree.read(path), edit))
        return {
            path: formatted(tree, path, own) if format else splice(tree.read(path), own)
            for path, own in by_file.items()
            if own
        }

    def _changes(self, contents: dict[str, bytes]) -> tuple[Change, ...]:
        found = (
            Change(path, self.base.tree.read(path), contents[path]) for path in sorted(contents)
        )
        return tuple(change for change in found if change.before != change.after)


def successors(checkout: Checkout, registration: Registration) -> list[Registration]:
    """What a registration has become in an edited checkout: several, if its block gained an #if."""
    return [
        other
        for other in checkout.registrations_in(registration.location.file)
        if _identity(other) == _identity(registration)
        and set(registration.guards) <= set(other.guards)
    ]


def _identity(registration: Registration) -> tuple[object, ...]:
    names = registration.kernel, registration.backend, registration.layout
    return *names, "".join(registration.function.split()), registration.dtypes
