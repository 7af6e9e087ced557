"""What a statement does to the names in it, as far as its text alone shows."""

import re
from collections.abc import Iterator, Mapping
from sys import intern

from autoreg.cxx.lexer import words_in

# The methods that change a vector or a string.
MUTATORS = (
    *("push_back", "emplace_back", "pop_back", "append", "insert"),
    *("clear", "resize", "erase", "assign", "replace"),
)
_ASSIGNED = re.compile(
    rf"""\b(?=\w) (?:
        (?<![.>]) (\w++) \ ?+ (?: (?:[-+*/%|&^]|<<|>>)?=(?!=) | \+\+ | --
          | \[[^\]]*+\]\ ?+[-+*/]?=(?!=)
          | \.(?:{"|".join(MUTATORS)})\b )
      | (?: (?<=\+\+) | (?<=--) | (?<=(?<!&)&) | (?<=this->) ) (\w+)
      | (?:swap|tie) \( ([^()]*) \)
    )""",
    re.VERBOSE,
)
_FROM_A_CALL = re.compile(r"\((?<=[\w>]\()[^;]*+")
_ARGUMENT = re.compile(r"(?:,|\((?<=[\w>]\()|^\()\s*+(\w++)\s*+(?=[,)])")


class Mentions:
    """`text` has each run of white space as one blank.

    `suspect` is for the reader to note the word that mattered last, and look at it first.
    """

    __slots__ = ("_assigned", "_passed", "suspect", "text", "words")

    def __init__(self, text: str) -> None:
        self.text = " ".join(text.split())
        self.words = frozenset({*map(intern, words_in(self.text))})  # a copy is more compact
        self.suspect = ""
        self._assigned: frozenset[str] | None = None
        self._passed: frozenset[str] | None = None

    def among(self, names: Mapping[str, object]) -> Iterator[str]:
        """The words that are keys of `names`."""
        return filter(names.__contains__, self.words)

    @property
    def assigned(self) -> frozenset[str]:
        """The variables that are assigned to, or have their address taken."""
        if self._assigned is None:
            found = " ".join(map("".join, _ASSIGNED.findall(self.text)))
            self._assigned = frozenset(words_in(found))
        return self._assigned

    @property
    def passed(self) -> frozenset[str]:
        """The variables that are a whole argument, which a callee could take by reference."""
        if self._passed is None:
            calls = _FROM_A_CALL.findall(self.text)
            self._passed = frozenset(word for call in calls for word in _ARGUMENT.findall(call))
        return self._passed
