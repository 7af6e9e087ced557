"""Edits, cut down to the lines that really change."""

import difflib
import re
from collections.abc import Iterator
from itertools import accumulate

from autoreg.model.edits import Change, Edit
from autoreg.model.places import Span

_ROW = re.compile(rb"[^\n]*\n|[^\n]+")
_BARE_NEWLINE = re.compile(rb"(?<!\r)\n")


def narrowed(data: bytes, edit: Edit) -> Iterator[Edit]:
    """The parts of `edit` that differ from `data`. New lines end like the line they are put at."""
    old, new = rows_of(data[edit.span.start : edit.span.end]), rows_of(edit.text)
    offsets = list(accumulate(map(len, old), initial=edit.span.start))
    for start, end, new_start, new_end in _differences(old, new):
        text = with_line_end_at(data, offsets[start], b"".join(new[new_start:new_end]))
        yield Edit(Span(edit.span.file, offsets[start], offsets[end]), text)


def with_line_end_at(data: bytes, offset: int, text: bytes) -> bytes:
    newline = data.find(b"\n", offset)
    newline = data.rfind(b"\n") if newline < 0 else newline
    return _BARE_NEWLINE.sub(b"\r\n", text) if data[newline - 1 : newline + 1] == b"\r\n" else text


def rows_of(data: bytes) -> list[bytes]:
    return _ROW.findall(data)


def touched_rows(change: Change) -> list[tuple[int, int]]:
    """The ranges of lines that a diff may show as changed, however it aligns repeated lines."""
    old, new = rows_of(change.before), rows_of(change.after)
    found = []
    for start, end, new_start, new_end in _differences(old, new):
        moved = old[start:end] if new_start == new_end else new[new_start:new_end]
        if start == end or new_start == new_end:
            start -= _slide(old[:start][::-1], moved[::-1])
            end += _slide(old[end:], moved)
        found.append((start, end))
    return found


def _slide(rows: list[bytes], moved: list[bytes]) -> int:
    """Over how many of `rows` an insertion or deletion of `moved` could as well be shown."""
    return next((n for n, row in enumerate(rows) if row != moved[n % len(moved)]), len(rows))


def _differences(old: list[bytes], new: list[bytes]) -> list[tuple[int, int, int, int]]:
    same = next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), 0)
    matcher = difflib.SequenceMatcher(None, old[same:], new[same:], autojunk=False)
    return [
        (same + start, same + end, same + new_start, same + new_end)
        for tag, start, end, new_start, new_end in matcher.get_opcodes()
        if tag != "equal"
    ]
