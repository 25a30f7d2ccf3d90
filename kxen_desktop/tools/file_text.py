"""A workspace's file becomes text here, in such a way that its bytes can be put back."""

import hashlib
import re
import zlib
from pathlib import Path

from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.text import encoding_of
from kxen_desktop.tools.interface import ToolContext
from kxen_desktop.tools.processes import as_plain_output

MOST_FILE_BYTES = 10 * 2**20
LONGEST_LINE = 2_000
_UNKNOWN_BYTE = re.compile("[\udc80-\udcff]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+[0-9@-~]?")  # The second byte of a pair may look like ASCII.


@frozen
class FileText:
    """A byte that is not UTF-8 stands in `text` as a lone surrogate, and is saved as it was."""

    name: str
    text: str
    encoding: str
    data: bytes

    @classmethod
    def of(cls, name: str, data: bytes) -> "FileText":
        try:
            text = data.decode(encoding := encoding_of(data), "surrogateescape")
        except UnicodeDecodeError:
            text = "\0"
        if "\0" in text:
            raise Invalid(f"{name} cannot be read: it is binary, or a mix of UTF-8 and UTF-16.")
        return cls(name, text, encoding, data)

    @property
    def has_unknown_bytes(self) -> bool:
        return bool(_UNKNOWN_BYTE.search(self.text))

    def saved(self, text: str) -> bytes:
        """Return the file with its new text, unless a byte that was not touched might change."""
        if self.text.encode(self.encoding, "surrogateescape") != self.data:
            raise Invalid(f"{self.name} is in a form of UTF-16 that would not be kept.")
        if self.has_unknown_bytes and _NOT_ASCII.findall(text) != _NOT_ASCII.findall(self.text):
            raise Invalid(
                f"{self.name} is not UTF-8, and its encoding is unknown, so only its ASCII parts "
                "can be changed. Convert it to UTF-8 first, for instance with iconv."
            )
        return text.encode(self.encoding, "surrogateescape")


def read_bytes(context: ToolContext, path: Path, most: int = MOST_FILE_BYTES) -> bytes:
    stamp, name = context.root.fs.stamp(path), context.workspace.name_of(path)
    if stamp is None:
        raise Invalid(f"{name} does not exist.")
    if stamp.is_folder:
        raise Invalid(f"{name} is a folder. Use glob to list it.")
    if stamp.size > most:
        advice = " Use grep to search it." * (most == MOST_FILE_BYTES)
        raise Invalid(f"{name} is larger than {most >> 20} MB.{advice}")
    return context.root.fs.read(path) if stamp.size else b""  # A pipe has no size, and would hang.


def kept_output(context: ToolContext, name: str) -> str:
    return as_plain_output(context.commands.long_outputs.read(context.session_id, name))


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def lines_of(text: str) -> list[str]:
    """Split `text` into lines that keep their ends.

    A form feed or a Unicode separator does not end one.
    """
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def anchor_of(number: int, line: str) -> str:
    return f"{number}#{zlib.crc32(line.rstrip().encode(errors='replace')) & 0xFFFF:04x}"
