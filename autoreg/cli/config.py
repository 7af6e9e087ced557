"""`.autoreg.toml`: defaults for the command line's options, kept at the root of a checkout.

A key at the top applies to every command that has the option, and one in a command's table to that
command alone:

    paddle = "../Paddle"
    [alias]
    numl = "numel"
    [check]
    baseline = "autoreg-baseline.json"
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

from autoreg.model.code_lists import parse_codes
from autoreg.model.errors import UserError

FILE_NAME = ".autoreg.toml"

CHECK_FORMATS = ("text", "json", "sarif", "github", "html")
FORMATS = ("text", "json")

# What a value may be: a type, or one of some words. A Path is relative to the file.
# A list holds strings, and one string stands for a list of it.
Kind = type | tuple[str, ...]

_COMMON: dict[str, Kind] = {
    "paddle": Path,
    "alias": dict,
    "jobs": int,
    "no-cache": bool,
    "no-shortcuts": bool,
    "format": FORMATS,
}
_SCOPE: dict[str, Kind] = {"select": list, "backend": list}
_GATE: dict[str, Kind] = {"baseline": Path, "since": str, "fail-on": list, "all": bool}
_DELIVERY: dict[str, Kind] = {**_SCOPE, "tighten": bool, "templates": Path, "issue": int}
_TABLES: dict[str, dict[str, Kind]] = {
    "explain": _COMMON,
    "patch": {**_COMMON, **_DELIVERY},
    "batch": {**_COMMON, **_DELIVERY, "blacklist": ("each", "separate"), "column": str},
    "check": {**_COMMON, **_SCOPE, **_GATE, "format": CHECK_FORMATS},
}
_TOP = {key: kind for table in _TABLES.values() for key, kind in table.items()}
_CODE_KEYS = ("select", "fail-on")
_DESCRIPTIONS: dict[Kind, str] = {
    Path: "a path in quotes",
    str: "a string",
    list: "a string, or a list of strings",
    int: "a positive integer",
    bool: "true or false",
    dict: 'a table of OLD = "NEW"',
}


@dataclass(frozen=True)
class Config:
    """Checked values, by table; the top level is the table ""."""

    tables: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    def for_command(self, command: str) -> dict[str, Any]:
        kinds = _TABLES[command]
        shared = {
            key: value
            for key, value in self.tables.get("", {}).items()
            if key in kinds and _fits(value, kinds[key])
        }
        return {**shared, **self.tables.get(command, {})}


def load(root: Path) -> Config:
    path = root / FILE_NAME
    if not path.exists():
        return Config()
    document = _parse(path)
    top = {key: value for key, value in document.items() if key not in _TABLES}
    tables = {"": _read_table(path, "", top)}
    for name in _TABLES.keys() & document.keys():
        if not isinstance(document[name], dict):
            raise UserError(f"{path}: `{name}` must be a table, written [{name}]")
        tables[name] = _read_table(path, name, document[name])
    return Config(tables)


def _parse(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise UserError(f"{path} is not valid TOML: {error}") from None


def _read_table(path: Path, name: str, table: Mapping[str, Any]) -> dict[str, Any]:
    kinds = _TABLES.get(name, _TOP)
    place = f"{path}: [{name}]" if name else f"{path}:"
    values = {}
    for spelling, value in table.items():
        key = spelling.replace("_", "-")
        if key not in kinds:
            _refuse_key(place, spelling, [*kinds] if name else [*kinds, *_TABLES])
        kind = kinds[key]
        if kind is list and _fits(value, str):
            value = [value]
        if not _fits(value, kind):
            expected = f"one of {', '.join(kind)}" if isinstance(kind, tuple) else None
            raise UserError(
                f"{place} `{spelling}` must be {expected or _DESCRIPTIONS[kind]}, not {value!r}"
            )
        if key in _CODE_KEYS:
            _require_codes(f"{place} `{spelling}`", value)
        values[key] = str(path.parent / value) if kind is Path else value
    return values


def _require_codes(place: str, lists: list[str]) -> None:
    try:
        parse_codes(lists)
    except UserError as error:
        raise UserError(f"{place}: {error}") from None


def _refuse_key(place: str, key: str, known: list[str]) -> NoReturn:
    from difflib import get_close_matches

    near = get_close_matches(key, known, n=1)
    hint = f"did you mean `{near[0]}`?" if near else f"the keys are {', '.join(sorted(known))}"
    raise UserError(f"{place} unknown key `{key}`; {hint}")


def _fits(value: Any, kind: Kind) -> bool:
    if isinstance(kind, tuple):
        return value in kind
    if kind is dict:
        return isinstance(value, dict) and all(_fits(new, str) for new in value.values())
    if kind is list:
        return isinstance(value, list) and bool(value) and all(_fits(each, str) for each in value)
    if kind is int:
        return type(value) is int and value > 0
    if kind in (str, Path):
        return isinstance(value, str) and value != "" and "\0" not in value
    return isinstance(value, kind)
