"""What the common options add up to: a checkout, opened when it is first needed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from autoreg.check.runner import Runner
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

    @cached_property
    def checkout(self) -> Checkout:
        paddle = open_tree(self.paddle, None) if self.paddle else None
        return Checkout(open_tree(self.root, self.rev), paddle)

    @cached_property
    def runner(self) -> Runner:
        return Runner(self.checkout, jobs=self.jobs, cache=self.cache, settings=self.settings)

    def resolve(self, name: str) -> Target:
        return names.resolve(self.checkout, name, self.aliases)

    def require_backends(self) -> None:
        """A mistyped backend would leave nothing to check, and so pass any gate."""
        for name in sorted(self.settings.backends):
            found: set[str] = set()
            files = self.checkout.registry.files
            for path in sorted(files, key=lambda path: name.lower() not in path.lower()):
                found.update(each.backend for each in self.checkout.registrations_in(path))
                if name.lower() in map(str.lower, found):
                    break
            else:
                known = ", ".join(sorted(found, key=str.lower)) or "none"
                raise UserError(f"no kernel is registered for the backend {name!r}; found {known}")
