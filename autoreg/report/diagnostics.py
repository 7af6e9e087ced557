"""Faults as messages at places, which each format of `check` prints in its own way."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice

from autoreg.gate.review import Sighting
from autoreg.model import phrases
from autoreg.model.faults import INFERMETA_CODES, STATUS_CODES, Code, Impact
from autoreg.model.findings import Finding
from autoreg.model.places import Evidence, Location
from autoreg.model.registrations import Registration
from autoreg.model.verdicts import Supply
from autoreg.paddle.kernels.suppressions import Suppression
from autoreg.plan.blocks.suggest import suggested_fix
from autoreg.report.drift import drift_details
from autoreg.report.triage import SharedFault, operator_of

UNUSED_IGNORE = "unused-ignore"
SUSPECT_KERNEL = "the kernel may be what is wrong: the declarations agree with each other"

MEANINGS: dict[str, str] = {
    Code.MISSING: "An output's dtype is not the kernel's, and no line of its block says so.",
    Code.WRONG: "A line of the registration's block contradicts the kernel's code.",
    Code.IMPRECISE: "An output is registered as UNDEFINED, though its dtype is known.",
    Code.UNKNOWN: "The analysis lost track of an output.",
    Code.INFERMETA_UNSET: "Some path of an InferMeta sets no dtype for an output.",
    Code.INFERMETA_WRONG: "An InferMeta sets another dtype than the kernel produces.",
    Code.EMPTY_INPUT: "The kernel's path for empty tensors gives another dtype than its others.",
    Code.UNDEFINED_THROWS: "The static executor would fail to get an UNDEFINED output's dtype.",
    UNUSED_IGNORE: "An ignore comment suppresses nothing.",
}

Detail = Evidence | str


class Level(StrEnum):
    """In SARIF's words, worst first. An error fails the check."""

    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """`subject` says what it is about, in words that outlast a move of its line."""

    location: Location
    kind: str
    level: Level
    subject: str
    message: str
    details: tuple[Detail, ...] = ()
    impact: Impact | None = None
    sites: tuple[Registration, ...] = ()

    @property
    def headline(self) -> str:
        """The message, and who meets the fault. Of an `unknown` that isn't known either."""
        has_impact = self.impact and self.kind != Code.UNKNOWN
        return f"{self.message} [{self.impact}]" if has_impact else self.message


def of_fault(item: SharedFault, fail_on: Collection[Code], *, brief: bool = False) -> Diagnostic:
    """A `brief` one cites the deciding line alone."""
    first = item.first
    fault, site, finding = first.fault, first.checked.registration, first.finding
    sites = tuple(dict.fromkeys(each.checked.registration for each in item.sightings))
    backends = _backends(item.sightings)
    if fault.code in STATUS_CODES:
        subject = " ".join([phrases.title(site), f"output {finding.index}", *map(str, site.guards)])
        message = f"{site.kernel} ({backends}) {_claim(first)}"
        details = [*_block_details(first, brief), *_other_blocks(item)]
    else:
        subject = f"{fault.code} {operator_of(first)} output {finding.index} {fault.function or ''}"
        note = f"`{fault.function}`, {fault.note}" if fault.code in INFERMETA_CODES else fault.note
        message = f"{operator_of(first)} ({backends}) {output_name(finding)}: {note}"
        evidence = fault.evidence or finding.evidence
        details = [*evidence[: 1 if brief else None], *_other_cases(item)]
    if fault.suspects_kernel:
        details.append(SUSPECT_KERNEL)
    level = Level.NOTE if item.is_minor else Level.WARNING
    return Diagnostic(
        fault.location,
        fault.code,
        Level.ERROR if fault.code in fail_on else level,
        subject,
        message,
        tuple(details),
        fault.impact,
        sites,
    )


