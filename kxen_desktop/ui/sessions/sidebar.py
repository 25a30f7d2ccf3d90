"""The sidebar on the left holds the filter, the session list, and the ways to add to it."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu

from kxen_desktop.ui.sessions.delegate import SessionDelegate
from kxen_desktop.ui.sessions.editor import SessionEditor
from kxen_desktop.ui.sessions.links import Links
from kxen_desktop.ui.sessions.model import (
    ARCHIVE,
    DIRECTORY_ROLE,
    SESSION_ROLE,
    SHELF_ROLE,
    SessionFilter,
    SessionListModel,
)
from kxen_desktop.ui.sessions.tree import SessionTree
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import column, row, rule
from kxen_desktop.ui.widgets.text_input import SearchEdit


class Sidebar(QFrame):
    session_picked = Signal(str)
    session_confirmed = Signal()  # By a click or Enter, rather than by moving through the list.
    new_session_requested = Signal(str)
    session_menu_requested = Signal(QPoint)

    def __init__(
        self, sessions: SessionListModel, editor: SessionEditor, collapsed: list[str]
    ) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        self.collapsed = {*collapsed, ARCHIVE}
        self.matches = SessionFilter(sessions, self)
        self._sessions = sessions
        self._editor = editor
        self._open_session = ""
        self._by_user = True

        self.filter = SearchEdit(self.tr("Filter sessions"))
        self.filter.setClearButtonEnabled(True)
        self.new_button = Button(self.tr("New session"), "square-pen", icon_only=True)
        self.tree = SessionTree()
        self.tree.setModel(self.matches)
        delegate = SessionDelegate(sessions, self.tree)
        self.tree.setItemDelegate(delegate)
        self.hint = Label(self.tr("Loading…"), "muted", wrap=True)
        self.hint.setContentsMargins(10, 8, 10, 0)
        self.open_folder_button = Button(self.tr("Open a folder…"), "folder-open", "row")
        self.links = Links()
        self.links.add(self.open_folder_button)
        self.top = row((self.filter, 1), self.new_button, gap=6)
        column(
            self.top,
            8,
            self.hint,
            (self.tree, 1),
            rule(),
            6,
            self.links,
            on=self,
            gap=0,
            margins=(10, 10, 10, 8),
        )

        self.filter.textChanged.connect(self._filter)
        self.filter.returnPressed.connect(self._open_first_match)
        self.filter.installEventFilter(self)
        self.matches.rowsInserted.connect(lambda: self._show_groups() if self._by_user else None)
        sessions.rearranging.connect(self._rearranging)
        sessions.loaded.connect(self._show_groups)
        self.tree.selectionModel().currentChanged.connect(self._current_changed)
        self.tree.expanded.connect(self._note_folding)
        self.tree.collapsed.connect(self._note_folding)
        self.tree.activated.connect(self.session_confirmed)
        self.tree.clicked.connect(self.session_confirmed)
        self.tree.customContextMenuRequested.connect(self._open_menu)
        self.tree.new_session_requested.connect(self.new_session_requested)
        self.tree.dropped.connect(editor.move_beside)
        delegate.renamed.connect(editor.rename)
        delegate.closeEditor.connect(self._leave_editor, Qt.ConnectionType.QueuedConnection)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.links.fit(self.height())

    def select(self, session_id: str) -> None:
        """Mark the open session, and bring it into sight."""
        self._open_session = session_id
        if self._sessions.index_of(session_id).isValid() and not self._open_index().isValid():
            self.filter.clear()
        if meta := self._sessions.metas.get(session_id):
            self.collapsed.discard(self._sessions.shelf_of(meta))
        with self._programmatically():
            self.tree.setCurrentIndex(self._open_index())
        self.tree.scrollTo(self._open_index())

    def start_renaming(self) -> None:
        self.select(self._open_session)
        self.tree.edit(self._open_index())

    def _neighbour(self, direction: int) -> str | None:
        """Return the session above or below the open one."""
        move = self.tree.indexBelow if direction > 0 else self.tree.indexAbove
        index = self._open_index()
        index = move(index) if index.isValid() else self.matches.index(0, 0)
        while index.isValid() and not index.data(SESSION_ROLE):
            index = move(index)
        session_id: str | None = index.data(SESSION_ROLE)
        return session_id

    def step(self, direction: int) -> None:
        if session_id := self._neighbour(direction):
            self.session_picked.emit(session_id)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or self.filter.composing:
            return False
        if event.key() == Qt.Key.Key_Escape and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()  # It leaves the filter, and does not stop the reply.
            return True
        if event.type() != QEvent.Type.KeyPress:
            return False
        if event.key() == Qt.Key.Key_Escape:
            self.filter.clear()
            self.session_confirmed.emit()
        elif event.key() == Qt.Key.Key_Down and (first := self._first_match()):
            self.session_picked.emit(first)
            self.tree.setFocus()
        else:
            return False
        return True

    def _rearranging(self, under_way: bool) -> None:
        self._by_user = not under_way
        if not under_way:
            self._show_groups()
            self._mark_open_session()

    def _leave_editor(self) -> None:
        if self.tree.hasFocus():
            self.session_confirmed.emit()

    def _open_index(self) -> QModelIndex:
        return self.matches.mapFromSource(self._sessions.index_of(self._open_session))

    def _filter(self, text: str) -> None:
        with self._programmatically():  # Rows that vanish move the current one.
            self.matches.setFilterFixedString(text.strip())
            self._show_groups()
            self._mark_open_session()

    def _mark_open_session(self) -> None:
        """Mark the open session's row, unless its workspace is folded.

        Making a row current would unfold its workspace.
        """
        index = group = self._open_index()
        while group.parent().isValid():
            group = group.parent()
        wanted = index if self.tree.isExpanded(group) else QModelIndex()
        if self.tree.currentIndex() != wanted:
            with self._programmatically():
                self.tree.setCurrentIndex(wanted)

    def _first_match(self) -> str | None:
        """Return the first session that itself matches.

        A row may be shown only because a branch below it matches.
        """
        index = self.matches.index(0, 0, self.matches.index(0, 0))
        while not self.matches.matches_itself(index) and self.matches.hasChildren(index):
            index = self.matches.index(0, 0, index)
        session_id: str | None = index.data(SESSION_ROLE)
        return session_id

    def _open_first_match(self) -> None:
        if first := self._first_match():
            self.session_picked.emit(first)
            self.session_confirmed.emit()

    def _show_groups(self) -> None:
        filtering = bool(self.filter.text().strip())
        with self._programmatically():
            for position in range(self.matches.rowCount()):
                group = self.matches.index(position, 0)
                self.tree.setExpanded(
                    group, filtering or group.data(SHELF_ROLE) not in self.collapsed
                )
            for session_id in self._sessions.with_nested_branches():
                self.tree.expand(self.matches.mapFromSource(self._sessions.index_of(session_id)))
        if self._sessions.is_loaded:
            self.hint.setText(
                self.tr("No session matches.") if filtering else self.tr("No sessions yet.")
            )
        self.hint.setVisible(not self.matches.rowCount())

    def _note_folding(self, group: QModelIndex) -> None:
        if group.data(SESSION_ROLE):
            self.tree.expand(group)  # Branches have no handle to bring them back by.
        elif self._by_user and (directory := group.data(SHELF_ROLE)):
            if self.tree.isExpanded(group):
                self.collapsed.discard(directory)
            else:
                self.collapsed.add(directory)

    def _current_changed(self, current: QModelIndex) -> None:
        if self._by_user and (session_id := current.data(SESSION_ROLE)):
            self.session_picked.emit(session_id)

    def _open_menu(self, point: QPoint) -> None:
        index = self.tree.indexAt(point)
        where = self.tree.viewport().mapToGlobal(point)
        if index.data(SESSION_ROLE):
            self.session_menu_requested.emit(where)
        elif directory := index.data(DIRECTORY_ROLE):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction(
                self.tr("New session"), lambda: self.new_session_requested.emit(directory)
            )
            if self._editor.is_arranged(directory):
                text = self.tr("Sort by latest activity")
                menu.addAction(text, lambda: self._editor.sort_by_activity(directory))
            menu.popup(where)

    @contextmanager
    def _programmatically(self) -> Iterator[None]:
        before, self._by_user = self._by_user, False
        try:
            yield
        finally:
            self._by_user = before
