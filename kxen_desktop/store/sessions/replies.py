"""A reply while it streams: `sessions/<id>/desktop/reply-<message id>.jsonl`.

The first line names the reply and the message it follows; each later line is a piece of it.
Every piece is written before it is shown, so a killed process loses none. Syncs come about once
a second, so a power cut may lose the last moments of a reply that was never shown as saved.
"""

import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from kxen_desktop.disk.durable import before_commit, remove_file
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.errors import Blocked, Damaged, Invalid
from kxen_desktop.store.findings import (
    Finding,
    FindingKind,
    Remedy,
    Resolved,
    Store,
    TroubleChanged,
)
from kxen_desktop.store.ids import is_id, new_id, now_ms
from kxen_desktop.store.json_read import parse_record
from kxen_desktop.store.json_write import compact
from kxen_desktop.store.place import Place
from kxen_desktop.store.records import ModelRef, OmitEmpty, OmitNone, OwnRecord, Record, UInt
from kxen_desktop.store.sessions.endings import Ending, Outcome, reply_parts
from kxen_desktop.store.sessions.errors import NoSuchMessage
from kxen_desktop.store.sessions.fork import fork
from kxen_desktop.store.sessions.records import Message, RunStats
from kxen_desktop.store.sessions.store import Sessions

_PREFIX, _SUFFIX = "reply-", ".jsonl"
_SYNC_SECONDS = 1.0
_NOT_MEASURED = RunStats(
    ttft_ms=0, duration_ms=0, input_tokens=0, output_tokens=0, tokens_per_sec=0
)


class ReplyHeader(OwnRecord):
    message_id: str
    follows: str | None
    model: ModelRef
    created_at: UInt


class ReplyPiece(Record):
    reasoning: OmitEmpty[str] = ""
    text: OmitEmpty[str] = ""
    whole: OmitNone[Message] = None  # Written only when the finished reply could not be appended.


_GAP = ReplyPiece(text=" […] ")


class _MovedOn(KxenError):
    def __init__(self) -> None:
        super().__init__("The conversation has moved on since.")


class ReplyJournal:
    def __init__(self, place: Place, path: Path, header: ReplyHeader) -> None:
        self.message_id = header.message_id
        self._fs = place.fs
        self._path = path
        place.save(path, compact(header) + b"\n")
        self._synced_at = time.monotonic()

    def add(self, *, text: str = "", reasoning: str = "") -> None:
        with before_commit(self._path):
            self._fs.append(self._path, compact(ReplyPiece(reasoning=reasoning, text=text)) + b"\n")
            if time.monotonic() - self._synced_at >= _SYNC_SECONDS:
                self._fs.sync_file(self._path)
                self._synced_at = time.monotonic()

    def keep(self, reply: Message) -> None:
        """Call if appending failed, so that the reply comes back as it ended."""
        with suppress(OSError):
            self._fs.append(self._path, compact(ReplyPiece(whole=reply)) + b"\n")
            self._fs.sync_file(self._path)

    def discard(self) -> None:
        """Call once the reply is in the log."""
        with suppress(KxenError):  # The next start sees the message and removes the journal.
            remove_file(self._fs, self._path)


