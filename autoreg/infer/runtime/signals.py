"""The ways in which a path, a choice or a whole run ends early."""

from autoreg.infer.domain.terms import Term
from autoreg.model.places import Evidence


class PathEnds(Exception):
    """The current path throws, or has left through an exit that is recorded."""


class Undetermined(Exception):
    """A choice among declarations needs `condition` settled. See `Machine.by_cases`."""

    def __init__(self, condition: Term) -> None:
        super().__init__()
        self.condition = condition


class SubstitutionFailure(Exception):
    """An `enable_if` doesn't hold, so the declaration that it stands in doesn't apply."""


class GiveUp(Exception):
    """Nothing can be said about any output."""

    def __init__(self, evidence: Evidence) -> None:
        super().__init__(evidence.note)
        self.evidence = evidence


class OutOfSteps(GiveUp):
    pass
