"""This module mends what can be proved.

That is a torn tail, a lagging revision, or a write that was not confirmed.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from kxen_desktop.disk.durable import after_commit, before_commit, replace_file
from kxen_desktop.disk.errors import KxenError, SaveUnconfirmed
from kxen_desktop.disk.trees import pieces_of
from kxen_desktop.language import tr
from kxen_desktop.store.base.doubt import end_doubt
from kxen_desktop.store.base.findings import TroubleChanged
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.recovery.inspection import InspectionReport, Inspector, LogState
from kxen_desktop.store.recovery.kept_copies import keep_copy_of_log
from kxen_desktop.store.recovery.scraps import torn_message
from kxen_desktop.store.recovery.wording import describe_state
from kxen_desktop.store.sessions.errors import SessionBusy
from kxen_desktop.store.sessions.events import SessionRepaired
from kxen_desktop.store.sessions.log import encode_line
from kxen_desktop.store.sessions.queue import QueueChanged, Queues
from kxen_desktop.store.sessions.records import Message
from kxen_desktop.store.sessions.replies import ReplyJournals
from kxen_desktop.store.sessions.revisions import caught_up
from kxen_desktop.store.sessions.store import Block, Sessions


class NotProvable(KxenError):
    """This error means that no repair could be proved right, so nothing was changed."""


class Repairer:
    def __init__(
        self,
        storage: Storage,
        sessions: Sessions,
        queues: Queues,
        replies: ReplyJournals,
        inspector: Inspector,
    ) -> None:
        self._storage = storage
        self._fs = storage.fs
        self._sessions = sessions
        self._queues = queues
        self._replies = replies
        self._inspector = inspector

    def repair(
        self, session_id: str, shown: LogState | None = None, keeping: Message | None = None
    ) -> InspectionReport:
        """Return the report afterwards. A failure keeps the log, its backup and the block.

        The message `keeping` takes the place of the torn record.
        """
        return self._recover(session_id, shown, only_if_healthy=False, keeping=keeping)

    def torn_text(self, report: InspectionReport) -> Message | None:
        """Return what a repair would drop, if it can be read and will not come back by itself."""
        session_id, log = report.session_id, report.log
        if log.tail_is_whole or report.block or not report.repairable:
            return None
        waiting = self._queues.document(session_id).read_or_empty().items
        if self._replies.journals(session_id) or any(it.id.encode() in log.tail for it in waiting):
            return None
        return torn_message(log.tail, session_id)

    def clear(self, session_id: str, shown: LogState | None = None) -> InspectionReport:
        """Make the same checks and syncs as a repair, for a log with nothing to cut."""
        return self._recover(session_id, shown, only_if_healthy=True)

    def _recover(
        self,
        session_id: str,
        shown: LogState | None,
        *,
        only_if_healthy: bool,
        keeping: Message | None = None,
    ) -> InspectionReport:
        sessions = self._sessions
        self._inspector.inspect(session_id)  # An unknown id gets no lock file.
        with sessions.idle(session_id):
            with sessions.exclusively(session_id):
                before = self._inspector.inspect(session_id, on_line=lambda _: None)
                self._check_provable(before, only_if_healthy)
                if shown and shown != before.log:
                    raise NotProvable(
                        tr("The session has changed since you were asked. Look again.")
                    )
                backup = self._mend_session(before, keeping)
                self._mend_queue(before)
                after = self._inspector.inspect(session_id)
            self._replies.recover_session(session_id)
        self._storage.feed.publish(SessionRepaired(session_id))
        self._storage.feed.publish(TroubleChanged())
        return replace(after, evidence_path=backup, queue_cleared=before.queue.blocked is not None)

    def _check_provable(self, report: InspectionReport, only_if_healthy: bool) -> None:
        if self._fs.stamp(self._sessions.paths(report.session_id).tombstone):
            raise SessionBusy(tr("This session is being deleted."))
        if not report.repairable:
            damage = report.log.damage, report.queue.damage
            raise NotProvable(
                tr(
                    "{report}\nNo repair can be proved safe, so nothing was changed. "
                    "Salvage copies what can be read into a new session.",
                    report="\n".join([describe_state(report), *(it.reason for it in damage if it)]),
                )
            )
        if only_if_healthy and report.log.status != "healthy":
            raise NotProvable(tr("The last message was only partly saved, so it needs a repair."))

    def _mend_session(self, report: InspectionReport, keeping: Message | None) -> Path | None:
        session_id, paths = report.session_id, self._sessions.paths(report.session_id)
        backup = None
        # After a failed sync the cached pages may never reach the disk, so they are written afresh.
        rewrites = report.log.tail or (report.block and report.block.appending)
        with before_commit(paths.log):
            if rewrites and self._fs.stamp(paths.log):
                backup = keep_copy_of_log(self._storage, paths.log, session_id)
        try:
            if rewrites:
                replace_file(self._fs, paths.log, self._mended_log(report, backup, keeping))
            else:
                self._sessions.resolve_doubt(session_id)
            self._mend_meta(report)
            with after_commit(paths.meta):
                for path in filter(self._fs.stamp, (paths.meta, paths.log, paths.compaction)):
                    self._fs.sync_file(path)
                self._fs.sync_folder(paths.meta.parent)
        except SaveUnconfirmed as failure:
            self._sessions.block(session_id, Block(failure))
            raise
        end_doubt(self._fs, paths.log)
        self._sessions.blocks.pop(session_id, None)
        self._sessions.notice_changes(session_id)
        return backup

    def _mended_log(
        self, report: InspectionReport, backup: Path | None, keeping: Message | None
    ) -> Iterable[bytes]:
        """Build the mended log from the backup, which is what was checked and is known to last."""
        log, index = report.log, self._sessions.index(report.session_id)
        appending = report.block.appending if report.block else None
        if appending and (log.tail or appending.id not in index.rows):
            ending = encode_line(appending)  # The message that the user was told is kept.
        elif keeping:
            ending = encode_line(keeping)
        else:
            ending = log.tail.rstrip(b"\0") + b"\n" if log.tail_is_whole else b""
        start = _first(pieces_of(self._fs, backup), index.bounds[log.records]) if backup else ()
        return chain(start, [ending])

    def _mend_meta(self, report: InspectionReport) -> None:
        session_id, block = report.session_id, report.block
        stored, lines = self._sessions.meta(session_id), len(self._sessions.sound_index(session_id))
        if block and block.intended_meta:
            meta = block.intended_meta
        elif block and block.appending:
            meta = caught_up(stored, lines, block.appending)
        else:
            meta = stored.model_copy(
                update={"message_revision": max(stored.message_revision, lines)}
            )
        if block or meta != stored:
            replace_file(self._fs, self._sessions.paths(session_id).meta, pretty(meta))

    def _mend_queue(self, report: InspectionReport) -> None:
        document = self._queues.document(report.session_id)
        if report.queue.blocked:
            document.repair()
            self._storage.feed.publish(QueueChanged(report.session_id))
        elif report.queue.deliveries is not None:
            with before_commit(document.path):
                self._fs.sync_file(document.path)


def _first(pieces: Iterable[bytes], size: int) -> Iterator[bytes]:
    for piece in pieces:
        if size <= 0:
            return
        yield piece[:size]
        size -= len(piece)
