"""Brings registrations to their goals, minding everyone else who uses the same block."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

from autoreg.cxx import lexer
from autoreg.infer.kernels.analyzer import Analyzer
from autoreg.model.answers import Declared
from autoreg.model.edits import Edit
from autoreg.model.places import Span
from autoreg.model.registrations import Registration
from autoreg.plan.blocks.block import Block
from autoreg.plan.blocks.goals import Goal, reconciled
from autoreg.plan.blocks.rewriter import Rewriter
from autoreg.plan.edits.draft import Draft, successors
from autoreg.plan.edits.includes import TYPE_TRAITS, include_header, needs_type_traits


@dataclass(slots=True)
class BlockEdits:
    """What was done, by the registrations as they were before.

    `met` holds the goal of every registration whose block was edited. `along` gives, for one that
    was asked for, the other users of its wrapper that the edit corrects too, and `split` those
    that now have a registration of their own, which may be itself.
    """

    met: dict[Registration, Goal] = field(default_factory=dict)
    failed: set[Registration] = field(default_factory=set)
    along: dict[Registration, list[Registration]] = field(default_factory=dict)
    split: dict[Registration, list[Registration]] = field(default_factory=dict)


class BlockEditor:
    """`goal_of` says what would be right for any registration of the unedited checkout."""

    def __init__(
        self, draft: Draft, analyzer: Analyzer, goal_of: Callable[[Registration], Goal]
    ) -> None:
        self._draft = draft
        self._analyzer = analyzer
        self._goal_of = goal_of
        self._outcome = BlockEdits()

    def edit(self, registrations: Iterable[Registration]) -> BlockEdits:
        asked = [each for each in registrations if self._goal_of(each).changes]
        handled: set[Registration] = set()
        for registration in asked:
            if registration not in handled:
                users = self._draft.base.sharing(registration)
                handled.update(users)
                self._edit_shared(reconciled(map(self._goal_of, users)), asked)
        self._outcome.failed = set(asked) - self._outcome.met.keys()
        return self._outcome

    def _edit_shared(self, goals: list[Goal], asked: Sequence[Registration]) -> None:
        """The largest party of a wrapper's users keeps it; the odd ones are written out."""
        if goals[0].registration.wrapper is None:
            self._attempt(goals, odd=())
            return
        party = max(_parties(goals), key=lambda p: (len(p), not any(goal.changes for goal in p)))
        askers = [goal.registration for goal in party if goal.registration in asked]
        odd = [goal.registration for goal in goals if goal not in party]
        if askers and self._attempt(party, odd):
            along = [g.registration for g in party if g.changes and g.registration not in asked]
            self._outcome.along.update(dict.fromkeys(askers, along))
            self._outcome.split.update(dict.fromkeys(askers, odd))
        for registration in (goal.registration for goal in goals):
            if registration in asked and registration not in self._outcome.met:
                variants = [goal for goal in goals if _same_use(goal.registration, registration)]
                if self._attempt(variants, [registration]):
                    self._outcome.split[registration] = [registration]

    def _attempt(self, goals: Sequence[Goal], odd: Sequence[Registration]) -> bool:
        """Write out the `odd` uses of a wrapper and meet `goals`; or leave everything as it was."""
        saved = self._draft.save()
        if all(map(self._write_out, odd)) and all(map(self._rewrite, self._by_block(goals))):
            self._outcome.met.update((goal.registration, goal) for goal in goals)
            return True
        self._draft.restore(saved)
        return False

    def _by_block(self, goals: Sequence[Goal]) -> list[list[Goal]]:
        """Users of one wrapper have a block each once an earlier edit has written them out."""
        groups: dict[object, list[Goal]] = {}
        for goal in goals:
            blocks = (each.block for each in self._current(goal.registration))
            key = frozenset((block.file, block.end) for block in blocks if block)
            groups.setdefault(key, []).append(goal)
        return list(groups.values())

    def _write_out(self, registration: Registration) -> bool:
        while (current := self._current(registration)) and current[0].wrapper:
            edit = self._draft.checkout.written_out(current[0])
            if edit is None:
                return False
            self._draft.apply([edit])
        return bool(current)

    def _current(self, registration: Registration) -> list[Registration]:
        return successors(self._draft.checkout, registration)

    def _rewrite(self, goals: Sequence[Goal]) -> bool:
        current = [each for goal in goals for each in self._current(goal.registration)]
        blocks = [each.block for each in current if each.block]
        if len({block.end for block in blocks}) != 1 or any(each.problem for each in current):
            return False
        span = min(blocks)
        data = self._draft.checkout.tree.read(span.file)
        old = Block(lexer.decode(data[span.start : span.end]), current[0].wrapper is not None)
        new = Rewriter(goals, cache(lambda block: self._read(goals, span, block))).rewrite(old)
        if new is None:
            return False
        self._draft.apply([_edit(span, new)])
        if needs_type_traits(old.text, new.text):
            data = self._draft.checkout.tree.read(span.file)
            self._draft.apply(include_header(TYPE_TRAITS, span, data), format=False)
        return True

    def _read(self, goals: Sequence[Goal], span: Span, block: Block) -> list[list[Declared]]:
        trial = self._draft.trial(_edit(span, block))
        return [
            [self._analyzer.read_block(each) for each in successors(trial, goal.registration)]
            for goal in goals
        ]


def _same_use(one: Registration, other: Registration) -> bool:
    return (one.kernel, one.location) == (other.kernel, other.location)


def _edit(span: Span, block: Block) -> Edit:
    return Edit(span, block.text.encode("latin-1"))


def _parties(goals: Iterable[Goal]) -> list[list[Goal]]:
    """Groups of goals that one block can meet."""
    parties: list[list[Goal]] = []
    for goal in goals:
        fitting = (p for p in parties if all(goal.admits(g) and g.admits(goal) for g in p))
        if party := next(fitting, None):
            party.append(goal)
        else:
            parties.append([goal])
    return parties
