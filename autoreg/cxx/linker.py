"""Find the source files that may define what a header only declares."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property

# A line that starts in column 0, with its continuation lines: a function's head, or a macro call.
_TOP_LEVEL = re.compile(rb"\n[A-Za-z_][^;{\n]*+(?:\n[ \t][^;{\n]*+)*+")
_WORDS_ONLY = bytes(byte if chr(byte).isalnum() or byte == 95 else 32 for byte in range(256))


def words(data: bytes) -> set[bytes]:
    return set(data.translate(_WORDS_ONLY).split())


def top_level_words(data: bytes) -> set[bytes]:
    return words(b" ".join(_TOP_LEVEL.findall(b"\n" + data)))


class Linker:
    def __init__(self, paths: Callable[[], Sequence[str]], read: Callable[[str], bytes]) -> None:
        self._paths = paths
        self._read = read
        self._mentions: dict[str, list[str]] = {}

    @cached_property
    def _index(self) -> dict[bytes, list[str]]:
        index = defaultdict(list)
        for path in self._paths():
            for word in top_level_words(self._read(path)):
                index[word].append(path)
        return index

    def likely(self, name: str) -> list[str]:
        """The files that have `name` at their top level."""
        return self._index.get(name.encode(), [])

    def mentioning(self, name: str) -> list[str]:
        """The other files that have `name`, for code that indents its namespaces."""
        if name not in self._mentions:
            word, likely = name.encode(), set(self.likely(name))
            defines = re.compile(rb"[\w>*&][ \t]+%b\b[^;]*\{" % word)
            self._mentions[name] = [
                path
                for path in self._paths()
                if word in (data := self._read(path))
                and path not in likely
                and defines.search(data)
            ]
        return self._mentions[name]
