"""A review as messages at places, which the text, SARIF and GitHub formats each print their way."""

from collections.abc import Iterator
from dataclasses import dataclass

from autoreg.gate.review import Review, at_fault
from autoreg.model import phrases
from autoreg.model.findings import Checked, Disagreement, Finding, Status
from autoreg.model.places import Evidence, Location
from autoreg.model.registrations import Registration
from autoreg.model.verdicts import Supply
from autoreg.paddle.kernels.suppressions import Suppression
from autoreg.plan.blocks.suggest import suggested_fix

UNUSED_IGNORE = "unused-ignore"
NOTE = "note"

# By kind: the level, in SARIF's words, and the meaning.
KINDS = {
    Status.MISSING.value: ("error", "An output's dtype is not the kernel's, and no line says so."),
    Status.WRONG.value: ("error", "A line of the block contradicts the kernel's code."),
    Status.IMPRECISE.value: ("note", "An output is UNDEFINED, though its dtype is known."),
    Status.UNKNOWN.value: ("note", "The analysis lost track of an output."),
    UNUSED_IGNORE: ("warning", "An ignore comment suppresses nothing."),
}


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """`subject` says what it is about, in words that outlast a move of its line."""

    location: Location
    kind: str
    subject: str
    message: str
    details: tuple[Evidence | str, ...] = ()


def of_review(review: Review) -> list[Diagnostic]:
    found = [of_finding(checked, finding) for checked, finding in review.findings()]
    return [*found, *map(_of_unused, review.unused)]


def of_finding(checked: Checked, finding: Finding) -> Diagnostic:
    site = checked.registration
    inferred, rules = phrases.inferred_briefly(finding.inferred, at_fault(finding))
    details: list[Evidence | str] = [*rules, *finding.evidence, *_context(site)]
    if finding.supply:
        details += supply_details(finding.supply)
    if fix := suggested_fix(checked, finding):
        details.append(f"fix: {fix}")
    subject = " ".join([phrases.title(site), f"output {finding.index}", *map(str, site.guards)])
    message = f"{phrases.title(site)} {_claim(checked, finding, inferred)}"
    return Diagnostic(site.location, finding.status.value, subject, message, tuple(details))


def of_supply(site: Registration, finding: Finding, supply: Supply) -> Diagnostic:
    """The verdict on an `UNDEFINED` that is registered already."""
    subject = f"{phrases.title(site)} {output_name(finding)}"
    inferred, rules = phrases.inferred_briefly(finding.inferred)
    registered = phrases.registered(finding.registered)
    message = f"{subject} is {inferred}, and is registered as {registered}"
    return Diagnostic(site.location, NOTE, subject, message, (*rules, *supply_details(supply)))


def of_disagreement(disagreement: Disagreement) -> Diagnostic:
    subject = f"{disagreement.kernel} output {disagreement.index} `{disagreement.name}`"
    details = []
    for site, finding in disagreement.sides:
        inferred, _ = phrases.inferred_briefly(finding.inferred, disagreement.dtypes)
        details.append(Evidence(site.location, f"{phrases.backend(site)}: {inferred}"))
    message = f"backends disagree about {subject} for {phrases.listing(disagreement.dtypes)}"
    return Diagnostic(details[0].location, NOTE, subject, message, tuple(details))


def supply_details(supply: Supply) -> list[Evidence | str]:
    return [f"InferMeta: {phrases.supply(supply)}", *(f"  {each}" for each in supply.evidence)]


def output_name(finding: Finding) -> str:
    return f"output {finding.index}" + ("" if finding.surplus else f" `{finding.name}`")


def _claim(checked: Checked, finding: Finding, inferred: str) -> str:
    if checked.problem:
        return "could not be analysed"
    output = output_name(finding)
    if finding.surplus:
        real = sum(not each.surplus for each in checked.findings)
        return f"registers {output}, but the kernel has {phrases.count(real, 'output')}"
    registered = phrases.registered(finding.registered, at_fault(finding))
    if finding.status is Status.UNKNOWN:
        return f"{output} is {inferred}, and is registered as {registered}"
    return f"{output} is {inferred}, but is registered as {registered}"


def _context(site: Registration) -> Iterator[Evidence | str]:
    if site.wrapper and site.block_start:
        yield Evidence(site.block_start, f"the block is in the macro {site.wrapper.name}")
    if site.guards:
        yield f"variant: {phrases.guards(site)}"


def _of_unused(comment: Suppression) -> Diagnostic:
    if comment.reason:
        message = f"`autoreg: ignore({comment.reason})` is unused: it suppresses no finding"
        hint = "fix: remove the comment, or move it inside the block that it is meant for"
    else:
        message = "`autoreg: ignore` is unused: it gives no reason"
        hint = "fix: // autoreg: ignore(why the block is right as it is)"
    return Diagnostic(comment.location, UNUSED_IGNORE, comment.reason, message, (hint,))
