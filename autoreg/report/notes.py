"""Remarks that are no faults, and never fail a check."""

from collections.abc import Iterator

from autoreg.check.disagreements import disagreements
from autoreg.gate.review import Reviewed
from autoreg.model import phrases
from autoreg.model.drift import Drift
from autoreg.model.faults import STATUS_CODES
from autoreg.model.findings import Disagreement, Finding, Status
from autoreg.model.places import Evidence
from autoreg.model.registrations import Registration
from autoreg.model.verdicts import Supply, Verdict
from autoreg.report.diagnostics import Diagnostic, Level, output_name, supply_details
from autoreg.report.drift import drift_details

NOTE = "note"


def notes(review: Reviewed, *, every_verdict: bool) -> Iterator[Diagnostic]:
    """An InferMeta that agrees, or whose fault says it all, gets one only with `every_verdict`."""
    ignored = {id(each.checked) for each in review.ignored if each.fault.code in STATUS_CODES}
    heeded = [each for each in review.reported if id(each) not in ignored]
    for checked in heeded:
        for finding in checked.findings:
            supply = finding.supply if finding.status is Status.OK else None
            is_news = supply and supply.verdict is not Verdict.AGREES and not finding.faults
            if supply and (every_verdict or is_news):
                yield _of_supply(checked.registration, finding, supply)
        if drift := checked.drift:
            faulty = {each.index for each in checked.findings if each.status is not Status.OK}
            if faulty.isdisjoint(drift.outputs):
                yield _of_drift(checked.registration, drift)
    yield from map(_of_disagreement, disagreements(heeded))


def _of_supply(site: Registration, finding: Finding, supply: Supply) -> Diagnostic:
    """The verdict on an `UNDEFINED` that is registered already."""
    subject = f"{phrases.title(site)} {output_name(finding)}"
    inferred, rules = phrases.inferred_briefly(finding.inferred)
    registered = phrases.registered(finding.registered)
    message = f"{subject} is {inferred}, and is registered as {registered}"
    details = (*rules, *supply_details(supply))
    return Diagnostic(site.location, NOTE, Level.NOTE, subject, message, details, sites=(site,))


def _of_drift(site: Registration, drift: Drift) -> Diagnostic:
    subject = phrases.title(site)
    message = f"{subject} is not registered as Paddle's {drift.backend} kernel is"
    details = tuple(drift_details(site, drift))
    return Diagnostic(site.location, NOTE, Level.NOTE, subject, message, details, sites=(site,))


def _of_disagreement(disagreement: Disagreement) -> Diagnostic:
    subject = f"{disagreement.kernel} output {disagreement.index} `{disagreement.name}`"
    details = []
    for site, finding in disagreement.sides:
        inferred, _ = phrases.inferred_briefly(finding.inferred, disagreement.dtypes)
        details.append(Evidence(site.location, f"{phrases.backend(site)}: {inferred}"))
    message = f"backends disagree about {subject} for {phrases.listing(disagreement.dtypes)}"
    sites = tuple(site for site, _ in disagreement.sides)
    place = sites[0].location
    return Diagnostic(place, NOTE, Level.NOTE, subject, message, tuple(details), sites=sites)
