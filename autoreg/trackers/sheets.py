"""CSV, TSV and a browser's paste, as a table."""

import csv
from collections.abc import Sequence
from io import StringIO

from autoreg.model.errors import UserError
from autoreg.trackers.columns import has_name_title, is_title, known_names
from autoreg.trackers.listing import Known, Table, TrackerRow
from autoreg.trackers.markup import plain_text

_DELIMITERS = "\t,;|，"


def read_sheet(text: str, known: Known, column: str | None) -> Table | None:
    """The table that some delimiter makes of `text`, or None if it is just lines of names."""
    readings = [_split(text, delimiter) for delimiter in _DELIMITERS if delimiter in text]
    rows = max(readings, key=lambda rows: _fit(rows, known), default=[])
    if not any(_fit(rows, known)):
        return None
    table = find_header(rows, known, column)
    return table if table.header or column or not _is_flat(rows, known) else None


def find_header(rows: Sequence[TrackerRow], known: Known, column: str | None) -> Table:
    """Take the likeliest row above the first known name for the header. Titles stand above it."""

    def likelihood(index: int) -> tuple[bool, int, bool, int]:
        cells = [cell for cell in rows[index].cells if cell]
        chosen = bool(column) and any(cell.casefold() == str(column).casefold() for cell in cells)
        titles = sum(is_title(cell, known) for cell in cells)
        return chosen, titles, len(cells) > 1, index

    first = next((i for i, row in enumerate(rows) if _names_something(row, known)), len(rows))
    # A title such as `All kernels`, or a heading such as `size`, can name an operator too.
    wide = next((i for i in range(first, len(rows)) if sum(map(bool, rows[i].cells)) > 1), None)
    if (
        wide is not None
        and has_name_title(rows[wide])
        and not any(map(has_name_title, rows[:first]))
    ):
        first = wide + 1
    candidates = [
        index
        for index in range(first)
        if not _is_numbered(rows[index]) and (any(likelihood(index)[:2]) or _is_wordy(rows, index))
    ]
    if not candidates:
        return Table(None, tuple(rows))
    header = max(candidates, key=likelihood)
    return Table(rows[header], tuple(rows[header + 1 :]))


def _is_numbered(row: TrackerRow) -> bool:
    return any(cell.isdecimal() for cell in row.cells)


def _is_wordy(rows: Sequence[TrackerRow], index: int) -> bool:
    """A first row with a word in every cell, as a header of unfamiliar headings has."""
    cells = rows[index].cells
    return index == 0 and len(cells) > 1 and all(cell and "_" not in cell for cell in cells)


def _names_something(row: TrackerRow, known: Known) -> bool:
    return any(known_names(cell, known) for cell in row.cells)


def _fit(rows: Sequence[TrackerRow], known: Known) -> tuple[int, int]:
    """How well a delimiter does: the rows that it splits into a header, and into names."""
    split = [row for row in rows if len(row.cells) > 1]
    return any(map(has_name_title, split)), sum(_names_something(row, known) for row in split)


def _is_flat(rows: Sequence[TrackerRow], known: Known) -> bool:
    """`abs, angle, top_k`: commas between names, not between columns."""
    split = [row for row in rows if len(row.cells) > 1]
    crowded = [row for row in split if sum(bool(known_names(c, known)) for c in row.cells) > 1]
    if any(map(_is_numbered, split)):
        return False
    return len(split) == 1 or 2 * len(crowded) >= len(split)


def _split(text: str, delimiter: str) -> list[TrackerRow]:
    """A quote that never closes would swallow the rows after it, so then quotes are plain text."""
    try:
        return _rows(text, delimiter, quoted=True)
    except csv.Error:
        try:
            return _rows(text, delimiter, quoted=False)
        except csv.Error as error:
            raise UserError(f"it is no table: {error}") from None


def _rows(text: str, delimiter: str, quoted: bool) -> list[TrackerRow]:
    reader = csv.reader(
        StringIO(text),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        strict=True,
        skipinitialspace=True,
    )
    rows = [TrackerRow(reader.line_num, tuple(map(plain_text, cells))) for cells in reader]
    return [row for row in rows if any(row.cells) and not row.cell(0).startswith(("# ", "//"))]
