"""The Paddle that a plugin is built with: the one that was named, or else its submodule."""

import re
from dataclasses import dataclass
from pathlib import Path

from autoreg.model.errors import UserError
from autoreg.source.git import run_git
from autoreg.source.open import open_tree
from autoreg.source.revision import RevisionTree
from autoreg.source.tree import Tree

_FOLDER = "Paddle"
_PHI = "paddle/phi"
_DECLARED = re.compile(rb"^\s*path\s*=\s*((?:\S+/)?Paddle)/?\s*$", re.MULTILINE)
_COST = (
    "kernels whose body is in Paddle are `unknown`, and so is what rests on its operators or "
    "helpers"
)


@dataclass(frozen=True, slots=True)
class Supplied:
    """`notes` tell the user what is amiss with it."""

    paddle: Tree | None
    notes: tuple[str, ...] = ()


def named_paddle(tree: Tree) -> Supplied:
    """The tree in which `paddle/phi/...` resolves, given a checkout or any level of a wheel."""
    if tree.files(_PHI):
        return Supplied(tree)
    for folder in ("include", "paddle/include"):
        if (tree.root / folder / _PHI).is_dir():
            return Supplied(open_tree(tree.root / folder, None))
    raise UserError(f"{tree.root} has neither a checkout of Paddle nor its wheel's headers")


def submodule_paddle(plugin: Tree) -> Supplied:
    """For a commit of the plugin, that is the commit of Paddle which it pins."""
    declared = (
        _DECLARED.search(plugin.read(".gitmodules")) if plugin.exists(".gitmodules") else None
    )
    name = declared[1].decode(errors="replace") if declared else _FOLDER
    folder = plugin.root / name
    if not folder.is_dir() and plugin.root.parent.name == "backends":  # one backend as the root
        name = f"../../{_FOLDER}"
        folder = plugin.root.parent.parent / _FOLDER
    if not (folder / _PHI).is_dir():
        if not declared and not folder.is_dir():
            return Supplied(None)
        remedy = f"Run `git submodule update --init --depth 1 {name}`, or give --paddle DIR"
        return Supplied(None, (f"the submodule {name}/ is empty, so {_COST}. {remedy}",))
    if isinstance(plugin, RevisionTree):
        return _at_commit(plugin, name, folder)
    return Supplied(open_tree(folder, None))


def _at_commit(plugin: RevisionTree, name: str, folder: Path) -> Supplied:
    entry = run_git(plugin.root, "ls-tree", plugin.commit, "--", name).decode().split()
    if not entry or entry[1] == "blob":  # not under version control, or a link
        return Supplied(open_tree(folder, None))
    commit = entry[2] if entry[1] == "commit" else plugin.commit
    try:
        return Supplied(open_tree(folder, commit))
    except UserError:
        note = (
            f"{name}/ lacks the commit that {plugin.commit[:10]} pins, so its files on disk are "
            f"read instead. Run `git -C {name} fetch origin {commit}`"
        )
        return Supplied(open_tree(folder, None), (note,))
