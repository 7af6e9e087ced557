"""What a plan is asked to cure: which registrations, and which of their faults."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from autoreg.model.faults import Code
from autoreg.model.findings import Checked, Finding, Status
from autoreg.model.registrations import Registration
from autoreg.model.settings import Settings
from autoreg.paddle.kernels.suppressions import ignoring
from autoreg.source.tree import Tree


@dataclass(frozen=True, slots=True)
class Request:
    """With `paths`, which are files or folders, nothing outside them is planned or edited."""

    settings: Settings
    tighten: bool = False
    paths: Sequence[str] = ()

    def covers(self, registration: Registration) -> bool:
        return self.settings.covers(registration) and self.admits(registration.location.file)

    def admits(self, file: str) -> bool:
        inside = (not p or file == p or file.startswith(f"{p.rstrip('/')}/") for p in self.paths)
        return not self.paths or any(inside)

    def selects(self, finding: Finding) -> bool:
        """Whether its status, if that is a fault, is among those asked for."""
        return finding.status is Status.OK or Code(finding.status) in self.settings.codes

    def narrowed(self, tree: Tree, checked: Checked) -> Checked:
        """Without the faults that a comment excuses. A status that isn't selected passes for ok."""

        def narrow(finding: Finding) -> Finding:
            faults = (f for f in finding.faults if not ignoring(tree, checked.registration, f))
            finding = replace(finding, faults=tuple(faults))
            if self.selects(finding):
                return finding
            return replace(finding, status=Status.OK, cells=dict.fromkeys(finding.cells, Status.OK))

        kept = (each for each in checked.findings if self.selects(each) or not each.surplus)
        return replace(checked, findings=tuple(map(narrow, kept)))

    def reported(self, tree: Tree, checked: Checked) -> Checked:
        """With the true statuses, and so without the outputs that the plan has no concern with."""
        pairs = zip(checked.findings, self.narrowed(tree, checked).findings, strict=False)
        findings = (replace(f, faults=n.faults) for f, n in pairs if self.selects(f) or n.faults)
        return replace(checked, findings=tuple(findings))
