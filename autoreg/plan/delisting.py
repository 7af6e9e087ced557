"""Removes entries from the blacklist without re-flowing it, so that other branches still merge."""

from collections.abc import Collection

from autoreg.cxx import lexer
from autoreg.model.edits import Edit
from autoreg.model.places import Span
from autoreg.paddle.executor.blacklist import Blacklist, Listed
from autoreg.plan.edits.draft import Draft


def delist(draft: Draft, names: Collection[str]) -> None:
    while blacklist := draft.base.blacklist and draft.checkout.blacklist:
        item = next((item for item in blacklist.items if item.name in names), None)
        if item is None:
            return
        text = lexer.decode(draft.checkout.tree.read(blacklist.file))
        start, end, replacement = _removal(text, blacklist, item)
        edit = Edit(Span(blacklist.file, start, end), replacement.encode("latin-1"))
        draft.apply([edit], format=False)


def _removal(text: str, blacklist: Blacklist, item: Listed) -> tuple[int, int, str]:
    """The span to replace, and with what."""
    opening, close = blacklist.braces.start, blacklist.braces.end - 1
    code = " " * opening + lexer.blank_literals(text[opening:])
    start, end = item.span.start, item.span.end
    if not (text[opening + 1 : start] + text[end:close]).strip(" \t\r\n,"):
        return opening + 1, close, ""
    following = end + len(code[end:]) - len(code[end:].lstrip())
    end = following + 1 if code[following] == "," else end
    row, row_end = text.rfind("\n", 0, start) + 1, text.find("\n", end) + 1 or len(text)
    starts_row = not text[row:start].strip()
    if starts_row and not code[end:row_end].strip() and not _opens_comment(text[end:row_end]):
        return row, row_end, ""
    previous = len(code[:start].rstrip())
    if following == close and code[previous - 1] == ",":
        between = text[previous:start].rstrip()
        if not between:
            return previous - 1, end, ""
        statement_end = code.find(";", close, row_end) + 1
        if starts_row and statement_end and "\n" not in between:
            # `"a",  // why` and `"b"};` become `"a"};  // why`.
            return previous - 1, len(text[:row_end].rstrip()), text[close:statement_end] + between
    if not text[end:row_end].strip():
        return len(text[:start].rstrip(" \t")), end, ""
    return start, end + len(text[end:]) - len(text[end:].lstrip(" \t")), ""


def _opens_comment(text: str) -> bool:
    return text.rfind("/*") > text.rfind("*/")
