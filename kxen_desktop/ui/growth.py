"""This module joins the pieces of a reply that arrive while the GUI thread is busy.

A signal for each token would pile up faster than the window can take them.
"""

import threading
from dataclasses import dataclass

from kxen_desktop.engine.events import ReplyGrew


@dataclass(eq=False)
class GrowthBatch:
    pieces: list[ReplyGrew]


class PendingGrowth:
    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._open: dict[str, GrowthBatch] = {}

    def add(self, piece: ReplyGrew) -> GrowthBatch | None:
        """Return a new batch to send, or None if the piece has joined one that is on its way."""
        with self._guard:
            if batch := self._open.get(piece.session_id):
                batch.pieces.append(piece)
                return None
            batch = self._open[piece.session_id] = GrowthBatch([piece])
            return batch

    def seal(self) -> None:
        """Call before any other change is sent, so that no later piece overtakes it."""
        with self._guard:
            self._open.clear()

    def take(self, batch: GrowthBatch) -> ReplyGrew:
        session_id = batch.pieces[0].session_id
        with self._guard:
            if self._open.get(session_id) is batch:
                del self._open[session_id]
        text = "".join(it.text for it in batch.pieces)
        return ReplyGrew(session_id, text, "".join(it.reasoning for it in batch.pieces))
