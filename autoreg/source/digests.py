"""Names for the contents of files, the same in a work tree and in a commit."""

import hashlib
from collections.abc import Mapping

from autoreg.model.errors import UserError
from autoreg.source.tree import Tree, WorkTree

UNREADABLE = "unreadable"


class Digests:
    """`stamps` maps a path to "SIGNATURE DIGEST", which spares reading a file that is as it was.

    A file that was written a moment before it was read gets no stamp: a second write within the
    same tick of the file system's clock would leave its signature as it is.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._offered: dict[str, str] = {}
        self._digests: dict[str, str] = {}
        self.stamps: dict[str, str] = {}

    def offer(self, stamps: Mapping[str, str]) -> None:
        """Take the `stamps` of an earlier run."""
        self._offered.update(stamps)

    def __getitem__(self, path: str) -> str:
        """Git's id for the file's bytes, and for a link its target; "" if there is no such file.

        What a file counts for changes when it is tracked or ignored, so that is part of its name.
        """
        digest = self._digests.get(path)
        if digest is None:
            digest = self._digest(path)
            if digest and not self._tree.is_tracked(path):
                digest += " untracked" if self._tree.is_source(path) else " unlisted"
            self._digests[path] = digest
        return digest

    def _digest(self, path: str) -> str:
        tree = self._tree
        signature = tree.signature(path)
        if not signature:
            return ""
        stamp = self._offered.get(path, "")
        if stamp.startswith(signature + " "):
            self.stamps[path] = stamp
            return stamp[len(signature) + 1 :]
        try:
            digest = tree.blob_id(path) or _blob_id(tree.read(path))
        except UserError:
            return UNREADABLE
        if (target := tree.canonical(path)) != path:
            return f"{digest} {target}"
        if isinstance(tree, WorkTree) and digest != signature and tree.is_settled(path):
            self.stamps[path] = f"{signature} {digest}"
        return digest


def _blob_id(data: bytes) -> str:
    digest = hashlib.sha1(b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return digest.hexdigest()
