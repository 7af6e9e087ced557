"""Which column of a table holds the names, and which rows are finished."""

import re

from autoreg.model.errors import UserError
from autoreg.trackers.cells import read_names, says_done, says_open, visible
from autoreg.trackers.listing import Item, Known, Table, TrackerRow

_NAME_TITLE = re.compile(
    r"(?:(?:phi|paddle)[ _-]?)?(?:op|operator|kernel|api)s?(?:[ _-]?(?:name|type|list)s?)?"
    r"|(?:phi ?)?[^ -~]{0,6}算子(?:名称?|名字|列表)?|(?:op|kernel|api) ?名称?"
    r"|names?|entry|名称|名字|内容",
    re.IGNORECASE,
)
_STATUS_TITLE = re.compile("状态|完成|进度|合入|status|state|done|progress|finished|merged", re.I)
_YES_OR_NO_TITLE = re.compile("完成|合入|done|finished|merged|complete", re.IGNORECASE)
_YES = re.compile("y|yes|true|x|1|是", re.IGNORECASE)
_OTHER_TITLE = re.compile(
    r".*(?:备注|说明|认领|负责|参考|序号|状态|分支|文件|路径|链接).*"
    r"|(?:note|comment|remark|owner|assignee|example|branch|file|path|link|test)s?"
    r"|claim(?:ant|ed(?: by)?)|who|author|status|state|done|pr|no\.?|id|#",
    re.IGNORECASE,
)


def is_title(text: str, known: Known) -> bool:
    """Whether a cell reads like a column's heading."""
    text = visible(text)
    is_heading = _NAME_TITLE.fullmatch(text) or _OTHER_TITLE.fullmatch(text)
    return bool(is_heading) and not known(text.lower())


def has_name_title(row: TrackerRow) -> bool:
    return any(_NAME_TITLE.fullmatch(visible(cell)) for cell in row.cells)


def known_names(cell: str, known: Known) -> tuple[str, ...]:
    """The names of a cell that holds names, one of them known, and no sentence."""
    names = read_names(cell, known)
    found = tuple(item.name for item in names.items)
    return found if len(names.rest) < 2 and any(map(known, found)) else ()


def chosen_column(table: Table, choice: str) -> int | None:
    """The column that `--column` names, by its heading or by its number from 1."""
    wanted = choice.strip().casefold()
    titles = [title.casefold() for title in _titles(table)]
    if wanted in titles:
        return titles.index(wanted)
    return int(wanted) - 1 if wanted.isdecimal() and 0 < int(wanted) <= len(titles) else None


def name_columns(table: Table, known: Known) -> list[int]:
    """The columns that could be the one with the names. More than one is an ambiguity."""
    titles = _titles(table)
    names = [
        [known_names(row.cell(index), known) for row in table.rows] for index in range(len(titles))
    ]
    counts = [sum(map(bool, column)) for column in names]
    titled = [index for index, title in enumerate(titles) if _NAME_TITLE.fullmatch(title)]
    full = [index for index, count in enumerate(counts) if count and 2 * count >= max(counts)]
    likely = [index for index in full if not _OTHER_TITLE.fullmatch(titles[index])]
    candidates = likely or titled or full
    return [i for i in candidates if all(names[i] != names[j] for j in candidates if j < i)]


def ambiguity(table: Table, columns: list[int]) -> UserError:
    choices = " and ".join(describe_column(table, index) for index in columns)
    line = (table.header or table.rows[0]).line
    return UserError(
        f"line {line}: the name column is ambiguous, as {choices} all hold operator names; "
        "choose one with --column"
    )


def describe_column(table: Table, index: int) -> str:
    title = _titles(table)[index]
    return f"{index + 1} ({title!r})" if title else str(index + 1)


def describe_columns(table: Table) -> list[str]:
    return [describe_column(table, index) for index in range(_width(table))]


def with_status(items: tuple[Item, ...], table: Table, row: TrackerRow, column: int) -> list[Item]:
    """`items`, finished if the rest of their row says so. A status column has the last word."""
    titles = dict(enumerate(_titles(table, row)))
    others = [index for index in titles if index != column]
    telling = [index for index in others if _STATUS_TITLE.search(titles[index])] or others
    done = any(_is_done(row.cell(index), titles[index]) for index in telling)
    done = done and not any(says_open(row.cell(index)) for index in telling)
    return [Item(item.name, item.done or done) for item in items]


def _is_done(cell: str, title: str) -> bool:
    return says_done(cell) or bool(_YES_OR_NO_TITLE.search(title) and _YES.fullmatch(cell))


def _titles(table: Table, row: TrackerRow | None = None) -> list[str]:
    """A heading, or "", for each cell of `row`, or of the table's widest row."""
    width = len(row.cells) if row else _width(table)
    return [visible(table.header.cell(index)) if table.header else "" for index in range(width)]


def _width(table: Table) -> int:
    return max((len(row.cells) for row in (table.header, *table.rows) if row), default=0)
