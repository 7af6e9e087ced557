"""Formats edited lines with clang-format 13, whose output Paddle's CI demands."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from autoreg.cxx import lexer
from autoreg.model.edits import Edit, splice
from autoreg.model.places import Span
from autoreg.plan.edits import clang_format
from autoreg.plan.edits.hunks import with_line_end_at
from autoreg.source.tree import Tree

_PADDLE_STYLE = b"BasedOnStyle: Google\nBinPackArguments: false\nBinPackParameters: false\n"
_REPLACEMENT = re.compile(rb"<replacement offset='(\d+)' length='(\d+)'>([^<]*)<")
_GBK_BACKSLASH = re.compile(rb"(?<=[\x80-\xff])\\(?=\r?\n)")  # half a character, not a line splice
_NOT_CXX = (".yaml", ".yml", ".py")


def formatted(tree: Tree, path: str, edits: Sequence[Edit]) -> bytes:
    """The file after `edits`, with their text formatted in the checkout's style.

    Lines around an edit change too, as the backslashes of a macro do when one line outgrows them,
    but only where the file was formatted before.
    """
    before = tree.read(path)
    edits = sorted(set(edits))
    after = splice(before, edits)
    if path.endswith(_NOT_CXX) or clang_format.find().program is None:
        return after
    old, new = [edit.span for edit in edits], list(_spans_after(edits))
    style = _style_of(tree, path)[0]
    fixes = _fixes(style, after, new)
    beyond = {fix for fix in fixes if not any(s.start <= fix.span.end < s.end for s in new)}
    if beyond:
        untidy = {_statement(before, old, fix) for fix in _fixes(style, before, old)}
        fixes = [f for f in fixes if f not in beyond or _statement(after, new, f) not in untidy]
    return splice(after, fixes)


def shortcomings(tree: Tree, paths: Iterable[str]) -> list[str]:
    """Why the edits of these files may not be formatted as Paddle's CI wants them."""
    paths = [path for path in paths if not path.endswith(_NOT_CXX)]
    if not paths:
        return []
    formatter = clang_format.find()
    styles = [_style_of(tree, path)[1] for path in paths] if formatter.program else []
    return list(dict.fromkeys(filter(None, [formatter.shortcoming, *styles])))


def _spans_after(edits: Sequence[Edit]) -> Iterator[Span]:
    shift = 0
    for edit in edits:
        start = edit.span.start + shift
        yield Span(edit.span.file, start, start + len(edit.text))
        shift += len(edit.text) - (edit.span.end - edit.span.start)


def _statement(data: bytes, spans: Sequence[Span], fix: Edit) -> int:
    """The first edit of the paragraph that `fix` belongs to: its nearest, or one close above."""
    distances = [max(span.start - fix.span.end, fix.span.start - span.end, 0) for span in spans]
    position = distances.index(min(distances))
    while position and not re.search(
        rb"\n\r?\n", data[spans[position - 1].end : spans[position].start]
    ):
        position -= 1
    return position


def _style_of(tree: Tree, path: str) -> tuple[bytes, str | None]:
    """The nearest style; or Paddle's, and what is wrong with the nearest."""
    names = (".clang-format", "_clang-format")
    places = (str(folder / name) for folder in PurePosixPath(path).parents for name in names)
    place = next(filter(tree.exists, places), None)
    if place is None:
        return _PADDLE_STYLE, None
    if complaint := clang_format.objection_to(tree.read(place)):
        return _PADDLE_STYLE, f"clang-format rejects {place} ({complaint}); Paddle's style is used"
    return tree.read(place), None


def _fixes(style: bytes, data: bytes, spans: Sequence[Span]) -> list[Edit]:
    """The changes of white space that clang-format wants at `spans`. Empty lines stay."""
    data = _GBK_BACKSLASH.sub(b"_", data)
    report = clang_format.replacements(style, data, spans)
    fixes = []
    for offset, length, escaped in _REPLACEMENT.findall(report):
        start, end = int(offset), int(offset) + int(length)
        old = data[start:end].replace(b"\r", b"")
        new = html.unescape(lexer.decode(escaped)).encode("latin-1").replace(b"\r", b"")
        keeps_empty_lines = old.count(b"\n") in (0, 1, new.count(b"\n"))
        if old != new and keeps_empty_lines and not (old + new).strip(b" \t\n\\"):
            span = Span(spans[0].file, start, end)
            fixes.append(Edit(span, with_line_end_at(data, start, new)))
    return fixes
