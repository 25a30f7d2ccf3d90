"""Recently deleted: this root's sessions in the system trash."""

from contextlib import suppress
from dataclasses import dataclass

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QDialog, QWidget

from kxen_desktop.store.deletion.store import DeletedSession
from kxen_desktop.store.errors import Damaged
from kxen_desktop.store.usage.records import Totals
from kxen_desktop.store.workspaces import display_name
from kxen_desktop.ui import words
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import font, small_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, frame, row
from kxen_desktop.ui.widgets.rows import ASIDE_ROLE, ICON_ROLE, RowList

_SESSION_ROLE = Qt.ItemDataRole.UserRole


@dataclass(frozen=True)
class _Trash:
    sessions: list[DeletedSession] | None
    spent: Totals | None


class RecentlyDeletedDialog(QDialog):
    restore_requested = Signal(str)
    bundle_requested = Signal()

    def __init__(self, context: AppContext, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(self.tr("Recently deleted"))
        self.rows = QStandardItemModel(self)
        self.list = RowList(self.tr("Deleted sessions"), self.rows)
        self.list.hide()
        self.hint = Label(self.tr("Looking in the trash…"), "muted", wrap=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        card = frame("card")
        column(self.list, self.hint, on=card, margins=6)
        self.spent = Label(tone="muted", font=small_font(), wrap=True)
        self.bundle_button = Button(self.tr("Restore from a folder…"))
        self.restore_button = Button(self.tr("Restore"), kind="primary")
        self.restore_button.setEnabled(False)
        close = Button(self.tr("Close"))
        note = self.tr("They are in the system trash. Kxen Desktop never empties it.")
        column(
            Label(self.windowTitle(), font=font(1.3, QFont.Weight.DemiBold)),
            Label(note, "muted", wrap=True),
            (card, 1),
            self.spent,
            row(self.bundle_button, Stretch, close, self.restore_button, gap=8),
            on=self,
            gap=12,
            margins=22,
        )
        self.resize(600, 420)
        close.clicked.connect(self.reject)
        self.bundle_button.clicked.connect(self._pick_bundle)
        self.restore_button.clicked.connect(self._restore)
        self.list.doubleClicked.connect(self._restore)
        self.list.confirmed.connect(self._restore)

        def read() -> _Trash:
            sessions = context.root.deletions.in_trash()
            with suppress(Damaged):
                return _Trash(sessions, context.root.deleted_spending.totals())
            return _Trash(sessions, None)

        context.tasks.read(read, owner=self, done=self._show)

    def _show(self, trash: _Trash) -> None:
        for deleted in trash.sessions or []:
            meta, when = deleted.meta, words.day_and_time(deleted.deleted_at)
            item = QStandardItem(words.session_title(meta) if meta else self.tr("Damaged session"))
            item.setData(f"{display_name(meta.directory)}  ·  {when}" if meta else when, ASIDE_ROLE)
            item.setData("message-square", ICON_ROLE)
            item.setData(deleted.session_id, _SESSION_ROLE)
            self.rows.appendRow(item)
        unreadable = self.tr(
            "The trash cannot be read on this system. Put a session back with your file manager "
            "and it reappears by itself, or restore it from its .kxen-session folder."
        )
        self.hint.setText(unreadable if trash.sessions is None else self.tr("No deleted sessions."))
        self.hint.setVisible(not trash.sessions)
        self.list.setVisible(bool(trash.sessions))
        self.restore_button.setEnabled(bool(trash.sessions))
        self.list.setCurrentIndex(self.rows.index(0, 0))
        self.list.setFocus()
        if trash.spent and (
            total := words.spending(
                trash.spent.input + trash.spent.output, trash.spent.unmetered_calls
            )
        ):
            self.spent.setText(
                self.tr("Spent by all deleted sessions: {total}").format(total=total)
            )

    def _restore(self) -> None:
        if self.isVisible() and (session_id := self.list.currentIndex().data(_SESSION_ROLE)):
            self.accept()
            self.restore_requested.emit(session_id)

    def _pick_bundle(self) -> None:
        self.accept()
        self.bundle_requested.emit()
