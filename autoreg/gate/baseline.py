"""The baseline file: known faults as JSON, sorted and one to a line so that it merges well."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from autoreg.deliver.write import write_changes
from autoreg.gate.known import KnownCell, KnownFault
from autoreg.model.edits import Change
from autoreg.model.errors import UserError
from autoreg.model.faults import STATUS_CODES, Code

VERSION = 2

T = TypeVar("T")


@dataclass(frozen=True)
class Baseline:
    """It speaks of `codes` alone: faults of the others weren't sought when it was written."""

    codes: frozenset[Code]
    faults: Sequence[KnownFault]

    def updated(
        self, new: "Baseline", was_checked: Callable[[KnownFault], bool] | None
    ) -> "Baseline":
        """With `new` in place of what its run saw: all sites, or those that `was_checked`."""
        kept = (
            each
            for each in self.faults
            if each.code not in new.codes or (was_checked and not was_checked(each))
        )
        return Baseline(self.codes if was_checked else self.codes | new.codes, [*new.faults, *kept])


def to_document(baseline: Baseline) -> dict[str, Any]:
    return {
        "version": VERSION,
        "codes": tuple(code for code in Code if code in baseline.codes),
        "findings": [_to_entry(each) for each in sorted(baseline.faults)],
    }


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


def read(path: Path) -> Baseline:
    try:
        document = json.loads(path.read_bytes())
        version = _field(document, "version", int)
        if version not in (1, VERSION):
            raise UserError(
                f"the baseline {path} has version {version}, and this autoreg reads up to version "
                f"{VERSION}; upgrade autoreg, or write the file again with --write-baseline"
            )
        faults = [_from_entry(entry, version) for entry in _field(document, "findings", list)]
        document.setdefault("codes", list(STATUS_CODES if version == 1 else Code))
        codes = map(Code, _field(document, "codes", list))
        return Baseline(frozenset(codes), faults)
    except OSError as error:
        raise UserError(f"cannot read the baseline {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not a baseline: {error}") from None


def _to_entry(known: KnownFault) -> dict[str, Any]:
    return {
        "kernel": known.kernel,
        "backend": known.backend,
        **({"owner": known.owner} if known.owner else {}),
        "layout": known.layout,
        "output": known.output,
        "guards": known.guards,
        "code": known.code,
        **({"operator": known.operator} if known.operator else {}),
        "inferred": {cell.dtype: cell.inferred for cell in known.cells},
        _declared_key(known.code): {cell.dtype: cell.declared for cell in known.cells},
    }


def _from_entry(entry: Any, version: int) -> KnownFault:
    inferred = _field(entry, "inferred", dict)
    code = Code(_field(entry, "status" if version == 1 else "code", str))
    declared = _field(entry, _declared_key(code), dict)
    cells = (
        KnownCell(dtype, _field(inferred, dtype, str), _field(declared, dtype, str))
        for dtype in inferred
    )
    return KnownFault(
        kernel=_field(entry, "kernel", str),
        backend=_field(entry, "backend", str),
        layout=_field(entry, "layout", str),
        output=_field(entry, "output", int),
        guards=tuple(map(str, _field(entry, "guards", list))),
        code=code,
        operator=_field(entry, "operator", str) if "operator" in entry else "",
        cells=tuple(sorted(cells)),
        owner=_field(entry, "owner", str) if "owner" in entry else "",
    )


def _declared_key(code: Code) -> str:
    return "registered" if code in STATUS_CODES else "declared"


def _field(entry: Any, key: str, kind: type[T]) -> T:
    value = entry.get(key) if isinstance(entry, dict) else None
    if not isinstance(value, kind) or isinstance(value, bool):
        raise ValueError(f"`{key}` is absent or of the wrong type")
    return value
