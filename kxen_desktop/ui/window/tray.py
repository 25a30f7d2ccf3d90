"""The app stays in the tray when the window is closed, so that schedules and goals go on."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QSystemTrayIcon, QWidget

from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.settings.preferences import Preferences
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.icons import app_icon


class Tray(QObject):
    show_requested = Signal()
    quit_requested = Signal()

    def __init__(self, context: AppContext, preferences: Preferences, window: QWidget) -> None:
        super().__init__(window)
        self.icon: QSystemTrayIcon | None = None
        self._context, self._window = context, window
        self._take(preferences)
        context.changed.connect(self._follow)

    @property
    def keeps_app_open(self) -> bool:
        return bool(self.icon and self.icon.isVisible() and QSystemTrayIcon.isSystemTrayAvailable())

    def _follow(self, change: Change) -> None:
        preferences = self._context.root.preferences
        if change == DocumentChanged(preferences.path) and self._context.is_open:
            self._context.tasks.read(preferences.read_or_empty, owner=self, done=self._take)

    def _take(self, preferences: Preferences) -> None:
        if preferences.stays_in_tray and not self.icon and QSystemTrayIcon.isSystemTrayAvailable():
            menu = QMenu(self._window)
            menu.addAction(self.tr("Show the Window"), self.show_requested.emit)
            menu.addAction(self.tr("Quit"), self.quit_requested.emit)
            self.icon = QSystemTrayIcon(app_icon(), self)
            self.icon.setToolTip("Kxen Desktop")
            self.icon.setContextMenu(menu)
            self.icon.activated.connect(self._activated)
        if self.icon:
            self.icon.setVisible(preferences.stays_in_tray)

    def _activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason == QSystemTrayIcon.ActivationReason.Trigger:
            self.show_requested.emit()
