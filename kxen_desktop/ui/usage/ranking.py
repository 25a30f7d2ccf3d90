"""This module ranks who spent the most.

It lists sessions, or workspaces and models, which open onto their sessions.
"""

from collections import defaultdict
from collections.abc import Callable

from PySide6.QtCore import QModelIndex, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QStyleOptionViewItem, QWidget

from kxen_desktop.engine.reports.usage import SpendingReport, Spent, total
from kxen_desktop.store.usage.records import (
    BOTS_SCOPE,
    CONNECTION_TEST_SCOPE,
    EMBEDDING_SCOPE,
    SYSTEM_SCOPE_PREFIX,
)
from kxen_desktop.store.workspaces import display_name
from kxen_desktop.ui import display
from kxen_desktop.ui.sessions.model import SessionListModel
from kxen_desktop.ui.theme.tokens import colours
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.cards import titled
from kxen_desktop.ui.widgets.fields import Segments
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import column, frame
from kxen_desktop.ui.widgets.rows import ASIDE_ROLE, ICON_ROLE, Index, RowDelegate, RowList

_SESSION_ROLE, _GROUP_ROLE, _SHARE_ROLE = (Qt.ItemDataRole.UserRole + it for it in range(3))
_MOST_ROWS, _ROWS_IN_SIGHT = 200, 10

Scopes = dict[str, Spent]


class _ShareDelegate(RowDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        area = option.rect.adjusted(28, 0, -8, 0)
        bar = QRectF(area.left(), area.bottom() - 3, area.width() * index.data(_SHARE_ROLE), 2)
        painter.fillRect(bar, QColor(colours().accent_fill))


class Ranking(QWidget):
    session_requested = Signal(str)

    def __init__(self, sessions: SessionListModel, provider_name: Callable[[str], str]) -> None:
        super().__init__()
        self._sessions = sessions
        self._provider_name = provider_name
        self._report = SpendingReport()
        self._group: str | None = None
        self.kind = Segments(
            self.tr("Rank by"), self.tr("Sessions"), self.tr("Workspaces"), self.tr("Models")
        )
        self.back_button = Button("", "chevron-left", "row")
        self.rows = QStandardItemModel(self)
        self.list = RowList(self.tr("Ranking"), self.rows)
        self.list.setItemDelegate(_ShareDelegate(self.list))
        self._empty = Label(self.tr("Nothing yet."), "muted")
        self._empty.setContentsMargins(8, 8, 8, 8)
        card = frame("card")
        column(self.back_button, self.list, self._empty, on=card, gap=0, margins=6)
        self.setLayout(titled(self.tr("Most spent, all time"), "", card, tools=(self.kind,)))
        self.kind.currentChanged.connect(lambda: self._open_group(None))
        self.back_button.clicked.connect(lambda: self._open_group(None))
        self.list.picked.connect(self._open)

    def show_report(self, report: SpendingReport) -> None:
        self._report = report
        self._open_group(self._group)

    def _open(self, index: QModelIndex) -> None:
        if group := index.data(_GROUP_ROLE):
            self._open_group(group)
        elif session_id := index.data(_SESSION_ROLE):
            self.session_requested.emit(session_id)

    def _open_group(self, key: str | None) -> None:
        kind = self.kind.currentIndex()
        groups = self._by_workspace() if kind == 1 else self._by_model() if kind == 2 else {}
        self._group = key if key in groups else None
        self.back_button.setVisible(self._group is not None)
        if self._group:
            self.back_button.set_face(groups[self._group][0], "chevron-left")
        if self._group or not self.kind.currentIndex():
            scopes = groups[self._group][1] if self._group else self._report.by_scope or {}
            self._fill([(scope, spent, None) for scope, spent in scopes.items()])
        else:
            self._fill(
                [(name, total(scopes.values()), key) for key, (name, scopes) in groups.items()]
            )

    def _fill(self, entries: list[tuple[str, Spent, str | None]]) -> None:
        ranked = sorted(
            (it for it in entries if display.spent(it[1])), key=lambda it: -it[1].tokens
        )
        self.rows.setRowCount(0)
        for name, spent, group in ranked[:_MOST_ROWS]:
            is_live = not group and self._sessions.title_of(name) is not None
            item = QStandardItem(name if group else self._scope_name(name))
            figures = [
                display.spent(spent),
                *([display.cost(spent)] if spent.dollars is not None else []),
            ]
            item.setData("  ·  ".join(figures), ASIDE_ROLE)
            item.setAccessibleDescription(item.data(ASIDE_ROLE))
            item.setData(
                "chevron-right" if group else "message-square" if is_live else "", ICON_ROLE
            )
            item.setData(spent.tokens / max(ranked[0][1].tokens, 1), _SHARE_ROLE)
            item.setData(group, _GROUP_ROLE)
            item.setData(name if is_live else None, _SESSION_ROLE)
            self.rows.appendRow(item)
        self.list.fit_rows(_ROWS_IN_SIGHT)
        self._empty.setVisible(not ranked)

    def _by_workspace(self) -> dict[str, tuple[str, Scopes]]:
        scopes: defaultdict[str, Scopes] = defaultdict(dict)
        nowhere = self.tr("Deleted sessions and the app itself")
        for scope, spent in (self._report.by_scope or {}).items():
            meta = self._sessions.metas.get(scope)
            scopes[meta.directory if meta else nowhere][scope] = spent
        return {directory: (display_name(directory), it) for directory, it in scopes.items()}

    def _by_model(self) -> dict[str, tuple[str, Scopes]]:
        groups = {
            f"{provider} {model}": (f"{model} · {self._provider_name(provider)}", scopes)
            for (provider, model), scopes in self._report.by_model.items()
        }
        rest = {
            scope: spent.beyond(
                total(it.get(scope, Spent()) for it in self._report.by_model.values())
            )
            for scope, spent in (self._report.by_scope or {}).items()
        }
        return groups | {"unknown": (self.tr("Model UNKNOWN (spent in kxen)"), rest)}

    def _scope_name(self, scope: str) -> str:
        if scope == CONNECTION_TEST_SCOPE:
            return self.tr("Connection tests")
        if scope == BOTS_SCOPE:
            return self.tr("Bots")
        if scope == EMBEDDING_SCOPE:
            return self.tr("Embeddings")
        if scope.startswith(SYSTEM_SCOPE_PREFIX):
            what = scope.removeprefix(SYSTEM_SCOPE_PREFIX).replace("_", " ")
            return self.tr("Outside any session: {what}").format(what=what)
        return self._sessions.title_of(scope) or self.tr("A deleted session")
