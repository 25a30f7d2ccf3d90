"""Text as people save it, and as models and text boxes produce it."""

import codecs

from kxen_desktop.store.errors import Invalid


def encoding_of(start: bytes) -> str:
    """UTF-8, unless the first bytes show what Notepad and PowerShell call Unicode."""
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if len(start) >= 2 and start[:2].count(0) == 1:
        return "utf-16-be" if start[0] == 0 else "utf-16-le"
    return "utf-8-sig"


def decode_text(data: bytes) -> str:
    try:
        return data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Invalid(f"line {line} is not UTF-8 text; save the file as UTF-8") from None


def well_formed(text: str) -> str:
    """Join surrogate pairs and replace stray halves, which no file or request can carry."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
