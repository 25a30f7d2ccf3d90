"""Writing or changing a text. The dialog stays, with its text, until the change is saved."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QTextCursor
from PySide6.QtWidgets import QDialog, QWidget

from kxen_desktop.ui.theme.tokens import code_font, font, reading_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.dialogs import confirm
from kxen_desktop.ui.widgets.labels import ElidedLabel, Label
from kxen_desktop.ui.widgets.layouts import Item, Stretch, column, frame, row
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
        *fields: Item,
        is_document: bool = False,
    ) -> None:
        """In a document Enter breaks the line, and closing asks before it discards a change."""
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self._submit = submit
        self._is_document = is_document
        self.edit = MessageEdit(
            self.tr("Text") if is_document else self.tr("Message"), enter_submits=not is_document
        )
        self.edit.setFont(code_font() if is_document else reading_font())
        self.edit.setPlainText(text)
        self.edit.moveCursor(QTextCursor.MoveOperation.End)
        box = frame("composer")
        column(self.edit, on=box, margins=8)
        self.notice = Notice()
        self.submit_button = Button(action, kind="primary")
        cancel = Button(self.tr("Cancel"))
        column(
            ElidedLabel(title, font=font(1.2, QFont.Weight.DemiBold)),
            Label(note, "muted", wrap=True),
            *fields,
            (box, 1),
            self.notice,
            row(Stretch, cancel, self.submit_button, gap=8),
            on=self,
            gap=12,
            margins=20,
        )
        self.resize(*((720, 520) if is_document else (620, 340)))
        self.edit.submitted.connect(self._start)
        self.submit_button.clicked.connect(self._start)
        cancel.clicked.connect(self.reject)

    def text(self) -> str:
        return self.edit.text().lstrip("\n").rstrip()

    @property
    def has_unsaved_text(self) -> bool:
        return self._is_document and self.isVisible() and self.edit.document().isModified()

    def reject(self) -> None:
        if self.has_unsaved_text:
            discard = partial(self.done, QDialog.DialogCode.Rejected)
            confirm(self, self.tr("Discard your changes?"), "", self.tr("Discard"), discard)
        else:
            super().reject()

    def fail(self, error: Exception) -> None:
        self.submit_button.setEnabled(True)
        self.notice.show_text("danger", self.tr("Not saved"), str(error))

    def _start(self) -> None:
        if self.submit_button.isEnabled():
            self.submit_button.setEnabled(False)
            self._submit(self)
