"""Formats edited lines with clang-format 13, whose output Paddle's CI demands."""

import html
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from importlib import resources
from pathlib import Path, PurePosixPath

from autoreg.cxx import lexer
from autoreg.model.edits import Edit, splice
from autoreg.model.errors import UserError
from autoreg.model.places import Span
from autoreg.plan.edits.hunks import with_line_end_at
from autoreg.source.tree import Tree

_PADDLE_STYLE = b"BasedOnStyle: Google\nBinPackArguments: false\nBinPackParameters: false\n"
_REPLACEMENT = re.compile(rb"<replacement offset='(\d+)' length='(\d+)'>([^<]*)<")
_GBK_BACKSLASH = re.compile(rb"(?<=[\x80-\xff])\\(?=\r?\n)")  # half a character, not a line splice
_SECONDS = 60


def formatted(tree: Tree, path: str, edits: Sequence[Edit]) -> bytes:
    """The file after `edits`, with their text formatted in the checkout's style.

    Lines around an edit change too, as the backslashes of a macro do when one line outgrows them,
    but only where the file was formatted before.
    """
    before = tree.read(path)
    edits = sorted(set(edits))
    after = splice(before, edits)
    old, new = [edit.span for edit in edits], list(_spans_after(edits))
    style = _style_of(tree, path)
    fixes = _fixes(style, after, new)
    beyond = {fix for fix in fixes if not any(s.start <= fix.span.end < s.end for s in new)}
    if beyond:
        untidy = {_statement(before, old, fix) for fix in _fixes(style, before, old)}
        fixes = [f for f in fixes if f not in beyond or _statement(after, new, f) not in untidy]
    return splice(after, fixes)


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


def _style_of(tree: Tree, path: str) -> bytes:
    for folder in PurePosixPath(path).parents:
        for name in (".clang-format", "_clang-format"):
            if tree.exists(str(folder / name)):
                return tree.read(str(folder / name))
    return _PADDLE_STYLE


def _fixes(style: bytes, data: bytes, spans: Sequence[Span]) -> list[Edit]:
    """The changes of white space that clang-format wants at `spans`. Empty lines stay."""
    data = _GBK_BACKSLASH.sub(b"_", data)
    report = _run(style, data, spans) or _run(_PADDLE_STYLE, data, spans)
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


def _run(style: bytes, data: bytes, spans: Sequence[Span]) -> bytes:
    """clang-format's report; empty if it rejects the style."""
    program = resources.files("clang_format") / "data" / "bin" / "clang-format"
    options = ["--style=file", "--Wno-error=unknown", "--sort-includes=0"]
    for span in spans:
        start = min(span.start, len(data) - 1)
        options += [f"--offset={start}", f"--length={max(span.end - start - 1, 0)}"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, ".clang-format").write_bytes(style)
        options += ["--output-replacements-xml", f"--assume-filename={folder}/edited.cc"]
        try:
            done = subprocess.run(
                [str(program), *options], input=data, capture_output=True, timeout=_SECONDS
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise UserError(f"cannot run clang-format: {error}") from None
    return done.stdout if done.returncode == 0 else b""
