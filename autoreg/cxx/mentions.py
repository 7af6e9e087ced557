"""How code uses the names in it, as far as its tokens show without a parse.

Each answer errs on one side only: a use that isn't plainly a read counts as any use at all.
"""

import re
from collections.abc import Iterator, Mapping
from sys import intern

from autoreg.cxx.lexer import words_in

TESTED = "?"  # a use: it is compared with null, or is all that an `if` tests
ANYHOW = "*"  # any use that has no other name

# A name that is an operand of arithmetic or of a comparison, a subscript, or a member's name.
_OPERAND = re.compile(
    r"""\b(?=[A-Za-z_]) (?:
        (?:(?<=\.)|(?<=->)(?<!this->)) \w++
      | (?<![&+>-])(?<![&+>-]\ ) \w++
        (?=\ ?(?:[*/%|^](?!=)|\+(?![+=])|-(?![-=>])|<(?!<)|>(?!>)|[=!]=|&&|\?))
      | (?:(?<=[/%<!\[])|(?<=[^+]\+\ )|(?<=[^-]-\ )|(?<=[\ \w][*/%<>]\ )|(?<=[=!<>]=\ )|(?<=if\ \())
        \w++ (?=\ ?[;,)\]])
    )""",
    re.VERBOSE,
)
_STEPPED = re.compile(r"\b(\w++)\ ?(?:\+\+|--|[-+*/%]=|<<=|>>=|(=)(?!=))|(?:\+\+|--)\ ?(\w++)")
_METHOD = re.compile(r"((?>\[[\w +*-]*\])*+)(?:->|\.)(?:template )?(\w++)(?:(<)|\()")
_DISCARDED = re.compile(r"(?>[^();]++|\((?>[^();]++|\([^();]*+\))*+\))*+\);")
_VIEWER = re.compile(r"\b(\w++)<[^;()]*>::\w+\( ?\*?\Z")
_NULL_TEST = re.compile(r" [!=]= nullptr")


class Mentions:
    """`text` has each run of white space as one blank."""

    __slots__ = ("_touched", "_uses", "text", "words")

    def __init__(self, text: str) -> None:
        self.text = " ".join(text.split())
        self.words = frozenset({*map(intern, words_in(self.text))})  # a copy is more compact
        self._touched: frozenset[str] | None = None
        self._uses: dict[str, tuple[str, ...]] | None = None

    def among(self, names: Mapping[str, object]) -> Iterator[str]:
        """The words that are keys of `names`."""
        return filter(names.__contains__, self.words)

    @property
    def touched(self) -> frozenset[str]:
        """The names that may be changed, if they are numbers: all that are more than operands."""
        if self._touched is None:
            self._touched = self.words.intersection(words_in(_OPERAND.sub("", self.text)))
        return self._touched

    def stepped(self, or_assigned: bool = False) -> set[str]:
        """The names that seem to be counters. This is only a hint."""
        found = _STEPPED.findall(self.text)
        return {before or after for before, plain, after in found if or_assigned or not plain}

    def uses(self, word: str) -> tuple[str, ...]:
        """What each occurrence of a name is: TESTED, ANYHOW, or the method that is called on it.

        A method starts with "[" if it is called on an item. It ends in "<" if it has template
        arguments, and else in ";" if its result is discarded. The first argument of
        `Class<X>::f` has the use "Class::".
        """
        if self._uses is None:
            self._uses = {}
        if word not in self._uses:
            self._uses[word] = tuple(_uses(f" {self.text} ", word))
        return self._uses[word]


def _uses(text: str, word: str) -> Iterator[str]:
    end = 0
    while (start := text.find(word, end)) >= 0:
        end = start + len(word)
        before, after = text[start - 1], text[end]
        if before.isalnum() or before == "_" or after.isalnum() or after == "_":
            continue
        if text.endswith((".", "->"), 0, start) and not text.endswith("this->", 0, start):
            continue  # another object's member
        if method := _METHOD.match(text, end):
            stands_alone = text[:start].rstrip()[-1:] in ("", ";", "{", "}")
            is_discarded = stands_alone and _DISCARDED.match(text, method.end())
            yield intern(
                "[" * bool(method[1]) + method[2] + (method[3] or (";" if is_discarded else ""))
            )
        elif _NULL_TEST.match(text, end) or (
            after == ")" and text.endswith(("if (", "if (!"), 0, start)
        ):
            yield TESTED
        elif after in ",)" and (viewer := _VIEWER.search(text, max(start - 100, 0), start)):
            yield intern(f"{viewer[1]}::")
        else:
            yield ANYHOW
