"""This popup finds any command or session from a few letters of its name."""

from functools import partial

from PySide6.QtCore import QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QFrame, QWidget

from kxen_desktop.store.workspaces import display_name
from kxen_desktop.ui import display
from kxen_desktop.ui.palette.entries import PaletteEntry, actions_in, keys_of, matching, plain
from kxen_desktop.ui.sessions.model import SessionListModel
from kxen_desktop.ui.theme.tokens import font, letters
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import column
from kxen_desktop.ui.widgets.rows import ASIDE_ROLE, ICON_ROLE, RowList
from kxen_desktop.ui.widgets.text_input import SearchEdit
from kxen_desktop.ui.window.actions import Actions

_MOST_FOUND = 100
_RECENT_SESSIONS = 4
_ROWS_IN_SIGHT = 11


class Palette(QFrame):
    session_picked = Signal(str)

    def __init__(self, actions: Actions, sessions: SessionListModel, window: QWidget) -> None:
        super().__init__(window, Qt.WindowType.Popup)
        self.setObjectName("popup")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._commands = [
            PaletteEntry(
                name, "".join(keys_of(action)[:1]), "", action.trigger, plain(menu.title())
            )
            for menu in actions.menus
            for name, action in actions_in(menu)
            if action.isEnabled() and action is not actions.palette
        ]
        self._sessions = [
            PaletteEntry(
                sessions.title_of(meta.id) or "",
                folder := display_name(meta.directory),
                "message-square",
                partial(self.session_picked.emit, meta.id),
                folder,
            )
            for meta in sorted(sessions.metas.values(), key=lambda it: -it.updated_at)
        ]
        self._found: list[PaletteEntry] = []
        self.rows = QStandardItemModel(self)
        self.query = SearchEdit(self.tr("Command palette"), self.tr("Type a command or a session…"))
        self.query.setFont(font(1.1))
        self.list = RowList(self.tr("Commands and sessions"), self.rows)
        self.list.follow_arrows_in(self.query)
        self._nothing = Label(self.tr("Nothing matches."), "muted")
        self._nothing.setContentsMargins(10, 6, 10, 8)
        column(self.query, self.list, self._nothing, on=self, gap=6, margins=8)
        self.setFixedWidth(min(letters(84), window.width() - 48))
        self.move(window.mapToGlobal(QPoint((window.width() - self.width()) // 2, 64)))
        self._room = window.height() - 160

        self.query.textChanged.connect(self._find)
        self.query.returnPressed.connect(lambda: self._run(self.list.currentIndex()))
        self.list.picked.connect(self._run)
        self._find("")

    def open(self) -> None:
        self.show()
        self.query.setFocus()

    def _find(self, query: str) -> None:
        recent = self._sessions[:_RECENT_SESSIONS] + self._commands
        everything = self._commands + self._sessions
        self._found = matching(everything if query.strip() else recent, query, _MOST_FOUND)
        self.rows.clear()
        for entry in self._found:
            item = QStandardItem(display.one_line(entry.title))
            item.setData(entry.aside, ASIDE_ROLE)
            item.setData(entry.icon, ICON_ROLE)
            self.rows.appendRow(item)
        self.list.setCurrentIndex(self.rows.index(0, 0))
        self.list.fit_rows(min(_ROWS_IN_SIGHT, self._room // max(self.list.sizeHintForRow(0), 1)))
        self._nothing.setVisible(not self._found)
        self.adjustSize()

    def _run(self, index: QModelIndex) -> None:
        if index.isValid() and self.isVisible():
            entry = self._found[index.row()]
            self.close()
            entry.run()
