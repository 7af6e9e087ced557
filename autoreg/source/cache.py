"""The user's cache folder. Whatever goes wrong there counts as an empty cache."""

import hashlib
import os
import sys
import zlib
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

MOST_BYTES = 200_000_000
MOST_FILES = 200
_PARSERS = ("tree_sitter", "tree_sitter_cpp")


def load(key: str) -> bytes | None:
    """What this very code has stored under `key`, if it is still whole."""
    with suppress(OSError, RuntimeError):
        path = _path(key)
        if path.is_file() and path.stat().st_size <= MOST_BYTES:
            seal, _, data = path.read_bytes().partition(b"\n")
            if seal == _seal(key, data):
                with suppress(OSError):
                    path.touch()
                return data
    return None


def store(key: str, data: bytes) -> None:
    """Replace what `key` holds in one step, and drop the least recently used entries."""
    with suppress(OSError, RuntimeError):
        path = _path(key)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.urandom(8).hex()}.entry")
        try:
            with draft.open("xb") as file:
                file.writelines([_seal(key, data), b"\n", data])
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        _prune(path.parent)


def _path(key: str) -> Path:
    home = os.environ.get("XDG_CACHE_HOME", "")
    folder = Path(home) if os.path.isabs(home) else Path.home() / ".cache"
    return folder / "autoreg" / f"{hashlib.sha256(os.fsencode(key)).hexdigest()[:32]}.entry"


def _seal(key: str, data: bytes) -> bytes:
    return f"{code_version()} {zlib.crc32(data, zlib.crc32(os.fsencode(key))):08x}".encode()


def _prune(folder: Path) -> None:
    entries = [(path.stat(), path) for path in folder.glob("*.entry")]
    total = 0
    for count, (status, path) in enumerate(sorted(entries, key=lambda e: -e[0].st_mtime_ns), 1):
        total += status.st_size
        if total > MOST_BYTES or count > MOST_FILES:
            path.unlink(missing_ok=True)


@cache
def code_version() -> str:
    """Changes with autoreg's source, with Python, and when a parser is installed anew.

    Paths are kept as text, so it changes with the locale's encoding of file names too.
    """
    digest = hashlib.sha256(f"{sys.version} {sys.getfilesystemencoding()}".encode())
    for path in sorted(map(str, Path(__file__).parent.parent.rglob("*.py"))):
        with open(path, "rb") as file:
            digest.update(file.read())
    for spec in map(find_spec, _PARSERS):
        if spec and spec.origin:
            digest.update(str(os.stat(spec.origin).st_mtime_ns).encode())
    return digest.hexdigest()
