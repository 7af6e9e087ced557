"""Takes a call out of a block, with its comments and with the guards that it leaves empty."""

import re
from dataclasses import replace

from autoreg.cxx import lexer
from autoreg.plan.blocks.block import Block, Setter

_SPACE = " \t\r\n\\"
_KEYWORD = re.compile(r"\b(if|for|while)\s*(?:constexpr\s*)?\(")
_ELSE = re.compile(r"\s*else\b\s*")
_COMPARISON = re.compile(r"[\w\s:.()]*([=!])=[\w\s:.()]*")


def without(block: Block, setter: Setter) -> Block:
    if setter.subject is None:
        start = len(block.code[: setter.call[0]].rstrip())
        has_comment = bool(block.text[start : setter.call[0]].strip(_SPACE))
        return block.replaced(setter.call[0] if has_comment else start, setter.call[1], "")
    block = _without_statement(block, setter.subject, setter.statement[1])
    return block if block.text[1:-1].strip(_SPACE) else replace(block, text="{}")


def _without_statement(block: Block, start: int, end: int) -> Block:
    """Remove a statement; or the one around it, if that does nothing else."""
    code = block.code
    before, after = len(code[:start].rstrip()), len(code) - len(code[end:].lstrip())
    has_directive = re.search(r"^[ \t]*#", block.text[before:after], re.MULTILINE)
    if code[before - 1] + code[after] == "{}" and before > 1 and not has_directive:
        follows_statement = code[: before - 1].rstrip().endswith((";", "{", "}"))
        if follows_statement or _head_before(code, before - 1):
            return _without_statement(block, before - 1, after + 1)
    head = _head_before(code, start)
    if head is None:
        return _erased(block, start, end)
    keyword, opening = head
    otherwise = _ELSE.match(code, end)
    if has_directive and "#" in block.text[opening:start]:
        return block.replaced(start, end, "{}")
    if keyword == "else":
        earlier = len(code[:opening].rstrip())
        if "\n" in block.text[earlier:opening]:
            return _erased(block, opening, end)
        return block.replaced(earlier, _end_of_remark(block, end), "")
    if keyword != "if" or not otherwise:
        return _without_statement(block, opening, end)
    if _KEYWORD.match(code, otherwise.end()):  # the later arms rely on this test
        return block.replaced(before, end, " {}")
    test = code.index("(", opening) + 1, before - 1
    rest = block.replaced(before, otherwise.end(), " ")
    return rest.replaced(*test, _negated(block.text[test[0] : test[1]]))


def _head_before(code: str, offset: int) -> tuple[str, int] | None:
    """The keyword and the start of the `if (...)`, `else` or loop that governs `offset`."""
    end = len(code[:offset].rstrip())
    if re.search(r"\belse\Z", code[:end]):
        return "else", end - len("else")
    heads = (m for m in _KEYWORD.finditer(code) if lexer.closing(code, m.end() - 1) == end - 1)
    return next(((match[1], match.start()) for match in heads), None)


def _negated(test: str) -> str:
    if match := _COMPARISON.fullmatch(test):
        return test[: match.start(1)] + "!="[match[1] == "!"] + test[match.end(1) :]
    return f"!({test})"


def _erased(block: Block, start: int, end: int) -> Block:
    """Remove a statement. If it has its rows to itself, they go, and so do its comments."""
    text, row = block.text, block.row_start(start)
    remark_end = _end_of_remark(block, end)
    rest, newline, _ = text[remark_end:].partition("\n")
    if row and newline and not (block.code[row:start] + rest).strip(_SPACE):
        next_row = remark_end + len(rest) + 1
        return block.replaced(_top_of_comment(block, start, next_row), next_row, "")
    if block.code[row:start].strip(" \t{") or not newline or rest.strip(_SPACE):
        return block.replaced(start, len(text) - len(text[end:].lstrip(" \t")), "")
    return block.replaced(start, remark_end, "")


def _end_of_remark(block: Block, end: int) -> int:
    """Past the comment that trails a statement, and the deeper rows that continue it."""
    remark = re.compile(r"[ \t]*(/\*(?s:.*?)\*/|//[^\r\n]*)").match(block.text, end)
    if remark is None:
        return end
    column = remark.start(1) - block.row_start(remark.start(1))
    more = re.compile(rf"(?:\r?\n {{{column}}}//[^\r\n]*)*").match(block.text, remark.end())
    return more.end() if more else end


def _top_of_comment(block: Block, start: int, next_row: int) -> int:
    """Where the comment right above a statement begins; the statement's row if it has none.

    A comment stays if it also heads the next row, which sets the same dtype.
    """
    text, row = block.text, block.row_start(start)
    arguments = [
        block.code[slice(*setter.argument)].split()
        for setter in block.setters
        if setter.statement[0] == start or block.row_start(setter.statement[0]) == next_row
    ]
    if len(arguments) == 2 and arguments[0] == arguments[1]:
        return row
    top, indent = row, re.match(r"[ \t]*", text[row:])
    opener = re.compile(rf"{indent[0] if indent else ''}/[/*](?! *clang-format)")
    while (above := block.row_start(row - 1)) and not block.code[above:row].strip():
        if not text[above:row].strip(_SPACE) or text[above:row].lstrip().startswith("#"):
            break
        row = above
        top = row if opener.match(text, row) else top
    return top
