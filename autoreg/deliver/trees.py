"""Git trees for many variants of one commit, all built at once.

A temporary index would be read and written in full for each variant. Here only the folders above
an edited file are rebuilt, deepest first, with one `git mktree` per depth for all variants.
"""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence

from autoreg.deliver.repository import Repository

# A folder's entries by name, each as (mode and type, id).
_Folder = dict[bytes, tuple[bytes, bytes]]


def build_trees(
    repository: Repository, base: str, variants: Sequence[Mapping[str, bytes]]
) -> list[str]:
    """The id of `base`'s tree with each variant's files replaced. They keep their modes.

    Paths count from the top of the repository, and no variant is empty.
    """
    files = [(number, path) for number, variant in enumerate(variants) for path in variant]
    blobs = repository.store("blob", [variants[number][path] for number, path in files])
    pending = {
        (number, os.fsencode(path)): blob.encode()
        for (number, path), blob in zip(files, blobs, strict=True)
    }
    folders = _read_folders(repository, base, [path for _, path in pending])
    for depth in range(max((path.count(b"/") for _, path in pending), default=-1), -1, -1):
        rebuilt: dict[tuple[int, bytes], _Folder] = {}
        for number, path in [key for key in pending if key[1].count(b"/") == depth]:
            parent, _, name = path.rpartition(b"/")
            folder = rebuilt.setdefault((number, parent), dict(folders[parent]))
            folder[name] = (folder[name][0], pending.pop((number, path)))
        pending.update(zip(rebuilt, _store(repository, list(rebuilt.values())), strict=True))
    return [pending[number, b""].decode() for number in range(len(variants))]


def _read_folders(
    repository: Repository, base: str, files: Sequence[bytes]
) -> Mapping[bytes, _Folder]:
    """The folders of `base` that lead to `files`, by path."""
    wanted = {
        b"/".join(file.split(b"/")[:depth])
        for file in files
        for depth in range(file.count(b"/") + 1)
    }
    folders: dict[bytes, _Folder] = defaultdict(dict)
    for record in repository.run("ls-tree", "-rtz", "--full-tree", base).split(b"\0")[:-1]:
        header, _, path = record.partition(b"\t")
        parent, _, name = path.rpartition(b"/")
        if parent in wanted:
            kind, _, identifier = header.rpartition(b" ")
            folders[parent][name] = (kind, identifier)
    return folders


def _store(repository: Repository, folders: Sequence[_Folder]) -> list[bytes]:
    request = b"".join(
        b"".join(b"%s %s\t%s\0" % (*entry, name) for name, entry in folder.items()) + b"\0"
        for folder in folders
    )
    # A partial clone lacks most of the blobs that its trees name.
    return repository.run("mktree", "-z", "--batch", "--missing", stdin=request).split()
