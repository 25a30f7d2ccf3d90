"""This module defines the text of a message that can be found, and how it is compared."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Any

from kxen_desktop.store.sessions.endings import split_ending
from kxen_desktop.store.sessions.records import Message

_BEFORE, _AFTER = 50, 150  # Characters of a snippet, around the match.
_PIECE = 2**16
_FOLDED_ASCII = bytes(
    ord(" " if it.isspace() or it == "\0" else it) for it in map(chr, range(128))
).lower() + bytes(128)


def text_of(message: Message) -> str:
    """Return all the text that the transcript can show of a message."""
    pieces: list[str] = []
    parts, ending = split_ending(message)
    for part in parts:
        if part.type == "text" or part.type == "reasoning":
            pieces.append(part.text)
        elif part.type == "tool_call":
            # A summary that is only its arguments as JSON would put braces into snippets.
            is_echo = part.args is not None and str(part.input).startswith('{"')
            summary = None if is_echo else part.input
            pieces += dict.fromkeys([part.name, *_values(summary), *_values(part.args)])
            pieces.append(part.output)
        elif part.type == "approval":
            pieces.append(part.command)
    return "\n".join([*pieces, ending.error]).strip()


def folded(text: str) -> str:
    """Case is ignored, and so is how much white space lies between two words."""
    return _spaced(text).casefold()


def folded_bytes(text: str, step: Callable[[], None]) -> bytes:
    """Return `folded(text)` in UTF-8, with a step between the pieces of a long text."""
    if len(text) <= _PIECE:
        return _folded_piece(text)
    pieces, is_apart = list[bytes](), False
    for start in range(0, len(text), _PIECE):
        step()
        piece = text[start : start + _PIECE]
        is_apart |= not _spaced(piece[0])
        if words := _folded_piece(piece):
            pieces.append(b" " + words if is_apart and pieces else words)
        is_apart = not _spaced(piece[-1])
    return b"".join(pieces)


def snippet_of(text: str, needle: str) -> tuple[str, list[tuple[int, int]]] | None:
    """Return one line around the first match of a folded `needle`, and the matches' places."""
    text = _spaced(text)
    if (first := next(_spans(text, needle), None)) is None:
        return None
    start, end = max(first[0] - _BEFORE, 0), first[1] + _AFTER
    if start and (space := text.find(" ", start, first[0])) >= 0:
        start = space + 1
    snippet = "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
    return snippet, list(_spans(snippet, needle))


def _folded_piece(text: str) -> bytes:
    if not text.isascii():
        return folded(text).encode()
    data = text.encode().translate(_FOLDED_ASCII)  # It spares making an object of each word.
    return b" ".join(filter(None, map(bytes.strip, data.split(b"  "))))


def _spaced(text: str) -> str:
    return " ".join(text.replace("\0", " ").split())


def _spans(text: str, needle: str) -> Iterator[tuple[int, int]]:
    haystack = text.casefold()
    spans = (it.span() for it in re.finditer(re.escape(needle), haystack))
    if len(haystack) == len(text):
        return spans
    ends = list(accumulate(len(it.casefold()) for it in text))  # As where ß becomes ss.
    return ((bisect_right(ends, start), bisect_left(ends, end) + 1) for start, end in spans)


def _values(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _values(item)
    elif value is not None:
        yield str(value)
