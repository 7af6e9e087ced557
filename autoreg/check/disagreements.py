"""Finds the outputs on whose dtype the backends of one kernel differ."""

from collections.abc import Iterable

from autoreg.model.dtypes import DType
from autoreg.model.findings import Checked, Disagreement, Finding
from autoreg.model.registrations import Registration


def disagreements(checked: Iterable[Checked]) -> list[Disagreement]:
    """The outputs to which two backends give different dtypes for the same kernel dtype."""
    outputs: dict[tuple[str, int], list[tuple[Registration, Finding]]] = {}
    for each in checked:
        for finding in each.findings:
            key = each.registration.kernel, finding.index
            outputs.setdefault(key, []).append((each.registration, finding))
    found = []
    for (kernel, index), sides in outputs.items():
        if dtypes := _disputed(sides):
            party = tuple(side for side in sides if not _known(side[1]).keys().isdisjoint(dtypes))
            found.append(Disagreement(kernel, index, party[0][1].name, dtypes, party))
    return found


def _disputed(sides: list[tuple[Registration, Finding]]) -> tuple[DType, ...]:
    cells = {(dtype, each.value) for _, side in sides for dtype, each in side.inferred.items()}
    if len(cells) == len(dict(cells)):  # one value for each kernel dtype, as is usual
        return ()
    answers: dict[DType, set[tuple[str, str]]] = {}
    for registration, finding in sides:
        for dtype, value in _known(finding).items():
            answers.setdefault(dtype, set()).add((registration.backend, value))
    return tuple(
        dtype
        for dtype, pairs in answers.items()
        if all(len(set(column)) > 1 for column in zip(*pairs, strict=True))
    )


def _known(finding: Finding) -> dict[DType, str]:
    return {dtype: answer.value for dtype, answer in finding.inferred.items() if answer.is_known}
