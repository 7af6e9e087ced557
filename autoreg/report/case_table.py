"""An output's dtype case by case: the kernel, an InferMeta and the registration side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from autoreg.model.answers import DYNAMIC, UNKNOWN, UNWRITTEN
from autoreg.model.dtypes import DType
from autoreg.model.findings import Finding
from autoreg.model.judgements import UNSET_MEANS, Judgement
from autoreg.model.rules import Either, Rule
from autoreg.report.columns import aligned

_MOST_ROWS = 12
_WIDEST_CASE = 60
_T = "T"
_UNTRUE = " (!)"


@dataclass(frozen=True, slots=True)
class _Line:
    """`cells` are the kernel's, the InferMeta's if there is one, and the registration's."""

    dtypes: tuple[DType, ...]
    when: str
    cells: tuple[str, ...]
    untrue: tuple[bool, ...]


def case_table(finding: Finding, judgement: Judgement | None) -> list[str]:
    """`T` is the kernel's dtype, and `(!)` marks what is untrue. No lines if there are no cases."""
    if judgement and judgement.rows and (judgement.faults or not judgement.doubt):
        lines = _merged(list(_judged(finding, judgement)))
    else:
        lines = _merged(list(_by_rule(finding, judgement is not None)))
    if not lines:
        return []
    worst = sorted(lines, key=lambda line: not any(line.untrue))[:_MOST_ROWS]
    infer_meta = [judgement.shaper.infer_meta or "InferMeta"] if judgement else []
    rows = [[_T, "when", "kernel", *infer_meta, "registration"]]
    for line in (each for each in lines if each in worst):
        dtypes = "any" if len(line.dtypes) == len(finding.inferred) > 1 else " ".join(line.dtypes)
        marked = (cell + _UNTRUE * bad for cell, bad in zip(line.cells, line.untrue, strict=True))
        rows.append([dtypes, line.when or "always", *marked])
    if not any(line.when for line in worst):
        rows = [[dtypes, *cells] for dtypes, _, *cells in rows]
    more = len(lines) - len(worst)
    return aligned(rows, _WIDEST_CASE) + ([f"and {more} more cases"] if more else [])


def _judged(finding: Finding, judgement: Judgement) -> Iterator[_Line]:
    """A case in which the kernel writes nothing can't be wrong, and is left out."""
    rows = [row for row in judgement.rows if row.produced != UNWRITTEN]
    for dtype in finding.inferred:
        for row in (each for each in rows if dtype in each.dtypes):
            differs = row.produced not in (UNKNOWN, row.declared or UNSET_MEANS)
            registered, is_untrue = _registered(finding, dtype, row.produced)
            cells = row.produced, row.declared or "unset", registered
            is_fault = differs and dtype in judgement.faulty_dtypes
            yield _Line((dtype,), row.when, cells, (False, row.is_fault or is_fault, is_untrue))


def _by_rule(finding: Finding, has_infer_meta: bool) -> Iterator[_Line]:
    for dtype, answer in finding.inferred.items():
        cases = list(_first_matches(answer.rule)) if answer.rule else [((), answer.value)]
        for conditions, produced in cases:
            when = " and ".join(f"`{each}`" for each in conditions)
            registered, is_untrue = _registered(finding, dtype, produced)
            cells = produced, *["can't tell"] * has_infer_meta, registered
            untrue = *[False] * (len(cells) - 1), is_untrue
            yield _Line((dtype,), when or ("otherwise" if cases[1:] else ""), cells, untrue)


def _first_matches(rule: Rule) -> Iterator[tuple[tuple[str, ...], str]]:
    """The first case whose conditions all hold is the one that applies."""
    if isinstance(rule, Either):
        for conditions, produced in _first_matches(rule.then):
            yield (rule.condition.text, *conditions), produced
        yield from _first_matches(rule.otherwise)
    else:
        yield (), str(rule)


def _registered(finding: Finding, dtype: DType, produced: str) -> tuple[str, bool]:
    value = finding.registered[dtype]
    is_untrue = finding.cells[dtype].fails and value != produced
    return "UNDEFINED" if value == DYNAMIC else value, is_untrue


def _merged(lines: Sequence[_Line]) -> list[_Line]:
    """Kernel dtypes share a row if they have the same cases, with `T` for one that varies."""
    values: dict[tuple[str, int], set[str]] = {}
    for line in lines:
        for column, cell in enumerate(line.cells):
            values.setdefault((line.when, column), set()).add(cell)
    by_dtype: dict[DType, list[_Line]] = {}
    for line in lines:
        cells = tuple(
            _T if cell == line.dtypes[0] and len(values[line.when, column]) > 1 else cell
            for column, cell in enumerate(line.cells)
        )
        by_dtype.setdefault(line.dtypes[0], []).append(replace(line, dtypes=(), cells=cells))
    groups: dict[tuple[_Line, ...], list[DType]] = {}
    for dtype, own in by_dtype.items():
        groups.setdefault(tuple(dict.fromkeys(own)), []).append(dtype)
    return [_for(line, dtypes) for own, dtypes in groups.items() for line in own]


def _for(line: _Line, dtypes: Sequence[DType]) -> _Line:
    cells = tuple(dtypes[0] if cell == _T and not dtypes[1:] else cell for cell in line.cells)
    return replace(line, dtypes=tuple(dtypes), cells=cells)
