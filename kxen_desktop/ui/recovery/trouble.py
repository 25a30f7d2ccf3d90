"""This module keeps every store's findings current, and is the one way to act on them."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMessageBox, QWidget

from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.findings import Finding, Remedy, Resolved, TroubleChanged
from kxen_desktop.store.sessions.events import MetaDamaged, SessionRemoved
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.tasks import CoalescedRead
from kxen_desktop.ui.widgets.dialogs import confirm, message_box


def show_in_folder(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(path.parent))


class Trouble(QObject):
    changed = Signal()
    resolved = Signal(object)  # Unless it has had a dialog of its own.

    def __init__(self, context: AppContext, window: QWidget) -> None:
        super().__init__(window)
        self.loaded = False
        self.findings: list[Finding] = []
        self.at_work: set[str] = set()  # The ids of the findings whose remedy is running.
        self._context = context
        self._window = window
        self._read = CoalescedRead(context.tasks, self, lambda: context.root.findings, self._take)
        context.changed.connect(self._follow)
        self.refresh()

    @property
    def pressing(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.needs_attention]

    def refresh(self) -> None:
        self._read.request()

    def check(self) -> None:
        self._context.tasks.run(self._context.root.check)

    def apply(self, finding: Finding, remedy: Remedy) -> None:
        start = partial(self._start, finding, remedy)
        if remedy.effect:
            confirm(self._window, finding.headline, remedy.effect, remedy.label, start)
        else:
            start()

    def _start(self, finding: Finding, remedy: Remedy) -> None:
        if finding.id in self.at_work:
            return

        def end() -> None:
            self.at_work.discard(finding.id)
            self.changed.emit()
            self.refresh()

        def done(result: Resolved) -> None:
            end()
            self._announce(result)

        def failed(error: Exception) -> None:
            end()
            self._context.tasks.report(error)

        self.at_work.add(finding.id)
        self.changed.emit()
        self._context.tasks.run(remedy.run, owner=self, done=done, failed=failed)

    def _announce(self, result: Resolved) -> None:
        if (path := result.path) is None:
            self.resolved.emit(result)
            return
        kept = self.tr("The file as it was is kept until you remove it:\n{path}")
        box = message_box(self._window, result.text, kept.format(path=path))
        show = box.addButton(self.tr("Show in Folder"), QMessageBox.ButtonRole.ActionRole)
        show.clicked.connect(lambda: show_in_folder(path))
        box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Ok))
        box.open()

    def _follow(self, change: Change) -> None:
        if isinstance(change, TroubleChanged | MetaDamaged | SessionRemoved):
            self.refresh()

    def _take(self, findings: list[Finding]) -> None:
        news = findings != self.findings or not self.loaded
        self.findings, self.loaded = findings, True
        if news:
            self.changed.emit()
