"""The index only says where to look. Each hit is read from its log, so none can be stale."""

import sqlite3
import threading
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from functools import cache, partial
from itertools import islice
from pathlib import Path

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.search.database import Database, Spoiled
from kxen_desktop.store.search.query import SearchQuery
from kxen_desktop.store.search.text import folded, snippet_of, text_of
from kxen_desktop.store.sessions.events import (
    HistoryChanged,
    MetaDamaged,
    MetaSaved,
    SessionRemoved,
    SessionRepaired,
)
from kxen_desktop.store.sessions.log import check_line, read_rows
from kxen_desktop.store.sessions.reader import SessionReader
from kxen_desktop.store.sessions.records import Message, Role
from kxen_desktop.store.sessions.titles import without_markers

Progress = Callable[[int, int], None]  # Bytes done, and in all.


@frozen
class Hit:
    session_id: str
    message_id: str | None  # None for a title.
    role: Role | None
    at: int
    snippet: str
    spans: list[tuple[int, int]]


@frozen
class IndexDiscarded(Change):
    """This event says that the index was missing or damaged, and has to be built again."""


def session_changed_by(change: Change) -> str | None:
    if isinstance(change, HistoryChanged | SessionRemoved | SessionRepaired | MetaDamaged):
        return change.session_id
    return change.meta.id if isinstance(change, MetaSaved) else None


class Search:
    def __init__(self, storage: Storage, sessions: SessionReader) -> None:
        self._storage = storage
        self._sessions = sessions
        self._database = Database(storage)
        self._writing = threading.Lock()

    def keep_index_in(self, folder: Path) -> None:
        self._database = Database(self._storage, folder)

    def refresh(
        self, cancel: CancelToken, ids: set[str] | None = None, progress: Progress = lambda *_: None
    ) -> None:
        """Index what has changed, in these sessions or in all."""
        with self._writing:
            try:
                self._refresh(cancel, ids if self._exists() else None, progress)
            except Spoiled:
                self._database.discard()
                self._refresh(cancel, None, progress)

    def drop_what_left(self, ids: set[str]) -> None:
        """Drop from the index what a deletion or a rewind took away.

        This is for when no window keeps the index current.
        """
        if ids and self._exists():
            with suppress(KxenError):
                self.refresh(CancelToken(), ids)

    def find(self, query: SearchQuery, most: int | None = None) -> list[Hit]:
        """Return the hits: titles first, then messages from the newest.

        A family's shared message comes once.
        """
        if not query.needle:
            return []
        try:
            if self._exists():
                with self._database.opened() as db, closing(self._hits(db, query)) as hits:
                    return list(islice(hits, most))
        except Spoiled:
            self._database.discard()
        self._storage.feed.publish(IndexDiscarded())
        return []

    def rows_with(self, session_id: str, text: str, cancel: CancelToken) -> list[int]:
        """Return the rows of one session that hold `text`, straight from its log."""
        index, needle, rows = self._sessions.index(session_id), SearchQuery(text).needle, []
        for row, stored in enumerate(read_rows(self._storage.fs, index, 0, len(index))):
            self._storage.bulk_gate.step()
            cancel.check()
            if isinstance(stored, Message) and needle in folded(text_of(stored)):
                rows.append(row)
        return rows

    def _exists(self) -> bool:
        with suppress(OSError):
            return self._storage.fs.stamp(self._database.path) is not None
        return False

    def _refresh(self, cancel: CancelToken, ids: set[str] | None, progress: Progress) -> None:
        gate = self._storage.bulk_gate
        with gate.between_modules():  # Late: the first window needs neither Pillow nor zstd.
            from kxen_desktop.store.search.indexing import Indexing

        self._database.verify_unless_sealed(lambda: cancel.cancelled, gate.step)
        try:
            with self._database.opened() as db:
                Indexing(self._storage, self._sessions, db, cancel).run(ids, progress)
                db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # It holds the deleted pages.
        finally:
            self._database.seal()

    def _hits(self, db: sqlite3.Connection, query: SearchQuery) -> Generator[Hit, None, None]:
        from kxen_desktop.store.search.matching import candidates, family_of, titled

        needle, shown, family = query.needle, dict[object, str](), cache(partial(family_of, db))
        db.execute("BEGIN")  # Each sieve must still have its block, whatever is indexed meanwhile.
        for session_id in titled(db, query):
            with suppress(KxenError):
                meta = self._sessions.meta(session_id)
                if found := snippet_of(without_markers(meta.title), needle):
                    yield Hit(session_id, None, None, meta.updated_at, *found)
        for candidate in candidates(db, query):
            message = self._read(candidate.session_id, candidate.start, candidate.size)
            if message and (found := snippet_of(text := text_of(message), needle)):
                # Its first holder has it; the same words twice in one session are two messages.
                holder = shown.setdefault(
                    (family(message.session_id), message.created_at, hash(text)), message.session_id
                )
                if holder == message.session_id:
                    yield Hit(
                        message.session_id, message.id, message.role, message.created_at, *found
                    )

    def _read(self, session_id: str, start: int, size: int) -> Message | None:
        with (
            suppress(KxenError, OSError, TypeError, ValueError),
            self._storage.fs.open(self._sessions.paths(session_id).log) as log,
        ):
            log.seek(start)
            return check_line(log.read(size), session_id, {})
        return None
