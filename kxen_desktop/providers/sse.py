"""Server-sent events as servers really send them, put into the one form that both SDKs take."""

import re
from collections.abc import Iterable, Iterator

from kxen_desktop.providers.loose_json import json_or_none

_LINE_END = re.compile(rb"\r\n|\n|\r(?!\Z)")  # A last CR may be half of a CRLF.


def events_in(pieces: Iterable[bytes]) -> Iterator[tuple[str, str]]:
    """Each event's name and data. Either may be empty."""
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


def written(name: str, data: str) -> bytes:
    """One SDK gives up over an event without data, and the other skips one without a name."""
    if name == "ping" or not data.strip():
        return b""
    lines = "".join(f"data: {line}\n" for line in data.split("\n"))
    return f"event: {name or 'message'}\n{lines}\n".encode()


def _lines(pieces: Iterable[bytes]) -> Iterator[str]:
    rest = b""
    for piece in pieces:
        *lines, rest = _LINE_END.split(rest + piece)
        yield from (it.decode(errors="replace").removeprefix("\ufeff") for it in lines)
    if rest:
        yield rest.decode(errors="replace").removesuffix("\r")
