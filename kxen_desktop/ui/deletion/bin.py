"""This module carries out Delete, Undo and Restore."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from kxen_desktop.store.deletion.bundle import Conflict
from kxen_desktop.ui.composer.drafts import DraftKeeper
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.deletion.dialog import RecentlyDeletedDialog
from kxen_desktop.ui.widgets.dialogs import confirm
from kxen_desktop.ui.widgets.file_dialogs import choose_folder
from kxen_desktop.ui.widgets.toast import Toast


class SessionBin(QObject):
    restored = Signal(str)

    def __init__(
        self, context: AppContext, drafts: DraftKeeper, toast: Toast, window: QWidget
    ) -> None:
        super().__init__(window)
        self._context = context
        self._edits = context.edits.sessions
        self._drafts = drafts
        self._toast = toast
        self._window = window
        self._deleting: set[str] = set()

    def delete(self, session_id: str, title: str) -> None:
        """It can be undone, so only a running session is asked about."""
        if not (
            self._context.driver.is_running(session_id)
            or self._context.driver.has_team_at_work(session_id)
        ):
            self._delete(session_id, title)
            return
        confirm(
            self._window,
            self.tr("A reply is still being written"),
            self.tr("Deleting stops it. What has arrived goes to the trash with the session."),
            self.tr("Stop and Delete"),
            lambda: self._delete(session_id, title),
        )

    def restore(self, session_id: str) -> None:
        work = partial(self._edits.restore, session_id)
        self._context.tasks.after_saves(
            work, owner=self, done=lambda _: self.restored.emit(session_id)
        )

    def show_recent(self) -> None:
        dialog = RecentlyDeletedDialog(self._context, self._window)
        dialog.chosen.connect(self.restore)
        dialog.bundle_requested.connect(self._pick_bundle)
        dialog.open()

    def _delete(self, session_id: str, title: str) -> None:
        if session_id in self._deleting:
            return
        self._deleting.add(session_id)
        self._context.driver.stop(session_id)
        self._drafts.flush()
        tasks, delete = self._context.tasks, partial(self._edits.delete, session_id)

        def done(can_undo: bool) -> None:
            self._deleting.discard(session_id)
            text = self.tr("“{title}” is in the trash.").format(title=title)
            undo = (self.tr("Undo"), partial(self.restore, session_id))
            self._toast.say(text, undo if can_undo else None)

        def failed(error: Exception) -> None:
            self._deleting.discard(session_id)
            tasks.report(error)

        tasks.after_saves(delete, owner=self, done=done, failed=failed)  # The draft travels too.

    def _pick_bundle(self) -> None:
        start = partial(self._context.tasks.after_saves, owner=self, done=self.restored.emit)

        def offer_copy(folder: Path, error: Exception) -> None:
            if not isinstance(error, Conflict):
                self._context.tasks.report(error)
                return
            confirm(
                self._window,
                self.tr("Another version of this session is here"),
                self.tr(
                    "That one stays as it is. The folder's messages can go into a new session."
                ),
                self.tr("Open as a New Session"),
                partial(start, partial(self._edits.copy_from_folder, folder)),
            )

        def restore(folder: Path) -> None:
            work = partial(self._edits.restore_from_folder, folder)
            start(work, failed=partial(offer_copy, folder))

        choose_folder(self._window, self.tr("Choose a .kxen-session folder"), Path.home(), restore)
