"""How near two names are."""

from collections.abc import Iterable

_SHORTEST_WITH_A_SLIP = 4
_SHORTEST_WITH_TWO_SLIPS = 10


def squeezed(name: str) -> str:
    """A name without its underscores and letter case: `TopK` and `top_k` are both `topk`."""
    return name.replace("_", "").lower()


def misspelt(name: str, candidates: Iterable[str]) -> list[str]:
    """The candidates that are the fewest typos from `name`: one at most, or two if it is long."""
    word = squeezed(name)
    allowed = (len(word) >= _SHORTEST_WITH_A_SLIP) + (len(word) >= _SHORTEST_WITH_TWO_SLIPS)
    words = {candidate: squeezed(candidate) for candidate in candidates}
    for slips in range(allowed + 1):
        if found := [candidate for candidate in words if _within(word, words[candidate], slips)]:
            return found
    return []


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


def _within(first: str, second: str, slips: int) -> bool:
    """Whether so many insertions, deletions, changes or swaps of neighbours join two words."""
    if first == second or not slips or abs(len(first) - len(second)) > slips:
        return first == second
    while first and first[:1] == second[:1]:
        first, second = first[1:], second[1:]
    rests = [(first[1:], second), (first, second[1:]), (first[1:], second[1:])]
    if first[:2] == second[1::-1]:
        rests.append((first[2:], second[2:]))
    return any(_within(one, other, slips - 1) for one, other in rests)
