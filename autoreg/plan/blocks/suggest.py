"""The fix that is shown beside a finding."""

from functools import cache

from autoreg.model.dtypes import DType
from autoreg.model.findings import Checked, Finding, Status
from autoreg.model.registrations import Form
from autoreg.plan.blocks.goals import corrections
from autoreg.plan.blocks.lines import simplest


def suggested_fix(checked: Checked, finding: Finding) -> str | None:
    """On one line, all that the block should say about this output. None if there is no fix."""
    if finding.surplus:
        return f"remove kernel->OutputAt({finding.index})"
    changes = corrections(finding, tighten=finding.status is Status.IMPRECISE)
    if not changes or checked.registration.form is Form.C_API:
        return None
    return _one_line(finding.index, tuple({**finding.registered, **changes}.items()))


@cache
def _one_line(index: int, wanted: tuple[tuple[DType, str | None], ...]) -> str:
    unusual = [dtype for dtype, value in wanted if value != dtype]
    if not unusual:
        return f"remove SetDataType from kernel->OutputAt({index})"
    lines = simplest(index, dict(wanted), unusual)
    return " ".join(row.strip() for line in lines for row in line.rows)
