"""The names in a piece of text, and the marks that say they are finished."""

import re
from dataclasses import dataclass

from autoreg.trackers.listing import END_IMAGE, END_STRUCK, IMAGE, STRUCK, Item, Known

_TICK = re.compile(r"[✅✔✓☑☒√🟣]|\[[xX]\]|:(?:white_check_mark|heavy_check_mark):")
_CROSS = re.compile(r"[❌✗✘×☐⬜🚧]|\[ \]|:x:")
_FINISHED = re.compile(
    r"已?(?:完成(?:任务)?|合入|合并|修复完成)|已(?:修复|解决)"
    r"|(?:pr )?(?:done|merged|finished|completed?|fixed|resolved)",
    re.IGNORECASE,
)
_STRUCK_TEXT = re.compile(f"{STRUCK}[^{END_STRUCK}]*{END_STRUCK}?")
_IMAGE = re.compile(f"{IMAGE}([^{END_IMAGE}]*){END_IMAGE}?")
_ASIDE = re.compile(r"[(【]([^()【】]*)[)】]")
# What stands beside a name and is not part of it: links, mentions, references, numbers, dates.
_NOISE = re.compile(
    r"https?://\S+|@[\w-]+|(?:\bPR ?)?#\d+|\[[ xX]\]|:[a-z_]*(?:check_mark|x):"
    r"|(?<![\w.-])\d+(?:[-/.:]\d+)*(?![\w-])",
    re.ASCII,
)
_REMARK = re.compile(r":\s|\s(?:#|//|[-–—]+\s|->)|:$|:(?=[^\x00-\x7f])")
_SEPARATOR = re.compile(r"[、,;/&+|\n]|\sand\s|[和与及]")
_NAME = re.compile(r"[A-Za-z_]\w*(?:(?:[.-]|::)\w+)*", re.ASCII)
_WORD = re.compile(rf"(?>(?a:{_NAME.pattern}))(?![À-ɏ])|[^\W\x00-\x7f]+|\w+")
_FILLER = re.compile(r"ops?|operators?|kernels?|算子|todo|wip|open|claimed|pending", re.IGNORECASE)


@dataclass(frozen=True)
class Names:
    """What a piece of text names. `rest` holds the words that are neither names nor marks."""

    items: tuple[Item, ...]
    rest: tuple[str, ...]


def visible(text: str) -> str:
    """The text as a person sees it, on one line."""
    bare = _IMAGE.sub(" ", text).replace(STRUCK, "").replace(END_STRUCK, "")
    return " ".join(bare.split())


def says_done(text: str) -> bool:
    """A tick, a badge or a word that means finished; not `未完成`, nor `done except on XPU`."""
    text = _STRUCK_TEXT.sub(" ", text)
    if _TICK.search(text):
        return True
    badge_parts = [part for badge in _IMAGE.findall(text) for part in re.split("[-/|.]", badge)]
    phrases = [*_ASIDE.findall(text), _ASIDE.sub(" ", _IMAGE.sub(" ", text)), *badge_parts]
    return any(_FINISHED.fullmatch(" ".join(_words(phrase))) for phrase in phrases)


def says_open(text: str) -> bool:
    return bool(_CROSS.search(_STRUCK_TEXT.sub(" ", text)))


def read_names(text: str, known: Known) -> Names:
    """The names in `abs ✅ (2023/3/9)`, `a、b`, `~~a~~, b` or `top_k: ask @someone`.

    A mark on the first or last of several names alone is taken for the mark of them all.
    """
    head, *remark = _REMARK.split(_NOISE.sub(_keep_ticks, _flatten_marks(text)).strip(), maxsplit=1)
    parts = [_read_part(part, known) for part in _SEPARATOR.split(_strike_each_word(head))]
    marked = [part.marked for part in parts if part.names or part.marked]
    at_an_end = marked.count(True) == 1 and (marked[0] or marked[-1])
    all_done = (at_an_end and not says_open(text)) or any(map(says_done, remark))
    items = [
        Item(name.lower(), all_done or part.marked or struck)
        for part in parts
        for name, struck in part.names
    ]
    return Names(tuple(items), tuple(word for part in parts for word in part.rest))


@dataclass(frozen=True)
class _Part:
    names: list[tuple[str, bool]]  # each with whether it is struck out
    rest: list[str]
    marked: bool


def _read_part(text: str, known: Known) -> _Part:
    """Text between separators: one name, or several that are plainly a list and not a sentence."""
    struck = set(_words(" ".join(_STRUCK_TEXT.findall(text))))
    words = _words(text)
    finished = bool(words) and _FINISHED.fullmatch(words[-1]) and not known(words[-1].lower())
    if finished and (len(words) < 3 or known(words[-2].lower())) and "not" not in words:
        words.pop()
    else:
        finished = False
    meant = [word for word in words if not _FILLER.fullmatch(word) or known(word.lower())]
    if not meant or _is_likely_name(meant[0], known):
        words = meant
    likely = [_is_likely_name(word, known) for word in words]
    if all(map(_NAME.fullmatch, words)) and (len(words) == 1 or 2 * sum(likely) > len(words)):
        count = len(words)
    else:
        count = next((index for index, is_likely in enumerate(likely) if not is_likely), len(words))
    names = [(word, word in struck) for word in words[:count]]
    return _Part(names, words[count:], bool(finished or _TICK.search(text)))


def _is_likely_name(word: str, known: Known) -> bool:
    return bool(_NAME.fullmatch(word)) and ("_" in word or known(word.lower()))


def _flatten_marks(text: str) -> str:
    """Replace each image and each aside in brackets with a tick if it means finished."""
    for pattern in (_IMAGE, _ASIDE):
        text = pattern.sub(lambda match: " ✅ " if says_done(match[0]) else " ", text)
    return text


def _keep_ticks(match: re.Match[str]) -> str:
    return " ✅ " if _TICK.fullmatch(match[0]) else " "


def _strike_each_word(text: str) -> str:
    """Turn `~~a, b~~` into `~~a~~, ~~b~~`, which survives being split."""

    def strike(match: re.Match[str]) -> str:
        inside = match[0].strip(STRUCK + END_STRUCK)
        return _NAME.sub(lambda name: STRUCK + name[0] + END_STRUCK, inside)

    return _STRUCK_TEXT.sub(strike, text)


def _words(text: str) -> list[str]:
    return _WORD.findall(_NOISE.sub(" ", text))
