"""`explain` for a person: a kernel's backends side by side, and the reasons for each answer."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from autoreg.check.disagreements import disagreements
from autoreg.gate.review import Sighting
from autoreg.model import phrases
from autoreg.model.answers import UNKNOWN, UNWRITTEN
from autoreg.model.faults import STATUS_CODES
from autoreg.model.findings import Checked, Finding
from autoreg.model.judgements import Judgement
from autoreg.model.plans import Target
from autoreg.model.reads import Read
from autoreg.plan.blocks.suggest import suggested_fix
from autoreg.report import diagnostics
from autoreg.report.case_table import case_table
from autoreg.report.columns import aligned
from autoreg.report.drift import drift_details


@dataclass(frozen=True, slots=True)
class Side:
    """One registration. `of_paddle` marks one of Paddle's, shown beside those of a plugin.

    `parameter` is this kernel's name for the parameter that was asked about, if it has it.
    """

    checked: Checked
    ignored: tuple[Sighting, ...] = ()
    of_paddle: bool = False
    judgements: tuple[Judgement, ...] = ()
    parameter: str | None = None
    reads: tuple[Read, ...] = ()


Labelled = Sequence[tuple[str, Side]]


def explain_lines(target: Target, sides: Sequence[Side]) -> Iterator[str]:
    yield from heading(target)
    for kernel, labelled in by_kernel(sides):
        yield from ["", f"kernel {kernel}"]
        yield from indent(_registrations(labelled))
        indices = {finding.index for _, side in labelled for finding in side.checked.findings}
        for index in sorted(indices):
            yield ""
            yield from indent(_output(labelled, index))


def heading(target: Target) -> Iterator[str]:
    facts = [f"runs {phrases.listing(target.kernels)}" if target.kernels else "has no kernel"]
    if target.operators:
        facts.append(f"operator {phrases.listing(target.operators)}")
    if target.listed:
        facts.append(f"on the blacklist as {phrases.listing(target.listed)}")
    yield f"{target.name}: {'; '.join(facts)}"
    if target.guess:
        yield f"note: {target.guess}"


def by_kernel(sides: Iterable[Side]) -> Iterator[tuple[str, Labelled]]:
    """Each side gets a label: its backend, numbered where that has several variants."""
    kernels: dict[str, list[Side]] = {}
    for side in sides:
        kernels.setdefault(side.checked.registration.kernel, []).append(side)
    for kernel, own in kernels.items():
        names = [_backend(side) for side in own]
        totals = Counter(names)
        labels = [
            name if totals[name] == 1 else f"{name} #{names[: at + 1].count(name)}"
            for at, name in enumerate(names)
        ]
        yield kernel, list(zip(labels, own, strict=True))


def indent(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def grouped(blocks: Iterable[tuple[str, Sequence[str]]]) -> Iterator[str]:
    """Labelled blocks of lines. Those that read the same are shown once, under all their labels."""
    labels: dict[tuple[str, ...], list[str]] = {}
    for label, lines in blocks:
        if lines:
            labels.setdefault(tuple(lines), []).append(label)
    for shared, names in labels.items():
        yield f"{phrases.listing(names)}:"
        yield from indent(shared)


def _backend(side: Side) -> str:
    name = phrases.backend(side.checked.registration, "/")
    return f"Paddle {name}" if side.of_paddle else name


def _registrations(labelled: Labelled) -> Iterator[str]:
    rows = [("backend", "registered at", "dtypes")]
    for label, side in labelled:
        site = side.checked.registration
        rows.append((label, str(site.location), " ".join(site.dtypes) or "-"))
    yield from aligned(rows)
    for label, side in labelled:
        yield from (f"{label}: {remark}" for remark in _remarks(side))
        if drift := side.checked.drift:
            first, *blocks = drift_details(side.checked.registration, drift)
            yield from (f"{label}: {first}", *blocks)


def _remarks(side: Side) -> Iterator[str]:
    site = side.checked.registration
    if site.guards:
        yield phrases.guards(site)
    if site.wrapper:
        yield f"the block is in the macro {site.wrapper.name}, at {site.block_start}"
    if not site.form.has_outputs:
        yield f"{site.macro} has no output definitions"
    for code, comment in dict.fromkeys((each.fault.code, each.comment) for each in side.ignored):
        if comment:
            yield f"{code} is ignored at {comment.location}: {comment.reason}"


def _output(labelled: Labelled, index: int) -> Iterator[str]:
    found = [
        (label, side, finding)
        for label, side in labelled
        for finding in side.checked.findings
        if finding.index == index
    ]
    names = [f"`{each.name}`" for _, s, each in found if not (each.surplus or s.checked.problem)]
    yield " ".join([f"output {index}", *dict.fromkeys(names)])
    rows = [("backend", "status", "inferred", "registered")]
    rows += [(label, *_cells(finding)) for label, _, finding in found]
    yield from indent(aligned(rows))
    for each in disagreements(side.checked for _, side, _ in found):
        if each.index == index:
            yield f"  note: backends disagree for {phrases.listing(each.dtypes)}"
    yield from indent(grouped((label, _reasons(side, each)) for label, side, each in found))


def _cells(finding: Finding) -> tuple[str, str, str]:
    inferred, _ = phrases.inferred_briefly(finding.inferred)
    if finding.surplus:
        inferred = "no such output"
    return finding.status.value, inferred, phrases.registered(finding.registered)


def _reasons(side: Side, finding: Finding) -> list[str]:
    lines = [*_cases(side, finding), *map(str, finding.evidence)]
    if finding.supply:
        lines += map(str, diagnostics.supply_details(finding.supply))
    for fault in finding.faults:
        if fault.code not in STATUS_CODES:
            lines.append(f"{fault.location}: {fault.code}: {fault.note} [{fault.impact}]")
    if any(fault.suspects_kernel for fault in finding.faults):
        lines.append(diagnostics.SUSPECT_KERNEL)
    if fix := suggested_fix(side.checked, finding):
        lines.append(f"fix: {fix}")
    return lines


def _cases(side: Side, finding: Finding) -> Iterable[str]:
    """A table for each InferMeta, unless the output simply has the kernel's dtype everywhere."""
    answers = finding.inferred.items()
    judgements = [each for each in side.judgements if each.index == finding.index]
    if not judgements:
        return case_table(finding, None) if any(answer.rule for _, answer in answers) else []
    is_usual = all(answer.value in (dtype, UNWRITTEN, UNKNOWN) for dtype, answer in answers)
    blocks = []
    for each in judgements:
        is_plain = is_usual and not each.faults and not finding.status.fails
        block = [] if is_plain else case_table(finding, each)
        if each.doubt:
            block.append(f"can't tell whether {each.shaper.infer_meta} agrees: {each.doubt}")
        blocks.append(tuple(block) or (f"{each.shaper.infer_meta} agrees with the kernel",))
    return [line for block in dict.fromkeys(blocks) for line in block]
