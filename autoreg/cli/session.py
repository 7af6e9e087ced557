"""What the common options add up to: a checkout, opened when it is first needed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from autoreg.check.runner import Runner
from autoreg.model.plans import Target
from autoreg.paddle import names
from autoreg.paddle.checkout import Checkout
from autoreg.source.open import open_tree

if TYPE_CHECKING:
    from autoreg.cli.config import Config


@dataclass(frozen=True)
class Session:
    """`dataclasses.replace(session, rev=...)` is the same session on another revision."""

    root: Path
    rev: str | None
    paddle: Path | None
    aliases: Mapping[str, str]
    jobs: int
    cache: bool
    config: Config

    @cached_property
    def checkout(self) -> Checkout:
        paddle = open_tree(self.paddle, None) if self.paddle else None
        return Checkout(open_tree(self.root, self.rev), paddle)

    @cached_property
    def runner(self) -> Runner:
        return Runner(self.checkout, jobs=self.jobs, cache=self.cache)

    def resolve(self, name: str) -> Target:
        return names.resolve(self.checkout, name, self.aliases)
