"""Lays rows of text out in columns."""

import sys
from collections.abc import Sequence


def aligned(
    rows: Sequence[Sequence[str]], widest: int = sys.maxsize, numbers_from: int = sys.maxsize
) -> list[str]:
    """A cell that is longer than `widest` pushes the rest of its own row aside, and no other.

    The column `numbers_from` and those after it are set to the right.
    """
    widths = [min(max(map(len, column)), widest) for column in zip(*rows, strict=True)]

    def padded(column: int, cell: str) -> str:
        return (cell.ljust if column < numbers_from else cell.rjust)(widths[column])

    return ["  ".join(padded(*each) for each in enumerate(row)).rstrip() for row in rows]
