"""This module reads sessions. It takes no file lock and writes nothing."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path

from kxen_desktop.frozen import frozen
from kxen_desktop.language import marked, tr
from kxen_desktop.store.base.errors import Damaged
from kxen_desktop.store.base.json_read import parse_record
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.text import decode_text
from kxen_desktop.store.sessions.errors import NoSuchSession
from kxen_desktop.store.sessions.listing import SessionsListing
from kxen_desktop.store.sessions.log import Gap, LogIndex, cursor_of, read_newest, read_rows, scan
from kxen_desktop.store.sessions.paths import SessionPaths
from kxen_desktop.store.sessions.records import Compaction, Message, SessionMeta, Trim

LOG_MISSING = marked("the file is missing, although the session had messages")
_INDEXES_KEPT, _ROWS_KEPT = 32, 500_000
_QUICK_BYTES = 500_000
_BACKWARD_PAGE = 8


@frozen
class Catalog:
    sessions: list[SessionMeta] = field(default_factory=list)  # Newest first.
    damaged: dict[str, Damaged] = field(default_factory=dict)  # By session id.


@frozen
class History:
    """A History is what the model is to see: a summary of what was compacted, then the rest."""

    summary: str | None
    messages: Iterator[Message]
    user_words: Sequence[str] = ()  # From what was compacted, word for word.
    trimmed_upto: str = ""  # The results of this message, and of those before it, are cut short.


@dataclass
class KnownMessages:
    """These were read from a log. Any change to it but our own append gives it a new index."""

    index: LogIndex | None = None
    start: int = 0
    messages: list[Message] = field(default_factory=list)


class SessionReader:
    def __init__(self, storage: Storage) -> None:
        self.folder = storage.layout / "sessions"
        self.paths = lru_cache(maxsize=256)(partial(SessionPaths, self.folder))
        self._storage = storage
        self._fs = storage.fs
        self._tables = threading.Lock()
        self._guards: dict[str, threading.RLock] = {}
        self._scanning: dict[str, threading.Lock] = {}
        self._held = threading.local()
        self._indexes: OrderedDict[str, LogIndex] = OrderedDict()
        self.suspects: set[str] = set()  # Sessions in which reading has met damage.

    def catalog(self, ids: Iterable[str] | None = None) -> Catalog:
        """Return a catalog of every session, or of `ids`.

        One that cannot be read hides no other.
        """
        catalog = Catalog()
        for session_id in self.ids_with(".json") if ids is None else ids:
            if ids is None:
                self._storage.bulk_gate.step()
            try:
                with suppress(NoSuchSession):
                    path = self.folder / f"{session_id}.json"
                    catalog.sessions.append(self._read_meta(session_id, path))
            except Damaged as damage:
                catalog.damaged[session_id] = damage
        catalog.sessions.sort(key=lambda meta: -meta.updated_at)
        return catalog

    def ids_with(self, suffix: str) -> list[str]:
        """Return the sessions that have a file with this ending. Stray files are passed by."""
        return self._listing().ids_with(suffix)

    def with_own_file(self, *starts: str) -> list[str]:
        """Return the sessions whose `desktop` folder holds a name with one of these starts."""
        return self._listing().with_own_file(starts)

    @contextmanager
    def listed_once(self) -> Iterator[None]:
        """Within the block, this thread lists each folder only once."""
        self._held.is_holding = True
        try:
            yield
        finally:
            vars(self._held).clear()

    def meta(self, session_id: str) -> SessionMeta:
        return self._read_meta(session_id, self.paths(session_id).meta)

    def revision(self, session_id: str) -> int:
        """Return the true revision.

        A crash between a message and its meta leaves the stored one behind.
        """
        return max(self.meta(session_id).message_revision, len(self.index(session_id)))

    def index(self, session_id: str) -> LogIndex:
        """Return the log's index, damaged or not.

        A log is verified once, then known by its stamp.
        """
        with self._guard(session_id):
            if (known := self._known_index(session_id)) is not None:
                return known
        with self._tables:
            scanning = self._scanning.setdefault(session_id, threading.Lock())
        step = self._storage.bulk_gate.step if self._is_long(session_id) else lambda: None
        step()
        with scanning:  # Many parts of the window ask at once, and one scan serves them all.
            if (index := self._known_index(session_id)) is None:
                index = scan(self._fs, self.paths(session_id).log, session_id, lambda _: step())
                self._remember(session_id, index)
            return index

    def preview(self, session_id: str) -> list[Message]:
        """Return the newest messages of a log that would take long to verify, and else none."""
        with suppress(OSError):
            if self._is_long(session_id) and self._known_index(session_id) is None:
                return read_newest(self._fs, self.paths(session_id).log, session_id)
        return []

    def verified_index(self, session_id: str, on_line: Callable[[int], None]) -> LogIndex:
        """Index the log by reading every byte, to find damage that left the stamp as it was."""

        def paced(size: int) -> None:
            self._storage.bulk_gate.step()
            on_line(size)

        index = scan(self._fs, self.paths(session_id).log, session_id, paced)
        if index.problem:
            self._remember(session_id, index)
        return index

    def sound_index(self, session_id: str, meta: SessionMeta | None = None) -> LogIndex:
        """Return the index of a log with nothing wrong in it, or raise Damaged with the cause."""
        meta = meta or self.meta(session_id)
        index = self.index(session_id)
        problem = index.problem
        if index.stamp is None and meta.message_revision:
            problem = tr(LOG_MISSING)
        if problem:
            raise self._noted(session_id, Damaged(index.path, problem))
        return index

    def rows(self, session_id: str, start: int, stop: int) -> list[Message | Gap]:
        """Return a stretch of the log for display, with damaged lines as gaps."""
        return list(read_rows(self._fs, self.index(session_id), start, stop))

    def messages(self, session_id: str) -> Iterator[Message]:
        """Yield one message at a time.

        The read is strict: damage is raised before the first is given.
        """
        return self._messages_from(self.sound_index(session_id), 0)

    def last_message(self, session_id: str) -> Message | None:
        index = self.sound_index(session_id)
        return next(self._messages_from(index, max(len(index) - 1, 0)), None)

    def find(self, session_id: str, message_id: str) -> Message | None:
        index = self.sound_index(session_id)
        row = index.rows.get(message_id)
        return None if row is None else next(self._messages_from(index, row))

    def backwards(self, session_id: str, before: int | None = None) -> Iterator[Message]:
        """Yield messages backwards from the newest, or from the one above row `before`.

        The read is strict.
        """
        index = self.sound_index(session_id)
        for stop in range(len(index) if before is None else before, 0, -_BACKWARD_PAGE):
            page = read_rows(self._fs, index, max(stop - _BACKWARD_PAGE, 0), stop)
            yield from reversed([row for row in page if isinstance(row, Message)])

    def cursor(self, session_id: str) -> str:
        return cursor_of(self.messages(session_id))

    def compaction(self, session_id: str) -> Compaction | None:
        return self._storage.record(self.paths(session_id).compaction, Compaction)

    def history(self, session_id: str, known: KnownMessages | None = None) -> History:
        """With `known`, only what has been appended since its last use is read."""
        index = self.sound_index(session_id)
        compaction, trim = self.compaction(session_id), self.trim(session_id)
        if compaction and compaction.upto_message_id not in index.rows:
            compaction = None
        start = index.rows[compaction.upto_message_id] + 1 if compaction else 0
        trimmed_upto = trim.upto_message_id if trim else ""
        if known:
            if known.index is not index or known.start != start:
                known.index, known.start, known.messages = index, start, []
            known.messages += list(self._messages_from(index, start + len(known.messages)))
        return History(
            compaction.summary if compaction else None,
            iter(known.messages) if known else self._messages_from(index, start),
            compaction.user_words if compaction else (),
            trimmed_upto if index.rows.get(trimmed_upto, -1) >= start else "",
        )

    def trim(self, session_id: str) -> Trim | None:
        return self._storage.hint(self.paths(session_id).trim, Trim)

    def _messages_from(self, index: LogIndex, start: int) -> Iterator[Message]:
        rows = read_rows(self._fs, index, start, len(index))
        return (row for row in rows if isinstance(row, Message))

    def _listing(self) -> SessionsListing:
        listing: SessionsListing = getattr(self._held, "listing", None) or SessionsListing(
            self._storage, self.folder
        )
        if hasattr(self._held, "is_holding"):
            self._held.listing = listing
        return listing

    def _is_long(self, session_id: str) -> bool:
        with suppress(OSError):
            stamp = self._fs.stamp(self.paths(session_id).log)
            return stamp is not None and stamp.size > _QUICK_BYTES
        return False

    def _known_index(self, session_id: str) -> LogIndex | None:
        with self._tables, suppress(OSError):  # The scan reports it.
            known = self._indexes.get(session_id)
            if known is not None and known.stamp == self._fs.stamp(known.path):
                self._indexes.move_to_end(session_id)
                return known
        return None

    def _read_meta(self, session_id: str, path: Path) -> SessionMeta:
        try:
            meta = self._storage.load(path, _decode_meta)
            if meta is not None and meta.id != session_id:
                raise Damaged(path, tr("it describes another session, {id}", id=meta.id))
        except Damaged as damage:
            self._noted(session_id, damage)
            raise
        if meta is None:
            raise NoSuchSession(session_id)
        return meta

    def _noted(self, session_id: str, damage: Damaged) -> Damaged:
        self.suspects.add(session_id)
        return damage

    def _guard(self, session_id: str) -> threading.RLock:
        """Return the in-process lock, which a writer takes before the file lock."""
        with self._tables:
            return self._guards.setdefault(session_id, threading.RLock())

    def _remember(self, session_id: str, index: LogIndex) -> None:
        with self._tables:
            self._indexes[session_id] = index
            self._indexes.move_to_end(session_id)
            while len(self._indexes) > _INDEXES_KEPT or (
                len(self._indexes) > 4 and sum(map(len, self._indexes.values())) > _ROWS_KEPT
            ):
                self._indexes.popitem(last=False)


def _decode_meta(data: bytes) -> SessionMeta:
    return parse_record(SessionMeta, data if data[:2] == b"{\n" else decode_text(data).encode())
