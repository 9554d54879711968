"""Keeping users' text harmless in a terminal."""


def printable(text: str) -> str:
    """The text with each control character written as its escape, so that none can act."""
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)
