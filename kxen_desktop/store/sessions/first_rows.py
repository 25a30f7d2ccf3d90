"""This module keeps the top of the session list in `cache/first-sessions.json`.

That saves reading every meta.

It holds only ids. The metas come from their own files, so a stale one shows nothing untrue.
"""

from contextlib import suppress

from pydantic import Field

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.base.ids import is_id
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.records import Id, OwnRecord
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.sessions.order import sort_key
from kxen_desktop.store.sessions.reader import Catalog, SessionReader

_NEWEST, _OF_TOP_WORKSPACE = 20, 30


class FirstSessions(OwnRecord):
    ids: list[Id] = Field(default_factory=list)


class SessionList:
    def __init__(self, storage: Storage, sessions: SessionReader) -> None:
        self._storage = storage
        self._sessions = sessions
        self._path = storage.layout / "cache" / "first-sessions.json"

    def first(self, also: str | None = None) -> Catalog:
        ids = self._remembered() or self._last_written()
        return self._sessions.catalog({*ids, *([also] if also and is_id(also) else [])})

    def whole(self) -> Catalog:
        self._storage.bulk_gate.step()
        catalog = self._sessions.catalog()
        newest = catalog.sessions[:_NEWEST]
        on_top = [it for it in catalog.sessions if it.directory == newest[0].directory]
        ids = sorted({it.id for it in newest + sorted(on_top, key=sort_key)[:_OF_TOP_WORKSPACE]})
        if ids != self._remembered():
            with suppress(KxenError):
                self._storage.save(self._path, pretty(FirstSessions(ids=ids)))
        return catalog

    def _remembered(self) -> list[str]:
        stored = self._storage.hint(self._path, FirstSessions)
        return stored.ids if stored else []

    def _last_written(self) -> list[str]:
        def written_at(session_id: str) -> int:
            with suppress(OSError):
                if stamp := self._storage.fs.stamp(self._sessions.folder / f"{session_id}.json"):
                    return stamp.modified_ns
            return 0

        ids = sorted(self._sessions.ids_with(".json"), key=written_at, reverse=True)
        return ids[: _NEWEST + _OF_TOP_WORKSPACE]
