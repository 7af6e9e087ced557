"""Which of two templates is the more specialised, judged by how their patterns are spelled."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from autoreg.cxx.syntax import Expression, Name, Parameter, TypeName

Pattern = TypeName | Expression


class Patterns(NamedTuple):
    """A function's parameter types or a specialisation's arguments, and the names free in them."""

    listed: Sequence[Pattern]
    template: tuple[Parameter, ...]


def is_more_specialised(one: Patterns, other: Patterns) -> bool:
    """Both are known to apply, so what names no template parameter needn't be compared."""
    return covers(other, one) and not covers(one, other)


def covers(general: Patterns, special: Patterns) -> bool:
    """Whether `general` applies wherever `special` does."""
    return _Matcher(general, special).all(general.listed, special.listed)


def is_deducible(pattern: TypeName) -> bool:
    """False for `Trait<U>::type`, `enable_if_t<...>` and `decltype(...)`."""
    if not isinstance(pattern.base, Name):
        return False
    *qualifiers, last = pattern.base.parts
    is_alias = last.arguments is not None and last.word.endswith("_t")
    return not is_alias and all(each.arguments is None for each in qualifiers)


def arguments_of(pattern: Pattern) -> tuple[Pattern, ...]:
    if isinstance(pattern, TypeName) and isinstance(pattern.base, Name):
        return pattern.base.parts[-1].arguments or ()
    return ()


def shape(pattern: Pattern, numbers: dict[str, int]) -> Hashable:
    """The same for two spellings of a type that differ in namespaces, or in the names `numbers`."""
    if not isinstance(pattern, TypeName):
        return "".join(getattr(pattern, "text", "").split())
    inside = tuple(shape(each, numbers) for each in arguments_of(pattern))
    const = pattern.const and (pattern.reference or pattern.pointers > 0)
    qualifiers = const, pattern.pointers, pattern.reference, pattern.rvalue
    return numbers.get(pattern.word, pattern.word), inside, qualifiers


class _Matcher:
    def __init__(self, general: Patterns, special: Patterns) -> None:
        self._free = {each.name for each in general.template}
        self._theirs = {each.name for each in special.template}
        self._bound: dict[str, Hashable] = {}

    def all(self, general: Sequence[Pattern], special: Sequence[Pattern]) -> bool:
        for ours, theirs in zip(general, special, strict=False):
            if _is_pack(ours):
                return True
            if _is_pack(theirs) or not self._one(ours, theirs):
                return False
        return not any(map(_is_pack, special[len(general) :]))

    def _one(self, general: Pattern, special: Pattern) -> bool:
        is_open = isinstance(special, TypeName) and special.word in self._theirs
        if not isinstance(general, TypeName) or not is_deducible(general):
            return not is_open
        if not isinstance(special, TypeName):
            return general.word not in self._free or self._binds(general.word, shape(special, {}))
        if general.word not in self._free:
            return not is_open and self.all(arguments_of(general), arguments_of(special))
        lacks = (general.const and not special.const) or (
            general.reference and not special.reference
        )
        if lacks or special.pointers < general.pointers:
            return False
        inside = tuple(shape(each, {}) for each in arguments_of(special))
        return self._binds(
            general.word, (special.word, inside, special.pointers - general.pointers)
        )

    def _binds(self, word: str, key: Hashable) -> bool:
        return self._bound.setdefault(word, key) == key


def _is_pack(pattern: Pattern) -> bool:
    return isinstance(pattern, TypeName) and pattern.pack
