"""Text that knows where each of its lines was written."""

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Sequence

from autoreg.cxx.directives import Directives
from autoreg.cxx.macros import Token
from autoreg.model.places import Guard, Location

_NEWLINE = re.compile("\n")
_NO_DIRECTIVES = Directives()


class Buffer:
    """A file, a piece of one that starts at `origin`, or an expansion with a place per row.

    `guards` holds the conditions that `__build(n)` in the text stands for.
    """

    __slots__ = ("_breaks", "directives", "guards", "origin", "rows", "text")

    def __init__(
        self,
        text: str,
        origin: Location,
        directives: Directives = _NO_DIRECTIVES,
        rows: Sequence[Location] | None = None,
        guards: Sequence[Guard] = (),
    ) -> None:
        self.text = text
        self.origin = origin
        self.directives = directives
        self.rows = rows
        self.guards = guards
        self._breaks: array[int] | None = None

    def row_at(self, offset: int) -> int:
        if self._breaks is None:
            self._breaks = array("I", [match.start() for match in _NEWLINE.finditer(self.text)])
        return bisect_left(self._breaks, offset)

    def place_of_row(self, row: int) -> Location:
        if self.rows is not None:
            return self.rows[min(row, len(self.rows) - 1)]
        return Location(self.origin.file, self.origin.line + row)

    def place(self, offset: int) -> Location:
        return self.place_of_row(self.row_at(offset))

    def excerpt(self, start: int, text: str) -> "Buffer":
        """`text` in place of the lines from `start` on."""
        row = self.row_at(start)
        rows = None if self.rows is None else self.rows[row : row + text.count("\n") + 1]
        return Buffer(text, self.place_of_row(row), rows=rows, guards=self.guards)


class Writer:
    """Builds a Buffer from source text and expanded tokens."""

    def __init__(self, origin: Location) -> None:
        self._pieces: list[str] = []
        self._rows = [origin]

    def _move(self, place: Location) -> None:
        if place != self._rows[-1]:
            self._pieces.append("\n")
            self._rows.append(place)

    def copy(self, source: Buffer, start: int, end: int) -> None:
        first, last = source.row_at(start), source.row_at(end)
        self._move(source.place_of_row(first))
        self._pieces.append(source.text[start:end])
        self._rows += map(source.place_of_row, range(first + 1, last + 1))

    def write(self, tokens: Iterable[Token]) -> None:
        previous = " "
        for text, place, _ in tokens:
            if text[0] not in "<>(),;." and text != "::" and previous != "::":
                self._move(place)
                self._pieces.append("" if previous in ("(", "<", ".", "->", "!") else " ")
            self._pieces.append(text)
            previous = text
        self._pieces.append(" ")

    def finish(self, guards: Sequence[Guard] = ()) -> Buffer:
        return Buffer("".join(self._pieces), self._rows[0], rows=self._rows, guards=guards)
