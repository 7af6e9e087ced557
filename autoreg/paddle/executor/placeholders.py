"""The tensors on which static build runs an operator's InferShape.

At first it ran the InferShape of every operator, so that all tensors had their dimensions. Later
it does so only for an `UNDEFINED` output, whose inputs then have those of a new `DDim`.
"""

import re
from dataclasses import dataclass

from autoreg.cxx.lexer import blank_literals, closing, decode
from autoreg.paddle.executor.branches import FOLDER, asks_for_undefined
from autoreg.source.tree import Tree

_BUILDER = f"{FOLDER}/interpreter/interpreter_util.cc"
_DDIM = tuple(f"paddle/{at}/ddim.{end}" for at in ("common", "phi/core") for end in ("h", "cc"))
FILES = (_BUILDER, *_DDIM)

_INFERS = re.compile(r"\binfer_shape_\s*\(")
_UNLESS_STATIC = re.compile(r"\bif\s*\([^{};]*!\s*static_build\b[^{};]*\{")
_NEW_DDIM = re.compile(r"\bDDim\s*\(\s*\)\s*:[^{};]*?\brank_\s*\(\s*(-?\d)\s*\)")


@dataclass(frozen=True, slots=True)
class Placeholder:
    """`dims` is None for a rank of -1."""

    dims: tuple[int, ...] | None


def placeholder_of(tree: Tree) -> Placeholder | None:
    """None where InferShape always gets real dimensions."""
    if not asks_for_undefined(tree) or _infers_every_shape(_code(tree, _BUILDER)):
        return None
    found = _NEW_DDIM.search("".join(_code(tree, path) for path in _DDIM))
    rank = int(found[1]) if found else -1
    return Placeholder(None if rank < 0 else (0,) * rank)


def _infers_every_shape(code: str) -> bool:
    skipped = [
        range(each.start(), closing(code, each.end() - 1) or len(code))
        for each in _UNLESS_STATIC.finditer(code)
    ]
    calls = [each.start() for each in _INFERS.finditer(code)]
    return bool(calls) and not any(call in block for call in calls for block in skipped)


def _code(tree: Tree, path: str) -> str:
    return blank_literals(decode(tree.read(path))) if tree.exists(path) else ""
