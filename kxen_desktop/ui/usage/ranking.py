"""This module ranks who spent the most.

It lists sessions, or workspaces, models and programs, which open onto their sessions.
"""

from collections.abc import Callable

from PySide6.QtCore import QModelIndex, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QStyleOptionViewItem, QWidget

from kxen_desktop.engine.reports.usage import ImportedShare, SpendingReport, Spent, total
from kxen_desktop.store.usage.records import (
    BOTS_SCOPE,
    CONNECTION_TEST_SCOPE,
    EMBEDDING_SCOPE,
    LOST_SCOPE,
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
from kxen_desktop.ui.widgets.layouts import Stretch, column, frame, row
from kxen_desktop.ui.widgets.rows import ASIDE_ROLE, ICON_ROLE, Index, RowDelegate, RowList

_SESSION_ROLE, _GROUP_ROLE, _SHARE_ROLE = (Qt.ItemDataRole.UserRole + it for it in range(3))
_MOST_ROWS, _ROWS_IN_SIGHT = 200, 10

Scopes = dict[str, Spent]
_Groups = dict[str, tuple[str, Scopes]]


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
            self.tr("Rank by"),
            self.tr("Sessions"),
            self.tr("Workspaces"),
            self.tr("Models"),
            self.tr("Programs"),
        )
        self.back_button = Button("", "chevron-left", "row")
        self.rows = QStandardItemModel(self)
        self.list = RowList(self.tr("Ranking"), self.rows)
        self.list.setItemDelegate(_ShareDelegate(self.list))
        self._empty = Label(self.tr("Nothing yet."), "muted")
        self._empty.setContentsMargins(8, 8, 8, 8)
        card = frame("card")
        kinds = row(self.kind, Stretch, margins=8)
        column(kinds, self.back_button, self.list, self._empty, on=card, gap=0, margins=6)
        self.setLayout(titled(self.tr("Most spent, all time"), "", card))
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
        groupings = dict, self._by_workspace, self._by_model, self._by_program
        groups: _Groups = groupings[self.kind.currentIndex()]()
        self._group = key if key in groups else None
        self.back_button.setVisible(self._group is not None)
        if self._group:
            self.back_button.set_face(groups[self._group][0], "chevron-left")
        if self._group or not self.kind.currentIndex():
            scopes = groups[self._group][1] if self._group else self._all_scopes()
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

    def _all_scopes(self) -> Scopes:
        groups = {"": ("", dict(self._report.by_scope or {}))}
        return self._with_imported(groups, lambda _: ("", ""))[""][1]

    def _with_imported(
        self, groups: _Groups, group_of: Callable[[ImportedShare], tuple[str, str]]
    ) -> _Groups:
        """Add the other programs' spending. `group_of` gives a share's key and its name."""
        for share in self._report.imported_shares:
            key, name = group_of(share)
            scopes = groups.setdefault(key, (name, {}))[1]
            scopes[share.scope] = scopes.get(share.scope, Spent()) + share.spent
        return groups

    def _by_workspace(self) -> _Groups:
        def place(scope: str, directory: str = "") -> tuple[str, str]:
            meta = self._sessions.metas.get(scope)
            key = (
                meta.directory
                if meta
                else directory or self.tr("Deleted sessions and the app itself")
            )
            return key, display_name(key)

        groups: _Groups = {}
        for scope, spent in (self._report.by_scope or {}).items():
            key, name = place(scope)
            groups.setdefault(key, (name, {}))[1][scope] = spent
        return self._with_imported(groups, lambda it: place(it.scope, it.directory))

    def _by_program(self) -> _Groups:
        def program(share: ImportedShare) -> tuple[str, str]:
            return share.source, self.tr("{name} (imported)").format(name=share.source)

        return self._with_imported({"here": ("Kxen", dict(self._report.by_scope or {}))}, program)

    def _by_model(self) -> _Groups:
        def model_of(share: ImportedShare) -> tuple[str, str]:
            model = share.model.model or self.tr("UNKNOWN")
            return f"{share.source}\n{model}", f"{model} · {share.source}"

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
        groups["unknown"] = self.tr("Model UNKNOWN (spent in kxen)"), rest
        return self._with_imported(groups, model_of)

    def _scope_name(self, scope: str) -> str:
        if scope == CONNECTION_TEST_SCOPE:
            return self.tr("Connection tests")
        if scope == BOTS_SCOPE:
            return self.tr("Bots")
        if scope == EMBEDDING_SCOPE:
            return self.tr("Embeddings")
        if scope == LOST_SCOPE:
            return self.tr("Lost when the totals were damaged")
        if scope.startswith(SYSTEM_SCOPE_PREFIX):
            what = scope.removeprefix(SYSTEM_SCOPE_PREFIX).replace("_", " ")
            return self.tr("Outside any session: {what}").format(what=what)
        return self._sessions.title_of(scope) or self.tr("A deleted session")
