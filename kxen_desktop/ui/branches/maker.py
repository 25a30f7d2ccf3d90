"""This module offers the ways to make a branch.

Each leaves the session it starts from as it is.
"""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox, QWidget
from shiboken6 import isValid

from kxen_desktop.engine.workspace.files import Difference, RewindPreview
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.checkpoints.shadow import some_of
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.store.sessions.titles import without_schedule
from kxen_desktop.ui.branches.ask_several import AskSeveralDialog
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.widgets.dialogs import message_box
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
        work = partial(self._chat.branch_to_regenerate, session_id, reply_id)
        self._answer_again(session_id, reply_id, work)

    def edit(self, session_id: str, message_id: str, text: str) -> None:
        def submit(dialog: EditDialog) -> None:
            work = partial(self._chat.branch_to_edit, session_id, message_id, dialog.text())
            self._answer_again(session_id, message_id, work, dialog)

        note = self.tr(
            "It is sent in a new branch, with its attachments. This conversation stays as it is."
        )
        EditDialog(
            self._page,
            self.tr("Edit and resend"),
            note,
            without_schedule(text),
            self.tr("Send"),
            submit,
        ).open()

    def ask_several(self, session_id: str, prompt_id: str, offered: list[ModelRef]) -> None:
        AskSeveralDialog(
            self._context, session_id, prompt_id, offered, self.made.emit, self._page
        ).open()

    def _answer_again(
        self,
        session_id: str,
        message_id: str,
        work: Callable[[], SessionMeta],
        dialog: EditDialog | None = None,
    ) -> None:
        """The new answer would start from the files as the old one left them, so ask first."""
        if self._busy and not dialog:
            return
        self._busy, files = True, self._context.engine.files

        def put_back_first(changed: Difference) -> SessionMeta:
            files.rewind(session_id, None, changed, changed.own_paths)
            return work()

        def go_on(chosen: Callable[[], SessionMeta] | None) -> None:
            self._busy = False
            if dialog and not isValid(dialog):
                return
            if chosen:
                self._make(chosen, answer=True, dialog=dialog)
            elif dialog:
                dialog.submit_button.setEnabled(True)

        def ask(preview: RewindPreview) -> None:
            if not (preview.files and (paths := preview.files.own_paths)):
                go_on(work)
                return
            text = self.tr("Since that message, this session has changed: {names}")
            parent = dialog if dialog and isValid(dialog) else self._page
            box = message_box(
                parent, self.tr("Put the files back first?"), text.format(names=some_of(paths))
            )
            roles = QMessageBox.ButtonRole
            back = box.addButton(self.tr("Put Them Back"), roles.AcceptRole)
            choices: dict[object, Callable[[], SessionMeta]] = {
                back: partial(put_back_first, preview.files),
                box.addButton(self.tr("Keep Them"), roles.ActionRole): work,
            }
            box.addButton(QMessageBox.StandardButton.Cancel)
            box.setDefaultButton(back)
            box.finished.connect(lambda: go_on(choices.get(box.clickedButton())))
            box.open()

        look = partial(files.preview, session_id, message_id)
        self._context.tasks.after_saves(look, owner=self, done=ask, failed=lambda _: go_on(work))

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
