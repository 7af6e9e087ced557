"""CMake's variables, each with every item that it may hold whatever the options are."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from autoreg.paddle.plugins.cmake_files import UNKNOWN
from autoreg.paddle.plugins.cmake_syntax import Word

_REFERENCE = re.compile(r"\$(ENV|CACHE)?\{([^${}]*)\}")
_GENERATOR_EXPRESSION = re.compile(r"\$<.*>")
_MOST_ITEMS = 20_000
_MOST_REFERENCES = 50  # in one word


class Variables:
    """A word with a list in it stands for one word per item, as the items may be alternatives."""

    def __init__(self, fixed: dict[str, str]) -> None:
        self.fixed = fixed
        self._items: dict[str, list[str]] = {}

    def __getitem__(self, name: str) -> list[str]:
        """A variable that nothing here sets may come from the command line or a package."""
        return [self.fixed[name]] if name in self.fixed else self._items.get(name, [UNKNOWN])

    def __contains__(self, name: str) -> bool:
        return name in self._items

    def start(self, name: str) -> None:
        """A list that is added to is empty at first."""
        self._items.setdefault(name, [])

    def assign(self, name: str, items: Iterable[str], certain: bool) -> None:
        """What may not be run only adds to the possible items."""
        found = list(dict.fromkeys([*(() if certain else self._items.get(name, ())), *items]))
        self._items[name] = found if len(found) <= _MOST_ITEMS else [UNKNOWN]

    def expand(self, words: Sequence[Word]) -> list[str]:
        return [
            _GENERATOR_EXPRESSION.sub(UNKNOWN, item) if "$<" in item else item
            for word in words
            for text in self._substituted(word.text)
            for item in text.split(";")
            if item or word.is_quoted
        ]

    def _substituted(self, text: str) -> list[str]:
        done, pending = [], [(text, 0)]
        while pending:
            text, depth = pending.pop()
            if not (reference := _REFERENCE.search(text)):
                done.append(text)
            elif depth > _MOST_REFERENCES or len(done) + len(pending) > _MOST_ITEMS:
                return [UNKNOWN]
            else:
                items = [UNKNOWN] if reference[1] else self[reference[2]] or [""]
                before, after = text[: reference.start()], text[reference.end() :]
                pending += [(before + item + after, depth + 1) for item in reversed(items)]
        return done

    def change_list(self, operation: str, name: str, items: list[str], certain: bool) -> None:
        """`list(OPERATION name items...)`."""
        self.start(name)
        if operation in ("APPEND", "PREPEND", "INSERT"):
            self.assign(name, items[operation == "INSERT" :], certain=False)
        elif operation == "REMOVE_ITEM":
            gone = set(map(posixpath.normpath, items))
            self.assign(name, (i for i in self[name] if posixpath.normpath(i) not in gone), certain)
        elif operation == "FILTER" and len(items) == 3:
            self.assign(name, _filtered(self[name], items[2], items[0] == "INCLUDE"), certain)
        elif operation == "TRANSFORM" and items[:1] == ["PREPEND"] and len(items) == 2:
            self.assign(name, [items[1] + each for each in self[name]], certain)
        elif operation == "TRANSFORM":
            self.assign(items[-1] if "OUTPUT_VARIABLE" in items else name, [UNKNOWN], certain)


def _filtered(items: list[str], pattern: str, keep: bool) -> list[str]:
    try:
        search = re.compile(pattern.replace("\\\\", "\\")).search
    except re.error:
        return items
    is_vague = UNKNOWN in pattern
    return [each for each in items if is_vague or UNKNOWN in each or bool(search(each)) == keep]
