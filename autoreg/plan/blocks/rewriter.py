"""Edits one block until it reads as its goals say. Every step is tried by reading it back."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from autoreg.model.answers import Declared
from autoreg.model.dtypes import DType, to_enum
from autoreg.plan.blocks.block import Block, GuardedBody, Setter
from autoreg.plan.blocks.goals import Cell, Goal, lines_of
from autoreg.plan.blocks.lines import Line, argument_for, simplest
from autoreg.plan.blocks.removal import without

# How a block would read: for each goal, once per variant that its registration then has.
Reader = Callable[[Block], Sequence[Sequence[Declared]]]

_PROBE = "pstring"  # set in place of a line's dtype, to see which cells the line decides


class Rewriter:
    """`goals` are those of all the registrations that share the block."""

    def __init__(self, goals: Sequence[Goal], read: Reader) -> None:
        self._goals = goals
        self._read = read
        self._dtypes = {dtype for goal in goals for dtype in goal.registration.dtypes}

    def rewrite(self, block: Block) -> Block | None:
        """None if no edit that is known here makes the block right for all."""
        if all(goal.admits(other) for goal in self._goals for other in self._goals):
            for position in reversed(range(len(block.setters))):
                block = self._correct(block, block.setters[position])
            for position in range(len(block.branches)):
                block = self._widen(block, block.branches[position])
            for index in sorted({index for index, _ in self._faults(block)}):
                block = self._complete(block, index)
        elif not block.in_macro:
            block = self._complete_by_variant(block)
        is_readable = all(
            variants and not any(declared.problem for declared in variants)
            for variants in self._read(block)
        )
        return block if is_readable and not self._faults(block) else None

    def _faults(self, block: Block) -> set[Cell]:
        return {
            cell
            for goal, variants in zip(self._goals, self._read(block), strict=True)
            for declared in variants
            for cell in goal.faults(declared)
        }

    def _wanted(self, index: int, dtypes: Iterable[DType]) -> dict[DType, str | None]:
        """The value that all goals want in each cell, or None. Free cells are left out."""
        wanted: dict[DType, str | None] = {}
        for dtype in sorted(dtypes):
            values = {
                goal.cells.get((index, dtype))
                for goal in self._goals
                if dtype in goal.registration.dtypes and (index, dtype) not in goal.free
            }
            if values:
                wanted[dtype] = values.pop() if len(values) == 1 else None
        return wanted

    def _decided_by(self, block: Block, setter: Setter) -> set[Cell]:
        def probed(each: Block) -> set[Cell]:
            tables = [lines_of(declared) for variants in self._read(each) for declared in variants]
            return {cell for table in tables for cell, value in table.items() if value == _PROBE}

        return probed(block.with_argument(setter, to_enum(_PROBE))) - probed(block)

    def _correct(self, block: Block, setter: Setter) -> Block:
        """Change, narrow or remove an existing line that contradicts the code."""
        faults = self._faults(block)
        if setter.index is not None and all(index != setter.index for index, _ in faults):
            return block
        cells = self._decided_by(block, setter)
        if not cells & faults:
            return block
        index, *others = {index for index, _ in cells}
        wanted = self._wanted(index, {dtype for _, dtype in cells})
        if others:  # a loop over several outputs, which later lines can override
            return block
        unusual = [dtype for dtype, value in wanted.items() if value not in (dtype, None)]
        if not unusual:
            return without(block, setter)
        if argument := argument_for(wanted):
            return block.with_argument(setter, argument)
        if cells - faults and all(dtype in unusual for _, dtype in cells & faults):
            return block
        if setter.alone and setter in block.setters_in(block.body):
            return _in_place(block, setter, simplest(index, wanted, unusual)[0], cells & faults)
        return without(block, setter)

    def _widen(self, block: Block, branch: GuardedBody) -> Block:
        """Add a dtype to an existing guard, if everything under it is right for that dtype too."""
        faults = self._faults(block)
        if not faults or not branch.when or not block.only_sets_outputs(branch):
            return block
        indexes = {setter.index for setter in block.setters_in(branch.body)}
        more = [
            dtype
            for dtype in {dtype for index, dtype in faults if index in indexes} - branch.when
            if self._faults(block.widened(branch, [dtype])) < faults
        ]
        return block.widened(branch, more) if more else block

    def _complete(self, block: Block, index: int) -> Block:
        """Add the lines that one output lacks, each at the best place where it takes effect."""
        wanted = self._wanted(index, self._dtypes)
        lacking = [dtype for at, dtype in self._faults(block) if at == index and wanted.get(dtype)]
        for line in simplest(index, wanted, lacking):
            last = block.appended(line.rows)
            places = (each for each in self._places(block, line) if each is not None)
            block = next((p for p in places if self._faults(p) == self._faults(last)), last)
        return block

    def _places(self, block: Block, line: Line) -> Iterator[Block | None]:
        """Under an existing guard of the same dtypes, and in the order of the indexes."""
        bodies = [b.body for b in block.branches if b.when & self._dtypes == set(line.when)]
        for body in bodies if line.when else [block.body]:
            setters = [setter for setter in block.setters_in(body) if setter.index is not None]
            earlier = [setter for setter in setters if (setter.index or 0) <= line.index]
            if earlier:
                yield block.after(earlier[-1], [line.statement])
            elif setters:
                yield block.before(setters[0], [line.statement])
            yield block.appended([line.statement], body)

    def _complete_by_variant(self, block: Block) -> Block:
        """Variants that share a block and need different lines get them under their own `#if`."""
        common = set.intersection(*(set(goal.registration.guards) for goal in self._goals))
        for goal in (goal for goal in self._goals if goal.changes):
            guards = [guard for guard in goal.registration.guards if guard not in common]
            rows = [f"#if {guard}" for guard in guards]
            for index in sorted({index for index, _ in goal.changes & goal.cells.keys()}):
                wanted = {dtype: value for (at, dtype), value in goal.cells.items() if at == index}
                lacking = [dtype for at, dtype in goal.changes if at == index]
                rows += [row for line in simplest(index, wanted, lacking) for row in line.rows]
            block = block.appended([*rows, *["#endif"] * len(guards)])
        return block


def _in_place(block: Block, setter: Setter, line: Line, faults: set[Cell]) -> Block:
    """Turn an unguarded statement into `line`, keeping its argument if that is right there."""
    position = block.setters.index(setter)
    if not line.when or any(dtype in line.when for _, dtype in faults):
        block = block.with_argument(setter, line.argument)
    return block.guarded(block.setters[position], line.when) if line.when else block
