"""Lists of codes, as options and ignore comments spell them."""

from collections.abc import Iterable

from autoreg.model.errors import UserError
from autoreg.model.faults import Code

ALL = "all"


def parse_codes(lists: Iterable[str]) -> frozenset[Code]:
    """Each of `lists` holds codes, their beginnings or `all`, with commas between them."""
    found: set[Code] = set()
    for listed in lists:
        words = listed.replace(",", " ").split()
        for word in words or [listed]:
            start = word.lower().replace("_", "-")
            meant = [code for code in Code if start == ALL or (words and code.startswith(start))]
            if not meant:
                raise UserError(f"no code begins with {word!r}; the codes are {', '.join(Code)}")
            found.update(meant)
    return frozenset(found)