def of_unused(comment: Suppression) -> Diagnostic:
    if comment.named is not None and not comment.named:
        message = "`autoreg: ignore[...]` is unused: its brackets hold something that is no code"
        hint = f"fix: the codes are {', '.join(Code)}"
    elif comment.reason:
        message = f"`autoreg: ignore({comment.reason})` is unused: it suppresses no finding"
        hint = "fix: remove the comment, or move it into the block or function that it is meant for"
    else:
        message = "`autoreg: ignore` is unused: it gives no reason"
        hint = "fix: // autoreg: ignore(why the code is right as it is)"
    return Diagnostic(
        comment.location, UNUSED_IGNORE, Level.WARNING, comment.reason, message, (hint,)
    )


def supply_details(supply: Supply) -> list[Detail]:
    return [f"InferMeta: {phrases.supply(supply)}", *(f"  {each}" for each in supply.evidence)]


def output_name(finding: Finding) -> str:
    return f"output {finding.index}" + ("" if finding.surplus else f" `{finding.name}`")


def _claim(seen: Sighting) -> str:
    checked, finding = seen.checked, seen.finding
    if checked.problem:
        return "could not be analysed"
    output = output_name(finding)
    if finding.surplus:
        real = sum(not each.surplus for each in checked.findings)
        return f"registers {output}, but the kernel has {phrases.count(real, 'output')}"
    inferred, _ = phrases.inferred_briefly(finding.inferred, seen.dtypes)
    joint = "and" if seen.fault.code is Code.UNKNOWN else "but"
    registered = phrases.registered(finding.registered, seen.dtypes)
    return f"{output} is {inferred}, {joint} is registered as {registered}"


def _block_details(seen: Sighting, brief: bool) -> Iterator[Detail]:
    site, finding = seen.checked.registration, seen.finding
    yield from phrases.inferred_briefly(finding.inferred, seen.dtypes)[1]
    most = 1 if brief else None
    yield from islice(dict.fromkeys([*seen.fault.evidence, *finding.evidence]), most)
    if site.wrapper and site.block_start:
        yield Evidence(site.block_start, f"the block is in the macro {site.wrapper.name}")
    if site.guards:
        yield f"variant: {phrases.guards(site)}"
    if finding.supply:
        yield from supply_details(finding.supply)[:most]
    yield from _drift(seen)
    if fix := suggested_fix(seen.checked, finding):
        yield f"fix: {fix}"


def _drift(seen: Sighting) -> list[str]:
    drift = seen.checked.drift
    bears = drift and seen.finding.index in drift.outputs
    return drift_details(seen.checked.registration, drift) if drift and bears else []


def _other_blocks(item: SharedFault) -> Iterator[Detail]:
    """Each has to be edited too, so each has its place."""
    first, *others = item.sightings
    if not others:
        return
    claim, fix = _claim(first), suggested_fix(first.checked, first.finding)
    for seen in others:
        site, own_claim = seen.checked.registration, _claim(seen)
        said = "the same" if own_claim == claim else own_claim
        yield Evidence(site.location, f"on {phrases.backend(site, '/')}: {said}")
        if seen.checked.drift != first.checked.drift:
            yield from (f"  {line}" for line in _drift(seen))
        if (own_fix := suggested_fix(seen.checked, seen.finding)) not in (None, fix):
            yield f"  fix: {own_fix}"


def _other_cases(item: SharedFault) -> Iterator[Detail]:
    first, *others = item.sightings
    kernels = dict.fromkeys(each.checked.registration.kernel for each in item.sightings)
    if list(kernels) != [operator_of(first)]:
        yield f"kernel: {phrases.listing(kernels)}"
    cases: dict[tuple[Location, str], list[Sighting]] = {}
    for seen in others:
        cases.setdefault((seen.fault.location, seen.fault.note), []).append(seen)
    for (place, note), sightings in cases.items():
        said = f"on {_backends(sightings)}: {'the same' if note == first.fault.note else note}"
        if place != first.fault.location:
            yield Evidence(place, said)
        elif note != first.fault.note:
            yield said


def _backends(sightings: Iterable[Sighting]) -> str:
    sites = (each.checked.registration for each in sightings)
    return ", ".join(dict.fromkeys(phrases.backend(site, "/") for site in sites))
