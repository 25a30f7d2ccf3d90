"""This model lists sessions by workspace, with branches nested.

Qt's own model holds the rows, for speed.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from PySide6.QtCore import QModelIndex, QObject, QSortFilterProxyModel, Qt, Signal
from PySide6.QtGui import QStandardItem, QStandardItemModel

from kxen_desktop.bulk_work import long_lived
from kxen_desktop.disk.paths import display_path
from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.errors import Damaged
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.sessions.events import MetaDamaged, MetaSaved, SessionRemoved
from kxen_desktop.store.sessions.lineage import Lineage
from kxen_desktop.store.sessions.order import sort_key
from kxen_desktop.store.sessions.reader import Catalog
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.store.workspaces import display_name
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.tasks import CoalescedRead, breathe

_FIRST_ROLE = Qt.ItemDataRole.UserRole + 1
SESSION_ROLE = _FIRST_ROLE  # The id; None on a workspace's row.
DIRECTORY_ROLE = _FIRST_ROLE + 1  # Only on a workspace's row.
RUNNING_ROLE = _FIRST_ROLE + 2  # On a workspace's row too, if any of its sessions runs.
_ORDER_ROLE = _FIRST_ROLE + 3
_SEARCH_ROLE = _FIRST_ROLE + 4
MARK_ROLE = _FIRST_ROLE + 5  # The name of an icon.
SHELF_ROLE = _FIRST_ROLE + 6  # A group's key: a directory, ARCHIVE, or None for the damaged.

ARCHIVE = "archive"  # No workspace's path is relative.
ASKING = "hand"  # The one mark that shows in place of the running dot.

_ROWS_AT_ONCE = 100
_GROUP_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsDropEnabled
_DAMAGED_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_SESSION_FLAGS = _DAMAGED_FLAGS | Qt.ItemFlag.ItemIsEditable | Qt.ItemFlag.ItemIsDragEnabled


class SessionListModel(QStandardItemModel):
    loaded = Signal()  # The first rows are there.
    completed = Signal()  # And now all of them.
    session_changed = Signal(str)
    session_removed = Signal(str)
    archive_changed = Signal()
    rearranging = Signal(bool)  # Around rows being taken out, which moves a view's current row.

    def __init__(self, context: AppContext, parent: QObject, wanted: str | None = None) -> None:
        """`wanted` is a session to have among the first rows."""
        super().__init__(parent)
        self._context = context
        self.is_loaded = self.is_complete = False
        self.metas: dict[str, SessionMeta] = {}
        self.lineage = Lineage(self.metas)
        self.archived = frozenset[str]()
        self._items: dict[str, QStandardItem] = {}
        self._groups: dict[str | None, QStandardItem] = {}
        self._nested_in: dict[str, str] = {}
        self._branch_ids: set[str] = set()  # Also those that have gone.
        self._running: set[str] = set()
        self._marked: dict[str, tuple[str, str]] = {}
        self._prepared: dict[str, tuple[SessionMeta, QStandardItem]] = {}
        self._early_changes: list[Change] = []
        self._announced: set[str] = set()  # What the feed said of these is newer than any catalog.
        self._read_archive = CoalescedRead(
            context.tasks, self, lambda: context.root.archive.ids, self._shelve
        )
        context.changed.connect(self._follow)
        context.tasks.read(
            lambda: (context.root.session_list.first(wanted), context.root.archive.ids()),
            owner=self,
            done=lambda found: self._load_first(*found),
            failed=lambda _: self._load_first(Catalog(), frozenset()),
        )

    def shelf_of(self, meta: SessionMeta) -> str:
        return ARCHIVE if meta.id in self.archived else meta.directory

    def with_branches(self, session_id: str) -> list[str]:
        """Return the session, and those that are nested below it."""
        found = [session_id]
        for parent_id in found:
            found += [it for it, parent in self._nested_in.items() if parent == parent_id]
        return found

    def listed_ids(self) -> set[str]:
        return set(self._items)

    def index_of(self, session_id: str) -> QModelIndex:
        item = self._items.get(session_id)
        return item.index() if item else QModelIndex()

    def in_workspace(self, directory: str) -> list[SessionMeta]:
        there = (it for it in self.metas.values() if self.shelf_of(it) == directory)
        return sorted(there, key=sort_key)

    def latest_beside(self, session_id: str) -> list[str]:
        """Return the few other sessions of its workspace that were used last."""
        meta = self.metas.get(session_id)
        others = [it for it in self.in_workspace(meta.directory) if it is not meta] if meta else []
        return [it.id for it in sorted(others, key=lambda it: -it.updated_at)[:10]]

    def nested_in(self, session_id: str) -> str | None:
        return self._nested_in.get(session_id)

    def successor_of(self, gone: SessionMeta | None) -> str | None:
        """Return what to show in place of `gone`: its parent, else the latest nearby, else the
        latest.
        """
        if gone and gone.parent_id in self.metas and gone.parent_id not in self.archived:
            return gone.parent_id
        directory = gone.directory if gone else None
        best = max(
            (it for it in self.metas.values() if it.id not in self.archived),
            key=lambda it: (it.directory == directory, it.updated_at),
            default=None,
        )
        return best.id if best else None

    def with_nested_branches(self) -> set[str]:
        return set(self._nested_in.values())

    def set_running(self, session_id: str, running: bool) -> None:
        (self._running.add if running else self._running.discard)(session_id)
        if item := self._items.get(session_id):
            item.setData(running, RUNNING_ROLE)
            item.setAccessibleDescription(self.tr("Running") if running else "")
        busy = {self.shelf_of(self.metas[it]) for it in self._running if it in self.metas}
        for directory, group in self._groups.items():
            group.setData(directory in busy, RUNNING_ROLE)

    def set_marks(self, marks: dict[str, tuple[str, str]]) -> None:
        """Set the icons and reasons of the sessions that wait for the user."""
        before, self._marked = self._marked, marks
        for session_id, _ in before.items() ^ marks.items():
            if item := self._items.get(session_id):
                _mark(item, *marks.get(session_id, (None, "")))

    def title_of(self, session_id: str) -> str | None:
        item = self._items.get(session_id)
        return item.text() if item else None

    def _follow(self, change: Change) -> None:
        if change == DocumentChanged(self._context.root.archive.path):
            self._read_archive.request()
        if not isinstance(change, MetaSaved | MetaDamaged | SessionRemoved):
            return
        if not self.is_complete:
            self._announced.add(
                change.meta.id if isinstance(change, MetaSaved) else change.session_id
            )
        if not self.is_loaded:
            self._early_changes.append(change)  # They may be newer than the catalog.
        elif isinstance(change, MetaSaved):
            self._upsert(change.meta)
            self.session_changed.emit(change.meta.id)
        elif isinstance(change, MetaDamaged):
            with self._rearranging():
                self._remove(change.session_id)
                self._add_damaged(change.session_id, change.reason)
            self.session_changed.emit(change.session_id)
        elif change.session_id in self._items:
            with self._rearranging():
                self._remove(change.session_id)
            self.session_removed.emit(change.session_id)

    def _shelve(self, archived: frozenset[str]) -> None:
        moving = [self.metas[it] for it in archived ^ self.archived if it in self.metas]
        with self._rearranging():
            for meta in moving:
                self._remove(meta.id)
            self.archived = archived
            for meta in moving:
                self._add(self.shelf_of(meta), [meta])
        for session_id in self._running & {it.id for it in moving}:
            self.set_running(session_id, True)
        self.archive_changed.emit()

    def _load_first(self, catalog: Catalog, archived: frozenset[str]) -> None:
        self.archived = archived
        if any(it.id not in archived for it in catalog.sessions):
            self._insert(catalog.sessions, catalog.damaged)
            self._announce_loaded()
        self._context.tasks.read(
            self._read_whole,
            owner=self,
            done=self._load_rest,
            failed=self._fail,
        )

    def _read_whole(self) -> Catalog:
        """Read the whole catalog on a worker, which also makes the rows.

        A row belongs to no thread until it is added.
        """
        root = self._context.root
        with long_lived():
            catalog = root.session_list.whole()
            for meta in catalog.sessions:
                root.storage.bulk_gate.step()
                self._prepared[meta.id] = meta, _session_item(meta)
        return catalog

    def _load_rest(self, catalog: Catalog, start: int = 0) -> None:
        """Load the other rows a few at a time, with the window's own work in between."""
        is_last = start + _ROWS_AT_ONCE >= len(catalog.sessions)
        known = self._announced if self.is_loaded else set()
        metas = catalog.sessions[start : start + _ROWS_AT_ONCE]
        damaged = catalog.damaged.items() if is_last else ()
        self._insert(
            [it for it in metas if it.id not in known and it.id not in self._items],
            {key: it for key, it in damaged if key not in known and key not in self._items},
        )
        if not self.is_loaded:
            self._announce_loaded()
        if is_last:
            self.is_complete, self._prepared = True, {}
            self.completed.emit()
        elif self._context.is_open:
            following = partial(self._load_rest, catalog, start + _ROWS_AT_ONCE)
            self._context.tasks.read(breathe, owner=self, done=lambda _: following())

    def _insert(self, newest_first: list[SessionMeta], damaged: dict[str, Damaged]) -> None:
        by_directory: dict[str, list[SessionMeta]] = {}
        for meta in newest_first:
            by_directory.setdefault(self.shelf_of(meta), []).append(meta)
        with self._rearranging():
            for directory, metas in by_directory.items():
                self._add(directory, metas)
            for session_id, damage in damaged.items():
                self._add_damaged(session_id, str(damage))

    def _announce_loaded(self) -> None:
        self.is_loaded = True
        while self._early_changes:
            self._follow(self._early_changes.pop(0))
        self.loaded.emit()

    def _fail(self, error: Exception) -> None:
        self._load_rest(Catalog())
        self._context.tasks.report(error)

    def _upsert(self, meta: SessionMeta) -> None:
        before = self.metas.get(meta.id)
        if before and _place_of(before) == _place_of(meta):
            self._describe(self._items[meta.id], meta)
            return
        with self._rearranging():
            if before and before.directory == meta.directory:
                self._describe(self._items[meta.id], meta)
            else:
                self._remove(meta.id)
                self._add(self.shelf_of(meta), [meta])

    def _add(self, directory: str, newest_first: list[SessionMeta]) -> None:
        items = []
        for meta in newest_first:
            prepared = self._prepared.get(meta.id)
            is_ready = prepared is not None and prepared[0] is meta
            items.append(self._prepared.pop(meta.id)[1] if is_ready else _session_item(meta))
            self._enter(meta.id, items[-1])
            self._keep(meta)
        self._group(directory, newest_first[0].updated_at).appendRows(items)

    def _add_damaged(self, session_id: str, reason: str) -> None:
        item = self._enter(session_id, _new_item(session_id, _DAMAGED_FLAGS))
        item.setText(self.tr("Damaged session {id}").format(id=session_id[4:10]))
        item.setToolTip(display.tooltip(reason))
        item.setData(session_id, _ORDER_ROLE)
        item.setData(f"{item.text()} {session_id}", _SEARCH_ROLE)
        self._group(None, 0).appendRow(item)

    def _remove(self, session_id: str) -> None:
        if session_id not in self._items:
            return
        for child in [child for child, parent in self._nested_in.items() if parent == session_id]:
            self._move(child, None)
        item, meta = self._items.pop(session_id), self.metas.pop(session_id, None)
        self._nested_in.pop(session_id, None)
        item.parent().removeRow(item.row())
        directory = self.shelf_of(meta) if meta else None
        if not self._groups[directory].hasChildren():
            self.removeRow(self._groups.pop(directory).row())

    @contextmanager
    def _rearranging(self) -> Iterator[None]:
        self.rearranging.emit(True)
        yield
        self.lineage = Lineage(self.metas, among=self._branch_ids)
        wanted = {it: self._nesting_parent(it) for it in (*self.lineage.branches, *self._nested_in)}
        moving = {it: parent for it, parent in wanted.items() if parent != self._nested_in.get(it)}
        for session_id in moving.keys() & self._nested_in.keys():
            self._move(session_id, None)  # First, so that none goes below its own branch.
        for session_id, parent in moving.items():
            if parent:
                self._move(session_id, parent)
        self.rearranging.emit(False)

    def _nesting_parent(self, session_id: str) -> str | None:
        """Return the nearest ancestor that is listed. A pinned branch stands with the pinned."""
        meta = self.metas[session_id]
        ancestors = (self.metas.get(it) for it in self.lineage.ancestors(session_id))
        shelf = self.shelf_of(meta)
        parent = next((it for it in ancestors if it and self.shelf_of(it) == shelf), None)
        return parent.id if parent and not meta.pinned else None

    def _move(self, session_id: str, parent_id: str | None) -> None:
        item = self._items[session_id]
        taken = item.parent().takeRow(item.row())
        if parent_id:
            self._nested_in[session_id] = parent_id
            self._items[parent_id].appendRow(taken)
        else:
            del self._nested_in[session_id]
            self._groups[self.shelf_of(self.metas[session_id])].appendRow(taken)

    def _enter(self, session_id: str, item: QStandardItem) -> QStandardItem:
        self._items[session_id] = item
        if session_id in self._marked:
            _mark(item, *self._marked[session_id])
        return item

    def _keep(self, meta: SessionMeta) -> None:
        self.metas[meta.id] = meta
        if meta.parent_id:
            self._branch_ids.add(meta.id)

    def _describe(self, item: QStandardItem, meta: SessionMeta) -> None:
        self._keep(meta)
        _fill(item, meta).emitDataChanged()  # The delegate draws the rest from the meta.

    def _group(self, directory: str | None, last_used: int) -> QStandardItem:
        """Workspaces are ordered once, by their latest session, so they hold still in use."""
        if directory not in self._groups:
            group = self._groups[directory] = QStandardItem()
            group.setFlags(_GROUP_FLAGS)
            group.setData(directory, SHELF_ROLE)
            if directory is None or directory == ARCHIVE:
                group.setText(self.tr("Archived") if directory else self.tr("Damaged"))
                last_used = 0
            else:
                group.setText(display_name(directory))
                group.setToolTip(display.tooltip(display_path(directory)))
                group.setData(directory, DIRECTORY_ROLE)
            group.setData(f"{2**64 - last_used:020d}", _ORDER_ROLE)
            self.appendRow(group)
        return self._groups[directory]


