"""The trailer by which autoreg knows a commit as its own, and as untouched since.

    Autoreg-Stamp: v1 <16 hex digits>

The digits start the SHA-256 of the raw commit object up to the blank line before the trailer:
tree, parent, author, committer and message. So amending, rebasing or signing the commit breaks
the stamp. A stamp of another version is not recognised, which leaves its branch alone.
"""

import hashlib

_SEPARATOR = b"\nAutoreg-Stamp: "


def stamped(commit: bytes) -> bytes:
    """A raw commit object, whose message ends in a newline, with its stamp added."""
    return b"%s%sv1 %s\n" % (commit, _SEPARATOR, hashlib.sha256(commit).hexdigest()[:16].encode())


def is_present(commit: bytes) -> bool:
    """Whether autoreg made a commit, even if a person has amended it since."""
    return _SEPARATOR in commit


def is_untouched(commit: bytes) -> bool:
    return stamped(commit.rpartition(_SEPARATOR)[0]) == commit


def substance(commit: bytes) -> tuple[list[bytes], bytes]:
    """What a stamped commit does, whoever made it and when: its tree, parent and message."""
    head, _, message = commit.rpartition(_SEPARATOR)[0].partition(b"\n\n")
    return [line for line in head.split(b"\n") if line.startswith((b"tree ", b"parent "))], message
