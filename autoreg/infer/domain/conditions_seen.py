"""The conditions that a run has branched on, and how the source spells them."""

from dataclasses import dataclass, field

from autoreg.cxx import syntax
from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.model.places import Location


@dataclass(slots=True)
class ConditionsSeen:
    sources: dict[Term, syntax.Test] = field(default_factory=dict)
    operands: set[Term] = field(default_factory=set)  # keys of `sources` that are a part of theirs
    repeated_operands: dict[Term, list[Value]] = field(default_factory=dict)  # by their atoms
    turns: set[Term] = field(default_factory=set)  # whether an uncounted loop goes round again
    _repeated: dict[tuple[object, ...], Term] = field(default_factory=dict)

    def note(self, condition: Term, test: syntax.Test) -> None:
        self.sources.setdefault(condition, test)
        for atom in terms.atoms(condition):
            if atom not in self.sources:
                self.sources[atom] = test
                self.operands.add(atom)

    def describe(self, condition: Term, text: str, place: Location) -> Term:
        """Name a condition that isn't written as a test in the source."""
        self.sources.setdefault(condition, syntax.Test(syntax.Literal(0), text, place))
        return condition

    def is_switch(self, condition: Term) -> bool:
        """Whether it tests a setting of the process, such as a flag, and no argument."""
        return any(
            atom.deps >= terms.SETTING and atom not in self.turns and not terms.names_in(atom.deps)
            for atom in terms.atoms(condition)
        )

    def first_like(self, condition: Term, text: str, operands: list[Value]) -> Term:
        """The condition that a test with this text had when it first saw these operands."""
        first = self._repeated.setdefault((text, condition.deps, *operands), condition)
        if first is condition:
            self.repeated_operands.update(dict.fromkeys(terms.atoms(first), operands))
        return first
