"""This module translates words for the user in the layers that have no Qt.

They are English until a window says otherwise.

Like Qt's own translators, the choice holds for the whole process.
"""

from collections.abc import Callable

CONTEXT = "Core"  # In the Qt Linguist files.

_translate: Callable[[str], str] = str


def use_translation(translate: Callable[[str], str]) -> None:
    global _translate
    _translate = translate


def tr(text: str, /, **values: object) -> str:
    """Translate `text`, which is a literal or went through `marked`.

    `values` fill its `{names}`.
    """
    translated = _translate(text)
    return translated.format(**values) if values else translated


def marked(text: str) -> str:
    """Have a constant translated. It goes through `tr` where it is shown."""
    return text
