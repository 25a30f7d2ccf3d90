"""This module gives each session at most one finding, for its messages and its queue."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.language import tr
from kxen_desktop.store.base.findings import (
    Evidence,
    Finding,
    FindingKind,
    Remedy,
    Resolved,
    Store,
    TroubleChanged,
)
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.ways_out import aside_remedy
from kxen_desktop.store.recovery import wording
from kxen_desktop.store.recovery.inspection import (
    META_MISSING,
    InspectionReport,
    Inspector,
    LogState,
)
from kxen_desktop.store.recovery.kept_copies import keep_aside, trash_remedy
from kxen_desktop.store.recovery.repair import Repairer
from kxen_desktop.store.recovery.salvage import salvage
from kxen_desktop.store.sessions.errors import NoSuchSession
from kxen_desktop.store.sessions.events import SessionRepaired
from kxen_desktop.store.sessions.log import LogChanged, encode_line, read_line
from kxen_desktop.store.sessions.queue import Queues
from kxen_desktop.store.sessions.records import Message, SessionMeta
from kxen_desktop.store.sessions.replies import ReplyJournals
from kxen_desktop.store.sessions.store import Sessions

_EXCERPT_BYTES = 300


class Recovery(Store):
    def __init__(
        self,
        storage: Storage,
        sessions: Sessions,
        queues: Queues,
        replies: ReplyJournals,
        delete: Callable[[str], None],
        from_backups: Callable[[str], list[Remedy]],
    ) -> None:
        self._storage = storage
        self._sessions = sessions
        self._queues = queues
        self._delete = delete
        self._from_backups = from_backups
        self._inspector = Inspector(storage, sessions, queues)
        self._repairer = repairer = Repairer(storage, sessions, queues, replies, self._inspector)
        self.inspect, self.repair, self.clear = (
            self._inspector.inspect,
            repairer.repair,
            repairer.clear,
        )
        self._guard = threading.Lock()
        self._found: dict[str, tuple[object, Finding]] = {}  # Each with the state it describes.

    def salvage(self, session_id: str) -> SessionMeta:
        self.inspect(session_id)  # Refuses a session that does not exist.
        paths = self._sessions.paths(session_id)
        return salvage(self._storage, self._sessions, session_id, paths.meta, paths.log)

    def finding(
        self, session_id: str, on_line: Callable[[int], None] | None = None
    ) -> Finding | None:
        """Return a session's finding, if any. With `on_line`, every byte is read afresh."""
        state, known = self._state(session_id), self._found.get(session_id)
        if known and known[0] == state and on_line is None:
            return known[1]
        found = None
        try:
            report = self.inspect(session_id, on_line)
            found = None if report.is_sound else self._describe(report)
        except NoSuchSession:
            pass
        except LogChanged:  # Someone is writing to it, and will be heard from.
            return known[1] if known else None
        with self._guard:
            if found:
                self._found[session_id] = (state, found)
            else:
                self._found.pop(session_id, None)
                self._sessions.suspects.discard(session_id)
        if found != (known[1] if known else None):
            self._storage.feed.publish(TroubleChanged())
        return found

    def all_ids(self) -> list[str]:
        return sorted({*self._sessions.ids_with(".json"), *self._sessions.ids_with(".jsonl")})

    def check(self) -> None:
        """Find the usual mark of a crash, a torn last line, by each log's last byte alone."""
        logs = set(self._sessions.ids_with(".jsonl"))
        for session_id in self.all_ids():
            self._storage.bulk_gate.step()
            if session_id not in logs or not self._ends_its_line(session_id):
                self._sessions.suspects.add(session_id)

    def findings(self) -> list[Finding]:
        sessions = self._sessions
        ids = {*sessions.suspects.copy(), *sessions.blocks.copy(), *self._found.copy()}
        ids |= self._queues.in_trouble()
        ids |= set(sessions.ids_with(".jsonl")) - set(sessions.ids_with(".json"))
        return [found for session_id in sorted(ids) if (found := self.finding(session_id))]

    def _ends_its_line(self, session_id: str) -> bool:
        with (
            suppress(OSError),
            self._storage.fs.open(self._sessions.folder / f"{session_id}.jsonl") as log,
        ):
            log.seek(max(log.seek(0, 2) - 1, 0))
            return log.read(1) == b"\n"
        return False

    def _state(self, session_id: str) -> object:
        paths = self._sessions.paths(session_id)
        blocks = self._sessions.blocks.get(session_id), self._queues.document(session_id).block
        with suppress(OSError):
            files = (paths.meta, paths.log, paths.compaction, paths.queue, paths.tombstone)
            return blocks, [self._storage.fs.stamp(path) for path in files]
        return object()

    def _describe(self, report: InspectionReport) -> Finding:
        blocked = report.block or report.queue.blocked
        torn, damage = self._repairer.torn_text(report), report.log.damage or report.queue.damage
        evidence = replace(self._evidence(report), cause=damage.reason if damage else "")
        may_have_lost = report.log.may_have_lost_messages
        backups = self._from_backups(report.session_id) if may_have_lost else []
        return Finding(
            FindingKind.BLOCKED if blocked else FindingKind.DAMAGED,
            report.session_id,
            wording.headline(report),
            wording.describe_state(report),
            wording.what_is_safe(report, torn, is_backed_up=bool(backups)),
            evidence,
            (*self._gentle_remedies(report, torn), *self._remedies(report, backups)),
            report.session_id,
        )

    def _evidence(self, report: InspectionReport) -> Evidence:
        log, paths = report.log, self._sessions.paths(report.session_id)
        verdict = f"messages: {log.status}, queue: {report.queue.as_json()['status']}"
        if log.tail:
            return Evidence(paths.log, log.records + 1, _excerpt(log.tail), verdict)
        if log.line:
            with suppress(KxenError, IndexError):
                line = read_line(
                    self._storage.fs, self._sessions.index(report.session_id), log.line - 1
                )
                return Evidence(paths.log, log.line, _excerpt(line), verdict)
        if damage := log.damage or report.queue.damage:
            return Evidence(damage.path, damage.line, "", verdict)
        return Evidence(paths.log if report.block else paths.queue, None, "", verdict)

    def _gentle_remedies(self, report: InspectionReport, torn: Message | None) -> Iterator[Remedy]:
        """Yield the remedies that give up less than a repair or a salvage would."""
        paths, log = self._sessions.paths(report.session_id), report.log
        if torn:
            keep = partial(self._resolve, partial(self.repair, keeping=torn), report)
            yield Remedy("keep-text", tr("Repair and Keep the Text"), keep)
        if (report.block or report.queue.blocked) and not report.repairable:
            effect = tr("The files stay as they are now. The last change may be missing from them.")
            yield Remedy("give-up", tr("Use It as It Is"), partial(self._unblock, report), effect)
        elif report.queue.damage:
            yield aside_remedy(self._storage, paths.queue, tr("The waiting messages are not sent."))
        elif log.damage and log.damage.path == paths.compaction:
            cost = tr("The model is sent the whole conversation again, in place of its summary.")
            yield aside_remedy(self._storage, paths.compaction, cost)

    def _unblock(self, report: InspectionReport) -> Resolved:
        """Do as a restart would. The files stay in doubt, so the next write saves them afresh."""
        session_id, kept = report.session_id, None
        with self._sessions.idle(session_id):
            if report.block and report.block.appending:
                line = encode_line(report.block.appending)
                kept = keep_aside(self._storage, self._sessions.paths(session_id).log, line)
            if report.queue.blocked:
                kept = self._queues.document(session_id).give_up_change().path or kept
            self._sessions.blocks.pop(session_id, None)
        for change in (SessionRepaired(session_id), TroubleChanged()):
            self._storage.feed.publish(change)
        return Resolved(tr("Noted."), kept)

    def _remedies(self, report: InspectionReport, backups: list[Remedy]) -> tuple[Remedy, ...]:
        session_id, log = report.session_id, report.log
        paths = self._sessions.paths(session_id)
        if report.repairable and (report.block or not log.was_emptied):
            effect = wording.repair_effect(report)
            if log.tail or (report.block and report.block.appending):
                effect += tr(" The messages are first copied exactly as they are.")
            remedies = [
                Remedy("repair", tr("Repair"), partial(self._resolve, self.repair, report), effect)
            ]
            if not log.tail:
                remedies.append(
                    Remedy(
                        "clear", tr("Check and Unblock"), partial(self._resolve, self.clear, report)
                    )
                )
            return (*remedies, *backups)
        remedies = [*backups]
        with suppress(OSError):
            if (stamp := self._storage.fs.stamp(paths.log)) and stamp.size and not stamp.is_folder:
                remedies.append(
                    Remedy("salvage", tr("Salvage"), partial(self._salvage, session_id))
                )
        effect = tr(
            "The session goes to the system trash as it is, and can be restored from there."
        )
        if log.damage and log.damage.reason == tr(META_MISSING):
            remedies.append(
                trash_remedy(
                    self._storage, paths.log, tr("The log of messages goes to the system trash.")
                )
            )
        elif not report.block:
            remedies.append(
                Remedy("trash", tr("Move to Trash"), partial(self._trash, session_id), effect)
            )
        return tuple(remedies)

    def _resolve(
        self, recover: Callable[[str, LogState], InspectionReport], shown: InspectionReport
    ) -> Resolved:
        return Resolved(
            tr("The session is repaired."), recover(shown.session_id, shown.log).evidence_path
        )

    def _salvage(self, session_id: str) -> Resolved:
        text = tr("Salvaged. Any draft and waiting messages stay with the original.")
        return Resolved(text, session_id=self.salvage(session_id).id)

    def _trash(self, session_id: str) -> Resolved:
        self._delete(session_id)
        self._storage.feed.publish(TroubleChanged())
        return Resolved(tr("The session is in the system trash."))


def _excerpt(line: bytes) -> str:
    text = line[:_EXCERPT_BYTES].decode(errors="replace").rstrip("\n").replace("\0", "␀")
    return text + "…" * (len(line) > _EXCERPT_BYTES)
