"""Compares what a kernel produces with what its block says."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from autoreg.model import phrases
from autoreg.model.answers import DYNAMIC, UNKNOWN, UNWRITTEN, Answer, Declared, Output
from autoreg.model.dtypes import DType
from autoreg.model.findings import Checked, Finding, Status
from autoreg.model.places import Evidence, Location
from autoreg.model.registrations import Registration

Findings = tuple[Finding, ...]
_GRAVEST_FIRST = (Status.WRONG, Status.MISSING, Status.UNKNOWN, Status.IMPRECISE, Status.OK)
_OUTPUT_AT = re.compile(r"\bOutputAt\s*\(\s*(\d+)[uUlL]*\s*\)")


def compare(registration: Registration, outputs: Sequence[Output], declared: Declared) -> Findings:
    """A finding for each output, and for each index that the block uses past the last."""
    findings = [_compare(registration, output, declared) for output in outputs]
    return (*findings, *_surplus(registration, declared, len(outputs)))


def against(checked: Checked, declared: Declared) -> Checked:
    """The statuses that the same code has if its block says `declared`. No rule is run."""
    if checked.problem:
        return checked
    outputs = [Output(f.index, f.name, f.inferred) for f in checked.findings if not f.surplus]
    return replace(checked, findings=compare(checked.registration, outputs, declared))


def _compare(registration: Registration, output: Output, declared: Declared) -> Finding:
    lines = declared.outputs.get(output.index, {})
    if declared.problem:
        lines = dict.fromkeys(registration.dtypes, UNKNOWN)
    inferred = {dtype: output.inferred.get(dtype, Answer(UNKNOWN)) for dtype in registration.dtypes}
    cells = {dtype: _status(dtype, answer, lines.get(dtype)) for dtype, answer in inferred.items()}
    status = min(cells.values(), key=_GRAVEST_FIRST.index, default=Status.OK)
    deciding = sorted(cells, key=lambda dtype: _GRAVEST_FIRST.index(cells[dtype]))
    evidence: list[Evidence] = []
    distinct = {(id(inferred[dtype].evidence), cells[dtype]): dtype for dtype in deciding}
    for dtype in distinct.values():  # a cell that is less grave adds only the lines not yet cited
        cited = {piece.location for piece in evidence} if cells[dtype] is not status else set()
        evidence += [piece for piece in inferred[dtype].evidence if piece.location not in cited]
    if UNKNOWN in lines.values():
        note = f"can't tell which dtype the block sets for output {output.index}"
        evidence.insert(0, declared.problem or Evidence(_line_of(registration, output.index), note))
    registered = {dtype: lines.get(dtype, dtype) for dtype in registration.dtypes}
    reasons = tuple(dict.fromkeys(evidence))
    return Finding(output.index, output.name, status, inferred, registered, reasons, cells=cells)


def _status(dtype: DType, answer: Answer, line: str | None) -> Status:
    """`line` is what the block sets for this kernel dtype, if it sets anything."""
    if answer.value == UNWRITTEN or answer.always_throws:
        return Status.OK
    if UNKNOWN in (answer.value, line):
        return Status.UNKNOWN
    if answer.value == (line or dtype) or (answer.assumed and line):
        return Status.OK
    if line == DYNAMIC:
        return Status.IMPRECISE
    return Status.WRONG if line else Status.MISSING


def _surplus(registration: Registration, declared: Declared, count: int) -> Iterator[Finding]:
    """`OutputAt(2)` in the block of a kernel with two outputs, whatever is set on it."""
    used = {*declared.outputs, *map(int, _OUTPUT_AT.findall(registration.block_text))}
    for index in sorted(used - set(range(count))):
        note = f"OutputAt({index}) is past the end: the kernel has {phrases.count(count, 'output')}"
        yield Finding(
            index,
            "?",
            Status.WRONG,
            inferred={},
            registered=declared.outputs.get(index, {}),
            evidence=(Evidence(_line_of(registration, index), note),),
            cells=dict.fromkeys(registration.dtypes, Status.WRONG),
            surplus=True,
        )


def _line_of(registration: Registration, index: int) -> Location:
    """Where the block first mentions an output."""
    start, text = registration.block_start or registration.location, registration.block_text
    offsets = (match.start() for match in _OUTPUT_AT.finditer(text) if int(match[1]) == index)
    return Location(start.file, start.line + text.count("\n", 0, next(offsets, 0)))


def lost(
    registration: Registration, problem: Evidence, declared: Declared | None = None
) -> Checked:
    """Outputs that can't even be counted: one `unknown` stands for them, plus those with lines."""
    lines: Mapping[int, Mapping[DType, str]] = declared.outputs if declared else {}
    inferred = dict.fromkeys(registration.dtypes, Answer(UNKNOWN, (problem,)))
    findings = []
    for index in sorted({0, *lines}):
        registered = {
            dtype: lines.get(index, {}).get(dtype, dtype if declared else UNKNOWN)
            for dtype in registration.dtypes
        }
        cells = dict.fromkeys(registration.dtypes, Status.UNKNOWN)
        finding = Finding(index, "?", Status.UNKNOWN, inferred, registered, (problem,), cells=cells)
        findings.append(finding)
    return Checked(registration, tuple(findings), problem=problem)
