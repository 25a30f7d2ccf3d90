"""These edits change the messages that wait in a session's queue."""

from collections.abc import Callable
from functools import partial

from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.sessions.queue import QueueItem, Queues


class QueueEdits:
    def __init__(self, queues: Queues) -> None:
        self._queues = queues

    def reword(self, session_id: str, item_id: str, text: str) -> None:
        self._queues.edit(session_id, item_id, well_formed(text))

    def move(self, session_id: str, item_id: str, step: int) -> None:
        self._queues.move(session_id, item_id, step)

    def remove(self, session_id: str, item: QueueItem, place: int) -> Callable[[], None]:
        """Return the edit that puts the message back at `place`, with its attachments."""
        context = self._queues.stored_context(session_id, item)
        self._queues.drop(session_id, item.id)
        return partial(self._queues.put_back, session_id, item, context, place)
