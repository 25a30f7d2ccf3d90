"""Stored text must not be able to steer the terminal or the program that shows it."""

import re

_CONTROL = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


def without_controls(text: str) -> str:
    """Return `text` without control characters. Tabs and whole line ends stay."""
    return _CONTROL.sub("\ufffd", text)
