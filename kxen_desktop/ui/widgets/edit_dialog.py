"""Rewording a message. The dialog stays, with its text, until the change is saved."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QTextCursor
from PySide6.QtWidgets import QDialog, QWidget

from kxen_desktop.ui.theme.tokens import font, reading_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, frame, row
from kxen_desktop.ui.widgets.notice import Notice
from kxen_desktop.ui.widgets.text_input import MessageEdit


class EditDialog(QDialog):
    """`submit` is given the dialog, and later calls its `accept` or `fail`."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        note: str,
        text: str,
        action: str,
        submit: Callable[["EditDialog"], None],
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self._submit = submit
        self.edit = MessageEdit(self.tr("Message"))
        self.edit.setFont(reading_font())
        self.edit.setPlainText(text)
        self.edit.moveCursor(QTextCursor.MoveOperation.End)
        box = frame("composer")
        column(self.edit, on=box, margins=8)
        self.notice = Notice()
        self.submit_button = Button(action, kind="primary")
        cancel = Button(self.tr("Cancel"))
        column(
            Label(title, font=font(1.2, QFont.Weight.DemiBold)),
            Label(note, "muted", wrap=True),
            (box, 1),
            self.notice,
            row(Stretch, cancel, self.submit_button, gap=8),
            on=self,
            gap=12,
            margins=20,
        )
        self.resize(620, 340)
        self.edit.submitted.connect(self._start)
        self.submit_button.clicked.connect(self._start)
        cancel.clicked.connect(self.reject)

    def text(self) -> str:
        return self.edit.text().lstrip("\n").rstrip()

    def fail(self, error: Exception) -> None:
        self.submit_button.setEnabled(True)
        self.notice.show_text("danger", self.tr("Not saved"), str(error))

    def _start(self) -> None:
        if self.submit_button.isEnabled():
            self.submit_button.setEnabled(False)
            self._submit(self)
