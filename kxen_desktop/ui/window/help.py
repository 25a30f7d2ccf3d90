"""The Help menu's commands."""

from pathlib import Path

from PySide6.QtCore import QObject, QUrl, qVersion
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from kxen_desktop import __version__
from kxen_desktop.assets import resource
from kxen_desktop.ui.palette.shortcuts import ShortcutsDialog
from kxen_desktop.ui.widgets.dialogs import message_box
from kxen_desktop.ui.window.actions import Actions


class HelpCommands(QObject):
    def __init__(self, actions: Actions, data_folder: Path, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._data_folder = data_folder
        actions.shortcuts.triggered.connect(lambda: ShortcutsDialog(actions, window).open())
        actions.show_data_folder.triggered.connect(lambda: _open(data_folder))
        actions.licences.triggered.connect(lambda: _open(resource("THIRD-PARTY-NOTICES.txt")))
        actions.about.triggered.connect(self._show_about)

    def _show_about(self) -> None:
        text = self.tr(
            "Your data is in {folder}.\n\nFree software under the MIT licence. Built with Qt {qt} "
            "and PySide6 (LGPL 3), with icons from Lucide (ISC)."
        ).format(folder=self._data_folder, qt=qVersion())
        message_box(self._window, f"Kxen Desktop {__version__}", text).open()


def _open(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))
