"""Text as people save it, and as models and text boxes produce it."""

import codecs
import re
from dataclasses import dataclass

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid

GBK = "gb18030"  # Its superset.
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff]"
)
_CONTROL = re.compile(r"[\x00-\x06\x0e-\x19]")


@dataclass(frozen=True)
class SavedText:
    """A file's text, and what it takes to save it the same way again."""

    text: str
    encoding: str = "utf-8"
    mark: bytes = b""

    @classmethod
    def of(cls, data: bytes) -> "SavedText":
        mark = next((it for it in _MARKS if data.startswith(it)), b"")
        for encoding in [_MARKS[mark]] if mark else [encoding_of(data).removesuffix("-sig"), GBK]:
            try:
                text = data[len(mark) :].decode(encoding)
            except UnicodeDecodeError:
                continue
            if not _CONTROL.search(text) and (encoding != GBK or _looks_chinese(text)):
                return cls(text, encoding, mark)
        raise Invalid(tr("it is binary, or text that is not in UTF-8, UTF-16 or GBK"))

    def saved(self, text: str) -> bytes:
        return self.mark + text.encode(self.encoding)


def _looks_chinese(text: str) -> bool:
    """Western code pages often pass as GBK, but then give only its rarest characters."""
    foreign = [character for character in text if not character.isascii()]
    common = sum(bool(character.encode("gb2312", "ignore")) for character in foreign)
    return common * 3 >= len(foreign)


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
        raise Invalid(
            tr("line {line} is not UTF-8 text; save the file as UTF-8", line=line)
        ) from None


def well_formed(text: str) -> str:
    """Join surrogate pairs and replace stray halves, which no file or request can carry."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def with_visible_controls(text: str) -> str:
    """For what is being approved: nothing may hide, reorder or overwrite a part of it."""
    return _INVISIBLE.sub(lambda found: f"⟨U+{ord(found[0]):04X}⟩", text)
