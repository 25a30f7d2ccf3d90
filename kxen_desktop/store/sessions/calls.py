"""This module keeps what a session's tool calls leave beside its log.

The files are in `sessions/<id>/desktop/`.
"""

import threading
from functools import partial

from pydantic import Field

from kxen_desktop.disk.durable import remove_file
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Damaged
from kxen_desktop.store.base.findings import (
    Evidence,
    Finding,
    FindingKind,
    Remedy,
    Resolved,
    Store,
    TroubleChanged,
)
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.records import OwnRecord
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.sessions.store import Sessions


class UnknownCalls(OwnRecord):
    by_message: dict[str, str] = Field(default_factory=dict)  # Each with its tool and summary.


class UnknownOutcomes(Store):
    """This store keeps `unknown-calls.json` as a finding until the user acknowledges it."""

    def __init__(self, storage: Storage, sessions: Sessions) -> None:
        self._storage = storage
        self._sessions = sessions
        self._guard = threading.Lock()
        self._known: dict[str, dict[str, str]] = {}

    def add(self, session_id: str, message_id: str, call: str) -> None:
        with self._guard:
            self._save(session_id, self._load(session_id) | {message_id: call})

    def foresee(self, session_id: str, message_id: str, call: str) -> None:
        """Note an unknown call for a reader that met a journal before start-up dealt with it."""
        self._known[session_id] = self._load(session_id) | {message_id: call}

    def recover(self) -> None:
        self.check()

    def check(self) -> None:
        for session_id in self._sessions.with_own_file("unknown-calls.json"):
            if calls := self._load(session_id):
                self._known[session_id] = calls

    def findings(self) -> list[Finding]:
        live = [
            it
            for it in self._known.copy().items()
            if self._storage.fs.stamp(self._sessions.paths(it[0]).meta)
        ]
        return [self._finding(session_id, calls) for session_id, calls in live if calls]

    def _finding(self, session_id: str, calls: dict[str, str]) -> Finding:
        return Finding(
            FindingKind.UNKNOWN,
            session_id,
            tr("The outcome of a tool call is UNKNOWN"),
            tr("It was cut off while it ran, so it may have had all, some or none of its effect."),
            tr("It is not run again unasked, and the session can go on."),
            Evidence(self._sessions.paths(session_id).log, excerpt="\n".join(calls.values())),
            (
                Remedy(
                    "acknowledge",
                    tr("Acknowledge"),
                    partial(self._acknowledge, session_id, set(calls)),
                ),
            ),
            session_id,
        )

    def _acknowledge(self, session_id: str, shown: set[str]) -> Resolved:
        with self._guard:
            self._save(
                session_id,
                {key: it for key, it in self._load(session_id).items() if key not in shown},
            )
        return Resolved(tr("Noted. The call stays UNKNOWN in the conversation."))

    def _save(self, session_id: str, calls: dict[str, str]) -> None:
        path = self._sessions.paths(session_id).desktop / "unknown-calls.json"
        with self._sessions.alive(session_id):
            if calls:
                self._storage.save(path, pretty(UnknownCalls(by_message=calls)))
            else:
                remove_file(self._storage.fs, path)
        self._known[session_id] = calls
        self._storage.feed.publish(TroubleChanged())

    def _load(self, session_id: str) -> dict[str, str]:
        path = self._sessions.paths(session_id).desktop / "unknown-calls.json"
        try:
            stored = self._storage.record(path, UnknownCalls)
        except Damaged:
            return {"": tr("(its record cannot be read)")}
        return stored.by_message if stored else {}
