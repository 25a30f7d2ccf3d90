"""The Branches panel shows the open session's whole family."""

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QFrame

from kxen_desktop.store.sessions.lineage import FamilyMember
from kxen_desktop.ui import display
from kxen_desktop.ui.branches.graph import GraphDelegate
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import small_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, row
from kxen_desktop.ui.widgets.rows import ASIDE_ROLE, RowList


class BranchesPanel(QFrame):
    session_picked = Signal(str)

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.setAccessibleName(self.tr("Branches"))
        self._filling = False
        self.rows = QStandardItemModel(self)
        self.list = RowList(self.tr("Branches"), self.rows)
        self._graph = GraphDelegate(self.list)
        self.list.setItemDelegate(self._graph)
        shared = self.tr(
            "Branches share the workspace's files. Each has its own conversation, "
            "but a change to a file is seen by all, unless a branch has a worktree."
        )
        note = Label(shared, "muted", small_font(), wrap=True)
        note.setContentsMargins(8, 0, 8, 6)
        self.compare_button = Button(self.tr("Compare…"), "columns-2")
        column((self.list, 1), note, row(Stretch, self.compare_button), on=self)
        self.compare_button.clicked.connect(self._compare)
        self.list.selectionModel().currentChanged.connect(self._pick)

    def show_family(self, members: list[FamilyMember], open_session: str) -> None:
        self._filling = True
        self._graph.members, self._graph.open_session = members, open_session
        self._graph.depth = max((len(member.rails) for member in members), default=0)
        self.rows.setRowCount(min(self.rows.rowCount(), len(members)))
        for position, member in enumerate(members):
            self.rows.setItem(position, self._item(member))
            if member.session_id == open_session:
                self.list.setCurrentIndex(self.rows.index(position, 0))
        self.list.viewport().update()
        self.compare_button.setVisible(sum(it.meta is not None for it in members) > 1)
        self._filling = False

    def _compare(self) -> None:
        from kxen_desktop.ui.branches.compare import CompareDialog  # Late, for a quick start.

        present = [(it, it.meta) for it in self._graph.members if it.meta]
        named = {f"{at}. {self._edge(it)}": meta for at, (it, meta) in enumerate(present, 1)}
        ids = [meta.id for _, meta in present]
        first = ids.index(self._graph.open_session) if self._graph.open_session in ids else 0
        dialog = CompareDialog(self._context, named, first, self)
        dialog.session_picked.connect(self.session_picked)
        dialog.show()

    def _item(self, member: FamilyMember) -> QStandardItem:
        title = (
            display.session_title(member.meta, bare=True)
            if member.meta
            else self.tr("Missing session")
        )
        edge = self._edge(member)
        item = QStandardItem(title)
        item.setData(edge, ASIDE_ROLE)
        item.setAccessibleDescription(edge)
        item.setToolTip(display.tooltip(f"{title}\n{edge}"))
        flags = Qt.ItemFlag
        item.setFlags(
            flags.ItemIsEnabled | flags.ItemIsSelectable if member.meta else flags.NoItemFlags
        )
        return item

    def _edge(self, member: FamilyMember) -> str:
        meta = member.meta
        if meta is None:
            return self.tr("Deleted or unreadable")
        if member.closes_loop:
            return self.tr("Its ancestry forms a loop")
        if meta.parent_id is None:
            return self.tr("Original")
        if (point := meta.fork_point) is None:
            return self.tr("Branched at an unknown point")
        if meta.fork_kind == "edit":
            edge = self.tr("Edited message {number}")
        elif meta.fork_kind == "rerun":
            edge = self.tr("Regenerated at message {number}")
        elif point.position == "before":
            edge = self.tr("Branched before message {number}")
        else:
            edge = self.tr("Branched after message {number}")
        return edge.format(number=point.message_index)

    def _pick(self, current: QModelIndex) -> None:
        if current.isValid() and not self._filling:
            member = self._graph.members[current.row()]
            if member.meta:
                self.session_picked.emit(member.session_id)
