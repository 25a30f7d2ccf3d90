"""The Search page searches every message, title and tool call as the user types."""

from collections.abc import Callable
from typing import cast

from PySide6.QtCore import QDate, QModelIndex, Qt, Signal
from PySide6.QtGui import QShowEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QProgressBar, QWidget

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.search.query import SearchQuery
from kxen_desktop.store.search.store import Hit
from kxen_desktop.store.sessions.records import Role
from kxen_desktop.store.workspaces import display_name
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.search.indexer import Indexer
from kxen_desktop.ui.search.results import HIT_ROLE, HitDelegate
from kxen_desktop.ui.sessions.model import SessionListModel
from kxen_desktop.ui.sessions.workspace_field import WorkspaceField
from kxen_desktop.ui.tasks import CoalescedRead
from kxen_desktop.ui.theme.tokens import font, letters, small_font
from kxen_desktop.ui.widgets.captions import captioned
from kxen_desktop.ui.widgets.fields import ChoiceField
from kxen_desktop.ui.widgets.labels import ElidedLabel, Label
from kxen_desktop.ui.widgets.layouts import Stretch, centred, column, row
from kxen_desktop.ui.widgets.page import lay_out_page
from kxen_desktop.ui.widgets.rows import ASIDE_ROLE, ICON_ROLE, RowList
from kxen_desktop.ui.widgets.text_input import SearchEdit

_PAGE = 50
_ICONS = {None: "message-square", "user": "user", "assistant": "sparkles", "system": "info"}


class SearchPage(QWidget):
    hit_chosen = Signal(object, str)

    def __init__(self, context: AppContext, sessions: SessionListModel, indexer: Indexer) -> None:
        super().__init__()
        self.hits: list[Hit] = []
        self._context = context
        self._sessions = sessions
        self._indexer = indexer
        self._most = _PAGE
        self._shown_for = SearchQuery("")

        self.query = SearchEdit(
            self.tr("Search"), self.tr("Search messages, titles and tool calls")
        )
        self.query.setFont(font(1.1))
        self.query.setClearButtonEnabled(True)
        roles = [
            (self.tr("Anyone"), None),
            (self.tr("You"), "user"),
            (self.tr("The model"), "assistant"),
        ]
        times = [
            (self.tr("Any time"), None),
            (self.tr("Today"), (0, -1)),
            *((self.tr("Last {count} days").format(count=it), (it - 1, -1)) for it in (7, 30, 365)),
            (self.tr("Over a year ago"), (100_000, 364)),
        ]
        self.workspace = WorkspaceField(sessions, self.tr("All workspaces"))
        self.role = ChoiceField(self.tr("Written by"), roles)
        self.time = ChoiceField(self.tr("When"), times)
        filters = self.workspace, self.role, self.time
        for field in filters:
            field.setMinimumWidth(letters(12))
            field.currentIndexChanged.connect(self._ask_anew)

        self.rows = QStandardItemModel(self)
        self.list = RowList(self.tr("Results"), self.rows)
        self.list.setItemDelegate(HitDelegate(self.list))
        self.list.follow_arrows_in(self.query)
        self.hint = Label(tone="muted", wrap=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.status = ElidedLabel(tone="muted", font=small_font())
        self.progress = QProgressBar(maximum=1000, textVisible=False)
        self.progress.setAccessibleName(self.tr("Indexing"))
        self.progress.setFixedWidth(letters(14))
        content = column(
            self.query,
            row(*zip(map(captioned, filters), (120, 100, 100), strict=True), Stretch, gap=8),
            (self.hint, 1),
            (self.list, 1),
            margins=(0, 20, 0, 8),
        )
        body = QWidget()
        column(centred(content, 860), on=body)
        lay_out_page(self, self.tr("Search"), [self.status, self.progress], body)
        self.setFocusProxy(self.query)

        self._read = CoalescedRead(context.tasks, self, self._prepare_read, self._show)
        self.query.textChanged.connect(self._ask_anew)
        self.query.returnPressed.connect(lambda: self._choose(self.list.currentIndex()))
        self.list.picked.connect(self._choose)
        self.list.verticalScrollBar().valueChanged.connect(self._fetch_more)
        indexer.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.workspace.refill(self.workspace.directory)
        self.query.selectAll()
        self._indexer.hurry()
        self._refresh()

    def _ask_anew(self) -> None:
        self._most = _PAGE
        self._refresh()

    def _fetch_more(self, position: int) -> None:
        if len(self.hits) == self._most and position >= self.list.verticalScrollBar().maximum() - 5:
            self._most += _PAGE
            self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            share = self._indexer.share_done
            is_building = share < 1 and not self._indexer.failure
            self.progress.setVisible(is_building)
            self.progress.setValue(round(share * 1000))
            self.status.setText(self.tr("Still indexing, so some may be missing") * is_building)
            self._read.request()

    def _prepare_read(self) -> Callable[[], tuple[SearchQuery, list[Hit] | str]]:
        query = SearchQuery(
            self.query.text(),
            self.workspace.directory,
            cast("Role | None", self.role.value),
            *map(_start_of_day, cast("tuple[int, ...]", self.time.value or ())),
        )
        most = self._most

        def read() -> tuple[SearchQuery, list[Hit] | str]:
            try:
                return query, self._context.root.search.find(query, most)
            except KxenError as error:
                return query, str(error)

        return read

    def _show(self, result: tuple[SearchQuery, list[Hit] | str]) -> None:
        query, found = result
        hits, failure = ([], found) if isinstance(found, str) else (found, self._indexer.failure)
        if query != self._shown_for or hits[: len(self.hits)] != self.hits:
            self.rows.clear()
        self.hits, self._shown_for = hits, query
        for hit in hits[self.rows.rowCount() :]:
            self.rows.appendRow(self._item(hit))
        if not self.list.currentIndex().isValid():
            self.list.setCurrentIndex(self.rows.index(0, 0))
        if failure:
            self.status.setText(failure * bool(hits))
        nothing = (
            self.tr("Nothing matches.")
            if query.needle
            else self.tr("Any text is found as you type it, in any case.")
        )
        self.hint.setText(failure or nothing)
        self.hint.setVisible(not hits)
        self.list.setVisible(bool(hits))

    def _item(self, hit: Hit) -> QStandardItem:
        meta = self._sessions.metas.get(hit.session_id)
        item = QStandardItem(display.session_title(meta) if meta else "")
        where = [display_name(meta.directory)] if meta else []
        item.setData("  ·  ".join([*where, display.day_and_time(hit.at)]), ASIDE_ROLE)
        item.setData(_ICONS[hit.role], ICON_ROLE)
        item.setData(hit, HIT_ROLE)
        item.setAccessibleDescription(hit.snippet)
        return item

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            self.hit_chosen.emit(self.hits[index.row()], self._shown_for.text)


def _start_of_day(days_ago: int) -> int:
    return QDate.currentDate().addDays(-days_ago).startOfDay().toMSecsSinceEpoch()
