"""Sessions grouped by workspace. The rows live in Qt's own model, which is fast at any size."""

from PySide6.QtCore import QModelIndex, QObject, QSortFilterProxyModel, Qt, Signal
from PySide6.QtGui import QStandardItem, QStandardItemModel

from kxen_desktop.store.feed import Change
from kxen_desktop.store.sessions.changes import MetaSaved
from kxen_desktop.store.sessions.order import sort_key
from kxen_desktop.store.sessions.reader import Catalog
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.store.workspaces import display_name, display_path
from kxen_desktop.ui import words
from kxen_desktop.ui.context import AppContext

_FIRST_ROLE = Qt.ItemDataRole.UserRole + 1
SESSION_ROLE = _FIRST_ROLE  # The id; None on a workspace's row.
DIRECTORY_ROLE = _FIRST_ROLE + 1  # On a workspace's row; None on that of the damaged sessions.
RUNNING_ROLE = _FIRST_ROLE + 2
_ORDER_ROLE = _FIRST_ROLE + 3
_SEARCH_ROLE = _FIRST_ROLE + 4

_GROUP_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsDropEnabled
_DAMAGED_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_SESSION_FLAGS = _DAMAGED_FLAGS | Qt.ItemFlag.ItemIsEditable | Qt.ItemFlag.ItemIsDragEnabled


class SessionListModel(QStandardItemModel):
    loaded = Signal()
    meta_changed = Signal(object)

    def __init__(self, context: AppContext, parent: QObject) -> None:
        super().__init__(parent)
        self.is_loaded = False
        self.metas: dict[str, SessionMeta] = {}
        self._items: dict[str, QStandardItem] = {}
        self._groups: dict[str | None, QStandardItem] = {}
        context.changed.connect(self._follow)
        context.tasks.read(
            context.root.sessions.catalog,
            owner=self,
            done=self._load,
            failed=lambda error: self._fail(context, error),
        )

    def index_of(self, session_id: str) -> QModelIndex:
        item = self._items.get(session_id)
        return item.index() if item else QModelIndex()

    def in_workspace(self, directory: str) -> list[SessionMeta]:
        return sorted((it for it in self.metas.values() if it.directory == directory), key=sort_key)

    def set_running(self, session_id: str, running: bool) -> None:
        if item := self._items.get(session_id):
            item.setData(running, RUNNING_ROLE)
            state = self.tr("Running") if running else ""
            item.setData(state, Qt.ItemDataRole.AccessibleDescriptionRole)

    def _follow(self, change: Change) -> None:
        if isinstance(change, MetaSaved):
            meta = change.meta
            if meta.id in self._items:
                self._describe(self._items[meta.id], meta)
            else:
                self._add(meta.directory, [meta])
            self.meta_changed.emit(meta)

    def _load(self, catalog: Catalog) -> None:
        by_directory: dict[str, list[SessionMeta]] = {}
        for meta in catalog.sessions:
            if meta.id not in self._items:  # One that the feed has announced is newer.
                by_directory.setdefault(meta.directory, []).append(meta)
        for directory, metas in by_directory.items():
            self._add(directory, metas)
        for session_id, damage in catalog.damaged.items():
            item = self._new_item(session_id, _DAMAGED_FLAGS)
            item.setText(self.tr("Damaged session {id}").format(id=session_id[4:10]))
            item.setToolTip(words.tooltip(str(damage)))
            item.setData(session_id, _ORDER_ROLE)
            item.setData(f"{item.text()} {session_id}", _SEARCH_ROLE)
            self._group(None, 0).appendRow(item)
        self.is_loaded = True
        self.loaded.emit()

    def _fail(self, context: AppContext, error: Exception) -> None:
        self._load(Catalog())
        context.tasks.report(error)

    def _add(self, directory: str, newest_first: list[SessionMeta]) -> None:
        items = [self._new_item(meta.id, _SESSION_FLAGS) for meta in newest_first]
        for item, meta in zip(items, newest_first, strict=True):
            self._describe(item, meta)
        self._group(directory, newest_first[0].updated_at).appendRows(items)

    def _new_item(self, session_id: str, flags: Qt.ItemFlag) -> QStandardItem:
        item = self._items[session_id] = QStandardItem()
        item.setFlags(flags)
        item.setData(session_id, SESSION_ROLE)
        return item

    def _describe(self, item: QStandardItem, meta: SessionMeta) -> None:
        self.metas[meta.id] = meta
        title = words.session_title(meta)
        unpinned, place, session_id = sort_key(meta)
        item.setText(title)
        item.setToolTip(words.tooltip(title))
        item.setData(f"{title}\n{display_name(meta.directory)}", _SEARCH_ROLE)
        item.setData(f"{unpinned:d}{place:020d}{session_id}", _ORDER_ROLE)
        item.emitDataChanged()  # The delegate draws the rest from the meta.

    def _group(self, directory: str | None, last_used: int) -> QStandardItem:
        """Workspaces are ordered once, by their latest session, so they hold still in use."""
        if directory not in self._groups:
            group = self._groups[directory] = QStandardItem()
            group.setFlags(_GROUP_FLAGS)
            group.setText(self.tr("Damaged") if directory is None else display_name(directory))
            group.setToolTip(words.tooltip(display_path(directory or "")))
            group.setData(directory, DIRECTORY_ROLE)
            group.setData(f"{2**64 - last_used:020d}", _ORDER_ROLE)
            self.appendRow(group)
        return self._groups[directory]


class SessionFilter(QSortFilterProxyModel):
    """Sorts the list, and filters it by title or workspace name."""

    def __init__(self, sessions: SessionListModel, parent: QObject) -> None:
        super().__init__(parent)
        self.setRecursiveFilteringEnabled(True)
        self.setFilterCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.setFilterRole(_SEARCH_ROLE)
        self.setSortRole(_ORDER_ROLE)
        self.setSourceModel(sessions)
        self.sort(0)
