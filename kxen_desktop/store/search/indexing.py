"""This module brings the index in line with the logs.

A session's row says how many bytes of its log are indexed, and their checksum. If those bytes are
still the same, only the rest is read. So an append, a crash and a cancel all resume alike.
"""

import sqlite3
import zlib
from collections.abc import Callable, Iterator
from typing import BinaryIO, NamedTuple

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.lines import bounded_lines
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.search.blocks import TextBlock
from kxen_desktop.store.search.database import checksum_of
from kxen_desktop.store.search.packer import Packer
from kxen_desktop.store.search.query import LATEST_TIME
from kxen_desktop.store.search.text import folded, folded_bytes, text_of
from kxen_desktop.store.sessions.log import MOST_LINE_BYTES, check_line
from kxen_desktop.store.sessions.reader import SessionReader
from kxen_desktop.store.sessions.titles import without_markers

_BATCH_BYTES = 2**20
_WORTH_A_HELPER_BYTES = 2**22


class _Described(NamedTuple):
    """This is the part of a session's row that comes from its meta."""

    directory: str
    above: str | None
    title: str
    created_at: int
    updated_at: int


class _Stale(NamedTuple):
    session_id: str
    stamps: str
    size: int
    described: _Described


class Indexing:
    def __init__(
        self, storage: Storage, sessions: SessionReader, db: sqlite3.Connection, cancel: CancelToken
    ) -> None:
        self._storage = storage
        self._sessions = sessions
        self._db = db
        self._cancel = cancel
        self._step = storage.bulk_gate.step
        self._packer = Packer(self._step, cancel)
        self._packing: list[tuple[int, int, int, int]] = []  # Each has a session, times and roles.
        self._uncommitted = self._done = self._total = 0
        self._reached = ("", 0, 0)  # Where the last batch ended, which needs no checking.
        self._progress: Callable[[int, int], None] = lambda *_: None

    def run(self, ids: set[str] | None, progress: Callable[[int, int], None]) -> None:
        """Index these sessions, or all. `progress` is told the bytes done, and those in all."""
        self._progress = progress
        with self._packer:
            stale, gone = self._survey(ids)
            for session_id in gone:
                self._forget(session_id)
            # Not by the files' times, which an import or a restore sets anew.
            for session in sorted(stale, key=lambda it: -it.described.updated_at):
                self._update(session)
            self._commit()

    def _survey(self, ids: set[str] | None) -> tuple[list[_Stale], list[str]]:
        """Return the sessions that have changed, and the ids of those that have gone."""
        rows = self._db.execute("SELECT id, stamps, size FROM sessions")
        known = {session_id: (stamps, size or 0) for session_id, stamps, size in rows}
        stale, gone, new_bytes = [], [], 0
        for session_id in {*known, *self._sessions.ids_with(".json")} if ids is None else ids:
            self._step()
            self._cancel.check()
            try:
                stamps, size = self._stamps(session_id)
                old_stamps, old_size = known.get(session_id, ("", 0))
                if stamps != old_stamps:
                    stale.append(_Stale(session_id, stamps, size, self._described(session_id)))
                    new_bytes += max(size - old_size, 0)
            except (KxenError, OSError):  # It has gone, or is a finding.
                gone += [session_id] * (session_id in known)
            if new_bytes > _WORTH_A_HELPER_BYTES:
                self._packer.get_help()  # It starts while the survey goes on.
        self._total = sum(it.size for it in stale)
        return stale, gone

    def _stamps(self, session_id: str) -> tuple[str, int]:
        fs, folder = self._storage.fs, self._sessions.folder
        meta, log = (fs.stamp(folder / f"{session_id}.{it}") for it in ("json", "jsonl"))
        if not (meta and log):
            raise FileNotFoundError(session_id)
        stamps = [(it.size, it.inode, it.modified_ns, it.changed_ns) for it in (meta, log)]
        return str(stamps), log.size

    def _described(self, session_id: str) -> _Described:
        meta = self._sessions.meta(session_id)
        return _Described(
            meta.directory,
            meta.branch_root_id or meta.parent_id,
            folded(without_markers(meta.title)),
            min(meta.created_at, LATEST_TIME),
            min(meta.updated_at, LATEST_TIME),
        )

    def _update(self, session: _Stale) -> None:
        done = self._done
        try:
            with self._storage.fs.open(self._sessions.paths(session.session_id).log) as log:
                while not self._index_batch(session, log):
                    self._commit()
        except OSError:  # It has gone meanwhile, or is a finding.
            self._forget(session.session_id)
        self._done = done + session.size
        self._uncommitted += 4096
        if self._uncommitted > _BATCH_BYTES:
            self._commit()

    def _index_batch(self, session: _Stale, log: BinaryIO) -> bool:
        """Index one batch of a log, and say whether it reached the end."""
        key, start, checksum = self._resume(session.session_id, log)
        block = self._reopened(key) if start and start < session.size else TextBlock()
        is_done = True
        for line, size in self._whole_lines(log):
            self._add(block, session.session_id, line, start)
            start, checksum = start + size, zlib.crc32(line, checksum)
            self._done, self._uncommitted = self._done + size, self._uncommitted + size
            if block.is_full:
                self._store(key, block)
                block = TextBlock()
            if self._uncommitted > _BATCH_BYTES:
                is_done = False
                break
        self._store(key, block)
        self._db.execute(
            "UPDATE sessions SET directory = ?, above = ?, title = ?, created_at = ?,"
            " updated_at = ?, stamps = ?, size = ?, checksum = ? WHERE key = ?",
            (*session.described, session.stamps if is_done else "partial", start, checksum, key),
        )
        self._reached = session.session_id, start, checksum
        return is_done

    def _resume(self, session_id: str, log: BinaryIO) -> tuple[int, int, int]:
        """Read anew in each transaction, because another process may be indexing too."""
        self._begin()
        query = "SELECT key, size, checksum FROM sessions WHERE id = ?"
        if row := self._db.execute(query, (session_id,)).fetchone():
            key, start, checksum = row
            is_known = self._reached == (session_id, start, checksum)
            if is_known or _checksum(log, start) == checksum:
                log.seek(start)
                return key, start, checksum
            self._forget(session_id)
        log.seek(0)
        added = self._db.execute("INSERT INTO sessions (id) VALUES (?)", (session_id,))
        return added.lastrowid or 0, 0, 0

    def _whole_lines(self, log: BinaryIO) -> Iterator[tuple[bytes, int]]:
        for line, size, is_ended in bounded_lines(log, MOST_LINE_BYTES, b"\n"):
            self._step()
            if is_ended:
                yield line, size

    def _add(self, block: TextBlock, session_id: str, line: bytes, start: int) -> None:
        try:
            message = check_line(line, session_id, {})
        except Invalid:
            return  # The readable messages of a damaged log can still be found.
        if text := folded_bytes(text_of(message), self._step):
            block.add(text, min(message.created_at, LATEST_TIME), message.role, start, len(line))

    def _reopened(self, session: int) -> TextBlock:
        """Take out the session's last block if it has room, or each append would make its own."""
        last = "SELECT max(key) FROM sieves WHERE session = ?"
        row = self._db.execute(f"SELECT * FROM blocks WHERE key = ({last})", (session,)).fetchone()
        if row is None or (block := TextBlock.unpacked(row[1])).is_full:
            return TextBlock()
        for table in ("blocks", "sieves"):
            self._db.execute(f"DELETE FROM {table} WHERE key = ?", row[:1])
        return block

    def _store(self, session: int, block: TextBlock) -> None:
        if not block.places:
            return
        _, times, roles, _, _ = zip(*block.places, strict=True)
        self._packing.append((session, min(times), max(times), sum(set(roles))))
        self._packer.add(block.for_packing())

    def _insert_packed(self) -> None:
        described, self._packing = self._packing, []
        blocks = zip(described, self._packer.take() if described else (), strict=True)
        for (session, *facts), (*sieve, content) in blocks:
            key = self._db.execute("INSERT INTO blocks VALUES (NULL, ?)", (content,)).lastrowid
            self._db.execute(
                "INSERT INTO sieves (key, session, checksum, oldest, newest, roles, alphabet,"
                " bitmap) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (key, session, checksum_of(*facts, *sieve, content), *facts, *sieve),
            )

    def _forget(self, session_id: str) -> None:
        self._begin()
        self._insert_packed()  # Some may be this session's.
        its = "FROM sieves WHERE session = (SELECT key FROM sessions WHERE id = ?)"
        for statement in (
            f"DELETE FROM blocks WHERE key IN (SELECT key {its})",
            f"DELETE {its}",
            "DELETE FROM sessions WHERE id = ?",
        ):
            self._db.execute(statement, (session_id,))

    def _begin(self) -> None:
        if not self._db.in_transaction:
            self._db.execute("BEGIN IMMEDIATE")

    def _commit(self) -> None:
        if self._db.in_transaction:
            self._insert_packed()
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
