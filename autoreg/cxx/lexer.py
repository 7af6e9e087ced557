"""Lexical helpers that keep every offset. Text is decoded as latin-1, so offsets are bytes."""

import re
from functools import cache

from autoreg.cxx import limits

WORD = re.compile(r"[A-Za-z_]\w*", re.ASCII)

# A backslash after a non-ASCII byte is the second half of a GBK character, not a line splice.
_COMMENT_OR_LITERAL = re.compile(
    r"""
      //[^\n]*+ (?> (?: (?<=[^\x80-\xff]\\) | (?<=[^\x80-\xff]\\\r) ) \n[^\n]*+ )*+
        (?: \n (?> //[^\n]*+ (?<!\\) (?<!\\\r) (?: \n (?=//) )? )++ )?
    | /\* .*? (?: \*/ | \Z )
    | " (?<=R") (?<![0-79A-KM-TV-Z_a-tv-z]R") ([^\s()\\"]{0,16}) \( (.*?) (?: \) \1 " | \Z )
    | " (?> [^"\\\n]++ | \\\r?. )*+ "
    | ' (?<![0-9]') (?: [^'\\\n] | \\[^\n][^'\n]{0,8} ) '
    """,
    re.VERBOSE | re.DOTALL,
)
_RAW_PREFIX = re.compile(r"(?:u8|[uUL])?R\Z")
_SPLICE = re.compile(r"(?<![\x80-\xff])(\\\r?\n)")
_BLANK = bytes(byte if byte in b"\r\n" else 32 for byte in range(256))
WORDS_ONLY = bytes(byte if bytes([byte]).isalnum() or byte == 95 else 32 for byte in range(256))
_DEFUSED = bytes(95 if byte > 126 or byte in b"(){}[]<>;,#\"'\\" else byte for byte in range(256))
_TOKEN = re.compile(
    r"""
    "(?:[^"\\\n]|\\.)*" | '(?:[^'\\\n]|\\.)+' | \.?\d(?:[eEpP][-+]|[\w.]|'(?=\w))* | \w+
    | \#\# | \.\.\. | <<< | :: | -> | \+\+ | -- | && | \|\| | [-+*/%&|^!=]= | <<=? | <= | >+=? | \S
    """,
    re.VERBOSE | re.ASCII,
)
_BRACKET_OR_COMMA = re.compile(r"""[(),]|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)'""")
_USUAL_NESTING = 12  # tried first, as the pattern for the limit is slow to compile


@cache
def _balanced(bracket: str, depth: int) -> re.Pattern[str]:
    opener, closer = map(re.escape, {"(": "()", "{": "{}"}[bracket])
    plain = f"[^{opener}{closer}]"
    pattern = f"{opener}{plain}*+{closer}"
    for _ in range(depth):
        pattern = f"{opener}{plain}*+(?>{pattern}{plain}*+)*+{closer}"
    return re.compile(pattern)


def decode(data: bytes) -> str:
    """One character per byte, with a byte order mark blanked. CR ends lines where no LF does."""
    text = data.decode("latin-1")
    if "\n" not in text:
        text = text.replace("\r", "\n")
    return "   " + text[3:] if data.startswith(b"\xef\xbb\xbf") else text


def _translate(text: str, table: bytes) -> str:
    """Map the characters of `text`, except those of line splices."""
    if "\\" not in text:
        return _mapped(text, table)
    pieces = _SPLICE.split(text)
    pieces[::2] = [_mapped(piece, table) for piece in pieces[::2]]
    return "".join(pieces)


def _mapped(text: str, table: bytes) -> str:
    return text.encode("latin-1", "replace").translate(table).decode("latin-1")


def _without_comment(match: re.Match[str]) -> str:
    found = match[0]
    return _translate(found, _BLANK) if found[0] == "/" else found


def _without_comment_or_punctuation(match: re.Match[str]) -> str:
    found = match[0]
    if found[0] == "/":
        is_one_line = "\n" not in found and "\r" not in found
        return " " * len(found) if is_one_line else _translate(found, _BLANK)
    return found[0] + _translate(found[1:-1], _DEFUSED) + found[-1]


def blank_comments(text: str) -> str:
    """Replace comments with spaces. Line ends and line splices stay."""
    return _COMMENT_OR_LITERAL.sub(_without_comment, text)


def blank_literals(text: str) -> str:
    """Blank comments, and put `_` for the brackets, quotes and separators inside literals."""
    plain = _without_raw_strings(text) if 'R"' in text else text
    return _COMMENT_OR_LITERAL.sub(_without_comment_or_punctuation, plain)


def _without_raw_strings(text: str) -> str:
    """`R"x(text)x"` becomes `"text"` and blanks. Of several lines, only `"_"` is left."""
    pieces, position = [], 0
    for match in _COMMENT_OR_LITERAL.finditer(text):
        if match[2] is None:
            continue
        prefix = _RAW_PREFIX.search(text, max(match.start() - 3, position), match.start())
        start = prefix.start() if prefix else match.start()
        is_short = "\n" not in match[2] and match.end(2) < match.end()
        plain = f'"{_mapped(match[2], _DEFUSED) if is_short else "_"}"'
        pieces += [
            text[position:start],
            plain,
            _translate(text[start : match.end()], _BLANK)[len(plain) :],
        ]
        position = match.end()
    return "".join([*pieces, text[position:]])


def without_prose(text: str) -> str:
    """Drop comments and literals. Unlike the other masks, this moves offsets."""
    return _COMMENT_OR_LITERAL.sub(lambda match: "\n" if match[0][-1] == "\n" else " ", text)


def blank(text: str) -> str:
    """Spaces in place of everything but line ends."""
    return _mapped(text, _BLANK)


def blank_splices(text: str) -> str:
    return text.replace("\\\n", " \n").replace("\\\r\n", " \r\n")


def closing(text: str, open_index: int) -> int | None:
    """Where the `(` or `{` at `open_index` closes, in text from `blank_literals`.

    None if it never does, or only beyond the nesting limit.
    """
    for depth in (_USUAL_NESTING, limits.NESTING):
        if match := _balanced(text[open_index], depth).match(text, open_index):
            return match.end() - 1
    return None


def split_arguments(text: str, open_index: int) -> tuple[list[tuple[int, int]], int] | None:
    """The spans of a macro call's arguments, and the index of its `)`. Only `()` protect commas."""
    spans, start, depth = [], open_index + 1, 0
    for match in _BRACKET_OR_COMMA.finditer(text, start):
        found = match[0]
        if found == "(":
            depth += 1
        elif depth:
            depth -= found == ")"
        elif found in (",", ")"):
            spans.append((start, match.start()))
            start = match.end()
            if found == ")":
                return spans, match.start()
    return None


def line_of(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def words_in(text: str) -> list[str]:
    """The identifiers and numbers of text without comments."""
    return _mapped(text, WORDS_ONLY).split()


def tokens(text: str) -> list[str]:
    """The tokens of text without comments. A run of `>` is one token."""
    return _TOKEN.findall(text)
