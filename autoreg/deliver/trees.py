"""Git trees for many variants of one commit, all built at once.

A temporary index would be read and written in full for each variant. Here only the folders above
an edited file are rebuilt, deepest first, with one call of git per depth for all variants.
"""

import os
from binascii import unhexlify
from collections import defaultdict
from collections.abc import Mapping, Sequence

from autoreg.deliver.repository import Repository

# A folder's entries by name, each as (mode, id), in git's order.
_Folder = dict[bytes, tuple[bytes, bytes]]


def build_trees(
    repository: Repository, base: str, variants: Sequence[Mapping[str, str]]
) -> list[str]:
    """The id of `base`'s tree with each variant's blobs in place of its files, whose modes stay.

    Paths count from the top of the repository, and no variant is empty.
    """
    pending = {
        (number, os.fsencode(path)): blob.encode()
        for number, variant in enumerate(variants)
        for path, blob in variant.items()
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
            mode, _, identifier = header.split()
            folders[parent][name] = (mode.lstrip(b"0"), identifier)
    return folders


def _store(repository: Repository, folders: Sequence[_Folder]) -> list[bytes]:
    """`git mktree` would look each entry up, which a partial clone answers with a download."""
    raws = [
        b"".join(b"%s %s\0%s" % (mode, name, unhexlify(at)) for name, (mode, at) in folder.items())
        for folder in folders
    ]
    return [identifier.encode() for identifier in repository.store("tree", raws)]
