"""This module keeps what the window remembers for the next start."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QByteArray, QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget

from kxen_desktop.store.settings.preferences import Preferences
from kxen_desktop.ui.context import AppContext

_DELAY_MS = 1000


class WindowMemory(QObject):
    """A WindowMemory keeps the geometry by itself, and asks `others` for the rest."""

    def __init__(
        self,
        context: AppContext,
        window: QWidget,
        preferences: Preferences,
        others: Callable[[], dict[str, object]],
    ) -> None:
        super().__init__(window)
        self._context = context
        self._window = window
        self._others = others
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self.save)
        window.restoreGeometry(QByteArray.fromBase64(preferences.window_geometry.encode()))
        window.installEventFilter(self)

    def save_soon(self) -> None:
        self._timer.start()

    def values(self) -> dict[str, object]:
        geometry = bytes(self._window.saveGeometry().toBase64().data()).decode()
        return {"window_geometry": geometry, **self._others()}

    def save(self) -> None:
        self._timer.stop()
        save = partial(self._context.edits.settings.change_preferences, **self.values())
        # Not worth a dialog: a file that is damaged or blocked is a finding already.
        self._context.tasks.save(save, failed=lambda _: None)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Move):
            self.save_soon()
        elif event.type() == QEvent.Type.Hide:
            self._timer.stop()
        return False
