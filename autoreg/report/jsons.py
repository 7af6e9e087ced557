"""How every JSON document is printed."""

import json
from collections.abc import Mapping
from typing import Any

SCHEMA = 1


def dump(document: Mapping[str, Any]) -> bytes:
    """ASCII JSON with a line for each item of a top-level list.

    That suits grep and diff, and `indent` would take the several times slower pure Python encoder.
    """
    members = [f"{json.dumps(key)}: {_member(value)}" for key, value in document.items()]
    return ("{" + ", ".join(members) + "}\n").encode("ascii")


def _member(value: Any) -> str:
    if isinstance(value, list) and value:
        return "[\n" + ",\n".join(map(json.dumps, value)) + "\n]"
    return json.dumps(value)
