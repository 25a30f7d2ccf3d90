"""This box takes one message, and keeps its text until that is saved."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame

from kxen_desktop.store.base.text import well_formed
from kxen_desktop.ui.tasks import Tasks
from kxen_desktop.ui.theme.tokens import reading_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import restyle
from kxen_desktop.ui.widgets.layouts import row
from kxen_desktop.ui.widgets.text_input import MessageEdit


class MessageBar(QFrame):
    """A MessageBar gives its text to `save`, on a worker."""

    sent = Signal()

    def __init__(self, tasks: Tasks, placeholder: str, save: Callable[[str], object]) -> None:
        super().__init__()
        self.setObjectName("composer")
        self._tasks, self._save = tasks, save
        self.edit = MessageEdit(self.tr("Message"), enter_submits=True)
        self.edit.setFont(reading_font())
        self.edit.setPlaceholderText(placeholder)
        self.send_button = Button(self.tr("Send"), "arrow-up", "primary", icon_only=True)
        layout = row((self.edit, 1), self.send_button, on=self, margins=8)
        layout.setAlignment(self.send_button, Qt.AlignmentFlag.AlignBottom)
        self.setFixedHeight(self.edit.fontMetrics().lineSpacing() * 2 + 32)
        self.setFocusProxy(self.edit)
        self.edit.focus_changed.connect(partial(restyle, self, "focused"))
        self.edit.submitted.connect(self._send)
        self.send_button.clicked.connect(self._send)

    def text(self) -> str:
        return well_formed(self.edit.text()).strip()

    def _send(self) -> None:
        if self.edit.isReadOnly() or not self.send_button.isEnabled() or not (text := self.text()):
            return

        def done(_: object) -> None:
            self.edit.setReadOnly(False)
            self.edit.clear()
            self.sent.emit()

        def failed(error: Exception) -> None:
            self.edit.setReadOnly(False)
            self._tasks.report(error)

        self.edit.setReadOnly(True)
        self._tasks.save(partial(self._save, text), owner=self, done=done, failed=failed)
