"""Finds the functions that a shape function calls."""

from collections.abc import Iterator

from autoreg.cxx.conditions import Build
from autoreg.cxx.outline import Declaration, Kind
from autoreg.infer.kernels.infer_meta_lookup import ANY_BACKEND
from autoreg.infer.runtime.world import World


class Callees:
    """`owner` is the class whose methods may be called by their bare names."""

    def __init__(self, world: World, owner: str = "") -> None:
        self.program = world.program
        self.build: Build = ANY_BACKEND.build_in("")
        self._world = world
        self._owner = owner

    def find(self, words: list[str], count: int, file: str, link: bool) -> Declaration | None:
        """The one definition that `a::b` with `count` arguments can mean in `file`.

        Only with `link` is it sought in other source files.
        """
        *qualifiers, word = words
        for owner in (qualifiers[-1:] or [self._owner]) if self._owner else ():
            if found := self._only(list(self.methods(owner, word, file)), count):
                return found
        declared = [d for d in self._world.unit(file).named(word) if d.kind is Kind.FUNCTION]
        if any(each.body >= 0 for each in declared) or not link:
            return self._only(declared, count)
        header = declared[0].file if declared else file
        for path in self._world.may_define(word, ANY_BACKEND.context, header):
            if found := self._only(self._world.unit(path).named(word), count):
                return found
        return None

    def methods(self, owner: str, word: str, file: str) -> Iterator[Declaration]:
        unit = self._world.unit(file)
        yield from unit.named(f"{owner}::{word}")
        for each in unit.named(owner):
            if each.kind is Kind.CLASS and each.body >= 0:
                yield from self.program.members(each, self.build).get(word, ())

    def _only(self, declarations: list[Declaration], count: int) -> Declaration | None:
        """Overloads aren't told apart by type. A definition may leave defaults to its header."""
        defined = [each for each in declarations if each.kind is Kind.FUNCTION and each.body >= 0]
        sizes = {each: len(self.program.head(each, self.build).parameters) for each in defined}
        fitting = [each for each in defined if sizes[each] == count]
        fitting = fitting or [each for each in defined if sizes[each] > count]
        return fitting[0] if len(fitting) == 1 else None
