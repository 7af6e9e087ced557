"""Read-only views of a checkout's files."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path

from autoreg.model.errors import UserError


class Tree(ABC):
    """Files by their path from `root`, with forward slashes."""

    root: Path

    @abstractmethod
    def files(self, folder: str) -> Sequence[str]:
        """Every file below `folder` ("" for all), sorted; none if there is no such folder."""

    @abstractmethod
    def exists(self, path: str) -> bool:
        """Whether `path` is a file."""

    @abstractmethod
    def read(self, path: str) -> bytes:
        """A file's bytes, the same on every call. Raises UserError if it can't be read."""


class WorkTree(Tree):
    def __init__(self, root: Path) -> None:
        self.root = root
        self._prefix = os.path.join(root, "")
        self._contents: dict[str, bytes] = {}
        self._listings: dict[str, list[str]] = {}

    def files(self, folder: str) -> Sequence[str]:
        if folder not in self._listings:
            found = []
            for parent, folders, names in os.walk(self._prefix + folder):
                folders[:] = [name for name in folders if name != ".git"]
                base = os.path.join(parent, "")[len(self._prefix) :].replace(os.sep, "/")
                found += [base + name for name in names]
            self._listings[folder] = sorted(found)
        return self._listings[folder]

    def exists(self, path: str) -> bool:
        return os.path.isfile(self._prefix + path)

    def read(self, path: str) -> bytes:
        if path not in self._contents:
            try:
                with open(self._prefix + path, "rb", buffering=0) as file:
                    self._contents[path] = file.read()
            except OSError as error:
                raise UserError(f"cannot read {path}: {error.strerror}") from None
        return self._contents[path]


class Overlay(Tree):
    """A tree as it would be with some of its files replaced."""

    def __init__(self, base: Tree, contents: Mapping[str, bytes]) -> None:
        self.root = base.root
        self.base = base
        self.contents = contents

    def files(self, folder: str) -> Sequence[str]:
        return self.base.files(folder)

    def exists(self, path: str) -> bool:
        return self.base.exists(path)

    def read(self, path: str) -> bytes:
        return self.contents[path] if path in self.contents else self.base.read(path)
