"""This module carries out the Help menu's commands."""

from pathlib import Path

from PySide6.QtCore import QObject, QUrl, qVersion
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QWidget

from kxen_desktop import __version__
from kxen_desktop.assets import resource
from kxen_desktop.log.files import log_path
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.palette.shortcuts import ShortcutsDialog
from kxen_desktop.ui.widgets.dialogs import message_box
from kxen_desktop.ui.window.actions import Actions


class HelpCommands(QObject):
    def __init__(self, actions: Actions, context: AppContext, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._context = context
        self._data_folder = data_folder = context.engine.root.layout.root
        actions.shortcuts.triggered.connect(lambda: ShortcutsDialog(actions, window).open())
        actions.show_data_folder.triggered.connect(lambda: _open(data_folder))
        actions.open_log_folder.triggered.connect(lambda: _open(log_path().parent))
        actions.copy_diagnostics.triggered.connect(self._gather_diagnostics)
        actions.licences.triggered.connect(lambda: _open(resource("THIRD-PARTY-NOTICES.txt")))
        actions.about.triggered.connect(self._show_about)

    def _gather_diagnostics(self) -> None:
        from kxen_desktop.engine.reports.diagnostics import diagnostics

        root = self._context.engine.root
        self._context.tasks.run(lambda: diagnostics(root), owner=self, done=self._copy)

    def _copy(self, report: str) -> None:
        QGuiApplication.clipboard().setText(report)
        text = self.tr("Paste them into your report. They hold no keys, titles or message text.")
        message_box(self._window, self.tr("The diagnostics were copied"), text).open()

    def _show_about(self) -> None:
        text = self.tr(
            "Your data is in {folder}.\n\nFree software under the MIT licence. Built with Qt {qt} "
            "and PySide6 (LGPL 3), with icons from Lucide (ISC)."
        ).format(folder=self._data_folder, qt=qVersion())
        message_box(self._window, f"Kxen Desktop {__version__}", text).open()


def _open(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))
