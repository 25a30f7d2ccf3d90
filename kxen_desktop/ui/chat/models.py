"""This module keeps the connected models current for every screen that names one."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from kxen_desktop.engine.models.choice import ModelMenu
from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.feed import Change
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.tasks import CoalescedRead


class ConnectedModels(QObject):
    changed = Signal()

    def __init__(self, context: AppContext, parent: QObject) -> None:
        super().__init__(parent)
        self.menu: ModelMenu | None = None  # None until it has been read.
        self._directory: str | None = None
        self._watched = context.root.settings.paths
        self._read = CoalescedRead(
            context.tasks,
            self,
            lambda: partial(context.engine.models.menu, self._directory),
            self._take,
        )
        context.changed.connect(self._follow)
        self.refresh()

    def set_workspace(self, directory: str | None) -> None:
        """Set the workspace. One that is trusted may have a default model of its own."""
        if directory != self._directory:
            self._directory = directory
            self.refresh()

    def refresh(self) -> None:
        self._read.request()

    def _follow(self, change: Change) -> None:
        if isinstance(change, DocumentChanged) and change.path in self._watched:
            self.refresh()

    def _take(self, menu: ModelMenu) -> None:
        if menu != self.menu:
            self.menu = menu
            self.changed.emit()
