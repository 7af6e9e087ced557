"""The baseline file: known findings as JSON, sorted and one to a line so that it merges well."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from autoreg.deliver.write import write_changes
from autoreg.gate.known import Cell, Record
from autoreg.model.edits import Change
from autoreg.model.errors import UserError
from autoreg.model.findings import Status

VERSION = 1

T = TypeVar("T")


def to_document(records: Iterable[Record]) -> dict[str, Any]:
    return {"version": VERSION, "findings": [_to_entry(each) for each in sorted(records)]}


def write(path: Path, data: bytes) -> None:
    """A baseline that exists is replaced whole or not at all."""
    try:
        if path.is_file():
            target = path.resolve()
            write_changes(target.parent, [Change(target.name, target.read_bytes(), data)])
        else:
            path.write_bytes(data)
    except OSError as error:
        raise UserError(f"cannot write the baseline {path}: {error.strerror}") from None


def read(path: Path) -> list[Record]:
    try:
        document = json.loads(path.read_bytes())
        version = _field(document, "version", int)
        if version != VERSION:
            raise UserError(
                f"the baseline {path} has version {version}, and this autoreg reads version "
                f"{VERSION}; upgrade autoreg, or write the file again with --write-baseline"
            )
        return [_from_entry(entry) for entry in _field(document, "findings", list)]
    except OSError as error:
        raise UserError(f"cannot read the baseline {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not a baseline: {error}") from None


def _to_entry(record: Record) -> dict[str, Any]:
    return {
        "kernel": record.kernel,
        "backend": record.backend,
        "layout": record.layout,
        "output": record.output,
        "guards": record.guards,
        "status": record.status,
        "inferred": {cell.dtype: cell.inferred for cell in record.cells},
        "registered": {cell.dtype: cell.registered for cell in record.cells},
    }


def _from_entry(entry: Any) -> Record:
    inferred, registered = _field(entry, "inferred", dict), _field(entry, "registered", dict)
    cells = (
        Cell(dtype, _field(inferred, dtype, str), _field(registered, dtype, str))
        for dtype in inferred
    )
    return Record(
        kernel=_field(entry, "kernel", str),
        backend=_field(entry, "backend", str),
        layout=_field(entry, "layout", str),
        output=_field(entry, "output", int),
        guards=tuple(map(str, _field(entry, "guards", list))),
        status=Status(_field(entry, "status", str)),
        cells=tuple(sorted(cells)),
    )


def _field(entry: Any, key: str, kind: type[T]) -> T:
    value = entry.get(key) if isinstance(entry, dict) else None
    if not isinstance(value, kind) or isinstance(value, bool):
        raise ValueError(f"`{key}` is absent or of the wrong type")
    return value
