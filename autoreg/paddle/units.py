"""Source files as the scanner sees them: masked text, directives, and what they include."""

import bisect
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from autoreg.cxx import directives, lexer, limits
from autoreg.model.places import Evidence, Location
from autoreg.source.tree import Tree

_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*["<]([^">\r\n]+)')
_CONFLICT = re.compile(r"\n(?:<{7}|>{7})(?=\s|\Z)")


class Unit:
    """One file. `code` has comments and line splices blanked, and literals defused."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self._text = lexer.decode(data)
        masked = lexer.blank_literals(self._text)
        if data.startswith(b"\xef\xbb\xbf"):
            masked = "   " + masked[3:]
        self.directives = directives.scan(masked, path)
        self.code = lexer.blank_splices(masked)
        self._counted = 0, 1

    def place(self, offset: int) -> Location:
        start, line = self._counted if self._counted[0] <= offset else (0, 1)
        self._counted = offset, line + self.code.count("\n", start, offset)
        return Location(self.path, self._counted[1])

    def directive_after(self, offset: int) -> tuple[int, int] | None:
        lines = self.directives.lines
        position = bisect.bisect_left(lines, (offset, 0))
        return lines[position] if position < len(lines) else None

    def in_directive(self, offset: int) -> bool:
        lines = self.directives.lines
        position = bisect.bisect_left(lines, (offset, 0))
        return position > 0 and offset < lines[position - 1][1]

    @cached_property
    def problem(self) -> Evidence | None:
        """Why nothing in this file can be trusted."""
        if len(self.code) > limits.FILE_BYTES:
            return Evidence(self.place(0), f"the file is over {limits.FILE_BYTES:,} bytes long")
        if marker := _CONFLICT.search("\n" + self._text):
            return Evidence(self.place(marker.start()), "the file has merge-conflict markers")
        if not self.directives.closed:
            note = "an #if or #endif has no partner: the file may be truncated"
            return Evidence(self.place(len(self.code.rstrip())), note)
        return None


class Units:
    """The files of a tree, each masked once."""

    def __init__(self, tree: Tree, include_roots: Callable[[str], Sequence[str]]) -> None:
        self.tree = tree
        self._include_roots = include_roots
        self._units: dict[str, Unit] = {}

    def __getitem__(self, path: str) -> Unit:
        if path not in self._units:
            self._units[path] = Unit(path, self.tree.read(path))
        return self._units[path]

    def included_by(self, path: str) -> list[str]:
        """The headers that `path` reaches, nearest first."""
        reached, seen = [path], {path}
        for current in reached:
            for header in self._includes(current, self._include_roots(path)):
                if header not in seen:
                    seen.add(header)
                    reached.append(header)
        return reached[1:]

    def _includes(self, path: str, roots: Sequence[str]) -> Iterator[str]:
        for name in _INCLUDE.findall(self.tree.read(path)):
            for folder in (posixpath.dirname(path), *roots):
                header = posixpath.normpath(posixpath.join(folder, name.decode(errors="replace")))
                if not header.startswith(("..", "/")) and self.tree.exists(header):
                    yield self.tree.canonical(header)
                    break
