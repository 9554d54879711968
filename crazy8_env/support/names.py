"""Keeping users' text harmless in a terminal and in a spreadsheet."""


def printable(text: str) -> str:
    """The text with each control character written as its escape, so that none can act."""
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def as_cell(value: object) -> object:
    """A value for a CSV file. Text that a spreadsheet would run as a formula gets a quote before it."""
    return f"'{value}" if isinstance(value, str) and value.lstrip()[:1] in tuple("=+-@") else value
