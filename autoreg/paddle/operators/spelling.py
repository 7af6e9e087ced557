"""How near two names are."""

from collections.abc import Iterable

_SHORTEST_WITH_A_SLIP = 4
_SHORTEST_WITH_TWO_SLIPS = 10


def squeezed(name: str) -> str:
    """A name without its underscores and letter case: `TopK` and `top_k` are both `topk`."""
    return name.replace("_", "").lower()


def misspelt(name: str, candidates: Iterable[str]) -> list[str]:
    """The candidates that are the fewest typos from `name`: one at most, or two if it is long."""
    from rapidfuzz.distance import OSA

    word = squeezed(name)
    allowed = (len(word) >= _SHORTEST_WITH_A_SLIP) + (len(word) >= _SHORTEST_WITH_TWO_SLIPS)
    slips = {each: OSA.distance(word, squeezed(each), score_cutoff=allowed) for each in candidates}
    fewest = min([allowed, *slips.values()])
    return [candidate for candidate, count in slips.items() if count == fewest]


def nearest(name: str, candidates: Iterable[str], count: int = 3) -> list[str]:
    """The likeliest candidates, to suggest to someone who asked for `name`."""
    from difflib import get_close_matches

    by_word: dict[str, str] = {}
    for candidate in candidates:
        by_word.setdefault(squeezed(candidate), candidate)
    word = squeezed(name)
    close = get_close_matches(word, by_word, count)
    holding = sorted((other for other in by_word if word and word in other), key=len)
    return [by_word[other] for other in dict.fromkeys([*close, *holding])][:count]
