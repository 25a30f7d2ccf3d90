"""This box takes one message, and keeps its text until that is saved."""

from collections.abc import Callable, Hashable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame
from shiboken6 import isValid

from kxen_desktop.store.base.text import well_formed
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import reading_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import restyle
from kxen_desktop.ui.widgets.layouts import row
from kxen_desktop.ui.widgets.text_input import MessageEdit


class MessageBar(QFrame):
    """A MessageBar gives its text to `save`, on a worker.

    Text that is not sent stays under `key` while the app runs, for the next bar with that key.
    """

    sent = Signal()

    def __init__(
        self, context: AppContext, key: Hashable, placeholder: str, save: Callable[[str], object]
    ) -> None:
        super().__init__()
        self.setObjectName("composer")
        self._tasks, self._key, self._save = context.tasks, key, save
        self._unsent = context.lasting("unsent", dict[Hashable, str]())
        self.edit = MessageEdit(self.tr("Message"), enter_submits=True)
        self.edit.setFont(reading_font())
        self.edit.setPlaceholderText(placeholder)
        self.send_button = Button(self.tr("Send"), "arrow-up", "primary", icon_only=True)
        layout = row((self.edit, 1), self.send_button, on=self, margins=8)
        layout.setAlignment(self.send_button, Qt.AlignmentFlag.AlignBottom)
        self.setFixedHeight(self.edit.fontMetrics().lineSpacing() * 2 + 32)
        self.setFocusProxy(self.edit)
        self.edit.focus_changed.connect(partial(restyle, self, "focused"))
        self.edit.insertPlainText(self._unsent.get(key, ""))
        self.edit.textChanged.connect(self._keep)
        self.edit.submitted.connect(self._send)
        self.send_button.clicked.connect(self._send)

    def text(self) -> str:
        return well_formed(self.edit.text()).strip()

    def _keep(self) -> None:
        self._unsent[self._key] = self.edit.text()

    def _send(self) -> None:
        if self.edit.isReadOnly() or not self.send_button.isEnabled() or not (text := self.text()):
            return

        def done(_: object) -> None:
            if isValid(self):
                self.edit.setReadOnly(False)
                self.edit.clear()
                self.sent.emit()

        def failed(error: Exception) -> None:
            self._unsent.setdefault(self._key, text)  # Also if the bar has been closed since.
            if isValid(self):
                self.edit.setReadOnly(False)
            self._tasks.report(error)

        self._unsent.pop(self._key, None)
        self.edit.setReadOnly(True)
        self._tasks.save(partial(self._save, text), done=done, failed=failed)
