"""What one run sees of the kernel's arguments, above all of its inputs' dtypes."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from autoreg.infer.domain import terms
from autoreg.infer.domain.conditions_seen import ConditionsSeen
from autoreg.infer.domain.state import PathState
from autoreg.infer.domain.terms import Predicate, Term, Value
from autoreg.infer.domain.values import Cell, Tensor
from autoreg.model.places import Evidence

TypedRead = tuple[PathState, Value, Evidence]  # the path, the dtype that was read, and the line


@dataclass(slots=True)
class Observations:
    """The first four fields are settled before the run. Inputs and outputs go by their names."""

    home: str = ""  # the file that defines the kernel
    in_place: Mapping[str, str] = field(default_factory=dict)  # the input that an output is
    has_selector: bool = True  # whether some input is known to have the kernel's dtype
    untyped_outputs: list[Tensor] = field(default_factory=list)  # all, if the kernel has no `T`
    typed_reads: dict[str, list[TypedRead]] = field(default_factory=lambda: defaultdict(list))
    inspected: set[str] = field(default_factory=set)  # their dtype is compared or dispatched on
    inspections: int = 0  # how often any code has looked at an input's dtype
    attributes: set[str] = field(default_factory=set)  # their names
    flags: set[Value] = field(default_factory=set)  # attributes of type bool
    dtype_attributes: set[Value] = field(default_factory=set)  # attributes of type DataType
    extents: set[Term] = field(default_factory=set)  # zero or null only if some tensor is empty
    _slots: dict[Cell, set[int]] = field(default_factory=dict)
    _chosen_reads: dict[object, PathState] = field(default_factory=dict)

    def declare_dtype_attribute(self, attribute: Value) -> None:
        self.dtype_attributes.add(attribute)

    def extent(self, term: Term) -> Term:
        self.extents.add(term)
        return term

    def wrote_slot(self, vector: Cell, slot: int) -> int:
        """Note a write to one tensor of a vector. Returns how many of them have been written."""
        slots = self._slots.setdefault(vector, set())
        slots.add(slot)
        return len(slots)

    def may_assume(self, name: str) -> bool:
        """Whether the kernel's own code says nothing of an input's dtype."""
        return not (name in self.inspected or "." in name or self.typed_reads[name])

    def learn(self, path: PathState, input_dtype: Term, dtype: Value, why: Evidence) -> None:
        """Record that an input is of `dtype`.

        A read under a test of that input's dtype counts only once the other side has the same read.
        """
        key = ("input", input_dtype.args[0])
        if key in terms.deps_of([dtype]):
            return
        state = PathState(path.dtypes, {}, path.facts.copy(), path.path)
        turns = [each for each in path.path if key in each.deps]
        while turns:
            self._chosen_reads[(key, dtype, *turns)] = state
            last = turns.pop()
            other = self._chosen_reads.get((key, dtype, *turns, terms.negation(last)))
            if other is None:
                return
            state = PathState(state.dtypes & other.dtypes, {}, {})
        self.typed_reads[key[1]].append((state, dtype, why))

    def drop_switched_reads(self, seen: ConditionsSeen, end: PathState) -> None:
        """Drop the reads that a setting of the process can turn off, but for those as T.

        A dump for debugging reads every tensor as one dtype, and only fails once it is switched on.
        """
        for reads in self.typed_reads.values():
            switches = [
                [turn for turn in state.path if seen.is_switch(turn) and not end.decide(turn)]
                for state, _, _ in reads
            ]
            if not one_is_taken([turns for turns in switches if turns]):
                reads[:] = [
                    read
                    for read, turns in zip(reads, switches, strict=True)
                    if not turns or read[1] is terms.KERNEL
                ]

    def inspect(self, value: Value, file: str | None = None) -> None:
        """Note the inputs whose dtype is compared or dispatched on in `file`, or else cast to.

        Shared helpers look at the dtype of every tensor, which says nothing about this kernel's.
        """
        for name in terms.inputs_in(terms.deps_of([value])):
            self.inspections += 1
            if file in (None, self.home):
                self.inspected.add(name)


def one_is_taken(paths: list[list[Term]]) -> bool:
    """Whether, however their turns are decided, one of these paths is taken."""
    after: dict[Predicate, list[list[Term]]] = defaultdict(list)
    for path in paths:
        if not path:
            return True
        after[path[0]].append(path[1:])
    closed = {turn for turn, rest in after.items() if one_is_taken(rest)}
    return any(terms.negation(turn) in closed for turn in closed)
