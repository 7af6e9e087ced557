"""Diagnostics as the workflow commands that make GitHub Actions annotate a pull request."""

from collections import Counter
from collections.abc import Sequence

from autoreg.model.text import printable
from autoreg.report.diagnostics import Diagnostic, Level

MOST_ANNOTATIONS = 10  # GitHub drops the others of a step without a word

_COMMANDS = {Level.ERROR: "error", Level.WARNING: "warning", Level.NOTE: "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = {**_IN_MESSAGE, **str.maketrans({":": "%3A", ",": "%2C"})}


def annotations(diagnostics: Sequence[Diagnostic]) -> list[str]:
    """The first few. If they aren't all, the last annotation counts the rest."""
    if len(diagnostics) <= MOST_ANNOTATIONS:
        return list(map(_annotation, diagnostics))
    shown, rest = diagnostics[: MOST_ANNOTATIONS - 1], diagnostics[MOST_ANNOTATIONS - 1 :]
    kinds = Counter(each.kind for each in rest)
    tally = ", ".join(f"{number:,} {kind}" for kind, number in kinds.items())
    last = (
        f"::notice title=autoreg::{len(rest):,} more are left out ({tally}), as GitHub shows "
        f"{MOST_ANNOTATIONS} annotations a step. --format text or sarif has them all."
    )
    return [*map(_annotation, shown), last]


def _annotation(diagnostic: Diagnostic) -> str:
    """`::error file=a.cc,line=3,title=autoreg%3A missing::topk (CPU) output 1 ...`, on one line."""
    properties = {
        "file": diagnostic.location.file,
        "line": str(diagnostic.location.line),
        "title": f"autoreg: {diagnostic.kind}",
    }
    head = ",".join(f"{key}={value.translate(_IN_PROPERTY)}" for key, value in properties.items())
    lines = [diagnostic.headline, *map(str, diagnostic.details)]
    message = "\n".join(map(printable, lines)).translate(_IN_MESSAGE)
    return f"::{_COMMANDS[diagnostic.level]} {head}::{message}"
