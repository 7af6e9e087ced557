"""Diagnostics as the workflow commands that make GitHub Actions annotate a pull request."""

from autoreg.model.text import printable
from autoreg.report.diagnostics import KINDS, Diagnostic

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = {**_IN_MESSAGE, **str.maketrans({":": "%3A", ",": "%2C"})}


def annotation(diagnostic: Diagnostic) -> str:
    """`::error file=a.cc,line=3,title=autoreg%3A missing::topk (CPU) output 1 ...`, on one line."""
    properties = {
        "file": diagnostic.location.file,
        "line": str(diagnostic.location.line),
        "title": f"autoreg: {diagnostic.kind}",
    }
    head = ",".join(f"{key}={value.translate(_IN_PROPERTY)}" for key, value in properties.items())
    lines = [diagnostic.message, *map(str, diagnostic.details)]
    message = "\n".join(map(printable, lines)).translate(_IN_MESSAGE)
    return f"::{_COMMANDS[KINDS[diagnostic.kind][0]]} {head}::{message}"
