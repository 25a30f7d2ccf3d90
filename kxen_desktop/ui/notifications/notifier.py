"""This module tells the user of a run that they are not watching."""

import shutil
import sys
from html import escape

from PySide6.QtCore import QObject, QProcess, QTimer, Signal
from PySide6.QtWidgets import QApplication, QSystemTrayIcon, QWidget

from kxen_desktop.store.base.controls import without_controls
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.icons import app_icon

_SHOWN_MS = 10_000


class Notifier(QObject):
    clicked = Signal(str)

    def __init__(self, context: AppContext, window: QWidget) -> None:
        super().__init__(window)
        self._context = context
        self._window = window
        self._session_id = ""
        self._tray: QSystemTrayIcon | None = None
        self._hide_tray = QTimer(self, singleShot=True, interval=_SHOWN_MS)

    def notify(self, text: str, session_id: str) -> None:
        root, edits = self._context.root, self._context.edits.notifications

        def record() -> tuple[bool, str | None]:
            edits.post(text, session_id or None)
            return root.preferences.read_or_empty().system_notifications, shutil.which(
                "notify-send"
            )

        def show(result: tuple[bool, str | None]) -> None:
            if result[0]:
                self._session_id = session_id
                self._show(text, result[1])

        self._context.tasks.save(record, owner=self, done=show)

    def _show(self, text: str, notify_send: str | None) -> None:
        QApplication.alert(self._window)
        text = without_controls(text)
        if sys.platform == "linux":  # Its desktops read the body as markup.
            text = escape(text, quote=False)
        if notify_send:  # Many Linux desktops have no tray.
            arguments = [
                "--app-name=Kxen Desktop",
                "--icon=kxen-desktop",
                "--",
                "Kxen Desktop",
                text.replace("\\", "\\\\"),  # It would read \074 as a bracket.
            ]
            QProcess.startDetached(notify_send, arguments)
        elif QSystemTrayIcon.isSystemTrayAvailable():
            if self._tray is None:
                self._tray = QSystemTrayIcon(app_icon(), self)
                self._tray.messageClicked.connect(lambda: self.clicked.emit(self._session_id))
                self._hide_tray.timeout.connect(self._tray.hide)
            self._tray.show()
            self._tray.showMessage("Kxen Desktop", text, app_icon(), _SHOWN_MS)
            self._hide_tray.start()
