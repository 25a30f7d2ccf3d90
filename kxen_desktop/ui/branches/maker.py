"""This module offers the ways to make a branch.

Each leaves the session it starts from as it is.
"""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.ui.branches.ask_several import AskSeveralDialog
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.widgets.edit_dialog import EditDialog


class BranchMaker(QObject):
    made = Signal(str)

    def __init__(self, context: AppContext, page: QWidget) -> None:
        super().__init__(page)
        self._context = context
        self._chat = context.engine.chat
        self._page = page
        self._busy = False

    def branch(self, session_id: str, message_id: str) -> None:
        self._make(partial(self._chat.branch, session_id, message_id), answer=False)

    def regenerate(self, session_id: str, reply_id: str) -> None:
        self._make(partial(self._chat.branch_to_regenerate, session_id, reply_id), answer=True)

    def edit(self, session_id: str, message_id: str, text: str) -> None:
        def submit(dialog: EditDialog) -> None:
            work = partial(self._chat.branch_to_edit, session_id, message_id, dialog.text())
            self._make(work, answer=True, dialog=dialog)

        note = self.tr(
            "It is sent in a new branch, with its attachments. This conversation stays as it is."
        )
        EditDialog(
            self._page, self.tr("Edit and resend"), note, text, self.tr("Send"), submit
        ).open()

    def ask_several(self, session_id: str, prompt_id: str, offered: list[ModelRef]) -> None:
        AskSeveralDialog(
            self._context, session_id, prompt_id, offered, self.made.emit, self._page
        ).open()

    def _make(
        self, work: Callable[[], SessionMeta], *, answer: bool, dialog: EditDialog | None = None
    ) -> None:
        if self._busy and not dialog:  # A double click must not pay twice.
            return
        self._busy = True

        def done(branch: SessionMeta) -> None:
            self._busy = False
            if dialog and isValid(dialog):
                dialog.accept()
            self.made.emit(branch.id)
            if answer and self._page.isEnabled():  # It is not while the window is closing.
                self._context.driver.retry(branch.id)

        def failed(error: Exception) -> None:
            self._busy = False
            (dialog.fail if dialog and isValid(dialog) else self._context.tasks.report)(error)

        self._context.tasks.after_saves(work, owner=self, done=done, failed=failed)
