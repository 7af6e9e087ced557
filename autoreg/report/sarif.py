"""Diagnostics as SARIF 2.1.0, for code scanning."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from autoreg.gate.review import FAILING
from autoreg.model.faults import STATUS_CODES
from autoreg.model.places import Evidence, Location
from autoreg.model.text import printable
from autoreg.report.diagnostics import MEANINGS, UNUSED_IGNORE, Diagnostic, Level

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)


def document(diagnostics: Iterable[Diagnostic]) -> dict[str, Any]:
    seen: Counter[str] = Counter()
    results = []
    for each in diagnostics:
        seen[each.subject] += 1
        results.append(_result(each, seen[each.subject]))
    rules = [_rule(kind, meaning) for kind, meaning in MEANINGS.items()]
    driver = {"name": "autoreg", "version": version("autoreg"), "rules": rules}
    run = {"tool": {"driver": driver}, "results": results}
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(kind: str, meaning: str) -> dict[str, Any]:
    level = (
        Level.ERROR if kind in FAILING else Level.NOTE if kind in STATUS_CODES else Level.WARNING
    )
    advice = (
        f"{meaning} `autoreg explain NAME` gives the reasons, and `autoreg patch NAME` a fix. "
        f"See docs/faults.md#{kind} in autoreg."
    )
    return {
        "id": kind,
        "shortDescription": {"text": meaning},
        "fullDescription": {"text": meaning},
        "help": {"text": meaning if kind == UNUSED_IGNORE else advice},
        "defaultConfiguration": {"level": level},
    }


def _result(diagnostic: Diagnostic, occurrence: int) -> dict[str, Any]:
    """`occurrence` tells apart the results that have one subject."""
    remarks = [each for each in diagnostic.details if isinstance(each, str)]
    evidence = [each for each in diagnostic.details if isinstance(each, Evidence)]
    identity = hashlib.sha256(ascii(diagnostic.subject).encode()).hexdigest()
    identity += f":{occurrence}" if occurrence > 1 else ""
    return {
        "ruleId": diagnostic.kind,
        "level": diagnostic.level,
        "message": _message(diagnostic.headline, *remarks),
        "locations": [_location(diagnostic.location)],
        "relatedLocations": [
            {"id": number, "message": _message(each.note), **_location(each.location)}
            for number, each in enumerate(evidence, 1)
        ],
        "partialFingerprints": {"autoregSubject/v1": identity},
        "properties": {"impact": diagnostic.impact} if diagnostic.impact else {},
    }


def _message(*lines: str) -> dict[str, str]:
    """Even in plain text, SARIF takes `[text](target)` for a link and `{0}` for a placeholder."""
    text = re.sub(r"[\\\[\]]", r"\\\g<0>", "\n".join(map(printable, lines)))
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _location(location: Location) -> dict[str, Any]:
    artifact = {"uri": quote(os.fsencode(location.file)), "uriBaseId": "%SRCROOT%"}
    region = {"startLine": max(location.line, 1)}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}
