"""This module looks after every journal, and each session's latest workflow.

The latter is in `sessions/<id>/desktop/workflow.json`.
"""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import Field

from kxen_desktop.disk.durable import locked, remove_file, sweep_temp_files, take_lock
from kxen_desktop.disk.errors import KxenError, LockBusy
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.findings import (
    Finding,
    FindingKind,
    Remedy,
    Resolved,
    Store,
    TroubleChanged,
)
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.records import Id, OmitNone, OwnRecord, Record
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.sessions.store import Sessions
from kxen_desktop.store.workflows.journal import Fate, JournalEntry, WorkflowJournal, digest

_KXEN_KEEPS_SECONDS = 7 * 24 * 3600
_LOCK_SECONDS = 0.5  # A reader may be looking whether the run is live.

CallState = Literal["running", "done", "replayed", "failed", "unknown"]


class ShownCall(Record):
    key: str
    kind: Literal["agent", "tool"]
    title: str
    phase: str
    state: CallState
    agent_id: OmitNone[Id] = None  # It leads to an agent's steps.


class Progress(OwnRecord):
    """This record keeps a run's script, so that the run can be resumed from the window. kxen keeps
    no script.
    """

    run_id: str
    name: str
    script: str
    state: Literal["running", "done", "stopped", "failed"] = "running"
    error: str = ""
    phases: list[str] = Field(default_factory=list)  # Those that it has entered.
    planned: list[str] = Field(default_factory=list)
    calls: list[ShownCall] = Field(default_factory=list)
    log: list[str] = Field(default_factory=list)


class WorkflowStore(Store):
    def __init__(self, storage: Storage, sessions: Sessions) -> None:
        self._storage, self._sessions = storage, sessions
        self._folder = storage.layout / "workflow-journals"
        self._guard = threading.Lock()
        self._journals: dict[str, WorkflowJournal] = {}
        self._live: set[str] = set()

    def journal(self, session_id: str, run_id: str) -> WorkflowJournal:
        return self._named(digest(session_id, run_id))

    @contextmanager
    def running(self, journal: WorkflowJournal) -> Iterator[None]:
        try:
            lock = take_lock(self._storage.fs, journal.lock_path, _LOCK_SECONDS)
        except LockBusy:
            raise Invalid(tr("That workflow is running already.")) from None
        self._live.add(journal.name)
        try:
            journal.recover()
            if journal.read():
                journal.confirm()
            yield
        finally:
            self._live.discard(journal.name)
            lock.release()
            self._storage.feed.publish(TroubleChanged())

    def settle(self, journal: WorkflowJournal, keys: list[str], fate: Fate) -> None:
        with self.running(journal):
            for key in keys:
                journal.settle(key, fate)

    def latest(self, session_id: str) -> Progress | None:
        """Return the latest workflow, for display and Resume only.

        The journal alone decides what is paid for.
        """
        return self._storage.hint(self._path(session_id), Progress)

    def save_latest(self, session_id: str, progress: Progress | None) -> None:
        with self._sessions.alive(session_id):
            if progress:
                self._storage.save(self._path(session_id), pretty(progress))
            else:
                remove_file(self._storage.fs, self._path(session_id))

    def recover(self) -> None:
        sweep_temp_files(self._storage.fs, self._folder)
        for journal in self._all():
            with suppress(KxenError):
                journal.recover()

    def findings(self) -> list[Finding]:
        found = []
        for journal in self._all():
            if journal.name not in self._live:
                found += journal.findings() or self._unknown_calls(journal)
        return found

    def _unknown_calls(self, journal: WorkflowJournal) -> list[Finding]:
        forgotten = now_ms() // 1000 - _KXEN_KEEPS_SECONDS
        calls = [
            it for it in journal.unfinished() if not it.fate and (it.desktop or it.ts > forgotten)
        ]
        try:
            if calls:
                with locked(self._storage.fs, journal.lock_path):
                    return [self._finding(journal, calls)]
        except LockBusy:  # Another process is running it.
            pass
        except KxenError:  # On a disk that takes no lock file, nothing is running it.
            return [self._finding(journal, calls)]
        return []

    def _finding(self, journal: WorkflowJournal, calls: list[JournalEntry]) -> Finding:
        def settle(fate: Fate, text: str) -> Resolved:
            self.settle(journal, [it.key for it in calls], fate)
            return Resolved(text)

        acknowledge = partial(settle, "acknowledged", tr("Noted. It is not made again."))
        allow = partial(settle, "again", tr("It is made again when the workflow is resumed."))
        effect = tr("It may be paid for twice, or have its effect twice.")
        found = self._storage.finding(
            FindingKind.UNKNOWN,
            journal.path,
            tr("It was started and never finished, so it may have been paid for or taken effect."),
            Remedy("acknowledge", tr("Acknowledge"), acknowledge),
            Remedy("allow-again", tr("Allow It Again"), allow, effect),
            headline=tr("The outcome of a workflow's call is UNKNOWN"),
            safe=tr("Finished calls are kept. A resumed run does not repeat this one unasked."),
        )
        notes = [it.desktop for it in calls if it.desktop]
        evidence = replace(found.evidence, excerpt="\n".join(it.title for it in notes))
        session_id = next((it.session_id for it in notes if it.session_id), None)
        return replace(found, evidence=evidence, session_id=session_id)

    def _all(self) -> list[WorkflowJournal]:
        names = self._storage.fs.names(self._folder)
        return [self._named(it[:64]) for it in names if re.fullmatch(r"[0-9a-f]{64}\.jsonl", it)]

    def _named(self, name: str) -> WorkflowJournal:
        with self._guard:
            if name not in self._journals:
                self._journals[name] = WorkflowJournal(
                    self._storage, self._folder / f"{name}.jsonl"
                )
            return self._journals[name]

    def _path(self, session_id: str) -> Path:
        return self._sessions.paths(session_id).desktop / "workflow.json"
