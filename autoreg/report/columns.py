"""Lays rows of text out in columns."""

import sys
from collections.abc import Sequence


def aligned(rows: Sequence[Sequence[str]], widest: int = sys.maxsize) -> list[str]:
    """A cell that is longer than `widest` pushes the rest of its own row aside, and no other."""
    widths = [min(max(map(len, column)), widest) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
