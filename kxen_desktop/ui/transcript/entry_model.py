"""A transcript view shows a session's log, or a short history that is held whole."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, Qt, Signal

from kxen_desktop.ui.tasks import CoalescedRead, Tasks, breathe
from kxen_desktop.ui.transcript.entries import TranscriptEntry
from kxen_desktop.ui.widgets.rows import Index

ENTRY_ROLE = Qt.ItemDataRole.UserRole + 1
_NO_PARENT = QModelIndex()


class EntryModel(QAbstractListModel):
    came_back = Signal()
    renumbered = Signal(int)  # By so many rows, as the earlier messages arrive above a preview.

    def __init__(self, tasks: Tasks, session_id: str, parent: QObject) -> None:
        super().__init__(parent)
        self.session_id = session_id  # The view keeps its place by it.
        self.tasks = tasks
        self.go_first = tasks.go_first
        self.is_preview = False  # Only the newest messages, while a long log is being verified.
        self._breather = CoalescedRead(
            tasks, self, lambda: breathe, lambda _: self.came_back.emit()
        )

    def entry(self, row: int) -> TranscriptEntry | None:
        raise NotImplementedError

    def is_hidden(self, row: int) -> bool:
        """Say whether the row is folded into another."""
        return False

    def reveal(self, row: int) -> bool:
        """Unfold what holds the row, and say whether that is still to be read."""
        return False

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        entry = self.entry(index.row()) if index.isValid() else None
        if role == ENTRY_ROLE:
            return entry
        wants_text = role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)
        return entry.text if entry and wants_text else None

    def come_back(self) -> None:
        """Emit `came_back` once the window has had a turn at its other work."""
        self._breather.request()


class HeldEntries(EntryModel):
    def __init__(self, tasks: Tasks, key: str, parent: QObject) -> None:
        super().__init__(tasks, key, parent)
        self.entries: list[TranscriptEntry] = []

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.entries)

    def entry(self, row: int) -> TranscriptEntry | None:
        return self.entries[row] if 0 <= row < len(self.entries) else None

    def show(self, entries: list[TranscriptEntry]) -> None:
        """Rows that have not changed keep their widgets."""
        before, after = len(self.entries), len(entries)
        if after < before:
            self.beginRemoveRows(_NO_PARENT, after, before - 1)
            del self.entries[after:]
            self.endRemoveRows()
        for row, entry in enumerate(entries[:before]):
            if entry != self.entries[row]:
                self.entries[row] = entry
                self.dataChanged.emit(self.index(row), self.index(row))
        if after > before:
            self.beginInsertRows(_NO_PARENT, before, after - 1)
            self.entries += entries[before:]
            self.endInsertRows()
