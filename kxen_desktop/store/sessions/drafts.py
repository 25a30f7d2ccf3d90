"""What the user has typed and not sent: `sessions/<id>/desktop/draft.json`."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from kxen_desktop.disk.durable import remove_file, sweep_temp_files
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.errors import Damaged
from kxen_desktop.store.findings import Finding, FindingKind, TroubleChanged
from kxen_desktop.store.ids import now_ms
from kxen_desktop.store.json_read import parse_record
from kxen_desktop.store.json_write import pretty
from kxen_desktop.store.place import Place
from kxen_desktop.store.records import OwnRecord, UInt
from kxen_desktop.store.sessions.reader import SessionReader
from kxen_desktop.store.sessions.records import TextPart
from kxen_desktop.store.text import well_formed


class Draft(OwnRecord):
    text: str
    saved_at: UInt


class Drafts:
    def __init__(self, place: Place, sessions: SessionReader) -> None:
        self._place = place
        self._sessions = sessions
        self._damage: dict[str, Finding] = {}

    def load(self, session_id: str) -> str:
        """The draft, unless a crash came between sending it and clearing it."""
        draft = self._read(session_id)
        if draft is None:
            return ""
        with suppress(KxenError):  # In a damaged session the draft matters all the more.
            last = self._sessions.last_message(session_id)
            if last and last.role == "user" and last.created_at >= draft.saved_at and last.parts:
                sent = last.parts[0]
                if isinstance(sent, TextPart) and sent.text.strip().startswith(draft.text.strip()):
                    return ""
        return draft.text

    def save(self, session_id: str, text: str) -> None:
        path = self._path(session_id)
        if self._read(session_id) is None and session_id in self._damage:
            # Typing must go on, and the unreadable draft must not be lost.
            kept = path.with_name(f"draft.{now_ms()}.damaged.json")
            self._place.save(kept, self._place.load(path, bytes) or b"")
            del self._damage[session_id]
            self._place.feed.publish(TroubleChanged())
        if text:
            self._place.save(path, pretty(Draft(text=well_formed(text), saved_at=now_ms())))
        else:
            remove_file(self._place.fs, path)

    def recover(self) -> None:
        for session_id in self._sessions.with_own_folder():
            sweep_temp_files(self._place.fs, self._path(session_id).parent)

    def findings(self) -> list[Finding]:
        return list(self._damage.values())

    def _read(self, session_id: str) -> Draft | None:
        try:
            draft = self._place.load(self._path(session_id), partial(parse_record, Draft))
        except Damaged as damage:
            self._damage[session_id] = self._place.finding(FindingKind.DAMAGED, damage.path, damage)
            self._place.feed.publish(TroubleChanged())
            return None
        self._damage.pop(session_id, None)
        return draft

    def _path(self, session_id: str) -> Path:
        return self._sessions.paths(session_id).desktop / "draft.json"
