"""What a reviewer needs to see of a registration: each output's dtype, and the deciding line."""

from collections.abc import Iterable
from dataclasses import dataclass

from autoreg.model import phrases
from autoreg.model.answers import UNWRITTEN
from autoreg.model.errors import UserError
from autoreg.model.findings import Checked, Finding, Status
from autoreg.model.places import Evidence, Location
from autoreg.source.tree import Tree

_MAX_SOURCE = 120


@dataclass(frozen=True)
class Reason:
    """A piece of evidence, with the text of its line."""

    location: Location
    note: str
    source: str


@dataclass(frozen=True)
class OutputReview:
    """`registered` and `status` are as before the patch. The first reason is the deciding one."""

    index: int
    name: str
    status: Status
    inferred: str
    registered: str
    reasons: tuple[Reason, ...]
    supply: str | None


@dataclass(frozen=True)
class Review:
    """`needs_nothing` says why the registration is right as it is, if it is."""

    kernel: str
    backend: str
    location: Location
    condition: str
    outputs: tuple[OutputReview, ...]
    needs_nothing: str | None


class Reviewer:
    """Quotes lines from the first of `trees` that has the file."""

    def __init__(self, *trees: Tree) -> None:
        self._trees = trees
        self._lines: dict[str, list[bytes]] = {}

    def review(self, checked: Iterable[Checked]) -> list[Review]:
        distinct = {each.registration: each for each in checked}
        return [self._registration(each) for each in distinct.values()]

    def _registration(self, checked: Checked) -> Review:
        registration = checked.registration
        return Review(
            kernel=registration.kernel,
            backend=phrases.backend(registration),
            location=registration.location,
            condition=" && ".join(map(str, registration.guards)),
            outputs=tuple(map(self._output, checked.findings)),
            needs_nothing=_why_nothing(checked),
        )

    def _output(self, finding: Finding) -> OutputReview:
        return OutputReview(
            index=finding.index,
            name=finding.name,
            status=finding.status,
            inferred="no such output" if finding.surplus else phrases.inferred(finding.inferred),
            registered=phrases.registered(finding.registered),
            reasons=tuple(map(self._reason, finding.evidence)),
            supply=phrases.supply(finding.supply) if finding.supply else None,
        )

    def _reason(self, evidence: Evidence) -> Reason:
        location = evidence.location
        line = b"".join(self._lines_of(location.file)[location.line - 1 : location.line])
        source = " ".join(line.decode(errors="replace").removesuffix("\\").split())
        shown = source if len(source) <= _MAX_SOURCE else source[:_MAX_SOURCE] + "..."
        return Reason(location, evidence.note, shown)

    def _lines_of(self, file: str) -> list[bytes]:
        if file not in self._lines:
            try:
                data = next((tree.read(file) for tree in self._trees if tree.exists(file)), b"")
            except UserError:  # the evidence may be that the file can't be read
                data = b""
            self._lines[file] = data.split(b"\n")
        return self._lines[file]


def _why_nothing(checked: Checked) -> str | None:
    findings = checked.findings
    if any(finding.status is not Status.OK for finding in findings):
        return None
    if not findings:
        return "it has no output definitions"
    groups: dict[str, list[str]] = {}
    for finding in findings:
        groups.setdefault(_why_right(finding), []).append(f"`{finding.name}`")
    dtypes = ", ".join(checked.registration.dtypes)
    reasons = [
        f"{phrases.listing(names)} {'are' if names[1:] else 'is'} {why}"
        for why, names in groups.items()
    ]
    return f"{'; '.join(reasons)} (kernel dtypes: {dtypes})"


def _why_right(finding: Finding) -> str:
    if all(answer.value == UNWRITTEN for answer in finding.inferred.values()):
        return "never written on this backend"
    if all(dtype == value for dtype, value in finding.registered.items()):
        return "of the kernel's dtype, which is the default"
    return "registered already"
