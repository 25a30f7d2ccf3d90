"""This module keeps what the user has not sent yet, in `sessions/<id>/desktop/`.

Attachments have a file of their own, so that typing does not rewrite megabytes of images.
"""

from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypeVar

from pydantic import Field

from kxen_desktop.disk.durable import remove_file, sweep_temp_files
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Damaged, Invalid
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
from kxen_desktop.store.base.records import OmitEmpty, OwnRecord, Record, UInt
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.recovery.kept_copies import set_aside
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.sessions.queue import Queues
from kxen_desktop.store.sessions.records import NoteItem, PathItem, UrlItem
from kxen_desktop.store.sessions.results import InlineImage
from kxen_desktop.store.sessions.store import Sessions

R = TypeVar("R", bound=Record)

_TEXT, _ATTACHMENTS = "draft.json", "attachments.json"


class Attachment(Record):
    """An Attachment holds its content, unless it is a text file or a folder.

    Those are read when they are sent.
    """

    name: str
    source: PathItem | UrlItem | NoteItem | None = None
    content: OmitEmpty[str] = ""
    image: InlineImage | None = None
    source_images: OmitEmpty[list[InlineImage]] = Field(default_factory=list)  # Such as scans.

    @property
    def images(self) -> list[InlineImage]:
        return [self.image] if self.image else self.source_images


class DraftText(OwnRecord):
    text: str
    saved_at: UInt


class DraftAttachments(OwnRecord):
    attachments: list[Attachment]
    saved_at: UInt


class Drafts(Store):
    """This store keeps drafts.

    One that was sent, with a crash before it was cleared, does not come back.
    """

    def __init__(self, storage: Storage, sessions: Sessions, queues: Queues) -> None:
        self._storage = storage
        self._sessions = sessions
        self._queues = queues
        self._damage: dict[Path, Finding] = {}

    def load(self, session_id: str) -> str:
        draft = self._read(self._path(session_id, _TEXT), DraftText)
        if draft is None:
            return ""
        sent = self.sent_since(session_id, draft.saved_at)
        return (
            "" if any(it.text.strip().startswith(draft.text.strip()) for it in sent) else draft.text
        )

    def load_attachments(self, session_id: str) -> list[Attachment]:
        draft = self._read(self._path(session_id, _ATTACHMENTS), DraftAttachments)
        if draft is None:
            return []
        sent = self.sent_since(session_id, draft.saved_at)
        gone = [item for prompt in sent for item in (*prompt.sources, *prompt.images)]
        return [it for it in draft.attachments if (it.source or it.image) not in gone]

    def save(self, session_id: str, text: str) -> None:
        draft = DraftText(text=well_formed(text), saved_at=now_ms())
        self._write(session_id, _TEXT, draft, is_empty=not text)

    def save_attachments(self, session_id: str, attachments: list[Attachment]) -> None:
        draft = DraftAttachments(attachments=attachments, saved_at=now_ms())
        self._write(session_id, _ATTACHMENTS, draft, is_empty=not attachments)

    def recover(self) -> None:
        for session_id in self._sessions.with_own_file("."):
            sweep_temp_files(self._storage.fs, self._sessions.paths(session_id).desktop)

    def check(self) -> None:
        for session_id in self._sessions.with_own_file(_TEXT, _ATTACHMENTS):
            self._read(self._path(session_id, _TEXT), DraftText)
            self._read(self._path(session_id, _ATTACHMENTS), DraftAttachments)

    def findings(self) -> list[Finding]:
        return [
            found for path, found in self._damage.copy().items() if self._storage.fs.stamp(path)
        ]

    def sent_since(self, session_id: str, when: int) -> list[Prompt]:
        sent = []
        with suppress(KxenError):  # In a damaged session the draft matters all the more.
            for message in islice(self._sessions.backwards(session_id), 2):
                if message.role == "user" and message.created_at >= when:
                    sent.append(Prompt.of(message))
            for item in self._queues.read(session_id).items:
                if item.created_at >= when:
                    sent.append(Prompt(item.text, item.context, "", item.images))
        return sent

    def _write(self, session_id: str, name: str, draft: Record, *, is_empty: bool) -> None:
        path = self._path(session_id, name)
        with self._sessions.alive(session_id):
            if self._read(path, type(draft)) is None and path in self._damage:
                self._set_aside(path)  # Typing must go on, and what was there must not be lost.
            if is_empty:
                remove_file(self._storage.fs, path)
            else:
                self._storage.save(path, pretty(draft))

    def _read(self, path: Path, shape: type[R]) -> R | None:
        try:
            draft = self._storage.record(path, shape)
        except Damaged as damage:
            remedy = Remedy("set-aside", tr("Set Aside"), partial(self._set_aside, path))
            self._damage[path] = self._storage.finding(
                FindingKind.DAMAGED, path, damage, remedy, headline=tr("A draft cannot be read")
            )
            self._storage.feed.publish(TroubleChanged())
            return None
        self._damage.pop(path, None)
        return draft

    def _set_aside(self, path: Path) -> Resolved:
        if self._damage.pop(path, None) is None:
            raise Invalid(tr("That draft has been replaced since."))
        return Resolved(tr("The draft is set aside."), set_aside(self._storage, path))

    def _path(self, session_id: str, name: str) -> Path:
        return self._sessions.paths(session_id).desktop / name
