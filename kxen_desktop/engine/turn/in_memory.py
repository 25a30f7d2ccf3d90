"""This conversation is a list, for work whose history is short or is kept by someone else."""

import math
from bisect import bisect_left
from dataclasses import replace
from itertools import accumulate

from kxen_desktop.engine.models.choice import Models
from kxen_desktop.engine.turn.context_size import USUAL_LIMIT
from kxen_desktop.engine.turn.history import as_plain_text
from kxen_desktop.engine.turn.journal import NoJournal, TurnJournal
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.sessions.endings import Ending
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.sessions.reader import History
from kxen_desktop.store.sessions.records import Message

_BYTES_PER_TOKEN = 2.5  # Fewer than is usual, which leaves room for the prompt and the reply.
_LEFT_OUT = "Your earlier messages no longer fit, and are left out."  # English


class MemoryConversation:
    def __init__(self, models: Models, messages: list[Message]) -> None:
        self._window, self.messages = SlidingWindow(models), messages

    def begin_reply(self, model: ModelRef) -> TurnJournal:
        return NoJournal()

    def history(self, model: ModelRef) -> History:
        return self._window.over(self.messages, model)

    def make_room(self, model: ModelRef) -> bool:
        return self._window.narrow()

    def plan(self, round_: Message) -> Message:
        return round_

    def add_round(self, round_: Message) -> None:
        self.messages.append(round_)

    def close(self, closing: Message, ending: Ending) -> Message:
        self.messages.append(closing)
        return closing


class SlidingWindow:
    """This window shows the newest messages that fit, and what the user said before them."""

    def __init__(self, models: Models) -> None:
        self._models = models
        self._most: float = math.inf  # In tokens, once the provider has refused a request.
        self._shown: list[Message] = []

    def over(self, messages: list[Message], model: ModelRef) -> History:
        limit = min(self._models.context_limit(model) or USUAL_LIMIT, self._most)
        history = newest_that_fit(messages, limit)
        self._shown = list(history.messages)
        return replace(history, messages=iter(self._shown))

    def narrow(self) -> bool:
        self._most = sum(map(_size, self._shown)) / _BYTES_PER_TOKEN / 2
        return len(self._shown) > 1


def newest_that_fit(messages: list[Message], context_limit: float) -> History:
    """Leave out a third of the room at a time, so that most requests keep the last one's start."""
    room = context_limit * _BYTES_PER_TOKEN
    starts = list(accumulate(map(_size, messages), initial=0))
    excess, step = starts[-1] - room, room / 3
    cleared = math.ceil(excess / step) * step if excess > 0 else 0
    first = max(min(bisect_left(starts, cleared), len(messages) - 1), 0)
    task, *later = [Prompt.of(it).text for it in messages[:first] if it.role == "user"] or [""]
    fitting = bisect_left(list(accumulate(map(len, reversed(later)))), step)
    words = [it for it in (task, *later[len(later) - fitting :]) if it]
    return History(_LEFT_OUT if first else None, iter(messages[first:]), words)


def _size(message: Message) -> int:
    return len(as_plain_text(message).encode())
