"""What a statement does to the names in it, as far as its text alone shows."""

import re
from functools import cached_property

from autoreg.cxx.lexer import WORD

_ASSIGNED = re.compile(
    r"(?=[\w+\-&])(?:(?<![\w.>])(\w++)\s*+(?:(?:[-+*/%|&^]|<<|>>)?=(?!=)|\+\+|--|\[[^\]]*+\]\s*+[-+*/]?=(?!=)"
    r"|\.(?:push_back|emplace_back|clear|resize|insert|erase|assign|pop_back)\b)"
    r"|(?:\+\+|--|(?<!&)&|this->)(\w+)|\b(?:swap|tie)\(([^()]*)\))"
)
_FROM_A_CALL = re.compile(r"\((?<=[\w>]\()[^;]*+")
_ARGUMENT = re.compile(r"(?:,|\((?<=[\w>]\()|^\()\s*+(\w++)\s*+(?=[,)])")


class Mentions:
    def __init__(self, text: str) -> None:
        self.text = text
        self.words = frozenset(WORD.findall(text))
        self._besides: dict[re.Pattern[str], frozenset[str]] = {}

    @cached_property
    def assigned(self) -> frozenset[str]:
        """The variables that are assigned to, or have their address taken."""
        found = _ASSIGNED.findall(self.text)
        return frozenset(WORD.findall(" ".join(word for groups in found for word in groups)))

    @cached_property
    def passed(self) -> frozenset[str]:
        """The variables that are a whole argument, which a callee could take by reference."""
        calls = _FROM_A_CALL.findall(self.text)
        return frozenset(word for call in calls for word in _ARGUMENT.findall(call))

    def besides(self, ignored: re.Pattern[str]) -> frozenset[str]:
        """The words that also stand outside the matches of a pattern."""
        if ignored not in self._besides:
            self._besides[ignored] = frozenset(WORD.findall(ignored.sub(" ", self.text)))
        return self._besides[ignored]
