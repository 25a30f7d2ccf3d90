"""This module limits what a model server may send. The manual states each limit."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace

from kxen_desktop.language import tr
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.providers.events import CallDelta, Event, Native, ReasoningDelta, TextDelta
from kxen_desktop.store.sessions.journal import MOST_REPLY_CHARACTERS

MOST_CALLS = 200
MOST_MODELS = 10_000
LONGEST_NAME = 1_000  # Of a model, a tool or a call.
MOST_EVENTS = 500_000  # The longest replies that models write have fewer tokens.
MOST_BYTES = 32_000_000  # Once decompressed.
_BYTES_FOR_EACH_EVENT = 500  # Besides those: every token comes in an envelope.
_MOST_LINES = 4 * MOST_EVENTS


def too_large(what: str) -> ModelError:
    return ModelError(Problem.TOO_LARGE, tr("The limit is {limit}.", limit=what))


class BodyLimit:
    """This limit is on the body of one HTTP answer, whatever it holds."""

    def __init__(self) -> None:
        self._bytes = self._lines = self._events = 0

    def within(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        for piece in pieces:
            self._bytes += len(piece)
            self._lines += max(piece.count(b"\n"), piece.count(b"\r"))
            if self._bytes > MOST_BYTES + self._events * _BYTES_FOR_EACH_EVENT:
                raise too_large(tr("{count} MB", count=MOST_BYTES // 10**6))
            if self._lines > _MOST_LINES:
                raise too_large(tr("{count:,} lines", count=_MOST_LINES))
            yield piece

    def count_event(self) -> None:
        self._events += 1
        if self._events > MOST_EVENTS:
            raise too_large(tr("{count:,} pieces", count=MOST_EVENTS))


def within_reply_limit(events: Iterable[Event]) -> Iterator[Event]:
    """Yield the events within the one limit that text, reasoning and calls share.

    Text is given as far as it fits.
    """
    left = MOST_REPLY_CHARACTERS
    for event in events:
        # It repeats the text, with signatures, so it is held against a limit of its own.
        if isinstance(event, Native) and _json_size(event.content) > 2 * MOST_REPLY_CHARACTERS:
            raise too_large(tr("{count:,} characters", count=2 * MOST_REPLY_CHARACTERS))
        if (size := _size(event)) > left:
            if isinstance(event, TextDelta | ReasoningDelta):
                yield replace(event, text=event.text[:left])
            raise too_large(tr("{count:,} characters", count=MOST_REPLY_CHARACTERS))
        left -= size
        yield event


def _size(event: Event) -> int:
    if isinstance(event, TextDelta | ReasoningDelta):
        return len(event.text)
    if isinstance(event, CallDelta):
        return len(event.arguments) + (_json_size(event.signature) if event.signature else 0)
    return 0


def _json_size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False))
