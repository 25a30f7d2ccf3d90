"""This module handles text as people save it, and as models and text boxes produce it."""

import json
import re

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid

_INVISIBLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff]"
)


def encoding_of(start: bytes) -> str:
    """Return the encoding, which is UTF-8 unless a byte order mark says otherwise.

    Nothing is guessed.
    """
    return json.detect_encoding(start[:3].ljust(3))  # Given three bytes, it looks only for a mark.


def decode_text(data: bytes) -> str:
    try:
        return data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Invalid(
            tr("line {line} is not UTF-8 text; save the file as UTF-8", line=line)
        ) from None


def plain_text(data: bytes) -> str:
    """Decode a file that may be anything, for a model to read."""
    if "\0" in data.decode(encoding_of(data), "replace"):
        raise Invalid(tr("it is binary, or partly UTF-16, as PowerShell's >> leaves a file"))
    return decode_text(data)


def well_formed(text: str) -> str:
    """Join surrogate pairs and replace stray halves, which no file or request can carry."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def with_visible_controls(text: str) -> str:
    """Make the control characters visible in what is being approved.

    Nothing may hide, reorder or overwrite a part of it.
    """
    return _INVISIBLE.sub(lambda found: f"⟨U+{ord(found[0]):04X}⟩", text)
