"""Diagnostics as SARIF 2.1.0, for code scanning."""

import hashlib
import os
import re
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from autoreg.model.places import Evidence, Location
from autoreg.model.text import printable
from autoreg.report.diagnostics import KINDS, Diagnostic

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)


def document(diagnostics: Iterable[Diagnostic]) -> dict[str, Any]:
    rules = [
        {"id": kind, "shortDescription": {"text": text}, "defaultConfiguration": {"level": level}}
        for kind, (level, text) in KINDS.items()
    ]
    run = {
        "tool": {"driver": {"name": "autoreg", "version": version("autoreg"), "rules": rules}},
        "results": [_result(each) for each in diagnostics],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _result(diagnostic: Diagnostic) -> dict[str, Any]:
    remarks = [each for each in diagnostic.details if isinstance(each, str)]
    evidence = [each for each in diagnostic.details if isinstance(each, Evidence)]
    identity = hashlib.sha256(ascii(diagnostic.subject).encode()).hexdigest()
    return {
        "ruleId": diagnostic.kind,
        "level": KINDS[diagnostic.kind][0],
        "message": _message(diagnostic.message, *remarks),
        "locations": [_location(diagnostic.location)],
        "relatedLocations": [
            {"id": number, "message": _message(each.note), **_location(each.location)}
            for number, each in enumerate(evidence, 1)
        ],
        "partialFingerprints": {"autoregSubject/v1": identity},
    }


def _message(*lines: str) -> dict[str, str]:
    """Even in plain text, SARIF takes `[text](target)` for a link and `{0}` for a placeholder."""
    text = re.sub(r"[\\\[\]]", r"\\\g<0>", "\n".join(map(printable, lines)))
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _location(location: Location) -> dict[str, Any]:
    artifact = {"uri": quote(os.fsencode(location.file)), "uriBaseId": "%SRCROOT%"}
    region = {"startLine": max(location.line, 1)}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}
