"""What the common options add up to: a checkout, opened when it is first needed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from autoreg.check.runner import Runner
from autoreg.cli import streams
from autoreg.model.errors import UserError
from autoreg.model.faults import Code
from autoreg.model.plans import Target
from autoreg.model.settings import Settings
from autoreg.paddle import names
from autoreg.paddle.checkout import Checkout
from autoreg.source.open import open_tree

if TYPE_CHECKING:
    from autoreg.cli.config import Config


@dataclass(frozen=True)
class Session:
    """`dataclasses.replace(session, rev=...)` is the same session on another revision.

    `selected` holds the codes that `--select` names, and is empty if that wasn't given.
    """

    root: Path
    rev: str | None
    paddle: Path | None
    aliases: Mapping[str, str]
    jobs: int
    cache: bool
    config: Config
    settings: Settings
    selected: frozenset[Code]
    told: set[str] = field(default_factory=set)  # shared by all revisions

    @cached_property
    def checkout(self) -> Checkout:
        paddle = open_tree(self.paddle, None) if self.paddle else None
        checkout = Checkout(open_tree(self.root, self.rev), paddle)
        streams.note(*(f"note: {each}" for each in checkout.notes if each not in self.told))
        self.told.update(checkout.notes)
        return checkout

    @cached_property
    def runner(self) -> Runner:
        return self.runner_for(self.checkout)

    def runner_for(self, checkout: Checkout) -> Runner:
        return Runner(checkout, jobs=self.jobs, cache=self.cache, settings=self.settings)

    def resolve(self, name: str) -> Target:
        return names.resolve(self.checkout, name, self.aliases)

    def require_backends(self) -> None:
        """A mistyped backend would leave nothing to check, and so pass any gate."""
        for name in sorted(self.settings.backends):
            found: set[str] = set()
            files = self.checkout.registry.files
            for path in sorted(files, key=lambda path: name.lower() not in path.lower()):
                for each in self.checkout.registrations_in(path):
                    found.update([each.backend, each.owner])
                if name.lower() in map(str.lower, found):
                    break
            else:
                known = ", ".join(sorted(found, key=str.lower)) or "none"
                raise UserError(f"no kernel is registered for the backend {name!r}; found {known}")
