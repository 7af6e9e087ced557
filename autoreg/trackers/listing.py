"""What a tracker is made of, and what is read from it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

# Whether a name, in lower case, means something in the checkout.
Known = Callable[[str], bool]

# Brackets around text that was struck out, and around the label and address of an image.
STRUCK, END_STRUCK, IMAGE, END_IMAGE = "\x01", "\x02", "\x03", "\x04"


@dataclass(frozen=True)
class TrackerRow:
    """A table's row or a list's item. Cells are plain text, but for the brackets above."""

    line: int
    cells: tuple[str, ...]

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    header: TrackerRow | None
    rows: tuple[TrackerRow, ...]


@dataclass(frozen=True)
class Item:
    name: str
    done: bool = False


@dataclass
class Listing:
    """The operators of a tracker, each once. `notes` accounts for every row that gave none."""

    notes: list[str] = field(default_factory=list)
    _done: dict[str, bool] = field(default_factory=dict)

    @property
    def items(self) -> list[Item]:
        return [Item(name, done) for name, done in self._done.items()]

    def add(self, row: TrackerRow, items: Iterable[Item]) -> None:
        for item in items:
            if item.name in self._done:
                same = self._done[item.name] == item.done
                verdict = "" if same else ", as done and as open, and counts as open"
                self.note(row, f"{item.name!r} is listed more than once{verdict}")
            self._done[item.name] = item.done and self._done.get(item.name, True)

    def note(self, row: TrackerRow, text: str) -> None:
        self.notes.append(f"line {row.line}: {text}")