def _new_item(session_id: str, flags: Qt.ItemFlag) -> QStandardItem:
    item = QStandardItem()
    item.setFlags(flags)
    item.setData(session_id, SESSION_ROLE)
    return item


def _mark(item: QStandardItem, icon: str | None, reason: str) -> None:
    item.setData(icon, MARK_ROLE)
    item.setAccessibleDescription(reason)


def _session_item(meta: SessionMeta) -> QStandardItem:
    return _fill(_new_item(meta.id, _SESSION_FLAGS), meta)


def _fill(item: QStandardItem, meta: SessionMeta) -> QStandardItem:
    title = display.session_title(meta)
    unpinned, place, session_id = sort_key(meta)
    item.setText(title)
    item.setToolTip(display.tooltip(title))
    item.setData(f"{title}\n{display_name(meta.directory)}", _SEARCH_ROLE)
    item.setData(f"{unpinned:d}{place:020d}{session_id}", _ORDER_ROLE)
    return item


def _place_of(meta: SessionMeta) -> tuple[object, ...]:
    """Return the values that decide where a session is nested."""
    return meta.directory, meta.parent_id, meta.branch_root_id, meta.pinned


class SessionFilter(QSortFilterProxyModel):
    """A SessionFilter sorts the list, and filters it by title or workspace name."""

    def __init__(self, sessions: SessionListModel, parent: QObject) -> None:
        super().__init__(parent)
        self.setRecursiveFilteringEnabled(True)
        self.setFilterCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.setFilterRole(_SEARCH_ROLE)
        self.setSortRole(_ORDER_ROLE)
        self.setSourceModel(sessions)
        self.sort(0)

    def matches_itself(self, index: QModelIndex) -> bool:
        return self.filterRegularExpression().match(index.data(_SEARCH_ROLE) or "").hasMatch()
