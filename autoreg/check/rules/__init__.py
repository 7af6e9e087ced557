"""The rules. Each module here is one, and is named after the code that it reports.

A rule has a function `faults(analyzer, checked, finding)`, which gives those of one output. Only
selected rules are imported. Modules whose names aren't codes hold what several rules share.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import cache
from importlib import import_module

from autoreg.check.upstream import is_inherited
from autoreg.infer.kernels.analyzer import Analyzer
from autoreg.model.faults import Code, Fault
from autoreg.model.findings import Checked, Finding

FaultFinder = Callable[[Analyzer, Checked, Finding], Iterable[Fault]]


def apply(analyzer: Analyzer, checked: Checked, codes: Collection[Code]) -> Checked:
    """`checked`, with the faults of these codes on its findings."""
    finders = [_finder(code) for code in Code if code in codes]

    def judged(finding: Finding) -> Finding:
        found = (fault for find in finders for fault in find(analyzer, checked, finding))
        faults = tuple(each for each in found if not is_inherited(analyzer, checked, finding, each))
        return replace(finding, faults=faults) if faults else finding

    return replace(checked, findings=tuple(map(judged, checked.findings)))


@cache
def _finder(code: Code) -> FaultFinder:
    finder: FaultFinder = import_module(f"{__name__}.{code.name.lower()}").faults
    return finder
