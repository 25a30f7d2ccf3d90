"""This module keeps a line about each run in `cache/bot-runs.json`.

Thousands of runs then need not be read again.
"""

import threading
from contextlib import suppress

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.base.json_write import compact
from kxen_desktop.store.base.records import OwnRecord, Record, UInt
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.bots.run import OPEN, BotRun
from kxen_desktop.store.bots.stream import Stream
from kxen_desktop.store.bots.streams import Streams

_WORTH_SAVING = 20  # Runs that the file lacks.


class Outline(Record):
    id: str
    bot_id: str
    status: str
    created_at_ms: UInt
    is_test: bool
    stamp: str


class _Saved(OwnRecord):
    runs: list[Outline]


class Outlines:
    """This cache trusts an outline while its stream's stamp stays the same."""

    def __init__(self, storage: Storage, runs: Streams[BotRun]) -> None:
        self._storage, self._runs = storage, runs
        self._path = storage.layout / "cache" / "bot-runs.json"
        self._guard = threading.Lock()
        self._known: dict[str, Outline] | None = None
        self._unsaved = 0

    def all(self) -> list[Outline]:
        """Return the outlines of the runs that can be read, oldest first."""
        with self._guard:
            known = self._load() if self._known is None else self._known
            found = filter(None, (self._outline(it, known.get(it.id)) for it in self._runs))
            outlines = sorted(found, key=lambda it: it.created_at_ms)
            self._known = {it.id: it for it in outlines}
            if self._unsaved >= _WORTH_SAVING:
                self._unsaved = 0
                with suppress(KxenError):
                    self._storage.save(self._path, compact(_Saved(runs=outlines)))
            return outlines

    def _outline(self, stream: Stream[BotRun], known: Outline | None) -> Outline | None:
        try:
            stamp = str(self._storage.fs.stamp(stream.path))
        except OSError:
            return None
        if known and known.stamp == stamp:
            return known
        if (run := self._runs.find(stream.id)) is None:
            return None
        if run.status not in OPEN:
            self._unsaved += 1
            stream.forget()
        return Outline(
            id=run.id,
            bot_id=run.spec.bot_id,
            status=run.status,
            created_at_ms=run.created_at_ms,
            is_test=run.spec.trigger.kind == "builder_test",
            stamp=stamp,
        )

    def _load(self) -> dict[str, Outline]:
        saved = self._storage.hint(self._path, _Saved)
        return {it.id: it for it in saved.runs} if saved else {}
