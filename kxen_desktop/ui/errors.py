"""This module shows and logs the errors that no screen handled."""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.log.files import log_path
from kxen_desktop.log.lines import described
from kxen_desktop.log.writer import flush_log
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.tasks import Tasks
from kxen_desktop.ui.widgets.dialogs import message_box

_log = logging.getLogger(__name__)


@contextmanager
def reporting_uncaught_errors(tasks: Tasks) -> Iterator[None]:
    """Report an error that escapes a slot or any thread as a task's error is reported."""

    def report(error: BaseException | None) -> None:
        if error and not isinstance(error, SystemExit):
            tasks.unhandled.emit(error)

    hooks = sys.excepthook, threading.excepthook
    sys.excepthook = lambda _kind, error, _traceback: report(error)
    threading.excepthook = lambda caught: report(caught.exc_value)
    try:
        yield
    finally:
        sys.excepthook, threading.excepthook = hooks


class ErrorReporter(QObject):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.window: QWidget | None = None
        self._tasks = context.tasks
        self._showing: set[str] = set()
        # It is logged at once, because the event loop may never turn again.
        context.tasks.unhandled.connect(_log_error, Qt.ConnectionType.DirectConnection)
        context.tasks.unhandled.connect(self._report)

    def _report(self, error: BaseException) -> None:
        if isinstance(error, KxenError):
            self._show(self.tr("That did not work"), str(error))
            return
        self._tasks.run(
            lambda: (described(error), flush_log()),
            owner=self,
            done=lambda it: self._show_unexpected(*it),
        )

    def _show_unexpected(self, description: str, logged: bool) -> None:
        text = self.tr("Everything that was shown as saved is safe.")
        if logged:
            where = self.tr("The details were written to {path}.").format(path=log_path())
            text += f" {where}\n\n" + self.tr("To report it, choose Help → Copy Diagnostics.")
        self._show(self.tr("Kxen Desktop met an unexpected error"), text, description)

    def _show(self, title: str, text: str, details: str = "") -> None:
        # A fault that repeats, as in painting, must not bury the window in dialogs.
        if text in self._showing:
            return
        self._showing.add(text)
        box = message_box(self.window, title, text, details)
        box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Ok))
        box.finished.connect(lambda: self._showing.discard(text))
        box.open()


def _log_error(error: BaseException) -> None:
    if isinstance(error, KxenError):
        _log.warning("An action failed", exc_info=error)
    else:
        _log.error("Unexpected error", exc_info=error)
