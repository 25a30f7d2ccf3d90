"""This module reads server-sent events as servers really send them.

That is looser than the standard.
"""

from collections.abc import Iterable, Iterator

from kxen_desktop.providers.loose_json import json_or_none


def events_in(pieces: Iterable[bytes]) -> Iterator[tuple[str, str]]:
    """Yield each event's name and data. Either may be empty."""
    name, data = "", list[str]()
    for line in _lines(pieces):
        field, _, value = line.partition(":")
        if field == "error":  # llama.cpp.
            name, data = "error", [f'{{"error":{value.strip()}}}']
        elif field == "event":
            name = value.strip()
        elif field == "data":
            data.append(value.removeprefix(" "))
        elif not line and data:
            yield name, "\n".join(data)
        if not line:
            name, data = "", []
    if json_or_none(last := "\n".join(data)):  # Some leave out the last blank line.
        yield name, last


def _lines(pieces: Iterable[bytes]) -> Iterator[str]:
    begun, after_cr = bytearray(), False
    for piece in filter(None, pieces):
        # A CR that ended the piece before may be half of a CRLF.
        for part in (piece.removeprefix(b"\n") if after_cr else piece).splitlines(keepends=True):
            begun += part
            if part.endswith((b"\r", b"\n")):
                yield _text(begun)
                begun.clear()
        after_cr = piece.endswith(b"\r")
    if begun:
        yield _text(begun)


def _text(line: bytearray) -> str:
    return line.rstrip(b"\r\n").decode("utf-8-sig", errors="replace")
