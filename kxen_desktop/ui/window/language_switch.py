"""This module decides when the window can give way to one in another language."""

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QDialog

from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.settings.preferences import Preferences
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.language import language_for
from kxen_desktop.ui.window.main_window import MainWindow

_BETWEEN_LOOKS_MS, _LOOKS_BEFORE_A_WORD = 40, 40


class LanguageSwitch(QObject):
    """A LanguageSwitch waits until the window holds nothing that would be lost with it.

    Turns belong to the engine, so it does not wait for those.
    """

    due = Signal(object)  # With the preferences for the new window.

    def __init__(self, context: AppContext, window: MainWindow, preferences: Preferences) -> None:
        super().__init__(context)
        self._context, self._window, self._preferences = context, window, preferences
        self._shown = language_for(preferences.language)
        self._looks = 0
        self._timer = QTimer(self, interval=_BETWEEN_LOOKS_MS)
        self._timer.timeout.connect(self._look)
        context.changed.connect(self._follow)
        context.closing.connect(self._timer.stop)

    def _follow(self, change: Change) -> None:
        stored = self._context.root.preferences
        if change == DocumentChanged(stored.path) and self._context.is_open:
            # A damaged file is a finding, and no choice of a language. Saves keep the order.
            self._context.tasks.save(stored.read, owner=self, done=self._take, failed=bool)

    def _take(self, preferences: Preferences) -> None:
        self._preferences = preferences
        if language_for(preferences.language) == self._shown or not self._context.is_open:
            self._timer.stop()
        elif not self._timer.isActive():
            self._looks = 0
            self._timer.start()

    def _look(self) -> None:
        self._looks += 1
        if self._is_at_rest():
            self._timer.stop()
            self.due.emit(self._preferences.model_copy(update=self._window.state()))
        elif self._looks == _LOOKS_BEFORE_A_WORD:
            waits = self.tr("The language changes once open dialogs and pending work are done.")
            self._window.toast.say(waits, lingers=True)

    def _is_at_rest(self) -> bool:
        writer = self._window.chat.writer
        return (
            self._context.tasks.screens_are_idle
            and writer.drafts.all_saved
            and not writer.is_sending
            and not any(it.isVisible() for it in self._window.findChildren(QDialog))
            and QApplication.activePopupWidget() is None
            and QApplication.mouseButtons() == Qt.MouseButton.NoButton
        )
