"""Before 3.11.5, `(?:X)*+` keeps the position of a last round that failed, and `(?>X)*+` doesn't.

No kernel can be read with the first form on such a Python, which is that of Debian 12.
"""

import re

from tests.helpers import PROJECT

ESCAPE_OR_SET = re.compile(r"\\.|\[\^(?:\\.|[^]\n])*\]")


def possessive_groups(source):
    """How each group with a possessive quantifier opens."""
    opened = []
    for mark in re.finditer(r"\((?:\?.)?|\)([*+?]\+)?", ESCAPE_OR_SET.sub("_", source)):
        if mark[0].startswith("("):
            opened.append(mark[0])
        elif (opener := opened.pop() if opened else "") and mark[1]:
            yield opener


def test_the_search_tells_the_forms_apart():
    assert list(possessive_groups(r"(?:[^()]++|\((?>a(b))++)*+ (?:c)*")) == ["(?>", "(?:"]


def test_every_possessive_group_is_atomic():
    openers = {
        (path.name, opener)
        for path in PROJECT.glob("autoreg/**/*.py")
        for opener in possessive_groups(path.read_text(encoding="utf-8"))
    }
    assert openers and {each for each in openers if each[1] != "(?>"} == set()
