"""This module brings the index in line with the logs.

A session's row says how many bytes of its log are indexed, and their checksum. If those bytes are
still the same, only the rest is read. So an append, a crash and a cancel all resume alike.
"""

import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import BinaryIO

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.lines import bounded_lines
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.search.text import folded, text_of
from kxen_desktop.store.sessions.log import MOST_LINE_BYTES, check_line
from kxen_desktop.store.sessions.reader import SessionReader
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.store.sessions.titles import without_markers

Progress = Callable[[int, int], None]  # Bytes done, and in all.

LATEST_TIME = 2**63 - 1  # SQLite has no larger integer.
_BATCH_BYTES = 2**20
_PADDING = "  "  # So that even the last character starts a trigram.


@dataclass(frozen=True)
class _Stale:
    session_id: str
    stamps: str
    size: int
    modified_ns: int


class Indexing:
    def __init__(
        self, storage: Storage, sessions: SessionReader, db: sqlite3.Connection, cancel: CancelToken
    ) -> None:
        self._storage = storage
        self._sessions = sessions
        self._db = db
        self._cancel = cancel
        self._has_forgotten = False
        self._uncommitted = self._done = self._total = 0
        self._reached = ("", 0, 0)  # Where the last batch ended, which needs no checking.
        self._progress: Progress = lambda *_: None

    def run(self, ids: set[str] | None, progress: Progress) -> None:
        known = dict(self._db.execute("SELECT id, stamps FROM sessions"))
        ids = {*known, *self._sessions.ids_with(".json")} if ids is None else ids
        stale = [it for it in map(self._state, ids) if it.stamps != known.get(it.session_id, "")]
        self._total, self._progress = sum(it.size for it in stale), progress
        # What has gone leaves first, and then the newest can be searched soonest.
        for session in sorted(stale, key=lambda it: (bool(it.stamps), -it.modified_ns)):
            self._update(session)
        if self._has_forgotten:  # A deletion only marks the trigrams, which would spell the text.
            self._begin()
            self._db.execute("INSERT INTO trigrams (trigrams) VALUES ('optimize')")
        self._commit()

    def _state(self, session_id: str) -> _Stale:
        self._storage.bulk_gate.step()
        self._cancel.check()
        fs, folder = self._storage.fs, self._sessions.folder
        with suppress(OSError):
            meta, log = (fs.stamp(folder / f"{session_id}.{it}") for it in ("json", "jsonl"))
            if meta and log:
                stamps = [(it.size, it.inode, it.modified_ns, it.changed_ns) for it in (meta, log)]
                return _Stale(session_id, str(stamps), log.size, log.modified_ns)
        return _Stale(session_id, "", 0, 0)

    def _update(self, session: _Stale) -> None:
        done = self._done
        try:
            meta = self._sessions.meta(session.session_id)
            with self._storage.fs.open(self._sessions.paths(meta.id).log) as log:
                while not self._index_batch(meta, log):
                    self._commit()
            self._db.execute(
                "UPDATE sessions SET stamps = ? WHERE id = ?", (session.stamps, meta.id)
            )
        except (KxenError, OSError):  # It has gone, or is a finding.
            self._begin()
            self._forget(session.session_id)
        self._done = done + session.size
        self._uncommitted += 4096
        if self._uncommitted > _BATCH_BYTES:
            self._commit()

    def _index_batch(self, meta: SessionMeta, log: BinaryIO) -> bool:
        """Index one batch of a log, and say whether it reached the end."""
        key, start, checksum = self._resume(meta, log)
        is_done = True
        for line, size in self._whole_lines(log):
            self._add(meta.id, key, line, start)
            start, checksum = start + size, zlib.crc32(line, checksum)
            self._done, self._uncommitted = self._done + size, self._uncommitted + size
            if self._uncommitted > _BATCH_BYTES:
                is_done = False
                break
        self._db.execute(
            "UPDATE sessions SET size = ?, checksum = ? WHERE key = ?", (start, checksum, key)
        )
        self._reached = meta.id, start, checksum
        return is_done

    def _resume(self, meta: SessionMeta, log: BinaryIO) -> tuple[int, int, int]:
        """Read anew in each transaction, because another process may be indexing too."""
        self._begin()
        query = "SELECT size, checksum FROM sessions WHERE id = ?"
        start, checksum = self._db.execute(query, (meta.id,)).fetchone() or (0, 0)
        if self._reached != (meta.id, start, checksum) and _checksum(log, start) != checksum:
            self._forget(meta.id)
            start = checksum = 0
        log.seek(start)
        values = (
            meta.directory,
            meta.branch_root_id or meta.parent_id,
            folded(without_markers(meta.title)),
            min(meta.created_at, LATEST_TIME),
            min(meta.updated_at, LATEST_TIME),
            meta.id,
        )
        self._db.execute(
            "INSERT OR IGNORE INTO sessions (id, size, checksum) VALUES (?, 0, 0)", (meta.id,)
        )
        self._db.execute(
            "UPDATE sessions SET stamps = 'partial', directory = ?, above = ?, title = ?,"
            " created_at = ?, updated_at = ? WHERE id = ?",
            values,
        )
        (key,) = self._db.execute("SELECT key FROM sessions WHERE id = ?", (meta.id,)).fetchone()
        return key, start, checksum

    def _whole_lines(self, log: BinaryIO) -> Iterator[tuple[bytes, int]]:
        for line, size, is_ended in bounded_lines(log, MOST_LINE_BYTES, b"\n"):
            self._storage.bulk_gate.step()
            if is_ended:
                yield line, size

    def _add(self, session_id: str, session: int, line: bytes, start: int) -> None:
        try:
            message = check_line(line, session_id, {})
        except Invalid:
            return  # The readable messages of a damaged log can still be found.
        if text := folded(text_of(message)):
            key = self._db.execute(
                "INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?)",
                (session, message.role, min(message.created_at, LATEST_TIME), start, len(line)),
            ).lastrowid
            for table in ("texts (key, text)", "trigrams (rowid, text)"):
                self._db.execute(f"INSERT INTO {table} VALUES (?, ?)", (key, text + _PADDING))

    def _forget(self, session_id: str) -> None:
        session = "(SELECT key FROM sessions WHERE id = ?)"
        keys = f"(SELECT key FROM messages WHERE session = {session})"
        for statement in (
            "INSERT INTO trigrams (trigrams, rowid, text)"
            f" SELECT 'delete', key, text FROM texts WHERE key IN {keys}",
            f"DELETE FROM texts WHERE key IN {keys}",
            f"DELETE FROM messages WHERE session = {session}",
            "DELETE FROM sessions WHERE id = ?",
        ):
            self._has_forgotten |= self._db.execute(statement, (session_id,)).rowcount > 0

    def _begin(self) -> None:
        if not self._db.in_transaction:
            self._db.execute("BEGIN IMMEDIATE")

    def _commit(self) -> None:
        if self._db.in_transaction:
            self._db.execute("COMMIT")
            self._progress(min(self._done, self._total), self._total)
        self._uncommitted = 0
        self._cancel.check()


def _checksum(log: BinaryIO, size: int) -> int | None:
    checksum = log.seek(0)
    while size:
        if not (piece := log.read(min(size, _BATCH_BYTES))):
            return None
        checksum, size = zlib.crc32(piece, checksum), size - len(piece)
    return checksum
