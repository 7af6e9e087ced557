"""Source files as the scanner sees them: masked text, directives, and what they include."""

import bisect
import re
from collections.abc import Callable, Sequence

from autoreg.cxx import directives, lexer
from autoreg.cxx.files import SourceFile
from autoreg.cxx.includes import locate
from autoreg.model.places import Location
from autoreg.source.tree import Tree

_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*["<]([^">\r\n]+)')


class ScannedFile:
    """One file. `code` has comments and line splices blanked, and literals defused.

    `problem` says why nothing in the file can be trusted.
    """

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.text = lexer.decode(data)
        self.source = source = SourceFile(path, data)
        self.problem = source.problem
        masked, self.directives = source.buffer.text, source.buffer.directives
        if not masked:  # too large to analyse, but its kernels must still be named
            masked = lexer.blank_literals(self.text)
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


class Units:
    """The files of a tree, each masked once.

    `sought` has, for each file whose includes were followed, every path that was tried.
    """

    def __init__(self, tree: Tree, include_roots: Callable[[str], Sequence[str]]) -> None:
        self.tree = tree
        self._include_roots = include_roots
        self._units: dict[str, ScannedFile] = {}
        self.sought: dict[str, set[str]] = {}

    def __getitem__(self, path: str) -> ScannedFile:
        if path not in self._units:
            self._units[path] = ScannedFile(path, self.tree.read(path))
        return self._units[path]

    def masked(self, path: str) -> SourceFile | None:
        """A file, if it has been scanned."""
        return self._units[path].source if path in self._units else None

    def included_by(self, path: str) -> list[str]:
        """The headers that `path` reaches, nearest first."""
        reached, roots = [path], self._include_roots(path)
        seen, sought = {path}, {path}

        def exists(header: str) -> bool:
            sought.add(header)
            return self.tree.exists(header)

        for current in reached:
            for name in _INCLUDE.findall(self.tree.read(current)):
                found = locate(name.decode(errors="replace"), current, roots, exists)
                if found and (header := self.tree.canonical(found)) not in seen:
                    seen.add(header)
                    reached.append(header)
        self.sought[path] = sought | seen
        return reached[1:]
