"""Choosing between a work tree and a revision."""

import os
from pathlib import Path

from autoreg.model.errors import UserError
from autoreg.source.git_work_tree import GitWorkTree
from autoreg.source.revision import RevisionTree
from autoreg.source.tree import Tree


def open_tree(root: Path, rev: str | None) -> Tree:
    """The files below `root`: on disk, or as commit `rev` has them."""
    if not os.path.isdir(root):
        raise UserError(f"{root} is not a folder")
    return GitWorkTree(root) if rev is None else RevisionTree(root, rev)
