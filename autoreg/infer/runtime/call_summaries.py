"""What is kept of a call that has been run."""

from dataclasses import dataclass

from autoreg.infer.domain.terms import Value


@dataclass(slots=True)
class Summary:
    """What a call left in the tensors that it was given, by position.

    If `facts` may have steered it, that holds only under them, and for the same `subjects`.
    """

    changes: list[tuple[int, Value]]
    facts: dict[object, Value]
    subjects: object


Summaries = dict[object, list[Summary]]
