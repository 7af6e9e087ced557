"""The paths that a kernel takes only for empty tensors. They have no say in its answers."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from autoreg.infer.domain import terms
from autoreg.infer.domain.choices import merge
from autoreg.infer.domain.state import PathState
from autoreg.infer.domain.terms import Predicate, Term, Value
from autoreg.infer.domain.values import Held
from autoreg.model.dtypes import DType

_COUNTS = ("numel()", "nnz()")


@dataclass(frozen=True, slots=True)
class Emptiness:
    """`extents` are zero or null only if a tensor is empty. `optional` names optional inputs."""

    extents: Collection[Term]
    optional: Collection[str]

    def left_out_of(self, content: Value, dtypes: Collection[DType]) -> Value:
        """An output's content, if no tensor is empty. What only an empty path writes stays."""
        usual = self._usual(content)
        if usual is content:
            return content
        unwritten = frozenset(dtype for dtype in dtypes if not _is_written(usual, dtype))
        if not unwritten or len(unwritten) == len(dtypes):
            return content if unwritten else usual
        return terms.compound("?", terms.among(unwritten), content, usual)

    def alone_writes(self, content: Value, dtype: DType) -> bool:
        """Whether nothing but a path for empty tensors gives a written output its storage."""
        return not _is_written(self._usual(content), dtype)

    def test_passed_on(self, path: PathState, content: Value) -> Term | None:
        """One of a content's tests by which a path has found a tensor empty.

        To take an empty optional input for a missing one is no fault.
        """
        for atom in _atoms_in(content):
            usual = self._usual_truth(atom)
            is_passed = usual is not None and path.decide(atom) is (not usual)
            if is_passed and atom.deps.isdisjoint(self.optional):
                return atom
        return None

    def _usual(self, content: Value) -> Value:
        if type(content) is not Term or content.op != "?":
            return content
        before, *arms = content.args
        condition = self._usual_condition(before)
        if isinstance(condition, bool):
            return self._usual(arms[0 if condition else 1])
        then, otherwise = map(self._usual, arms)
        is_unchanged = condition is before and then is arms[0] and otherwise is arms[1]
        return content if is_unchanged else merge(condition, then, otherwise)

    def _usual_condition(self, condition: Term) -> Predicate:
        if condition.op not in ("!", "&&"):
            usual = self._usual_truth(condition)
            return condition if usual is None else usual
        operands = [self._usual_condition(each) for each in condition.args]
        if all(new is old for new, old in zip(operands, condition.args, strict=True)):
            return condition
        return terms.negation(*operands) if condition.op == "!" else terms.both(*operands)

    def _usual_truth(self, atom: Term) -> bool | None:
        """What a test gives where no tensor is empty. None if that doesn't settle it."""
        if atom.op not in ("==", "<"):
            if _is_member(atom, "empty()") and _is_member(atom.args[0], "rows()"):
                return False
            return self._is_extent(atom) or None
        left, right = atom.args
        if type(right) is int and self._is_extent(left):
            return False if right <= (1 if atom.op == "<" else 0) else None
        if atom.op == "<" and type(left) is int and left <= 0 and self._is_extent(right):
            return True
        return None

    def _is_extent(self, value: Value) -> bool:
        return type(value) is Term and (value in self.extents or _is_member(value, *_COUNTS))


def _is_member(value: Value, *members: str) -> bool:
    return type(value) is Term and value.op == "." and value.args[1] in members


def _is_written(content: Value, dtype: DType) -> bool:
    possible = PathState(frozenset([dtype]), {}, {}).alternatives(content)
    return any(type(each) is Held and each.written for each in possible)


def _atoms_in(content: Value) -> Iterator[Term]:
    if type(content) is Term and content.op == "?":
        condition, then, otherwise = content.args
        yield from terms.atoms(condition)
        yield from _atoms_in(then)
        yield from _atoms_in(otherwise)
