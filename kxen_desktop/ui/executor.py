"""The window lends the session driver its lanes and its event loop."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from kxen_desktop.ui.tasks import Tasks


class WindowExecutor(QObject):
    _posted = Signal(object)

    def __init__(self, tasks: Tasks) -> None:
        super().__init__(tasks)
        self.save, self.read, self.run = tasks.save, tasks.read, tasks.run_for_engine
        self._tasks = tasks
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def call_soon(self, call: Callable[[], object]) -> None:
        self._posted.emit(call)

    def call_later(self, seconds: float, call: Callable[[], object]) -> None:
        QTimer.singleShot(round(seconds * 1000), self, call)

    def report(self, error: Exception) -> None:
        self._tasks.report(error)

    def _call(self, call: Callable[[], object]) -> None:
        call()
