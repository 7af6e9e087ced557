"""Tells a copy of a source file, such as `unary copy.cc`, from a new file that began as one.

A copy is known by what it defines, whatever its name: most of its registrations, InferMeta
functions, operator definitions and sets of names are another file's too.
"""

import posixpath
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from autoreg.model.errors import UserError
from autoreg.source.tree import Tree

_SUFFIXES = (".cc", ".cu", ".kps", ".cpp", ".cxx", ".h", ".hpp", ".cuh", ".inc", ".yaml")
_DEFINITION = re.compile(
    rb"""\n(
        \w*REGISTER\w*\( \s*(\w+) (?:\s*,[^,()]*){0,2}  # with the name, backend and layout
      | (?:inline\ )?void\ (\w+InferMeta)\(
      | (?:static\ |const\ )*std::\w*set<std::string>\s+(\w+)\s*=
      | -\ \w*op\ *:\ *(\w+) .* (?:\n[ ].*)*            # an entry of the YAML
    )""",
    re.VERBOSE,
)


def neighbours(path: str, files: Iterable[str]) -> list[str]:
    """Those of `files` that may be a copy of `path`, or its original.

    They are of its kind, and one's folder holds the other. Backends have folders side by side, and
    use the same macros with the same arguments.
    """
    folder, suffix = _folder(path), posixpath.splitext(path)[1]
    alike = [p for p in files if p.endswith(suffix) and p != path] if suffix in _SUFFIXES else []
    return [p for p in alike if folder.startswith(_folder(p)) or p.startswith(folder)]


def twin_of(tree: Tree, path: str, others: Sequence[str]) -> str | None:
    """The first of `others` that shares most of its definitions with `path`, and `path` with it."""
    own = _definitions(_text(tree, path)) if others else {}
    if not own:
        return None
    tree.prefetch(others)
    names = list(own.values())[: len(own) // 2 + 1]  # quick to seek, and a twin has one
    for other in others:
        text = _text(tree, other)
        if any(name in text for name in names) and tree.canonical(other) != tree.canonical(path):
            theirs = _definitions(text)
            if 2 * len(own.keys() & theirs.keys()) > max(len(own), len(theirs)):
                return other
    return None


def _definitions(text: bytes) -> dict[bytes, bytes]:
    """Each definition's head without white space, and the name that it defines."""
    found = _DEFINITION.findall(b"\n" + text)
    return {b"".join(head.split()): b"".join(names) for head, *names in found}


def _text(tree: Tree, path: str) -> bytes:
    with suppress(UserError):  # whoever needs the file will say that it can't be read
        return tree.read(path)
    return b""


def _folder(path: str) -> str:
    return path[: path.rfind("/") + 1]
