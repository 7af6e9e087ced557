"""Hide what tree-sitter-cpp misreads. Every mask keeps all offsets."""

import re

from autoreg.cxx.lexer import blank, closing

ATTRIBUTE_WORDS = frozenset(
    [
        "__global__",
        "__device__",
        "__host__",
        "__forceinline__",
        "__inline__",
        "__restrict__",
        "__restrict",
        "__shared__",
        "__constant__",
        *("__local__", "__simd__", "_global_ptr_", "_shared_ptr_"),  # XPU
    ]
)


# Operators that stand in template arguments without parentheses: `N <= 4`, `sizeof(T) < 8`.
COMPARISON = r"<[<=]|(?<=\s)>=(?=\s)|(?<=[^(]\))<|(?<=\)\s)<(?=\s)|(?<=\s)<(?=\s+(?:\d|sizeof))"


def _angles(plain: str, depth: int) -> str:
    plain += f"|{COMPARISON}"
    round_ = r"\((?>[^(){};]++|\((?>[^(){};]++|\([^(){};]*+\))*+\))*+\)"
    pattern = f"<(?>{plain}|{round_})*+>"
    for _ in range(depth):
        pattern = f"<(?>{plain}|{round_}|{pattern})*+>"
    return pattern


ANGLES = _angles(r"[^<>(){};]++", 8)
_ATTRIBUTE_CALL = (
    r"\[\[[\w\s:]*(?:\([^()]*\))?\]\]|\b(?:__attribute__|__declspec|__launch_bounds__|__align__"
    r"|alignas|_Pragma)\s*\((?>[^()]++|\((?>[^()]++|\([^()]*+\))*+\))*+\)"
)
_ATTRIBUTE_CALLS = re.compile(_ATTRIBUTE_CALL)
_LAUNCH = re.compile(r"<<<(?!<)[^;]{0,1000}?>>>(?=\s*\()")
_DISAMBIGUATOR = re.compile(r"t(?<!\wt)(?:ypename|emplate)\s+(?=[\w:])")
_NO_OPERATOR = r"[^<>(){};?\"=]++|=="
_TEMPLATE_ARGUMENTS = re.compile(
    rf"(?=<)(?<=\w)(?!<[<=]){_angles(_NO_OPERATOR, 8)}(?!\s*[\d\"-])",
)
OPERATOR_NAME = r"operator\s*(?:\(\s*\)|\[\s*\]|->|[-+*/%=!<>&|^]{1,3}?(?=\s*\())"
_OPERATOR_CALLED = re.compile(rf"\b{OPERATOR_NAME}(?=\s*[(<])")
_TYPE_OPERATOR = re.compile(r"(?:typeid|decltype)\s*\((?>[^();]++|\([^();]*+\))*+\)")
_TYPE_AS_ARGUMENT = re.compile(r"([A-Z]\(\s*)((?:bool|int|float|double|char|\w+_t)\b\*?)(?=,)")
_BLOCK = re.compile(r"(?:\)|\belse)\s*+\{")
_LONG_BLOCK = 200  # characters; a shorter one costs less to parse with its surroundings
_LOGIC = re.compile(r"&&\s*[\w!(]|\|\||==")


def attributes(text: str, words: frozenset[str]) -> str:
    """Blank the attribute `words`, `[[x]]` and `__attribute__((x))`."""
    if "__" in text or "[[" in text or "alignas" in text or "_Pragma" in text:
        text = _ATTRIBUTE_CALLS.sub(lambda match: blank(match[0]), text)
    for word in words:
        text = re.sub(rf"\b{word}\b", " " * len(word), text)
    return text


def launches(text: str) -> str:
    """`Kernel<<<grid, block>>>(x)` becomes an ordinary call."""
    return _LAUNCH.sub(lambda match: blank(match[0]), text) if "<<<" in text else text


def arguments(text: str, calls: re.Pattern[str]) -> str:
    """Blank the arguments of the `calls`, a pattern that ends with their `(`."""
    pieces, position = [], 0
    for match in calls.finditer(text):
        if match.start() >= position and (close := closing(text, match.end() - 1)):
            pieces += [text[position : match.end()], blank(text[match.end() : close])]
            position = close
    return "".join([*pieces, text[position:]])


def inner_blocks(text: str) -> dict[int, int]:
    """The long blocks inside a block, as the offset of each one's `}` by that of its `{`."""
    found, position = {}, 1
    while match := _BLOCK.search(text, position):
        start = match.end() - 1
        position = closing(text, start) or start + 1
        if position - start > _LONG_BLOCK and text.find(";", start, position) >= 0:
            found[start] = position
    return found


def templates(text: str) -> str:
    """`typename Trait<T, 2>::Type` becomes `Trait______::Type`.

    Without a symbol table, a parser can't tell template arguments from comparisons. The names are
    read from the unmasked text instead.
    """
    text = _DISAMBIGUATOR.sub(lambda match: blank(match[0]), text)
    if "operator" in text:  # a.operator()<X>(b)
        text = _OPERATOR_CALLED.sub(lambda match: "_" * len(match[0]), text)
    text = _TYPE_AS_ARGUMENT.sub(lambda match: match[1] + "_" * len(match[2]), text)
    text = _TYPE_OPERATOR.sub(lambda match: "_" * len(match[0]), text)
    return _TEMPLATE_ARGUMENTS.sub(_fuse, text)


def _fuse(match: re.Match[str]) -> str:
    operand_follows = match.string[match.end() :][:40].lstrip()[:1].isalpha()
    if operand_follows and _LOGIC.search(match[0]):  # a<b && c>d
        return match[0]
    return "_" * len(match[0])
