"""This module puts replies that were cut off back into their conversations."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from kxen_desktop.disk.durable import remove_file
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Blocked, Damaged, Invalid
from kxen_desktop.store.base.findings import (
    Finding,
    FindingKind,
    Remedy,
    Resolved,
    Store,
    TroubleChanged,
)
from kxen_desktop.store.base.ids import is_id, new_id, now_ms
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.recovery.kept_copies import set_aside, trash_remedy
from kxen_desktop.store.sessions.calls import UnknownOutcomes
from kxen_desktop.store.sessions.errors import NoSuchMessage, SessionBusy
from kxen_desktop.store.sessions.fork import fork
from kxen_desktop.store.sessions.journal import (
    CutOffReply,
    JournalTooLarge,
    ReplyHeader,
    ReplyJournal,
)
from kxen_desktop.store.sessions.records import Message, calls_in
from kxen_desktop.store.sessions.results import CallStatus
from kxen_desktop.store.sessions.store import Sessions

_PREFIX, _SUFFIX = "reply-", ".jsonl"


class _MovedOn(KxenError):
    def __init__(self) -> None:
        super().__init__(tr("The conversation has moved on since."))


class ReplyJournals(Store):
    def __init__(self, storage: Storage, sessions: Sessions, unknown: UnknownOutcomes) -> None:
        self._unknown = unknown
        self._storage = storage
        self._sessions = sessions
        self._stranded: dict[Path, Finding] = {}

    def begin(self, session_id: str, model: ModelRef) -> ReplyJournal:
        last = self._sessions.last_message(session_id)
        header = ReplyHeader(
            message_id=new_id("msg"),
            follows=last.id if last else None,
            model=model,
            created_at=now_ms(),
        )
        name = f"{_PREFIX}{header.message_id}{_SUFFIX}"
        return ReplyJournal(self._storage, self._sessions.paths(session_id).desktop / name, header)

    def recover(self) -> None:
        for session_id in self._sessions.with_own_file(_PREFIX):
            with suppress(OSError):  # A folder that cannot be listed holds up no other.
                self.recover_session(session_id)

    def recover_session(self, session_id: str) -> None:
        """Store each cut-off reply as interrupted. No run may be writing in the session."""
        for path in self.journals(session_id):
            try:
                if reply := self._reply_to_append(session_id, path):
                    self._put_back(reply)
                    remove_file(self._storage.fs, path)
                self._stranded.pop(path, None)
            except KxenError as error:
                self._note(session_id, path, error)

    def check(self) -> None:
        for session_id in self._sessions.with_own_file(_PREFIX):
            for path in self.journals(session_id):
                try:
                    if (reply := self._reply_to_append(session_id, path)) and (
                        calls := unknown_calls(reply)
                    ):
                        with (
                            suppress(SessionBusy),
                            self._sessions.idle(session_id),
                        ):  # Or it is just running.
                            if self._storage.fs.stamp(path):
                                self._unknown.foresee(session_id, reply.id, calls)
                except KxenError as error:
                    self._note(session_id, path, error)

    def findings(self) -> list[Finding]:
        return [
            found for path, found in self._stranded.copy().items() if self._storage.fs.stamp(path)
        ]

    def journals(self, session_id: str) -> list[Path]:
        folder = self._sessions.paths(session_id).desktop
        names = [it for it in self._storage.fs.names(folder) if it.startswith(_PREFIX)]
        return [
            folder / it for it in names if it.endswith(_SUFFIX) and is_id(it.removesuffix(_SUFFIX))
        ]

    def _reply_to_append(self, session_id: str, path: Path) -> Message | None:
        if (cut_off := CutOffReply.read(self._storage, path)) is None:
            return None
        if cut_off.header is None:
            raise Damaged(path, tr("its first line is damaged"))
        reply, last = cut_off.message(session_id), self._sessions.last_message(session_id)
        if stored := self._sessions.find(session_id, reply.id):
            return stored
        if (last.id if last else None) not in cut_off.may_follow:
            raise _MovedOn
        return reply

    def _put_back(self, reply: Message) -> None:
        self._sessions.append(reply)  # If it is there, this makes sure that it lasts.
        if calls := unknown_calls(reply):
            self._unknown.add(reply.session_id, reply.id, calls)

    def _note(self, session_id: str, path: Path, error: KxenError) -> None:
        keep = partial(self._keep_apart, session_id, path)
        remedies = [Remedy("salvage", tr("Keep in a New Session"), keep)]
        if isinstance(error, JournalTooLarge):
            label = tr("Keep Its Start in a New Session")
            remedies = [
                Remedy("salvage", label, partial(keep, shortened=True)),
                trash_remedy(self._storage, path, tr("The session goes on without that reply.")),
            ]
        elif not isinstance(error, _MovedOn):
            remedies.insert(
                0, Remedy("retry", tr("Try Again"), partial(self._retry, session_id, path))
            )
        headline = tr("A reply that was cut off could not be put back")
        found = self._storage.finding(
            FindingKind.UNFINISHED,
            path,
            error,
            *remedies,
            headline=headline,
            safe=tr("Its text is kept."),
        )
        self._stranded[path] = replace(found, session_id=session_id)

    def _retry(self, session_id: str, path: Path) -> Resolved:
        with self._sessions.idle(session_id):
            self.recover_session(session_id)
        self._storage.feed.publish(TroubleChanged())
        if still := self._stranded.get(path):
            raise Invalid(still.reason)
        return Resolved(tr("The reply is back in its conversation."), session_id=session_id)

    def _keep_apart(self, session_id: str, path: Path, *, shortened: bool = False) -> Resolved:
        """Put the reply in a branch from the message that it follows.

        If that cannot be, it gets a session of its own.
        """
        if (cut_off := CutOffReply.read(self._storage, path, shortened=shortened)) is None:
            raise Invalid(tr("That reply has been dealt with."))
        follows = cut_off.header.follows if cut_off.header else None
        try:
            branch = fork(self._sessions, session_id, follows or "")
        except (Damaged, NoSuchMessage, Blocked):
            branch = self._sessions.create(self._sessions.meta(session_id).directory)
        self._put_back(cut_off.message(branch.id))
        whole = set_aside(self._storage, path) if shortened else None
        if whole is None:
            remove_file(self._storage.fs, path)
        self._storage.feed.publish(TroubleChanged())
        return Resolved(tr("The reply is in a session of its own."), whole, branch.id)


def unknown_calls(message: Message) -> str:
    unknown = (it for it in calls_in(message) if it.status is CallStatus.UNKNOWN)
    return "\n".join(f"{it.name}: {it.input}" for it in unknown)
