"""What a run leaves in the outputs, and which of the code that it skipped that rests on."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from autoreg.infer.domain import terms
from autoreg.infer.domain.state import PathState
from autoreg.infer.domain.terms import Deps, Term, Value
from autoreg.infer.domain.values import Held
from autoreg.infer.kernels.empty_paths import Emptiness
from autoreg.infer.kernels.entry import EntryPoint, Given
from autoreg.infer.runtime.focus import THOROUGH
from autoreg.infer.runtime.machine import Machine
from autoreg.model.causes import Cause
from autoreg.model.places import Evidence


@dataclass
class Outcome:
    """The outputs' contents at the end. `state` is None if every path throws.

    A kernel's `contents` leave out its paths for empty tensors. Where those make a difference,
    `whole` has the content with them, by the output's index.
    """

    machine: Machine
    entry: EntryPoint
    given: Given
    contents: list[Value]
    state: PathState | None
    whole: Mapping[int, Value] = field(default_factory=dict)
    reruns: dict[Hashable, Outcome] = field(default_factory=dict)  # see `declared.reruns`

    @property
    def emptiness(self) -> Emptiness:
        optional = [each.name for each in self.entry.having("input") if each.optional]
        return Emptiness(self.machine.inputs.extents, optional)

    def without_empty_paths(self) -> Outcome:
        """InferMeta has no such paths: it owes a dtype whatever the dimensions are."""
        if any(each.kind == "MetaTensor" for each in self.entry.formals):
            return self
        emptiness, dtypes = self.emptiness, self.machine.target.dtypes
        usual = [emptiness.left_out_of(content, dtypes) for content in self.contents]
        whole = {at: each for at, each in enumerate(self.contents) if each is not usual[at]}
        return replace(self, contents=usual, whole=whole) if whole else self

    @cached_property
    def deps(self) -> Deps:
        """All that the outputs' dtypes rest on."""
        return self._deps_of_dtypes | self._deps_of_tests

    def wants_for_dtypes(self) -> Deps:
        """What another run has to follow to tell which dtypes the outputs may get."""
        found = self.machine.focus.unfollowed(self._deps_of_dtypes)
        found |= {("input", n) for n in terms.inputs_in(self.deps)}
        is_plain = not self.deps and all(len(dtypes) < 2 for _, _, dtypes in self._cases)
        if not is_plain and not self.given.wanted:
            are_known = not self._deps_of_dtypes
            found |= {THOROUGH, *(self.wants_for_tests() if are_known else ())}
        return found - self.given.wanted or self._wants_for_reads()

    def _wants_for_reads(self) -> Deps:
        """A typed read tells an input's dtype only if no skipped code may rule out its path."""
        marks: dict[tuple[str, Value], list[Deps]] = {}
        for name in set(terms.inputs_in(self.deps)) - self.given.contents.keys():
            for state, dtype, _ in self.machine.inputs.typed_reads[name]:
                on_path = self.machine.focus.unfollowed(terms.deps_of(state.path))
                marks.setdefault((name, dtype), []).append(on_path)
        return terms.NO_DEPS.union(*(min(each, key=len) for each in marks.values()))

    def wants_for_tests(self) -> Deps:
        """What it has to follow to tell which of them they get. Most need only the former."""
        return self.machine.focus.unfollowed(self._deps_of_tests)

    def cut_short(self) -> Outcome:
        """Where no further run can be afforded: only the dtypes that would need none stand."""
        note = "its dtypes pass through too many calls to be followed"
        why = Evidence(self.entry.place, note, Cause.LIMIT)
        lost = Held(terms.lost(why), True, why)
        contents: list[Value] = []
        for content in self.contents:
            cases = [each for each in self._cases if each[0] is content]
            open_ = [s.dtypes for _, s, dtypes in cases if len(dtypes) > 1 or terms.deps_of(dtypes)]
            among = terms.among(frozenset().union(*open_))
            if open_ and isinstance(among, Term) and isinstance(content, Term):
                contents.append(terms.compound("?", among, lost, content))
            else:
                contents.append(lost if open_ else content)
        return Outcome(self.machine, self.entry, self.given, contents, self.state)

    @cached_property
    def _cases(self) -> list[tuple[Value, PathState, set[Value]]]:
        """Each content under each kernel dtype, with the dtypes that it may be written as."""
        states = [PathState(frozenset([dtype]), {}, {}) for dtype in self.machine.target.dtypes]
        return [
            (content, state, _written(content, state))
            for content in (*self.contents, *self.whole.values())
            for state in (states if isinstance(content, Term) else states[:1])
        ]

    @cached_property
    def _deps_of_dtypes(self) -> Deps:
        return terms.deps_of(dtype for _, _, dtypes in self._cases for dtype in dtypes)

    @cached_property
    def _deps_of_tests(self) -> Deps:
        """The tests that choose among dtypes, or may show that one other than T is never set."""
        tests: list[Term] = []
        for content, state, dtypes in self._cases:
            if len(dtypes) > 1:
                tests += _open_tests(content, state)
            elif dtypes - {state.constant(terms.KERNEL)}:
                atoms = (atom for test in _open_tests(content, state) for atom in terms.atoms(test))
                tests += filter(_may_be_refuted, atoms)
        return terms.deps_of(tests)


def _may_be_refuted(atom: Term) -> bool:
    """Not if an argument decides it, or it is too large: a closer look only adds conditions."""
    return not terms.names_in(atom.deps) and terms.TOO_LARGE not in atom.deps


def _written(content: Value, state: PathState) -> set[Value]:
    possible = (each for each in state.alternatives(content) if isinstance(each, Held))
    return {state.constant(each.dtype) for each in possible if each.written}


def _open_tests(content: Value, state: PathState) -> Iterator[Term]:
    if isinstance(choice := state.narrow(content), Term):
        yield choice.args[0]
        for arm in choice.args[1:]:
            yield from _open_tests(arm, state)
