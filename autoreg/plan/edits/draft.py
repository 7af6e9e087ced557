"""A checkout with the edits that are planned so far. Nothing is written."""

from collections.abc import Callable, Iterable

from autoreg.check.runner import Runner
from autoreg.infer.runtime.world import World
from autoreg.model.edits import Change, Edit, splice
from autoreg.model.errors import UserError
from autoreg.model.registrations import Registration
from autoreg.paddle.checkout import Checkout
from autoreg.plan.edits.formatting import formatted
from autoreg.plan.edits.hunks import narrowed
from autoreg.plan.edits.refusals import require_editable, require_line_feeds


class Draft:
    """`admits` says whether the user's request lets a file be edited."""

    def __init__(self, base: Checkout, admits: Callable[[str], bool] = lambda _: True) -> None:
        self.admits = admits
        self.base = base
        self.checkout = base
        self._contents: dict[str, bytes] = {}
        self._runner: Runner | None = None

    @property
    def changes(self) -> tuple[Change, ...]:
        return self._changes(self._contents)

    def apply(self, edits: Iterable[Edit], format: bool = True) -> None:
        """Make edits whose offsets are those of the current `checkout`."""
        if edited := self._edited(edits, format):
            for path in edited:
                require_editable(self.base.tree, path)
                if not self.admits(path):
                    raise UserError(f"{path} would have to change, and is outside the given paths")
            self.restore(self._contents | edited)

    def save(self) -> dict[str, bytes]:
        return self._contents

    def restore(self, contents: dict[str, bytes]) -> None:
        self._contents = contents
        self.checkout = self.base.edited(self.changes)

    def trial(self, *edits: Edit) -> Checkout:
        """The checkout as it would be with more edits, which aren't kept."""
        for edit in edits:
            require_line_feeds(self.base.tree, edit.span.file)
        after = {
            path: splice(self.checkout.tree.read(path), (e for e in edits if e.span.file == path))
            for path in {edit.span.file for edit in edits}
        }
        return self.base.edited(self._changes(self._contents | after))

    def runner(self, base: Runner) -> Runner:
        """What checks `checkout`, given what checks the unedited one."""
        if not self._contents:
            return base
        if self._runner is None or self._runner.checkout is not self.checkout:
            self._runner = (self._runner or base).edited(self.checkout)
        return self._runner

    def world(self, base: Runner) -> World:
        return self.runner(base).analyzer.world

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
