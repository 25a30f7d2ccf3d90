"""A reply while it streams: `sessions/<id>/desktop/reply-<message id>.jsonl`.

The first line names the reply and the message it follows; each later line is a piece of it.
Every piece is written before it is shown, so a killed process loses none. Syncs come about once
a second, so a power cut may lose the last moments of a reply that was never shown as saved.
"""

import time
from contextlib import suppress
from pathlib import Path

from kxen_desktop.disk.durable import before_commit, remove_file
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.errors import Invalid
from kxen_desktop.store.findings import Finding, FindingKind
from kxen_desktop.store.ids import is_id, new_id, now_ms
from kxen_desktop.store.json_read import parse_record
from kxen_desktop.store.json_write import compact
from kxen_desktop.store.place import Place
from kxen_desktop.store.records import ModelRef, OmitEmpty, OmitNone, OwnRecord, Record, UInt
from kxen_desktop.store.sessions.endings import Ending, Outcome, reply_parts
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


class ReplyJournals:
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
        folder = self._sessions.paths(session_id).desktop
        for name in self._place.fs.names(folder):
            stem = name.removesuffix(_SUFFIX)
            if name.startswith(_PREFIX) and stem != name and is_id(stem):
                path = folder / name
                try:
                    self._bring_back(session_id, path)
                    self._stranded.pop(path, None)
                except KxenError as error:
                    reason = f"A reply that was cut off could not be put back. {error}"
                    self._stranded[path] = self._place.finding(FindingKind.UNFINISHED, path, reason)

    def findings(self) -> list[Finding]:
        return list(self._stranded.values())

    def _bring_back(self, session_id: str, path: Path) -> None:
        journal = self._place.load(path, _decode)
        if journal is None:
            return
        header, pieces = journal
        reply = self._sessions.find(session_id, header.message_id)
        if reply is None:
            last = self._sessions.last_message(session_id)
            if (last.id if last else None) != header.follows:
                raise Invalid(f"The conversation has moved on since. Its text is kept in {path}.")
            reply = (pieces and pieces[-1].whole) or Message(
                id=header.message_id,
                session_id=session_id,
                role="assistant",
                parts=reply_parts(
                    "".join(piece.reasoning for piece in pieces),
                    "".join(piece.text for piece in pieces),
                    Ending(Outcome.INTERRUPTED),
                ),
                model=header.model,
                stats=_NOT_MEASURED,
                created_at=header.created_at,
            )
        self._sessions.append(reply)  # If it is there already, this makes sure that it lasts.
        remove_file(self._place.fs, path)


def _decode(data: bytes) -> tuple[ReplyHeader, list[ReplyPiece]]:
    first, *rest = data.split(b"\n")
    header = parse_record(ReplyHeader, first)
    pieces: list[ReplyPiece] = []
    with suppress(Invalid):  # The reply ends where the writing was cut off.
        for line in rest:
            pieces.append(parse_record(ReplyPiece, line))
    return header, pieces
