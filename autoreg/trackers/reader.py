"""Finding the list in a tracker: its tables and task lists, or failing those, its lines."""

import re
from collections.abc import Sequence
from functools import cache

from autoreg.model.errors import UserError
from autoreg.trackers import columns
from autoreg.trackers.cells import read_names, visible
from autoreg.trackers.decoding import tracker_text
from autoreg.trackers.listing import Item, Known, Listing, Table, TrackerRow
from autoreg.trackers.markup import plain_text, read_markdown
from autoreg.trackers.sheets import find_header, read_sheet

_COMMENT = re.compile(r"\s*(?:#|//|```|~~~|sep=)")
_MAX_QUOTE = 80


def read_tracker(data: bytes, known: Known, column: str | None = None) -> Listing:
    """The operators that a saved tracker lists. Raises UserError if it lists none."""
    reader = _Reader(cache(known), column)
    text = tracker_text(data)
    if not reader.read_markdown(text):
        reader = _Reader(reader.known, column, reader.passed_over)
        reader.read_plain(text)
    if column and not reader.found_column:
        offered = [name for table in reader.passed_over for name in columns.describe_columns(table)]
        hint = f"the columns are {', '.join(offered)}" if offered else "it holds no table"
        raise UserError(f"it has no column {column!r}: {hint}")
    if not reader.listing.items:
        raise UserError("it names no operator")
    return reader.listing


class _Reader:
    def __init__(self, known: Known, column: str | None, passed_over: Sequence[Table] = ()) -> None:
        self.known = known
        self.column = column
        self.found_column = False
        self.passed_over = list(passed_over)
        self.listing = Listing()

    def read_markdown(self, text: str) -> bool:
        """Whether there is a table or a task list of operators. Then all else is prose."""
        document = read_markdown(text)
        for table in document.tables:
            if table.header is None:
                table = find_header(table.rows, self.known, self.column)
            self._read_table(table)
        tasks_count = any(columns.known_names(row.cell(0), self.known) for row in document.tasks)
        if tasks_count or not self.listing.items:
            for row in document.tasks:
                self._read_line(row)
        if not self.listing.items:
            return bool(document.tables)
        for row in document.prose + ([] if tasks_count else document.tasks):
            if columns.known_names(row.cell(0), self.known):
                self.listing.note(row, f"{_quote(row)} is outside the list, and was not read")
        return True

    def read_plain(self, text: str) -> None:
        if table := read_sheet(text, self.known, self.column):
            self._read_table(table)
            return
        for number, line in enumerate(text.split("\n"), 1):
            row = TrackerRow(number, (plain_text(line),))
            is_heading = not self.listing.items and columns.is_title(row.cell(0), self.known)
            if is_heading and self.column in ("1", row.cell(0)):
                self.found_column = True
            if re.search(r"\w", line) and not is_heading and not _COMMENT.match(line):
                self._read_line(row)

    def _read_line(self, row: TrackerRow) -> None:
        """A line stands alone, so it may be a sentence that happens to start with a name."""
        names = read_names(row.cell(0), self.known)
        found = [item.name for item in names.items]
        is_lone_word = len(found) == 1 and not names.rest
        is_code = any("_" in name for name in found[:1])
        if is_lone_word or is_code or (any(map(self.known, found)) and len(names.rest) < 3):
            self._add(row, names.items, names.rest)
        else:
            self._skip(row)

    def _read_table(self, table: Table) -> None:
        index = self._name_column(table)
        if index is None:
            self.passed_over.append(table)
            for row in table.rows[:1]:
                self.listing.note(row, "this table has no column of operators, and was not read")
            return
        if table.header and not any(columns.is_title(c, self.known) for c in table.header.cells):
            self.listing.note(table.header, f"{_quote(table.header)} was taken for the header")
        for row in table.rows:
            if any(row.cells) and (not table.header or row.cells != table.header.cells):
                self._read_row(table, row, index)

    def _name_column(self, table: Table) -> int | None:
        if self.column and (index := columns.chosen_column(table, self.column)) is not None:
            self.found_column = True
            return index
        candidates = columns.name_columns(table, self.known)
        if self.column:
            return None
        if len(candidates) > 1:
            raise columns.ambiguity(table, candidates)
        return candidates[0] if candidates else None

    def _read_row(self, table: Table, row: TrackerRow, index: int) -> None:
        if len(row.cells) == 1:
            self._read_line(row)
            return
        names = read_names(row.cell(index), self.known)
        text = visible(row.cell(index))
        if names.items:
            self._add(row, columns.with_status(names.items, table, row, index), names.rest)
        elif re.search(r"[^\W\d]", text) and _is_whole(row, table):
            self._add(row, columns.with_status((Item(text),), table, row, index), ())
        else:
            self._skip(row)

    def _add(self, row: TrackerRow, items: Sequence[Item], rest: Sequence[str]) -> None:
        self.listing.add(row, items)
        if rest:
            self.listing.note(row, f"{' '.join(rest)[:_MAX_QUOTE]!r} was not taken for a name")

    def _skip(self, row: TrackerRow) -> None:
        self.listing.note(row, f"no operator was read from {_quote(row)}")


def _is_whole(row: TrackerRow, table: Table) -> bool:
    """Whether it is a row like the others, rather than a sentence that follows the table."""
    width = len((table.header or table.rows[0]).cells)
    return len(row.cells) >= width and sum(map(bool, row.cells)) > 1


def _quote(row: TrackerRow) -> str:
    return repr(" | ".join(filter(None, map(visible, row.cells)))[:_MAX_QUOTE])
