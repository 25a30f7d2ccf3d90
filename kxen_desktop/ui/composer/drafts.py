"""This module keeps each session's unsent text and attachments.

They are in memory, and are saved a moment after they change.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.sessions.drafts import Attachment
from kxen_desktop.store.sessions.events import SessionRemoved
from kxen_desktop.ui.context import AppContext

_SAVE_DELAY_MS = 400


@frozen
class Draft:
    text: str = ""
    attachments: tuple[Attachment, ...] = ()


class DraftKeeper(QObject):
    replaced = Signal(str)  # A session's draft changed other than by typing.
    failed = Signal(str, object)

    def __init__(self, context: AppContext, parent: QObject) -> None:
        super().__init__(parent)
        self._context = context
        self._store, self._edits = context.root.drafts, context.edits.sessions
        self._drafts: dict[str, Draft] = {}
        self._saved: dict[str, Draft] = {}  # What is on disk, once that is known.
        self._timer = QTimer(self, singleShot=True, interval=_SAVE_DELAY_MS)
        self._timer.timeout.connect(self.flush)
        context.changed.connect(self._follow)

    @property
    def all_saved(self) -> bool:
        return all(draft == self._saved.get(key, Draft()) for key, draft in self._drafts.items())

    def draft(self, session_id: str) -> Draft:
        """The first call starts reading the stored draft; `replaced` says when it has come."""
        if session_id not in self._drafts:
            self._drafts[session_id] = Draft()
            self._context.tasks.read(
                lambda: Draft(
                    self._store.load(session_id), tuple(self._store.load_attachments(session_id))
                ),
                owner=self,
                done=partial(self._loaded, session_id),
            )
        return self._drafts[session_id]

    def typed(self, session_id: str, text: str) -> None:
        self._set(session_id, replace(self.draft(session_id), text=text))

    def set_attachments(self, session_id: str, attachments: tuple[Attachment, ...]) -> None:
        self._set(session_id, replace(self.draft(session_id), attachments=attachments))
        self.replaced.emit(session_id)

    def take_out(self, session_id: str, sent: Draft) -> None:
        """Take `sent` out of the draft, as when it is saved as a message.

        Anything added since stays.
        """
        now = self.draft(session_id)
        left = tuple(it for it in now.attachments if it not in sent.attachments)
        self._set(session_id, Draft(now.text.replace(sent.text, "", 1), left))
        self.replaced.emit(session_id)
        self.flush()

    def flush(self) -> None:
        self._timer.stop()
        for session_id, saved in self._saved.items():
            draft = self._drafts[session_id]
            if draft.text != saved.text:
                write = partial(self._edits.save_draft, session_id, draft.text)
                self._save(session_id, write, text=draft.text)
            if draft.attachments != saved.attachments:
                write = partial(
                    self._edits.save_draft_attachments, session_id, list(draft.attachments)
                )
                self._save(session_id, write, attachments=draft.attachments)

    def _save(self, session_id: str, write: Callable[[], None], **written: Any) -> None:
        self._context.tasks.save(
            write,
            owner=self,
            done=lambda _: self._note_saved(session_id, written),
            failed=partial(self._fail, session_id),
        )

    def _set(self, session_id: str, draft: Draft) -> None:
        self._drafts[session_id] = draft
        if not self._timer.isActive():  # Not restarted, so steady typing is saved too.
            self._timer.start()

    def _note_saved(self, session_id: str, written: dict[str, Any]) -> None:
        if session_id in self._saved:
            self._saved[session_id] = replace(self._saved[session_id], **written)
            if self._drafts[session_id] != self._saved[session_id]:
                self._set(session_id, self._drafts[session_id])

    def _fail(self, session_id: str, error: Exception) -> None:
        if session_id in self._saved:
            self.failed.emit(session_id, error)

    def _loaded(self, session_id: str, stored: Draft) -> None:
        if (begun := self._drafts.get(session_id)) is None:
            return
        self._saved[session_id] = stored
        self._set(
            session_id, Draft(stored.text + begun.text, stored.attachments + begun.attachments)
        )
        if stored != Draft():
            self.replaced.emit(session_id)

    def _follow(self, change: Change) -> None:
        if isinstance(change, SessionRemoved):
            self._drafts.pop(change.session_id, None)
            self._saved.pop(change.session_id, None)
