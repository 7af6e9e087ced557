"""Find the source files that may define what a header only declares."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property

from autoreg.cxx.lexer import WORDS_ONLY, decode, without_prose

# A line that starts in column 0, with its continuation lines: a function's head, or a macro call.
_TOP_LEVEL = re.compile(rb"\n[A-Za-z_][^;{\n]*+(?>\n[ \t][^;{\n]*+)*+")
_AFTER_TYPE = re.compile(rb"[\w>*&][ \t]++\Z")
_SEARCHES_BEFORE_INDEX = 14  # an index costs about as much as this many searches


def top_level_words(data: bytes) -> set[bytes]:
    return set(b" ".join(_TOP_LEVEL.findall(b"\n" + data)).translate(WORDS_ONLY).split())


def _seems_to_define(data: bytes, word: bytes) -> bool:
    """`void Name(...) {`: the word follows a type on its line, and a body opens before any `;`."""
    for match in re.finditer(rb"%b\b(?=[^;{]*+\{)" % re.escape(word), data):
        if _AFTER_TYPE.search(data, data.rfind(b"\n", 0, match.start()) + 1, match.start()):
            return True
    return False


def stem_of(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]


def including(path: str) -> str:
    """The search for the files that may include this one."""
    return f"including {path.rpartition('/')[2]}"


class Linker:
    """Searches are strings, so that they can be stored. Each judges every file on its own.

    `likely NAME`: the files that have the name at their top level.
    `namesakes NAME STEM`: the files of that stem that have it anywhere.
    `mentioning NAME`: those that are not likely but seem to define it, in indented namespaces.
    `including FILE`: those that include a file of that name.
    """

    def __init__(self, paths: Callable[[], Sequence[str]], read: Callable[[str], bytes]) -> None:
        self._list = paths
        self._read = read
        self._scans = 0
        self._codes: dict[str, bytes] = {}
        self.results: dict[str, list[str]] = {}

    def search(self, query: str) -> list[str]:
        if query not in self.results:
            kind, _, words = query.partition(" ")
            searches = {
                "likely": self._likely,
                "namesakes": self._namesakes,
                "mentioning": self._mentioning,
                "including": self._including,
            }
            self.results[query] = searches[kind](os.fsencode(words))
        return self.results[query]

    def expect_many(self) -> None:
        """Index the files at the first search."""
        self._scans = _SEARCHES_BEFORE_INDEX

    def _likely(self, word: bytes) -> list[str]:
        self._scans += 1
        if self._scans > _SEARCHES_BEFORE_INDEX:
            paths = self._index.get(word, [])
        else:
            paths = [path for path, data in self._having(word) if word in top_level_words(data)]
        return [path for path in paths if word in top_level_words(self._code(path))]

    def _namesakes(self, words: bytes) -> list[str]:
        word, _, stem = words.partition(b" ")
        return [path for path in self._by_stem[os.fsdecode(stem)] if word in self._read(path)]

    def _including(self, name: bytes) -> list[str]:
        line = re.compile(rb'#[ \t]*include[ \t]*["<](?:[^">\n]*/)?%b[">]' % re.escape(name))
        return [path for path, data in self._having(name) if line.search(data)]

    def _mentioning(self, word: bytes) -> list[str]:
        likely = set(self.search(f"likely {word.decode()}"))
        paths = [path for path, data in self._having(word) if _seems_to_define(data, word)]
        return [p for p in paths if p not in likely and _seems_to_define(self._code(p), word)]

    def _code(self, path: str) -> bytes:
        """A file without its prose. That is slow to get, so the bytes are searched first."""
        if path not in self._codes:
            self._codes[path] = without_prose(decode(self._read(path))).encode("latin-1")
        return self._codes[path]

    def _having(self, word: bytes) -> list[tuple[str, bytes]]:
        return [file for file in self._files if word in file[1]]

    @cached_property
    def paths(self) -> Sequence[str]:
        return self._list()

    @cached_property
    def _files(self) -> list[tuple[str, bytes]]:
        return [(path, self._read(path)) for path in self.paths]

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.paths:
            found[stem_of(path)].append(path)
        return found

    @cached_property
    def _index(self) -> dict[bytes, list[str]]:
        index = defaultdict(list)
        for path, data in self._files:
            for word in top_level_words(data):
                index[word].append(path)
        return index
