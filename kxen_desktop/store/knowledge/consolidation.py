"""This module records the distilling of sessions into notes.

It keeps `consolidate.json` and `consolidation-attempts/`.

An attempt is durable before its request leaves. With notes in it, the rest is free and can be
repeated. Without, the result is UNKNOWN, and only the user can let it go.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, StrictBool

from kxen_desktop.disk.durable import remove_file, sweep_temp_files
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.language import marked, tr
from kxen_desktop.store.base.document import RecordFile
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.findings import (
    Finding,
    FindingKind,
    Remedy,
    Resolved,
    Store,
    TroubleChanged,
)
from kxen_desktop.store.base.ids import is_id, now_ms
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.records import Id, OmitNone, Record, UInt
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.deletion.share import SessionShare
from kxen_desktop.store.knowledge.editing import Editor
from kxen_desktop.store.recovery.kept_copies import set_aside
from kxen_desktop.store.sessions.errors import SessionBusy
from kxen_desktop.store.sessions.store import Sessions
from kxen_desktop.store.usage.records import Attempt, AttemptDetail
from kxen_desktop.store.usage.store import UsageStore

NOTE_TYPES = ("correction", "convention", "pitfall", "preference", "note")


class Marks(Record):
    distilled: dict[str, UInt] = Field(default_factory=dict)  # kxen's old watermark.
    message_revisions: dict[str, UInt] = Field(default_factory=dict)
    message_cursors: dict[str, str] = Field(default_factory=dict)


class DistilledNote(Record):
    scope: str = "personal"
    type: str = "note"
    description: str
    content: str


class Tokens(Record):
    input: UInt
    output: UInt


class Distillation(Record):
    session_id: Id
    updated_at: UInt
    message_revision: UInt | None = None
    message_cursor: str | None = None
    workdir: str
    operation_id: Id
    goal_id: Id | None = None
    usage: Tokens | None = None
    unmetered_call: StrictBool = False
    metering_warning: str | None = None
    metering_ack: StrictBool = False
    status: Literal["provider_result_unknown", "result_recorded"] = "provider_result_unknown"
    reason: str | None = None
    notes: list[DistilledNote] | None = None  # This decides the state, whatever `status` says.
    next_note: UInt = 0
    desktop: OmitNone[AttemptDetail] = None


class Consolidation(Store, SessionShare):
    def __init__(
        self, storage: Storage, sessions: Sessions, usage: UsageStore, editor: Editor
    ) -> None:
        self.marks = RecordFile(
            storage, storage.layout / "consolidate.json", Marks, Marks.model_construct()
        )
        self.marks.cost_of_setting_aside = marked("Sessions may be distilled, and paid for, again.")
        self._storage = storage
        self._sessions = sessions
        self._usage = usage
        self._editor = editor
        self._folder = storage.layout / "consolidation-attempts"
        self._guard = threading.Lock()
        self._busy: set[str] = set()

    @contextmanager
    def working_on(self, session_id: str) -> Iterator[None]:
        """Within the block, the session's attempt is no finding, and nothing else may touch it."""
        with self._guard:
            if session_id in self._busy:
                raise SessionBusy(tr("This session is being distilled into notes."))
            self._busy.add(session_id)
        try:
            yield
        finally:
            self._busy.discard(session_id)
            self._storage.feed.publish(TroubleChanged())

    def attempted(self) -> list[str]:
        stems = (it[:-5] for it in self._storage.fs.names(self._folder) if it.endswith(".json"))
        return list(filter(is_id, stems))

    def attempt(self, session_id: str) -> Distillation | None:
        path = self._path(session_id)
        attempt = self._storage.record(path, Distillation)
        if attempt and attempt.session_id != session_id:
            raise Damaged(path, tr("it describes another session, {id}", id=attempt.session_id))
        return attempt

    def save(self, attempt: Distillation, **changes: Any) -> Distillation:
        attempt = attempt.model_copy(update=changes)
        if attempt.notes is not None:
            attempt = attempt.model_copy(update={"status": "result_recorded", "reason": None})
        self._storage.save(self._path(attempt.session_id), pretty(attempt))
        return attempt

    def discard(self, session_id: str) -> None:
        remove_file(self._storage.fs, self._path(session_id))

    def charge(self, attempt: Distillation) -> Distillation:
        """Charge an attempt.

        The receipt goes in with the count, and is kept while the attempt names it.
        """
        if attempt.metering_ack:
            return attempt
        counts = attempt.usage or Tokens(input=0, output=0)
        self._usage.count(
            Attempt(
                operation_id=attempt.operation_id,
                session_id=attempt.session_id,
                goal_id=attempt.goal_id,
                input=counts.input,
                output=counts.output,
                usage_reported=attempt.usage is not None,
                created_at=now_ms(),
                desktop=attempt.desktop,
            )
        )
        return self.save(attempt, metering_ack=True, unmetered_call=attempt.usage is None)

    def conclude(self, attempt: Distillation) -> int:
        """Charge it, write its notes if it has any, mark the snapshot, and only then drop it."""
        self.marks.read()
        attempt = self.charge(attempt)
        waiting = (attempt.notes or [])[attempt.next_note :]
        for note in waiting:
            kind = note.type if note.type in NOTE_TYPES else "note"
            if note.description.strip() and note.content.strip():
                self._editor.create(
                    None, "personal", "note", note.description, note.content, note_type=kind
                )
            attempt = self.save(attempt, next_note=attempt.next_note + 1)
        self.marks.update(
            partial(self._marked, attempt), even_if_unchanged=attempt.message_cursor is not None
        )
        self.discard(attempt.session_id)
        return len(waiting)

    def settle(self, session_id: str) -> None:
        with self.working_on(session_id):
            if attempt := self.attempt(session_id):
                self.charge(attempt)

    def remove(self, session_id: str) -> None:
        def without(marks: Marks) -> Marks:
            maps = {name: dict(getattr(marks, name)) for name in Marks.model_fields}
            for each in maps.values():
                each.pop(session_id, None)
            return marks.model_copy(update=maps)

        self.discard(session_id)
        with suppress(Damaged):
            self.marks.update(without)

    def recover(self) -> None:
        self.marks.recover()
        sweep_temp_files(self._storage.fs, self._folder)

    def findings(self) -> list[Finding]:
        found = self.marks.findings()
        for session_id in [it for it in self.attempted() if it not in self._busy]:
            try:
                if attempt := self.attempt(session_id):
                    found.append(self._finding(attempt))
            except Damaged as damage:
                found.append(self._unreadable(session_id, damage))
        return found

    def _marked(self, attempt: Distillation, marks: Marks) -> Marks:
        """Return the marks after an attempt.

        One that names no snapshot proves nothing, and moves no mark.
        """
        key, revision, cursor = attempt.session_id, attempt.message_revision, attempt.message_cursor
        if revision is None or cursor is None or marks.message_revisions.get(key, 0) > revision:
            return marks
        with suppress(KxenError):
            if self._sessions.revision(key) < revision:
                return marks
        return marks.model_copy(
            update={
                "message_revisions": marks.message_revisions | {key: revision},
                "message_cursors": marks.message_cursors | {key: cursor},
            }
        )

    def _finding(self, attempt: Distillation) -> Finding:
        def conclude() -> Resolved:
            with self.working_on(attempt.session_id):
                now = self.attempt(attempt.session_id)
                if now is None or now.operation_id != attempt.operation_id:
                    raise Invalid(tr("That has been dealt with."))
                self.conclude(now)
            done = tr("Noted. The session is not distilled again until it has new messages.")
            return Resolved(done if now.notes is None else tr("The notes are saved."))

        path = self._path(attempt.session_id)
        if attempt.notes is None:
            billed = tr("The request may have been billed, but no notes came of it.")
            found = self._storage.finding(
                FindingKind.UNKNOWN,
                path,
                f"{billed} {attempt.reason or ''}".strip(),
                Remedy("acknowledge", tr("Acknowledge"), conclude),
                headline=tr("The result of distilling a session is UNKNOWN"),
                safe=tr("It is not repeated unasked, and the session can go on."),
            )
        else:
            found = self._storage.finding(
                FindingKind.UNFINISHED,
                path,
                tr("Distilling it was cut off after the model had answered."),
                Remedy("finish", tr("Save the Notes"), conclude),
                headline=tr("Notes from a session are not all saved yet"),
                safe=tr("They are kept, and saving them costs nothing."),
            )
        evidence = replace(found.evidence, verdict=attempt.status)
        return replace(
            found, subject=attempt.session_id, session_id=attempt.session_id, evidence=evidence
        )

    def _unreadable(self, session_id: str, damage: Damaged) -> Finding:
        def acknowledge() -> Resolved:
            with self.working_on(session_id), suppress(Damaged):
                self.attempt(session_id)
                raise Invalid(tr("That has been dealt with."))
            unknown = Attempt(
                operation_id=f"meter_{session_id}"[:128], session_id=session_id, created_at=now_ms()
            )
            self._usage.count(unknown)
            kept = set_aside(self._storage, damage.path)
            return Resolved(tr("The call is counted."), kept)

        effect = tr("It counts as one UNKNOWN call, and its record is set aside.")
        return self._storage.finding(
            FindingKind.DAMAGED,
            damage.path,
            damage,
            Remedy("acknowledge", tr("Count as UNKNOWN"), acknowledge, effect),
            headline=tr("A model call may have been billed, but its record cannot be read"),
            safe=tr("The other totals are right. kxen does not start until this is settled."),
        )

    def _path(self, session_id: str) -> Path:
        return self._folder / f"{session_id}.json"
