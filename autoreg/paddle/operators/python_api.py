"""The Python functions and layers that run an operator, and the code that uses them.

Here `rank_of` runs `rank`:

    def rank_of(x):
        return _C_ops.rank(x)
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from autoreg.paddle.operators.python_source import Module, sources_in
from autoreg.source.tree import Tree

_FOLDER = "python/paddle"
_DEFINITION = re.compile(r"^(?:def|class) (\w+)", re.MULTILINE)
_DOTTED_END = re.compile(r"[\w.]*\Z")
_MAX_DOTTED = 80


@dataclass(frozen=True)
class ApiName:
    """`paddle.sparse` repeats the names of dense functions, for other operators."""

    name: str
    is_sparse: bool = False

    def uses_in(self, module: Module) -> int:
        """How often a file mentions this name, under whatever it imports from Paddle."""
        count = 0
        for match in re.finditer(rf"{re.escape(self.name)}\b", module.code):
            dotted = _DOTTED_END.search(
                module.code, max(match.start() - _MAX_DOTTED, 0), match.end()
            )
            head, dot, tail = dotted[0].partition(".") if dotted else ("", "", "")
            top, *parts = (module.imports.get(head, head) + dot + tail).split(".")
            is_same = parts[-1:] == [self.name] and ("sparse" in parts) == self.is_sparse
            count += top == "paddle" and is_same
        return count


class PythonApi:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def names(self, operator: str) -> set[ApiName]:
        """The public names that run an operator, and its own, which `_C_ops` has."""
        call = re.compile(rf"_C_ops\.{re.escape(operator)}_?\(")
        found = {ApiName(operator)}
        for path, data in self._files.items():
            if f"_C_ops.{operator}".encode() in data:
                code = Module(data).code
                found.update(
                    ApiName(name, "/sparse/" in path) for name in _public_users(code, call)
                )
        return found

    @cached_property
    def _files(self) -> dict[str, bytes]:
        paths = (path for path in self._tree.files(_FOLDER) if "/tests/" not in path)
        return sources_in(self._tree, paths)


def _public_users(code: str, use: re.Pattern[str], depth: int = 2) -> Iterator[str]:
    """The top-level definitions that match `use`; for a private one, those that use it in turn."""
    _, *parts = _DEFINITION.split(code)
    for name, body in zip(parts[::2], parts[1::2], strict=True):
        if use.search(body):
            if not name.startswith("_"):
                yield name
            elif depth:
                yield from _public_users(code, re.compile(rf"\b{name}\b"), depth - 1)
