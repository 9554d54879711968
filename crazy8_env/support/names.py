"""Keeping users' text harmless in a terminal and in a spreadsheet."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any


def printable(text: str) -> str:
    """The text with each control character written as its escape, so that none can act."""
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def as_csv(rows: Sequence[Mapping[str, Any]], **dialect: Any) -> str:
    """A column for each key of any row."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list({key: None for row in rows for key in row}), **dialect)
    writer.writeheader()
    writer.writerows({key: _as_cell(value) for key, value in row.items()} for row in rows)
    return text.getvalue()


def _as_cell(value: object) -> object:
    """A value for a CSV file. Text that a spreadsheet would run as a formula gets a quote before it."""
    return f"'{value}" if isinstance(value, str) and value.lstrip()[:1] in tuple("=+-@") else value
