"""This module builds the bell, and the list that it opens."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QModelIndex, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QFrame, QWidget

from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.notifications import Notification
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.sessions.marks import SessionMarks, WaitingItem
from kxen_desktop.ui.tasks import CoalescedRead
from kxen_desktop.ui.theme.tokens import colours, letters
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, row
from kxen_desktop.ui.widgets.page import heading
from kxen_desktop.ui.widgets.rows import ASIDE_ROLE, ICON_ROLE, Row, RowList, show_rows

_SESSION_ROLE = Qt.ItemDataRole.UserRole


class NotificationList(QFrame):
    def __init__(
        self,
        waiting: list[WaitingItem],
        notifications: list[Notification],
        seen_at: int,
        parent: QWidget,
    ) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setObjectName("popup")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.rows = QStandardItemModel(self)
        for it in notifications:
            item = QStandardItem(" ".join(it.text.split()))
            item.setToolTip(display.tooltip(it.text))
            item.setData(display.short_day(it.at), ASIDE_ROLE)
            item.setData("circle-dot" if it.at > seen_at else "", ICON_ROLE)
            item.setData(it.session_id, _SESSION_ROLE)
            self.rows.appendRow(item)
        self.list = RowList(self.tr("Notifications"), self.rows)
        self.clear_button = Button(self.tr("Clear"), kind="quiet")
        self.clear_button.setEnabled(bool(notifications))
        nothing = Label(
            self.tr("Runs that end while you are elsewhere are listed here."), "muted", wrap=True
        )
        nothing.setContentsMargins(8, 4, 8, 10)
        top = row(
            heading(self.tr("Notifications")), Stretch, self.clear_button, margins=(8, 2, 0, 2)
        )
        self.waiting_rows = QStandardItemModel(self)
        show_rows(self.waiting_rows, [Row(it.icon, it.title, it.reason) for it in waiting])
        self.waiting = RowList(self.tr("Waiting for you"), self.waiting_rows)
        first = heading(self.tr("Waiting for you"))
        first.setContentsMargins(8, 6, 0, 4)
        column(first, self.waiting, top, self.list, nothing, on=self, gap=4, margins=6)
        first.setVisible(bool(waiting))
        self.waiting.fit_rows(6)
        nothing.setVisible(not notifications)
        self.list.fit_rows(6 if waiting else 10)
        self.setFixedWidth(letters(66))


class Bell(Button):
    session_requested = Signal(str)
    waiting_chosen = Signal(object)

    def __init__(self, context: AppContext, marks: SessionMarks) -> None:
        super().__init__("", "bell", icon_only=True)
        self.unread = 0
        self._context, self._marks = context, marks
        self._notifications: list[Notification] = []
        self._seen_at = 0
        self._read = CoalescedRead(context.tasks, self, self._prepare_read, self._take)
        self.clicked.connect(self.open_list)
        context.changed.connect(self._follow)
        marks.changed.connect(self.update)
        self._take(([], 0))
        self._read.request()

    def open_list(self) -> None:
        waiting = self._marks.waiting
        popup = NotificationList(waiting, self._notifications, self._seen_at, self)
        edits, save = self._context.edits.notifications, self._context.tasks.save

        def go_to(index: QModelIndex) -> None:
            if popup.isVisible():
                popup.close()
                self.waiting_chosen.emit(waiting[index.row()])

        def open_session(index: QModelIndex) -> None:
            if session_id := index.data(_SESSION_ROLE):
                popup.close()
                self.session_requested.emit(session_id)

        popup.waiting.picked.connect(go_to)
        popup.list.picked.connect(open_session)
        popup.clear_button.clicked.connect(lambda: save(edits.clear))
        popup.clear_button.clicked.connect(popup.close)
        popup.move(self.mapToGlobal(QPoint(0, self.height() + 4)))
        popup.show()
        (popup.waiting if waiting else popup.list).setFocus()
        if self.unread:
            newest = max(it.at for it in self._notifications)
            save(partial(edits.mark_seen, newest))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.unread or self._marks.waiting:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QColor(colours().raised))
                painter.setBrush(
                    QColor(colours().warning if self._marks.waiting else colours().accent)
                )
                painter.drawEllipse(QPointF(self.width() - 9, 9), 4.5, 4.5)

    def _follow(self, change: Change) -> None:
        root = self._context.root
        if change in (
            DocumentChanged(root.notifications.path),
            DocumentChanged(root.preferences.path),
        ):
            self._read.request()

    def _prepare_read(self) -> Callable[[], tuple[list[Notification], int]]:
        root = self._context.root
        return lambda: (
            root.notifications.read_or_empty(),
            root.preferences.read_or_empty().notifications_seen_at,
        )

    def _take(self, result: tuple[list[Notification], int]) -> None:
        self._notifications, self._seen_at = result
        self.unread = sum(it.at > self._seen_at for it in self._notifications)
        name = self.tr("Notifications, {count} new") if self.unread else self.tr("Notifications")
        self.set_face(name.format(count=self.unread), "bell")
        self.update()
