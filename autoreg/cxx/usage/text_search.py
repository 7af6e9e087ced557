"""Which files have a word, or include a file, by their text alone."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import accumulate

_AFFIX_BYTES = b"_0123456789"
_WORD_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
_ARGUMENT_END = re.compile(rb"[\s\\]*+(?:[,)#]|/[/*])")
_DEFINE = re.compile(rb"define(?>[\s\\]|/\*.*?\*/)++(\w+)")
_INCLUDE = re.compile(rb'\s*#\s*include\s*["<](?:.*\./)?(.*)')


class TextSearch:
    """All files are searched as one string, which is several times faster than each on its own."""

    def __init__(self, paths: Sequence[str], read: Callable[[str], bytes]) -> None:
        contents = list(map(read, paths))
        self._paths = paths
        self._text = b"\n".join([b"", *contents, b""])
        self._starts = list(accumulate((len(each) + 1 for each in contents), initial=1))
        self._includers: dict[str, list[str]] = {}
        self._holding = cache(self._find_holders)

    def having(self, piece: str) -> list[str]:
        return list(self._files(piece.encode(), lambda start, end: True))

    def mentioning(self, word: str) -> list[str]:
        return list(self._files(word.encode(), self._is_whole))

    def passing(self, word: str) -> list[str]:
        """The files where a word may be all of a macro's argument, or of its body."""

        def is_alone(start: int, end: int) -> bool:
            if not self._is_whole(start, end):
                return False
            line = self._text[self._text.rfind(b"\n", 0, start) + 1 : start]
            return bool(_ARGUMENT_END.match(self._text, end)) or b"#" in line

        return list(self._files(word.encode(), is_alone))

    @cached_property
    def defining(self) -> dict[str, set[str]]:
        """The files that may define each macro."""
        found: dict[str, set[str]] = {}
        for match in _DEFINE.finditer(self._text):
            path = self._paths[bisect_right(self._starts, match.start()) - 1]
            found.setdefault(match[1].decode(), set()).add(path)
        return found

    def including(self, path: str) -> list[str]:
        """The files with an `#include` that may name `path`, from whichever folder."""
        if path not in self._includers:
            self._includers[path] = self._including(path)
        return self._includers[path]

    def _including(self, path: str) -> list[str]:
        wanted = b"/" + path.encode(errors="surrogateescape")

        def names_it(start: int, end: int) -> bool:
            found = _INCLUDE.match(self._text, self._text.rfind(b"\n", 0, start) + 1, end)
            return bool(found and self._text[end] in b'">' and wanted.endswith(b"/" + found[1]))

        return list(self._files(wanted.rpartition(b"/")[2], names_it))

    def _is_whole(self, start: int, end: int) -> bool:
        return self._text[start - 1] not in _WORD_BYTES and self._text[end] not in _WORD_BYTES

    def _files(self, piece: bytes, counts: Callable[[int, int], bool]) -> Iterator[str]:
        """`_INIT_1` to `_INIT_15` are only sought in the files that have `INIT`."""
        for position in self._holding(piece.strip(_AFFIX_BYTES) or piece):
            start, end = self._starts[position] - 1, self._starts[position + 1]
            while (start := self._text.find(piece, start + 1, end)) >= 0:
                if counts(start, start + len(piece)):
                    yield self._paths[position]
                    break

    def _find_holders(self, piece: bytes) -> list[int]:
        positions, start = [], 0
        while (start := self._text.find(piece, start)) >= 0:
            positions.append(bisect_right(self._starts, start) - 1)
            start = self._starts[positions[-1] + 1]
        return positions
