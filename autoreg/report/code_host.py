"""Diagnostics for a service that shows them in a repository's files: SARIF and annotations."""

from collections.abc import Callable, Collection
from dataclasses import replace

from autoreg.gate.review import Reviewed
from autoreg.model.faults import Code
from autoreg.model.places import Evidence, Location
from autoreg.report import diagnostics
from autoreg.report.diagnostics import Detail, Diagnostic, Level
from autoreg.report.triage import triage


def placed(
    review: Reviewed, fail_on: Collection[Code], prefix: str, is_paddles: Callable[[str], bool]
) -> list[Diagnostic]:
    """One for each place, what fails first, with paths from the repository's root.

    `prefix` leads from there to the checkout. A plugin's repository doesn't have Paddle's files,
    so they are only named, and a fault in one is shown at the plugin's registration.
    """

    def rooted(location: Location) -> Location:
        return Location(prefix + location.file, location.line)

    def detail(each: Detail) -> Detail:
        if isinstance(each, str):
            return each
        if is_paddles(each.location.file):
            return f"in Paddle, {each}"
        return replace(each, location=rooted(each.location))

    def place(each: Diagnostic) -> Diagnostic:
        location, details = each.location, each.details
        if each.sites and is_paddles(location.file):
            location, details = each.sites[0].location, (Evidence(location, "the fault"), *details)
        return replace(each, location=rooted(location), details=tuple(map(detail, details)))

    found = [
        diagnostics.of_fault(each, fail_on) for each in triage(review.open, across_files=False)
    ]
    found += map(diagnostics.of_unused, review.unused)
    return sorted(map(place, found), key=lambda each: list(Level).index(each.level))
