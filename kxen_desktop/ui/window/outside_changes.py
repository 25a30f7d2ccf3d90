"""This module keeps the window in step with what other programs do to the sessions."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.feed import Change
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.sessions.model import SessionListModel

if TYPE_CHECKING:
    from kxen_desktop.store.watcher import RootWatcher

_DELAY_MS = 300


class OutsideChanges(QObject):
    def __init__(self, context: AppContext, sessions: SessionListModel, parent: QObject) -> None:
        super().__init__(parent)
        self._context = context
        self._sessions = sessions
        self._watcher: RootWatcher | None = None
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self._catch_up)
        self._wake = context.tasks.caller(self, self._wait_for_quiet)
        context.changed.connect(self._follow)
        sessions.loaded.connect(lambda: context.tasks.run(self._watch))

    def _follow(self, change: Change) -> None:
        """A server stops as soon as it is removed, or its workspace loses its trust."""
        servers = self._context.engine.mcp
        if isinstance(change, DocumentChanged) and servers.any_started and self._context.is_open:
            self._context.tasks.run(servers.drop_outdated)
        checkers = self._context.engine.language_servers
        if isinstance(change, DocumentChanged) and checkers.any_started and self._context.is_open:
            self._context.tasks.run(checkers.drop_forbidden)

    def _watch(self) -> None:
        self._context.root.storage.bulk_gate.step()
        from kxen_desktop.store.watcher import RootWatcher  # Late, for a quick start.

        self._watcher = RootWatcher(self._context.root, self._wake)
        self._context.on_window_gone(self._watcher.stop)
        self._watcher.start()

    def _wait_for_quiet(self, folder_is_arriving: bool) -> None:
        # A folder is looked at only once its copying has paused. Single files cannot starve this.
        if folder_is_arriving or not self._timer.isActive():
            self._timer.start()

    def _catch_up(self) -> None:
        if (watcher := self._watcher) and not self._context.closed:
            listed = self._sessions.listed_ids()
            self._context.tasks.run(lambda: watcher.catch_up(listed))
