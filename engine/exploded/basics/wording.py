"""Amounts and tables, as plain text."""

from collections.abc import Sequence
from unicodedata import combining, east_asian_width


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def in_units(size: int) -> str:
    unit, each = ("GB", 1e9) if size >= 1e9 else ("MB", 1e6) if size >= 1e6 else ("kB", 1e3)
    return f"{size / each:,.1f} {unit}"


def table(rows: Sequence[Sequence[str]], align: str) -> str:
    """`align` has < or > for each column."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            f"{cell:{side}{max(1, width - _width(cell) + len(cell))}}"
            for cell, side, width in zip(row, align, widths, strict=True)
        ).rstrip()
        for row in rows
    )


def _width(text: str) -> int:
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)