class ReplyJournals(Store):
    def __init__(self, place: Place, sessions: Sessions) -> None:
        self._place = place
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
        return ReplyJournal(self._place, self._sessions.paths(session_id).desktop / name, header)

    def recover(self) -> None:
        for session_id in self._sessions.with_own_folder():
            with suppress(OSError):  # A folder that cannot be listed holds up no other.
                self.recover_session(session_id)

    def recover_session(self, session_id: str) -> None:
        """Store each cut-off reply as interrupted. No run may be writing in the session."""
        for path in self._journals(session_id):
            try:
                if reply := self._reply_to_append(session_id, path):
                    self._sessions.append(reply)  # If it is there, this makes sure that it lasts.
                    remove_file(self._place.fs, path)
                self._stranded.pop(path, None)
            except KxenError as error:
                self._note(session_id, path, error)

    def check(self) -> None:
        for session_id in self._sessions.with_own_folder():
            for path in self._journals(session_id):
                try:
                    self._reply_to_append(session_id, path)
                except KxenError as error:
                    self._note(session_id, path, error)

    def findings(self) -> list[Finding]:
        return [
            found for path, found in self._stranded.copy().items() if self._place.fs.stamp(path)
        ]

    def _journals(self, session_id: str) -> list[Path]:
        folder = self._sessions.paths(session_id).desktop
        names = [it for it in self._place.fs.names(folder) if it.startswith(_PREFIX)]
        return [
            folder / it for it in names if it.endswith(_SUFFIX) and is_id(it.removesuffix(_SUFFIX))
        ]

    def _reply_to_append(self, session_id: str, path: Path) -> Message | None:
        if (journal := self._place.load(path, _decode)) is None:
            return None
        header, pieces = journal
        last = self._sessions.last_message(session_id)
        if stored := self._sessions.find(session_id, header.message_id):
            return stored
        if (last.id if last else None) != header.follows:
            raise _MovedOn
        return _reply_in(session_id, header, pieces)

    def _note(self, session_id: str, path: Path, error: KxenError) -> None:
        remedies = [
            Remedy("salvage", "Keep in a New Session", partial(self._keep_apart, session_id, path))
        ]
        if not isinstance(error, _MovedOn):
            remedies.insert(0, Remedy("retry", "Try Again", partial(self._retry, session_id, path)))
        headline = "A reply that was cut off could not be put back"
        found = self._place.finding(
            FindingKind.UNFINISHED,
            path,
            error,
            *remedies,
            headline=headline,
            safe="Its text is kept.",
        )
        self._stranded[path] = replace(found, session_id=session_id)

    def _retry(self, session_id: str, path: Path) -> Resolved:
        with self._sessions.idle(session_id):
            self.recover_session(session_id)
        self._place.feed.publish(TroubleChanged())
        if still := self._stranded.get(path):
            raise Invalid(still.reason)
        return Resolved("The reply is back in its conversation.", session_id=session_id)

    def _keep_apart(self, session_id: str, path: Path) -> Resolved:
        """In a branch from the message that it follows, or if that cannot be, on its own."""
        if (data := self._place.load(path, bytes)) is None:
            raise Invalid("That reply has been dealt with.")
        header = branch = None
        with suppress(Invalid, Damaged, NoSuchMessage, Blocked):
            header = _decode(data)[0]
            branch = fork(self._sessions, session_id, header.follows or "")
        branch = branch or self._sessions.create(self._sessions.meta(session_id).directory)
        self._sessions.append(_reply_in(branch.id, header, _pieces(data)))
        remove_file(self._place.fs, path)
        self._place.feed.publish(TroubleChanged())
        return Resolved("The reply is in a session of its own.", session_id=branch.id)


def _reply_in(session_id: str, header: ReplyHeader | None, pieces: list[ReplyPiece]) -> Message:
    if pieces and (whole := pieces[-1].whole):
        return whole.model_copy(update={"session_id": session_id})
    return Message(
        id=header.message_id if header else new_id("msg"),
        session_id=session_id,
        role="assistant",
        parts=reply_parts(
            "".join(piece.reasoning for piece in pieces),
            "".join(piece.text for piece in pieces),
            Ending(Outcome.INTERRUPTED),
        ),
        model=header.model if header else None,
        stats=_NOT_MEASURED,
        created_at=header.created_at if header else now_ms(),
    )


def _decode(data: bytes) -> tuple[ReplyHeader, list[ReplyPiece]]:
    return parse_record(ReplyHeader, data.partition(b"\n")[0]), _pieces(data)


def _pieces(data: bytes) -> list[ReplyPiece]:
    pieces: list[ReplyPiece] = []
    for line in data.split(b"\n")[1:]:
        try:
            pieces.append(parse_record(ReplyPiece, line))
        except Invalid:
            pieces.append(_GAP)
    while pieces and pieces[-1] is _GAP:  # The reply ends where the writing was cut off.
        pieces.pop()
    return pieces
