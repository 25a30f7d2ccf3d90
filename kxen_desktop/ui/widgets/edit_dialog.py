"""This dialog lets the user write or change a text.

It stays, with its text, until the change is saved.
"""

from collections.abc import Callable

from PySide6.QtGui import QFont, QTextCursor
from PySide6.QtWidgets import QWidget

from kxen_desktop.ui.theme.tokens import code_font, font, reading_font
from kxen_desktop.ui.widgets.captions import captioned
from kxen_desktop.ui.widgets.form_dialog import FormDialog
from kxen_desktop.ui.widgets.labels import ElidedLabel, Label
from kxen_desktop.ui.widgets.layouts import Item, column, frame
from kxen_desktop.ui.widgets.text_input import MessageEdit


class EditDialog(FormDialog):
    """An EditDialog passes itself to `submit`, which later calls its `accept` or `fail`."""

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
        name: str = "",
    ) -> None:
        """In a document Enter breaks the line, and closing asks before it discards a change."""
        super().__init__(parent)
        self.setWindowTitle(title)
        self._hand_in = submit
        self._is_document = is_document
        name = name or (self.tr("Text") if is_document else self.tr("Message"))
        self.edit = MessageEdit(name, enter_submits=not is_document)
        self.edit.setFont(code_font() if is_document else reading_font())
        self.edit.setPlainText(text)
        self.edit.moveCursor(QTextCursor.MoveOperation.End)
        box = frame("composer")
        column(self.edit, on=box, margins=8)
        column(
            ElidedLabel(title, font=font(1.2, QFont.Weight.DemiBold)),
            Label(note, "muted", wrap=True),
            *fields,
            (captioned(box, self.edit.accessibleName()), 1),
            self._foot(action),
            on=self,
            gap=12,
            margins=20,
        )
        self.resize(*((720, 520) if is_document else (620, 380)))
        self.edit.submitted.connect(self.start)

    def text(self) -> str:
        return self.edit.text().lstrip("\n").rstrip()

    def _is_changed(self) -> bool:
        return self._is_document and self.edit.document().isModified()

    def _submit(self) -> None:
        self._hand_in(self)
