"""This dialog points the workspaces that are not on this computer at their new paths."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QDialog, QWidget

from kxen_desktop.disk.paths import display_path
from kxen_desktop.engine.backups.moving import missing_workspaces, repoint
from kxen_desktop.store.workspaces import display_name
from kxen_desktop.ui.backups.wording import sessions_in_words
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import PAGE_MARGIN, font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.cards import Act, ActionCard, Line
from kxen_desktop.ui.widgets.file_dialogs import choose_folder
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, row
from kxen_desktop.ui.widgets.notice import Notice
from kxen_desktop.ui.widgets.page import scrolling


class MovedWorkspacesDialog(QDialog):
    def __init__(self, context: AppContext, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(self.tr("Moved workspaces"))
        self._context = context
        self._near = Path.home()
        self.card, self.notice, close = ActionCard(), Notice(), Button(self.tr("Close"))
        self.card.hide()
        about = self.tr(
            "Say where each folder is now, and its sessions and checkpoints follow. You are asked "
            "again whether you trust it."
        )
        title = Label(self.windowTitle(), font=font(1.3, QFont.Weight.DemiBold))
        body = column(title, Label(about, "muted", wrap=True), self.notice, self.card, gap=12)
        foot = row(Stretch, close, margins=(PAGE_MARGIN, 0, PAGE_MARGIN, 18))
        column((scrolling(body), 1), foot, on=self, gap=0)
        self.resize(600, 400)
        close.clicked.connect(self.reject)
        self._look()

    def _look(self) -> None:
        read = partial(missing_workspaces, self._context.root)
        self._context.tasks.read(read, owner=self, done=self._show)

    def _show(self, missing: dict[str, int]) -> None:
        self.card.show_lines(
            [
                Line(
                    display_name(it),
                    f"{display_path(it)}  ·  {sessions_in_words(count)}",
                    [Act(self.tr("Locate…"), partial(self._locate, it))],
                )
                for it, count in missing.items()
            ]
        )
        self.card.setVisible(bool(missing))
        self.card.setEnabled(True)
        if not missing:
            self.notice.show_text("success", self.tr("Every workspace is where it should be"))

    def _locate(self, directory: str) -> None:
        title = self.tr("Where is {name} now?").format(name=display_name(directory))
        choose_folder(self, title, self._near, partial(self._repoint, directory))

    def _repoint(self, directory: str, folder: Path) -> None:
        def failed(error: Exception) -> None:
            self.notice.show_text("danger", self.tr("Not every session was moved"), str(error))
            self._look()

        self._near = folder.parent
        self.notice.hide()
        self.card.setEnabled(False)
        work = partial(repoint, self._context.root, directory, folder)
        self._context.tasks.after_saves(
            work, owner=self, done=lambda _: self._look(), failed=failed
        )
