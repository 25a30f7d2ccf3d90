"""This module lets the user choose who answers a session: a connected model, or a hosted agent."""

from collections.abc import Callable

from PySide6.QtCore import QModelIndex, QPoint, QSortFilterProxyModel, Qt, Signal
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QFrame, QWidget

from kxen_desktop.engine.models.choice import ModelMenu
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.hosting.agents import agent_in
from kxen_desktop.ui.theme.tokens import letters
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.layouts import column, rule
from kxen_desktop.ui.widgets.rows import ASIDE_ROLE, ICON_ROLE, RowList
from kxen_desktop.ui.widgets.text_input import SearchEdit

_POSITION_ROLE = Qt.ItemDataRole.UserRole
_SEARCH_ROLE = Qt.ItemDataRole.UserRole + 1
_MOST_ROWS = 9


class ModelPicker(QFrame):
    chosen = Signal(object)
    default_chosen = Signal(object)
    connect_requested = Signal()
    agents_requested = Signal()
    options_requested = Signal()

    def __init__(
        self,
        menu: ModelMenu,
        current: ModelRef | None,
        provider_name: Callable[[str], str],
        parent: QWidget,
    ) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setObjectName("popup")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._current = current
        self._models = list(menu.models)
        if current and current not in self._models:
            self._models.insert(0, current)

        source = QStandardItemModel(self)
        for position, model in enumerate(self._models):
            provider = " · ".join(filter(None, (provider_name(model.provider), model.account)))
            if agent_in(model):
                provider = self.tr("Agent")
            elif any(map(agent_in, self._models[:1])):
                provider = f"{self.tr('Built in')} · {provider}"
            item = QStandardItem(model.model)
            item.setData(position, _POSITION_ROLE)
            item.setData(f"{model.model} {provider}", _SEARCH_ROLE)
            item.setData(provider, ASIDE_ROLE)
            item.setData("check" if model == current else "", ICON_ROLE)
            source.appendRow(item)
        self.matches = QSortFilterProxyModel(self)
        self.matches.setSourceModel(source)
        self.matches.setFilterRole(_SEARCH_ROLE)
        self.matches.setFilterCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)

        self.filter = SearchEdit(self.tr("Filter models"))
        self.list = RowList(self.tr("Models"), self.matches)
        self.default_button = Button(self.tr("Use this for new sessions"), "star", "row")
        self.agents_button = Button(self.tr("Add an agent…"), "bot", "row")
        self.agents_button.clicked.connect(self.close)
        self.agents_button.clicked.connect(self.agents_requested)
        self.connect_button = Button(self.tr("Connect a model…"), "plug", "row")
        self.options_button = Button(
            self.tr("Effort, limit and instructions…"), "sliders-horizontal", "row"
        )
        self.options_button.clicked.connect(self.close)
        self.options_button.clicked.connect(self.options_requested)
        rows = (
            self.filter,
            self.list,
            rule(),
            self.options_button,
            self.default_button,
            self.connect_button,
            self.agents_button,
        )
        column(*rows, on=self, gap=4, margins=6)
        self.list.fit_rows(_MOST_ROWS)
        self.default_button.setVisible(current is not None and current != menu.default)
        self.options_button.setVisible(not agent_in(current))
        self.setFixedWidth(letters(56))
        self.list.setCurrentIndex(
            self.matches.index(self._models.index(current) if current else 0, 0)
        )

        self.filter.textChanged.connect(self._filter)
        self.filter.returnPressed.connect(lambda: self._choose(self.list.currentIndex()))
        self.list.follow_arrows_in(self.filter)
        self.list.picked.connect(self._choose)
        self.default_button.clicked.connect(self._make_default)
        self.connect_button.clicked.connect(self._connect)

    def open_above(self, button: QWidget) -> None:
        self.adjustSize()
        corner = button.mapToGlobal(QPoint(button.width() - self.width(), -self.height() - 6))
        screen = button.screen().availableGeometry()
        self.move(max(corner.x(), screen.left()), max(corner.y(), screen.top()))
        self.show()
        self.filter.setFocus()

    def _filter(self, text: str) -> None:
        self.matches.setFilterFixedString(text)
        self.list.setCurrentIndex(self.matches.index(0, 0))

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid() and self.isVisible():
            self.close()
            self.chosen.emit(self._models[index.data(_POSITION_ROLE)])

    def _make_default(self) -> None:
        self.close()
        self.default_chosen.emit(self._current)

    def _connect(self) -> None:
        self.close()
        self.connect_requested.emit()
