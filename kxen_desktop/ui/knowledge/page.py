"""The Knowledge page shows every entry of a workspace and of the user, as it is on disk."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QWidget

from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.knowledge.concepts import Concept
from kxen_desktop.store.knowledge.editing import KnowledgeChanged
from kxen_desktop.store.knowledge.library import Shelf, in_force_of
from kxen_desktop.store.knowledge.watcher import KnowledgeWatcher
from kxen_desktop.ui import display
from kxen_desktop.ui.auto_refresh import AutoRefresh
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.knowledge.entry import EntryView
from kxen_desktop.ui.knowledge.new_entry import new_entry_dialog
from kxen_desktop.ui.knowledge.options import OptionsDialog
from kxen_desktop.ui.sessions.model import SessionListModel
from kxen_desktop.ui.sessions.workspace_field import WorkspaceField
from kxen_desktop.ui.theme.tokens import PAGE_MARGIN, letters, small_font
from kxen_desktop.ui.trust.dialog import review_trust
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.captions import captioned_beside
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import column, row
from kxen_desktop.ui.widgets.notice import Notice
from kxen_desktop.ui.widgets.page import lay_out_page
from kxen_desktop.ui.widgets.rows import ASIDE_ROLE, ICON_ROLE, RowList
from kxen_desktop.ui.widgets.text_input import SearchEdit

_QUIET_MS = 200


class KnowledgePage(QWidget):
    def __init__(
        self,
        context: AppContext,
        sessions: SessionListModel,
        latest_directory: Callable[[], str | None],
    ) -> None:
        super().__init__()
        self.shown: list[Concept] = []
        self._context = context
        self._latest_directory = latest_directory
        self._shelf, self._wanted = Shelf(), ("", "")
        self._in_force: list[Concept] = []
        self._watcher = KnowledgeWatcher(
            context.root, context.tasks.caller(self, self._wait_for_quiet)
        )
        self.workspace = WorkspaceField(sessions, self.tr("Personal only"))
        self.workspace.setMinimumWidth(letters(18))
        self.options_button = Button(self.tr("Options…"), "settings-2", icon_only=True)
        self.new_button = Button(self.tr("New…"), "plus", "primary")
        self.query = SearchEdit(self.tr("Search knowledge"))
        self.query.setClearButtonEnabled(True)
        self.rows = QStandardItemModel(self)
        self.list = RowList(self.tr("Entries"), self.rows)
        self.list.follow_arrows_in(self.query)
        self.entry = EntryView(context)
        self.hint = Label(self.tr("Loading…"), "muted", wrap=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.left_out = Label(tone="warning", font=small_font(), wrap=True)
        self.untrusted, self.trust_button = Notice(), Button(self.tr("Review…"))
        self.untrusted.add_buttons(self.trust_button)
        self._listing = QWidget()
        column(self.query, (self.list, 1), self.left_out, on=self._listing, gap=8)
        panes = row((self._listing, 2), (self.entry, 3), (self.hint, 3), gap=16)
        body = QWidget()
        column(self.untrusted, (panes, 1), on=body, margins=(PAGE_MARGIN, 14, PAGE_MARGIN, 16))
        lay_out_page(
            self,
            self.tr("Knowledge"),
            [captioned_beside(self.workspace), self.options_button, self.new_button],
            body,
        )
        self.setFocusProxy(self.query)
        self.entry.hide()

        self._read = AutoRefresh(
            context, self, KnowledgeChanged | DocumentChanged, self._prepare_read, self._take
        )
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._quiet.timeout.connect(self._read.request)
        self.workspace.committed.connect(self._read.request)
        self.query.textChanged.connect(self._fill)
        self.list.selectionModel().currentChanged.connect(self._show_current)
        self.list.confirmed.connect(self.entry.edit_button.click)
        self.list.doubleClicked.connect(self.entry.edit_button.click)
        self.entry.moved.connect(self._select)
        self.new_button.clicked.connect(self._create)
        self.options_button.clicked.connect(lambda: OptionsDialog(context, self).open())
        self.trust_button.clicked.connect(
            lambda: review_trust(context, self, self.workspace.directory or "")
        )
        context.on_window_gone(self._watcher.stop)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.workspace.refill(self._latest_directory())

    def _wait_for_quiet(self) -> None:
        if not self._quiet.isActive():
            self._quiet.start()

    def _prepare_read(self) -> Callable[[], tuple[Shelf, bool]]:
        root, directory = self._context.root, self.workspace.directory

        def read() -> tuple[Shelf, bool]:
            self._watcher.follow(directory)
            is_trusted = directory is None or root.settings.trust.covers(directory)
            return root.knowledge.library.scan(directory), is_trusted

        return read

    def _take(self, result: tuple[Shelf, bool]) -> None:
        shelf, is_trusted = result
        self._in_force = in_force_of(
            [it for it in shelf.concepts if is_trusted or it.scope == "personal"]
        )
        if is_trusted or all(it.scope == "personal" for it in shelf.concepts):
            self.untrusted.hide()
        else:
            self.untrusted.show_text(
                "warning", self.tr("The project's entries are not used until you trust it")
            )
        reasons = [f"{path.name}: {reason}" for path, reason in shelf.skipped.items()]
        self.left_out.setText(
            self.tr("Left out: {reasons}").format(reasons="; ".join(reasons[:3]))
            + "; …" * (len(reasons) > 3)
        )
        self.left_out.setVisible(bool(reasons))
        self._listing.setVisible(bool(shelf.concepts or reasons))
        is_new, self._shelf = shelf.concepts != self._shelf.concepts, shelf
        if is_new or not self.shown:
            self._fill()
        self._show_current()

    def _fill(self) -> None:
        needles, (wanted, before) = (
            self.query.text().casefold().split(),
            (self._wanted, self.list.currentIndex().row()),
        )
        self.shown = []
        self.rows.setRowCount(0)
        self.shown = [
            it
            for it in self._shelf.concepts
            if all(needle in f"{it.id} {it.text}".casefold() for needle in needles)
        ]
        for concept in self.shown:
            item = QStandardItem(
                display.one_line(
                    concept.description if concept.is_note and concept.description else concept.name
                )
            )
            aside = [display.scope_name(concept.scope), *[self.tr("off")] * (not concept.enabled)]
            item.setData("  ·  ".join(aside), ASIDE_ROLE)
            item.setData(
                display.KNOWLEDGE_ICONS.get(concept.type, "file-text")
                if concept.enabled
                else "circle-off",
                ICON_ROLE,
            )
            item.setAccessibleDescription(item.data(ASIDE_ROLE))
            self.rows.appendRow(item)
        keys = [(it.scope, it.id) for it in self.shown]
        place = keys.index(wanted) if wanted in keys else min(max(before, 0), len(keys) - 1)
        self.list.setCurrentIndex(self.rows.index(place, 0))
        self._show_current()

    def _show_current(self) -> None:
        place = self.list.currentIndex().row()
        concept = self.shown[place] if 0 <= place < len(self.shown) else None
        if concept:
            self._wanted = concept.scope, concept.id
            self.entry.show_concept(
                concept, self.workspace.directory, is_in_force=concept in self._in_force
            )
        nothing_yet = self.tr(
            "Rules always reach the model, and notes when they fit. Add one here, or start a "
            "message with #."
        )
        self.hint.setText(self.tr("Nothing matches.") if self._shelf.concepts else nothing_yet)
        self.hint.setVisible(not self.shown)
        self.entry.setVisible(bool(self.shown))

    def _create(self) -> None:
        new_entry_dialog(
            self._context, self.workspace.directory, lambda it: self._select(it.scope, it.id), self
        ).open()

    def _select(self, scope: str, concept_id: str) -> None:
        def then(result: tuple[Shelf, bool]) -> None:
            self._take(result)
            self.query.clear()
            self._wanted = scope, concept_id
            self._fill()

        self._context.tasks.read(self._prepare_read(), owner=self, done=then)
