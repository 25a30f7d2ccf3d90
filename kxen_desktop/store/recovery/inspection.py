"""This module finds what state a session's files are in. It only reads, and takes no file lock."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from kxen_desktop.frozen import frozen
from kxen_desktop.language import marked, tr
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.recovery.scraps import messages_in
from kxen_desktop.store.sessions.errors import NoSuchSession
from kxen_desktop.store.sessions.log import (
    LogIndex,
    canonical,
    check_line,
    encode_line,
    read_line,
    read_rows,
)
from kxen_desktop.store.sessions.queue import Queues
from kxen_desktop.store.sessions.reader import LOG_MISSING
from kxen_desktop.store.sessions.records import Message
from kxen_desktop.store.sessions.store import Block, Sessions

META_MISSING = marked("the file is missing, although the session has messages")


@frozen
class LogState:
    status: Literal["healthy", "repairable_tail", "corrupt"]
    records: int = 0  # Lines that end in a line feed.
    tail: bytes = b""  # What follows the last of them.
    tail_is_whole: bool = False
    damage: Damaged | None = None  # In the meta and the compaction too.
    line: int | None = None
    revision: int = 0

    @property
    def was_emptied(self) -> bool:
        """Say whether the log was emptied.

        The format calls an empty log healthy, but no protocol empties one.
        """
        return self.status == "healthy" and not self.records and self.revision > 0

    @property
    def may_have_lost_messages(self) -> bool:
        """A crash tears only a message that the meta has not counted yet."""
        is_cut = bool(self.tail) and self.revision > self.records + self.tail_is_whole
        return self.status == "corrupt" or self.was_emptied or is_cut

    def as_json(self) -> dict[str, Any]:
        if self.damage:
            error = f"{self.damage.path.name}: {self.damage.reason}"
            return {"status": self.status, "line": self.line, "error": error}
        tail = {"preserve_final_record": self.tail_is_whole} if self.tail else {}
        return {"status": self.status, "records": self.records, **tail}


@frozen
class QueueState:
    deliveries: int | None = None  # None if there is no file.
    damage: Damaged | None = None
    blocked: str | None = None
    repairable: bool = True

    def as_json(self) -> dict[str, Any]:
        if self.damage:
            return {"status": "corrupt", "error": self.damage.reason}
        if self.deliveries is None:
            return {"status": "missing"}
        return {"status": "healthy", "deliveries": self.deliveries}


@frozen
class InspectionReport:
    session_id: str
    log: LogState
    queue: QueueState
    block: Block | None
    log_repairable: bool
    evidence_path: Path | None = None
    queue_cleared: bool = False

    @property
    def repairable(self) -> bool:
        return self.log_repairable and self.queue.repairable

    @property
    def is_sound(self) -> bool:
        blocked = self.block or self.queue.blocked
        return self.log.status == "healthy" and not (
            blocked or self.queue.damage or self.log.was_emptied
        )

    def as_json(self) -> dict[str, Any]:
        block = self.block
        return {
            "session": {
                "session_id": self.session_id,
                "blocked": str(block.failure) if block else None,
                "append_message_id": block.appending.id if block and block.appending else None,
                "messages": self.log.as_json(),
                "repairable": self.log_repairable,
                "evidence_path": self.evidence_path and str(self.evidence_path),
            },
            "queue": {
                "session_id": self.session_id,
                "blocked": self.queue.blocked or (self.queue.damage and str(self.queue.damage)),
                "integrity": self.queue.as_json(),
                "repairable": self.queue.repairable,
                "cleared": self.queue_cleared,
            },
        }


class Inspector:
    def __init__(self, storage: Storage, sessions: Sessions, queues: Queues) -> None:
        self._fs = storage.fs
        self._sessions = sessions
        self._queues = queues

    def inspect(
        self, session_id: str, on_line: Callable[[int], None] | None = None
    ) -> InspectionReport:
        """Inspect a session.

        With `on_line`, which is told each line's size, every byte is read afresh.
        """
        sessions, block = self._sessions, self._sessions.blocks.get(session_id)
        try:
            revision = self._revision(session_id)
            sessions.compaction(session_id)
            index = (
                sessions.verified_index(session_id, on_line)
                if on_line
                else sessions.index(session_id)
            )
            if index.stamp is None and revision:
                raise Damaged(index.path, tr(LOG_MISSING))
            log = replace(self._log_state(session_id, index), revision=revision)
            provable = log.status != "corrupt" and self._fits(
                index, log, block.appending if block else None
            )
        except Damaged as damage:
            log, provable = LogState("corrupt", damage=damage), False
        return InspectionReport(session_id, log, self._queue_state(session_id), block, provable)

    def has_lost_its_meta(self, session_id: str) -> bool:
        """Say whether a session has lost its meta.

        It has not while it is being made, deleted or restored, when the meta comes last.
        """
        paths = self._sessions.paths(session_id)
        bundle = paths.tombstone.with_suffix(".kxen-session")
        with suppress(OSError):
            log = self._fs.stamp(paths.log)
            signs_of_life = (paths.waiting_meta, paths.tombstone, bundle, paths.meta)
            return bool(log and log.size) and not any(map(self._fs.stamp, signs_of_life))
        return False

    def _revision(self, session_id: str) -> int:
        try:
            return self._sessions.meta(session_id).message_revision
        except NoSuchSession:
            if self.has_lost_its_meta(session_id):
                raise Damaged(self._sessions.paths(session_id).meta, tr(META_MISSING)) from None
            raise

    def _log_state(self, session_id: str, index: LogIndex) -> LogState:
        records = len(index) - index.unterminated
        gap = next(iter(index.gaps.values()), None)
        tail = read_line(self._fs, index, records) if index.unterminated else b""
        if gap and gap.line > records:
            with suppress(Invalid):  # A power cut can leave zeros where the line feed was.
                check_line(tail.rstrip(b"\0"), session_id, index.rows)
                gap = None
        # A cut must never take a whole message, unless the log holds that very message already.
        whole = filter(None, messages_in(tail.decode(errors="replace")))
        if gap and (gap.line <= records or not all(self._holds(index, it) for it in whole)):
            return LogState(
                "corrupt", records, damage=Damaged(index.path, gap.reason), line=gap.line
            )
        return LogState(
            "repairable_tail" if tail else "healthy", records, tail, bool(tail) and not gap
        )

    def _fits(self, index: LogIndex, log: LogState, appending: Message | None) -> bool:
        """Say whether the log is one that the blocked append could have left."""
        if appending is None:
            return True
        if log.tail:
            return encode_line(appending).startswith(log.tail.rstrip(b"\0"))
        return appending.id not in index.rows or self._holds(index, appending)

    def _holds(self, index: LogIndex, message: Message) -> bool:
        if (row := index.rows.get(message.id)) is None:
            return False
        (stored,) = read_rows(self._fs, index, row, row + 1)
        return isinstance(stored, Message) and canonical(stored) == canonical(message)

    def _queue_state(self, session_id: str) -> QueueState:
        document = self._queues.document(session_id)
        blocked = str(document.block) if document.block else None
        try:
            items = document.read().items
        except Damaged as damage:
            return QueueState(None, damage, blocked, repairable=False)
        deliveries = len(items) if self._fs.stamp(document.path) else None
        return QueueState(deliveries, None, blocked, document.is_as_expected())
