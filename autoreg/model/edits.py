"""Changes to files, as byte splices."""

from collections.abc import Iterable
from dataclasses import dataclass

from autoreg.model.places import Span


@dataclass(frozen=True, slots=True, order=True)
class Edit:
    span: Span
    text: bytes


@dataclass(frozen=True, slots=True)
class Change:
    """A whole file, as it was read and as it should become."""

    file: str
    before: bytes
    after: bytes


def splice(data: bytes, edits: Iterable[Edit]) -> bytes:
    """Apply edits of one file. Equal edits count once; overlapping ones are an error."""
    pieces, position = [], 0
    for edit in sorted(set(edits)):
        if edit.span.start < position:
            raise ValueError(f"overlapping edits in {edit.span.file}")
        pieces += [data[position : edit.span.start], edit.text]
        position = edit.span.end
    return b"".join([*pieces, data[position:]])
