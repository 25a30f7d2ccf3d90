"""Errors that no screen handled: each is shown, and an unexpected one is logged."""

from contextlib import suppress

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMessageBox, QWidget

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.widgets.dialogs import message_box


class ErrorReporter(QObject):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.window: QWidget | None = None
        self._context = context
        self._showing: set[str] = set()
        context.tasks.unhandled.connect(self.report)

    def report(self, error: BaseException) -> None:
        if isinstance(error, KxenError):
            self._show(self.tr("That did not work"), str(error))
            return
        log = self._context.root.error_log

        def record() -> tuple[str, bool]:
            description = log.describe(error)
            with suppress(KxenError):
                log.write(description)
                return description, True
            return description, False

        self._context.tasks.save(record, owner=self, done=lambda it: self._show_unexpected(*it))

    def _show_unexpected(self, description: str, logged: bool) -> None:
        text = self.tr("Everything that was shown as saved is safe.")
        if logged:
            where = self.tr("The details were written to {path}.")
            text += " " + where.format(path=self._context.root.error_log.path)
        self._show(self.tr("Kxen Desktop met an unexpected error"), text, description)

    def _show(self, title: str, text: str, details: str = "") -> None:
        # A fault that repeats, as in painting, must not bury the window in dialogs.
        if text in self._showing:
            return
        self._showing.add(text)
        box = message_box(self.window, title, text, details)
        box.addButton(QMessageBox.StandardButton.Ok)
        box.finished.connect(lambda: self._showing.discard(text))
        box.open()
