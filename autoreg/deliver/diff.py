"""Changes as a diff that `git apply` takes. It is bytes throughout: nothing is ever decoded."""

import difflib
import os
import re
from collections.abc import Iterable, Iterator
from io import BytesIO

from autoreg.model.edits import Change

_NEEDS_QUOTING = re.compile(rb'[^ -~]|["\\]')
_NO_FINAL_NEWLINE = b"\n\\ No newline at end of file\n"


def unified_diff(changes: Iterable[Change], prefix: str = "") -> bytes:
    """`prefix` leads from the top of the repository, where `git apply` counts paths from."""
    ordered = sorted(changes, key=lambda change: change.file)
    return b"".join(line for change in ordered for line in _file_diff(change, prefix))


def _file_diff(change: Change, prefix: str) -> Iterator[bytes]:
    if change.before == change.after:
        return
    path = os.fsencode(prefix + change.file)
    old, new = _quoted(b"a/" + path), _quoted(b"b/" + path)
    end_of_name = b"\t" if b" " in path else b""
    yield b"diff --git %s %s\n" % (old, new)
    # Only LF ends a line for git, whereas `splitlines` also splits at a lone CR.
    before, after = BytesIO(change.before).readlines(), BytesIO(change.after).readlines()
    lines = difflib.diff_bytes(
        difflib.unified_diff, before, after, old + end_of_name, new + end_of_name
    )
    for line in lines:
        yield line if line.endswith(b"\n") else line + _NO_FINAL_NEWLINE


def _quoted(path: bytes) -> bytes:
    escaped = _NEEDS_QUOTING.sub(lambda match: b"\\%03o" % match[0][0], path)
    return path if escaped == path else b'"%s"' % escaped
