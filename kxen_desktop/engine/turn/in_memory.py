"""This conversation is a list, for work whose history is short or is kept by someone else."""

import math
from bisect import bisect_left
from itertools import accumulate

from kxen_desktop.engine.models.choice import Models
from kxen_desktop.engine.turn.context_size import USUAL_LIMIT
from kxen_desktop.engine.turn.history import as_plain_text
from kxen_desktop.engine.turn.journal import NoJournal, TurnJournal
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.sessions.endings import Ending
from kxen_desktop.store.sessions.reader import History
from kxen_desktop.store.sessions.records import Message

_BYTES_PER_TOKEN = 2.5  # Fewer than is usual, which leaves room for the prompt and the reply.
_LEFT_OUT = "Your earlier messages no longer fit, and are left out."  # English


class MemoryConversation:
    def __init__(self, models: Models, messages: list[Message]) -> None:
        self._models, self.messages = models, messages

    def begin_reply(self, model: ModelRef) -> TurnJournal:
        return NoJournal()

    def history(self, model: ModelRef) -> History:
        return newest_that_fit(self.messages, self._models.context_limit(model))

    def plan(self, round_: Message) -> Message:
        return round_

    def add_round(self, round_: Message) -> None:
        self.messages.append(round_)

    def close(self, closing: Message, ending: Ending) -> Message:
        self.messages.append(closing)
        return closing


def newest_that_fit(messages: list[Message], context_limit: int | None) -> History:
    """Leave out a third of the room at a time, so that most requests keep the last one's start."""
    room = (context_limit or USUAL_LIMIT) * _BYTES_PER_TOKEN
    starts = list(accumulate((len(as_plain_text(it).encode()) for it in messages), initial=0))
    excess, step = starts[-1] - room, room / 3
    cleared = math.ceil(excess / step) * step if excess > 0 else 0
    first = max(min(bisect_left(starts, cleared), len(messages) - 1), 0)
    return History(_LEFT_OUT if first else None, iter(messages[first:]))
