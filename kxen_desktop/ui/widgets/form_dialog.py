"""A dialog that stays, with all that was typed, until it is saved."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QLayout, QWidget

from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.dialogs import confirm
from kxen_desktop.ui.widgets.layouts import Stretch, column, row
from kxen_desktop.ui.widgets.notice import Notice
from kxen_desktop.ui.words import translate


class FormDialog(QDialog):
    """`_submit` starts the saving, which ends in `accept` or `fail`."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.notice = Notice()
        self.submit_button = Button("", kind="primary")
        self.submit_button.clicked.connect(self.start)
        for key in ("Ctrl+Return", "Ctrl+Enter"):
            QShortcut(QKeySequence(key), self).activated.connect(self.start)

    @property
    def has_unsaved_text(self) -> bool:
        return self.isVisible() and self._is_changed()

    def start(self) -> None:
        if self.submit_button.isEnabled():
            self.submit_button.setEnabled(False)
            self._submit()

    def fail(self, error: Exception) -> None:
        self.submit_button.setEnabled(True)
        self.notice.show_text("danger", translate("FormDialog", "Not saved"), str(error))

    def reject(self) -> None:
        if not self.has_unsaved_text:
            super().reject()
            return
        question = translate("FormDialog", "Discard your changes?")
        discard = partial(self.done, QDialog.DialogCode.Rejected)
        confirm(self, question, "", translate("FormDialog", "Discard"), discard)

    def _foot(self, action: str, margins: int | tuple[int, int, int, int] = 0) -> QLayout:
        self.submit_button.set_face(action)
        cancel = Button(translate("FormDialog", "Cancel"))
        cancel.clicked.connect(self.reject)
        buttons = row(Stretch, cancel, self.submit_button, gap=8)
        return column(self.notice, buttons, gap=12, margins=margins)

    def _is_changed(self) -> bool:
        return False

    def _submit(self) -> None:
        raise NotImplementedError
