"""This bar offers the backup of a root that was lost, and then says what a restore left to do."""

from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from kxen_desktop.engine.backups.moving import missing_workspaces
from kxen_desktop.engine.backups.routine import backup_of_lost_root
from kxen_desktop.frozen import frozen
from kxen_desktop.store.backups.listing import Backup
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.events import SessionRemoved
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.folding_row import FoldingRow
from kxen_desktop.ui.widgets.layouts import column
from kxen_desktop.ui.widgets.notice import Notice

_AFTER_REMOVAL_MS = 1500  # Whatever deletes a whole root may not have finished.
_NARROWEST_TEXT = 160  # Below this, the buttons go one above the other.


@frozen
class _BackupNews:
    offered: Backup | None = None
    restored_from: int = 0
    has_missing_workspaces: bool = False


def _read_news(root: DataRoot) -> _BackupNews:
    if restored_from := root.backups.plan.state().restored_from:
        return _BackupNews(None, restored_from, bool(missing_workspaces(root)))
    return _BackupNews(backup_of_lost_root(root))


class BackupBar(QWidget):
    keys_requested = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._news = _BackupNews()
        self._is_dismissed = False
        self._soon = QTimer(self, singleShot=True, interval=_AFTER_REMOVAL_MS)
        self._soon.timeout.connect(self.look)
        context.changed.connect(self._follow)
        self.hide()

    def look(self) -> None:
        if self._context.is_open and not self._context.root.is_read_only:
            read = partial(_read_news, self._context.root)
            self._context.tasks.run(read, owner=self, done=self._show)

    def _follow(self, change: Change) -> None:
        if isinstance(change, SessionRemoved):
            self._is_dismissed = False  # The root remembers that, unless it is gone.
            self._soon.start()

    def _show(self, news: _BackupNews) -> None:
        self._news = news
        if self._is_dismissed or not (news.offered or news.restored_from):
            return
        if self.layout() is None:
            self._build()
        if news.offered:
            self.notice.show_text(
                "accent",
                self.tr("This data folder is new, but there is a backup of the one before it"),
                self.tr("It is from {time}.").format(
                    time=display.date_and_time(news.offered.created_at)
                ),
                "archive-restore",
            )
        else:
            self.notice.show_text(
                "success",
                self.tr("Restored from the backup of {time}").format(
                    time=display.date_and_time(news.restored_from)
                ),
                self.tr("Backups hold no keys or sign-ins. Enter them again in Settings."),
            )
        self.restore_button.setVisible(bool(news.offered))
        self.keys_button.setVisible(not news.offered)
        self.workspaces_button.setVisible(news.has_missing_workspaces)
        self.show()

    def _build(self) -> None:
        """Most starts never show the bar, so they do not pay for its widgets."""
        self.restore_button = Button(self.tr("Restore…"), kind="primary")
        self.keys_button = Button(self.tr("Enter Keys"))
        self.workspaces_button = Button(self.tr("Find Moved Workspaces…"))
        self.dismiss_button = Button(self.tr("Dismiss"), "x", "quiet", icon_only=True)
        self.notice = Notice()
        self.notice.detail.setMinimumWidth(_NARROWEST_TEXT)
        buttons = FoldingRow(self.restore_button, self.keys_button, self.workspaces_button)
        self.notice.add_buttons(buttons, self.dismiss_button)
        column(self.notice, on=self, margins=(12, 10, 12, 0))
        self.restore_button.clicked.connect(self._restore)
        self.keys_button.clicked.connect(self.keys_requested)
        self.workspaces_button.clicked.connect(self._find_workspaces)
        self.dismiss_button.clicked.connect(self._dismiss)

    def _restore(self) -> None:
        from kxen_desktop.ui.backups.restore import RestoreDialog  # Late, for a quick start.

        if self._news.offered:
            RestoreDialog(self._context, self._news.offered, self.window(), in_place=True).open()

    def _find_workspaces(self) -> None:
        from kxen_desktop.ui.backups.workspaces import MovedWorkspacesDialog  # Late, as above.

        dialog = MovedWorkspacesDialog(self._context, self.window())
        dialog.finished.connect(self.look)
        dialog.open()

    def _dismiss(self) -> None:
        self._is_dismissed = True
        self.hide()
        self._context.tasks.save(self._context.edits.backups.dismiss_notice)
