"""Markdown, and the HTML inside it, as tables and task lists of plain text."""

import re
import unicodedata
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import pairwise
from urllib.parse import unquote

from markdown_it import MarkdownIt

from autoreg.trackers.listing import END_IMAGE, END_STRUCK, IMAGE, STRUCK, Table, TrackerRow

_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_RULER = re.compile(r"(?=.*\|)(?=.*-)[\s|:-]+")
_CHECKBOX = re.compile(r"\s*\[[ xX]?\]")
_STRIKES = ("s", "del", "strike")


@dataclass
class Document:
    """`tasks` holds the items of each list that has a checkbox, and `prose` all other lines."""

    tables: list[Table] = field(default_factory=list)
    tasks: list[TrackerRow] = field(default_factory=list)
    prose: list[TrackerRow] = field(default_factory=list)


def read_markdown(text: str) -> Document:
    numbered = _mend_tables(text.split("\n"))
    reader = _Reader()
    tokens = _MARKDOWN.parse("\n".join(line for _, line in numbered))
    for index, token in enumerate(tokens):
        if token.map:
            reader.line = numbered[token.map[0]][0]
        reader.feed(_MARKDOWN.renderer.render(tokens[index : index + 1], _MARKDOWN.options, {}))
    return reader.finish()


def plain_text(cell: str) -> str:
    """The text of a spreadsheet's cell or a lone line, which may hold Markdown all the same."""
    if not re.search(r"[`*~<\[&\\]", cell):
        return _normalized(cell)
    reader = _Reader()
    reader.feed(_MARKDOWN.renderInline(cell))
    return "\n".join(row.cell(0) for row in reader.finish().prose)


def is_ruler(line: str) -> bool:
    """The line of dashes under a table's header."""
    return bool(_RULER.fullmatch(line))


def _mend_tables(lines: list[str]) -> list[tuple[int, str]]:
    """Number the lines, and undo the slips for which Markdown would lose or shift a row."""
    filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    mended: list[tuple[int, str]] = []
    header, previous = "", 0
    for (number, line), (_, following) in pairwise([*filled, (0, "")]):
        if "|" in line and is_ruler(following) and not is_ruler(line):
            header = line = line.strip()
            mended.append((number, ""))
        elif header and "|" in line:
            line = line.strip()
            # Without outer pipes, ` | 2 | abs` starts with an empty cell.
            if line[0] == "|" != header[0] and line.count("|") == header.count("|"):
                line = "|" + line
        elif header or number > previous + 1:
            header = ""
            mended.append((number, ""))
        mended.append((number, line))
        previous = number
    return mended


def _normalized(text: str) -> str:
    """Full-width forms as ASCII, and no invisible characters."""
    text = unicodedata.normalize("NFKC", text)
    return "".join(char for char in text if unicodedata.category(char) != "Cf").strip()


class _Reader(HTMLParser):
    """Collects a Document from HTML. Whoever feeds it keeps `line` current."""

    def __init__(self) -> None:
        super().__init__()
        self.line = 1
        self._document = Document()
        self._text: list[str] = []
        self._text_line = 1
        self._rows: list[TrackerRow] | None = None
        self._has_header = False
        self._cells: list[str] | None = None
        self._row_line = 1
        self._in_cell = False
        self._lists: list[list[TrackerRow]] = []

    def finish(self) -> Document:
        self.close()
        self._end_table()
        while self._lists:
            self._end_list()
        return self._document

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        # The base class raises AssertionError on a malformed `<![`.
        return self.parse_bogus_comment(i)

    def handle_data(self, data: str) -> None:
        if not self._text:
            self._text_line = self.line
        if self._text or data.strip():
            self._text.append(data)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = dict(attrs)
        if tag in _STRIKES:
            self.handle_data(STRUCK)
        elif tag == "img":
            address = unquote(values.get("src") or "").partition("?")[0]
            self.handle_data(f"{IMAGE}{values.get('alt') or ''}|{address}{END_IMAGE}")
        elif tag == "input":
            self.handle_data("[x] " if "checked" in values else "[ ] ")
        elif tag == "br":
            self.handle_data("\n")
        elif tag == "table":
            self._end_table()
            self._rows, self._has_header = [], False
        elif tag in ("tr", "td", "th") and self._rows is not None:
            self._start_in_table(tag)
        elif tag in ("ul", "ol") and not self._in_cell:
            self._end_text()
            self._lists.append([])

    def handle_endtag(self, tag: str) -> None:
        if tag in _STRIKES:
            self.handle_data(END_STRUCK)
        elif tag == "table":
            self._end_table()
        elif self._in_cell:
            self.handle_data("\n" if tag in ("p", "li", "div") else "")
        elif tag in ("ul", "ol") and self._lists:
            self._end_list()
        elif tag in ("p", "li", "div", "pre", "summary") or re.fullmatch(r"h\d", tag):
            self._end_text()

    def _start_in_table(self, tag: str) -> None:
        self._end_text()
        if tag == "tr" or self._cells is None:
            self._end_row()
            self._cells, self._row_line = [], self.line
        self._has_header |= tag == "th" and not self._rows
        self._in_cell = tag != "tr"

    def _end_text(self) -> None:
        text, self._text = _normalized("".join(self._text)), []
        if self._in_cell and self._cells is not None:
            self._cells.append(text)
        else:
            lines = enumerate(text.split("\n"), self._text_line)
            rows = [TrackerRow(number, (line,)) for number, line in lines if line.strip()]
            (self._lists[-1] if self._lists else self._document.prose).extend(rows)
        self._in_cell = False

    def _end_row(self) -> None:
        if self._rows is not None and self._cells:
            self._rows.append(TrackerRow(self._row_line, tuple(self._cells)))
        self._cells = None

    def _end_table(self) -> None:
        self._end_text()
        self._end_row()
        if self._rows:
            header = self._rows.pop(0) if self._has_header else None
            self._document.tables.append(Table(header, tuple(self._rows)))
        self._rows = None

    def _end_list(self) -> None:
        self._end_text()
        rows = self._lists.pop()
        has_checkbox = any(_CHECKBOX.match(row.cell(0)) for row in rows)
        (self._document.tasks if has_checkbox else self._document.prose).extend(rows)
